#include "assay/report/document.h"

#include <string.h>
#include <strings.h>

static bool starts_link(const char *text, const char *next)
{
    return *next == '@' || *next == '#' || (*next == ':' && next[1] == '/') ||
           (*next == '.' && next - text >= 3 && strncasecmp(next - 3, "www", 3) == 0);
}

/* Beyond Markdown's own marks, this defuses the mentions, issue numbers, maths and bare links that
 * code hosts would act on. */
static void print_escaped(FILE *out, const char *text)
{
    for (const char *next = text; *next; next++) {
        if (*next == '<' || *next == '>' || *next == '&')
            fputs(*next == '<' ? "&lt;" : *next == '>' ? "&gt;" : "&amp;", out);
        else if (starts_link(text, next))
            fprintf(out, "&#%d;&#8203;", *next);
        else
            fprintf(out, strchr("\\`*_[]|~$!", *next) ? "\\%c" : "%c", *next);
    }
}

static void print_table(FILE *out, const json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t j = 0; j < json_array_size(row); j++) {
            fputs(j > 0 ? " | " : "| ", out);
            print_escaped(out, as_list_text(row, j));
        }
        fputs(" |\n", out);
        for (size_t j = 0; i == 0 && j <= json_array_size(row); j++)
            fputs(j < json_array_size(row) ? "| --- " : "|\n", out);
    }
}

static void print_block(FILE *out, const as_block *block)
{
    if (block->kind == AS_TABLE) {
        print_table(out, block->rows);
    } else if (block->kind == AS_COMMAND) {
        fprintf(out, "    %s\n", block->text);
    } else {
        fputs(block->kind == AS_VERDICT ? "### " : block->kind == AS_HEADING ? "#### " : "", out);
        print_escaped(out, block->text);
        fputc('\n', out);
    }
    fputc('\n', out);
}

void as_render_markdown(FILE *out, const as_document *document)
{
    bool is_folded = false;
    for (size_t i = 0; i <= document->count; i++) {
        const as_block *block = i < document->count ? &document->blocks[i] : NULL;
        if (is_folded != (block && block->depth == AS_DETAIL)) {
            fputs(is_folded ? "</details>\n\n" : "<details><summary>Evidence</summary>\n\n", out);
            is_folded = !is_folded;
        }
        if (block && block->kind != AS_PLOTS)
            print_block(out, block);
    }
}
