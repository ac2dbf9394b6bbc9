#include "assay/report/document.h"

#include "base/integer.h"

enum { MOST_COLUMNS = 12 };

/* Counts characters of UTF-8. */
static size_t width_of(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

static void print_wrapped(FILE *out, const char *text, size_t room)
{
    size_t column = 0;
    while (*text) {
        const size_t length = strcspn(text, " ");
        const size_t width = width_of(text, length);
        const bool starts_line = column == 0 || column + 1 + width > room;
        fprintf(out, "%s%.*s", column == 0 ? "  " : starts_line ? "\n  " : " ", (int)length, text);
        column = width + (starts_line ? 2 : column + 1);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

static const char *cell_at(const json_t *rows, size_t row, size_t column)
{
    const char *cell = as_list_text(json_array_get(rows, row), column);
    return cell ? cell : "";
}

static bool is_uniform(const json_t *rows, size_t column)
{
    for (size_t i = 2; i < json_array_size(rows); i++) {
        if (strcmp(cell_at(rows, i, column), cell_at(rows, 1, column)) != 0)
            return false;
    }
    return *cell_at(rows, 1, column);
}

/* Where the table is too wide, a last column that never changes becomes a line beneath it. */
static void print_table(FILE *out, const json_t *rows, size_t room)
{
    const size_t count = ph_min(json_array_size(json_array_get(rows, 0)), MOST_COLUMNS);
    size_t widths[MOST_COLUMNS] = {0};
    size_t total = 0;
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < json_array_size(rows); i++)
            widths[j] =
                ph_max(widths[j], width_of(cell_at(rows, i, j), strlen(cell_at(rows, i, j))));
        total += 2 + widths[j];
    }
    const bool is_folded = total > room && is_uniform(rows, count - 1);
    fputc('\n', out);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        size_t gap = 2;
        for (size_t j = 0; j + is_folded < count; j++) {
            const char *cell = cell_at(rows, i, j);
            if (*cell)
                fprintf(out, "%*s%s", (int)gap, "", cell);
            gap = (*cell ? 0 : gap) + 2 + widths[j] - width_of(cell, strlen(cell));
        }
        fputc('\n', out);
    }
    if (is_folded)
        fprintf(out, "  %s in every row: %s\n", cell_at(rows, 0, count - 1),
                cell_at(rows, 1, count - 1));
    fputc('\n', out);
}

void as_render_terminal(FILE *out, const as_document *document, bool has_colour, size_t width)
{
    static const char *const colours[AS_DECISION_COUNT] = {"\033[1;32m", "\033[1;31m", "\033[1;31m",
                                                           "\033[1;33m"};
    for (size_t i = 0; i < document->count; i++) {
        const as_block *block = &document->blocks[i];
        if (block->depth != AS_SUMMARY || block->kind == AS_PLOTS)
            continue;
        if (block->kind == AS_VERDICT)
            fprintf(out, "%s%s%s%s\n", i > 0 ? "\n" : "",
                    has_colour ? colours[block->decision] : "", block->text,
                    has_colour ? "\033[0m" : "");
        else if (block->kind == AS_COMMAND)
            fprintf(out, "      %s\n", block->text);
        else if (block->kind == AS_TABLE)
            print_table(out, block->rows, width);
        else
            print_wrapped(out, block->text, width);
    }
}
