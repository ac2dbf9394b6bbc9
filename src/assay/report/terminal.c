#include "assay/report/document.h"

#include "base/integer.h"

enum { WIDTH = 100, MOST_COLUMNS = 12 };

/* Counts characters of UTF-8. */
static size_t width_of(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

static void print_wrapped(FILE *out, const char *text)
{
    size_t column = 0;
    while (*text) {
        const size_t length = strcspn(text, " ");
        const size_t width = width_of(text, length);
        const bool starts_line = column == 0 || column + 1 + width > WIDTH;
        fprintf(out, "%s%.*s", column == 0 ? "  " : starts_line ? "\n  " : " ", (int)length, text);
        column = width + (starts_line ? 2 : column + 1);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static void print_table(FILE *out, const json_t *rows)
{
    size_t widths[MOST_COLUMNS] = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *cell = NULL;
        for (size_t j = 0; j < MOST_COLUMNS && (cell = as_list_text(json_array_get(rows, i), j));
             j++)
            widths[j] = ph_max(widths[j], width_of(cell, strlen(cell)));
    }
    fputc('\n', out);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *cell = NULL;
        size_t gap = 2;
        for (size_t j = 0; j < MOST_COLUMNS && (cell = as_list_text(json_array_get(rows, i), j));
             j++) {
            if (*cell)
                fprintf(out, "%*s%s", (int)gap, "", cell);
            gap = (*cell ? 0 : gap) + 2 + widths[j] - width_of(cell, strlen(cell));
        }
        fputc('\n', out);
    }
    fputc('\n', out);
}

void as_render_terminal(FILE *out, const as_document *document, bool has_colour)
{
    static const char *const colours[AS_DECISION_COUNT] = {"\033[1;32m", "\033[1;31m", "\033[1;31m",
                                                           "\033[1;33m"};
    for (size_t i = 0; i < document->count; i++) {
        const as_block *block = &document->blocks[i];
        if (block->depth != AS_SUMMARY)
            continue;
        if (block->kind == AS_VERDICT)
            fprintf(out, "%s%s%s%s\n", i > 0 ? "\n" : "",
                    has_colour ? colours[block->decision] : "", block->text,
                    has_colour ? "\033[0m" : "");
        else if (block->kind == AS_COMMAND)
            fprintf(out, "      %s\n", block->text);
        else if (block->kind == AS_TABLE)
            print_table(out, block->rows);
        else
            print_wrapped(out, block->text);
    }
}
