/* A report before it has a format: a list of blocks of plain text. Each renderer escapes for
 * itself, so a command or a name stays text in all of them. */
#ifndef AS_REPORT_DOCUMENT_H
#define AS_REPORT_DOCUMENT_H

#include "assay/judge/verdict.h"

#include <stdio.h>

typedef enum {
    AS_VERDICT,
    AS_HEADING,
    AS_TEXT,
    AS_CAVEAT, /* A text that the overview of several cases repeats. */
    AS_COMMAND,
    AS_TABLE,
    AS_INDEX, /* A table whose row i is about section i. A renderer may cut it short. */
    AS_PLOTS,
} as_block_kind;

typedef enum {
    AS_SUMMARY,   /* In every format. */
    AS_FULL_TEXT, /* In the terminal only with --verbose. */
    AS_DETAIL,    /* The same, and folded away in Markdown. */
} as_depth;

/* Prints any number of <figure> elements. */
typedef void as_drawing(FILE *out, const as_case *c, const as_verdict *verdict);

typedef struct {
    as_block_kind kind;
    as_depth depth;
    size_t section; /* Which of several cases it is about, from 1. Zero outside them. */
    char *text;
    bool has_code; /* Whether backticks in the text mark code. A user's backticks are only text. */
    json_t *rows;  /* A table's, as lists of texts, the header first. */
    as_decision decision; /* A verdict's. */
    as_drawing *draw;     /* What plots, and its arguments. */
    const as_case *c;
    const as_verdict *verdict;
} as_block;

/* Start from all zeros. */
typedef struct {
    as_block *blocks;
    size_t count;
    as_depth depth; /* This and the section are for the blocks added next. */
    size_t section;
} as_document;

/* Control characters in the text are replaced. It has code if the format has a backtick. */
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

/* Moves all of `rest` to the end of the document. */
void as_append_document(as_document *document, as_document *rest);

/* The next part of a text that has code: a piece between two backticks, or the plain text before
 * one. It moves `text` past that part. */
typedef struct {
    const char *start;
    int length;
    bool is_code;
} as_text_part;

as_text_part as_next_text_part(const char **text, bool has_code);

void as_document_free(as_document *document);

typedef struct {
    bool has_colour;
    bool is_verbose;
    size_t width;
} as_terminal;

void as_render_terminal(FILE *out, const as_document *document, as_terminal terminal);
/* It fits a comment on a pull request, and says so if that left anything out. */
void as_render_markdown(FILE *out, const as_document *document);
void as_render_html(FILE *out, const as_document *document);

#endif
