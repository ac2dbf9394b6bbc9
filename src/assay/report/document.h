/* A report before it has a format: a list of blocks of plain text. Each renderer escapes for
 * itself, so a command or a name stays text in all of them. */
#ifndef AS_REPORT_DOCUMENT_H
#define AS_REPORT_DOCUMENT_H

#include "assay/judge/verdict.h"

#include <stdio.h>

typedef enum { AS_VERDICT, AS_HEADING, AS_TEXT, AS_COMMAND, AS_TABLE, AS_PLOTS } as_block_kind;

typedef enum {
    AS_SUMMARY,   /* In every format. */
    AS_FULL_TEXT, /* Too long for the terminal. */
    AS_DETAIL,    /* The same, and folded away in Markdown. */
} as_depth;

/* Prints any number of <figure> elements. */
typedef void as_drawing(FILE *out, const as_case *c, const as_verdict *verdict);

typedef struct {
    as_block_kind kind;
    as_depth depth;
    char *text;
    json_t *rows;         /* A table's, as lists of texts, the header first. */
    as_decision decision; /* A verdict's. */
    as_drawing *draw;     /* What plots, and its arguments. */
    const as_case *c;
    const as_verdict *verdict;
} as_block;

/* Start from all zeros. */
typedef struct {
    as_block *blocks;
    size_t count;
    as_depth depth; /* For the blocks added next. */
} as_document;

/* Control characters in the text are replaced. */
as_block *as_add_block(as_document *document, as_block_kind kind, const char *format, ...)
    PH_PRINTF(3, 4);

/* Only HTML shows these. `verdict` may be null if the drawing needs none. */
void as_add_plots(as_document *document, as_drawing *draw, const as_case *c,
                  const as_verdict *verdict);

/* Adds a row to the last block if that is a table, and otherwise starts a table with it. */
void as_add_cells(as_document *document, const char *const *cells, size_t count);
#define AS_ROW(document, ...)                                                                      \
    as_add_cells((document), (const char *[]){__VA_ARGS__},                                        \
                 sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *))

void as_document_free(as_document *document);

void as_render_terminal(FILE *out, const as_document *document, bool has_colour, size_t width);
void as_render_markdown(FILE *out, const as_document *document);
void as_render_html(FILE *out, const as_document *document);

#endif
