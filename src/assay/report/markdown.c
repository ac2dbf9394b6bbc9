#include "assay/report/document.h"

#include "assay/support/alloc.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* GitHub takes a comment of 65,536 characters. */
enum { MOST_BYTES = 60000, MOST_INDEX_ROWS = 30, LONGEST_INDEX_CELL = 120 };

static bool starts_link(const char *text, const char *next)
{
    return *next == '@' || *next == '#' || (*next == ':' && next[1] == '/') ||
           (*next == '.' && next - text >= 3 && strncasecmp(next - 3, "www", 3) == 0);
}

/* Beyond Markdown's own marks, this defuses the mentions, issue numbers, maths and bare links that
 * code hosts would act on. */
static void print_escaped(FILE *out, const char *text, size_t length)
{
    for (const char *next = text; next < text + length; next++) {
        if (*next == '<' || *next == '>' || *next == '&')
            fputs(*next == '<' ? "&lt;" : *next == '>' ? "&gt;" : "&amp;", out);
        else if (starts_link(text, next))
            fprintf(out, "&#%d;&#8203;", *next);
        else
            fprintf(out, strchr("\\`*_[]|~$!", *next) ? "\\%c" : "%c", *next);
    }
}

static void print_text(FILE *out, const as_block *block)
{
    for (const char *rest = block->text; *rest;) {
        const as_text_part part = as_next_text_part(&rest, block->has_code);
        if (part.is_code)
            fprintf(out, "`%.*s`", part.length, part.start);
        else
            print_escaped(out, part.start, (size_t)part.length);
    }
}

static void print_table(FILE *out, const json_t *rows, bool is_index)
{
    const size_t shown = ph_min(json_array_size(rows), is_index ? 1 + MOST_INDEX_ROWS : SIZE_MAX);
    for (size_t i = 0; i < shown; i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t j = 0; j < json_array_size(row); j++) {
            const char *cell = as_list_text(row, j);
            fputs(j > 0 ? " | " : "| ", out);
            if (is_index && strlen(cell) > LONGEST_INDEX_CELL) {
                fputs("\u2026", out);
                for (cell += strlen(cell) - LONGEST_INDEX_CELL; (*cell & 0xc0) == 0x80;)
                    cell++;
            }
            print_escaped(out, cell, strlen(cell));
        }
        fputs(" |\n", out);
        for (size_t j = 0; i == 0 && j <= json_array_size(row); j++)
            fputs(j < json_array_size(row) ? "| --- " : "|\n", out);
    }
    if (shown < json_array_size(rows))
        fprintf(out, "\n%zu more cases, none worse than these.\n", json_array_size(rows) - shown);
}

static void print_block(FILE *out, const as_block *block)
{
    if (block->kind == AS_PLOTS)
        return;
    if (block->rows) {
        print_table(out, block->rows, block->kind == AS_INDEX);
    } else if (block->kind == AS_COMMAND) {
        fprintf(out, "    %s\n", block->text);
    } else {
        fputs(block->kind == AS_VERDICT ? "### " : block->kind == AS_HEADING ? "#### " : "", out);
        print_text(out, block);
        fputc('\n', out);
    }
    fputc('\n', out);
}

/* A summary's title is HTML, in which a backslash escapes nothing. */
static void print_title(FILE *out, const char *text)
{
    for (const char *next = text; *next; next++) {
        const bool is_link = starts_link(text, next);
        if (is_link || strchr("<>&\\`*_[]|~$!", *next))
            fprintf(out, "&#%d;%s", *next, is_link ? "&#8203;" : "");
        else
            fputc(*next, out);
    }
}

static bool is_folded(const as_block *block)
{
    return block->section > 0 || block->depth == AS_DETAIL;
}

/* Prints the blocks that fold together from `first` on, and returns the one after them. One of
 * several cases keeps its summary and its decision, and leaves its other tables to the HTML. */
static const as_block *print_fold(FILE *out, const as_block *first, const as_block *end)
{
    const as_block *block = first;
    fputs("<details><summary>", out);
    print_title(out, first->section > 0 ? block++->text : "Evidence");
    fputs("</summary>\n\n", out);
    for (; block < end && is_folded(block) && block->section == first->section; block++) {
        if (first->section == 0 || block->depth != AS_DETAIL)
            print_block(out, block);
    }
    fputs("</details>\n\n", out);
    return block;
}

void as_render_markdown(FILE *out, const as_document *document)
{
    const as_block *end = document->blocks + document->count;
    size_t written = 0;
    size_t left_out = 0;
    for (const as_block *block = document->blocks; block < end;) {
        char *text = NULL;
        size_t size = 0;
        FILE *part = as_must(open_memstream(&text, &size));
        const bool is_optional = is_folded(block);
        if (is_optional)
            block = print_fold(part, block, end);
        else
            print_block(part, block++);
        fclose(part);
        const bool fits = !is_optional || (left_out == 0 && written + size <= MOST_BYTES);
        written += fits ? fwrite(as_must(text), 1, size, out) : 0;
        left_out += !fits;
        free(text);
    }
    if (left_out > 0)
        fprintf(
            out,
            "The details of %zu case%s would not fit in a comment. `--export-html` has them all.\n",
            left_out, left_out == 1 ? "" : "s");
}
