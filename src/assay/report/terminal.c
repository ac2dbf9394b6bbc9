#include "assay/report/document.h"

#include "base/integer.h"

enum { MOST_COLUMNS = 12, MOST_INDEX_ROWS = 20, NARROWEST_NAME = 32 };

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

/* The end of a name tells more than its start, which is often a package that all cases share. */
static void print_cell(FILE *out, const char *cell, size_t width)
{
    if (width_of(cell, strlen(cell)) <= width) {
        fputs(cell, out);
        return;
    }
    while (width_of(cell, strlen(cell)) >= width || (*cell & 0xc0) == 0x80)
        cell++;
    fprintf(out, "\u2026%s", cell);
}

/* Where the table is too wide, an index loses the start of its names, and in any other table a last
 * column that never changes becomes a line beneath it. */
static void print_table(FILE *out, const json_t *rows, bool is_brief_index, size_t room)
{
    const size_t count = ph_min(json_array_size(json_array_get(rows, 0)), MOST_COLUMNS);
    const size_t shown =
        ph_min(json_array_size(rows), is_brief_index ? 1 + MOST_INDEX_ROWS : SIZE_MAX);
    size_t widths[MOST_COLUMNS] = {0};
    size_t total = 0;
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < shown; i++)
            widths[j] =
                ph_max(widths[j], width_of(cell_at(rows, i, j), strlen(cell_at(rows, i, j))));
        total += 2 + widths[j];
    }
    if (is_brief_index && total > room && widths[0] > NARROWEST_NAME)
        widths[0] -= ph_min(total - room, widths[0] - NARROWEST_NAME);
    const bool is_folded = !is_brief_index && total > room && is_uniform(rows, count - 1);
    fputc('\n', out);
    for (size_t i = 0; i < shown; i++) {
        size_t gap = 2;
        for (size_t j = 0; j + is_folded < count; j++) {
            const char *cell = cell_at(rows, i, j);
            fprintf(out, "%*s", *cell ? (int)gap : 0, "");
            print_cell(out, cell, widths[j]);
            gap =
                (*cell ? 0 : gap) + 2 + widths[j] - ph_min(widths[j], width_of(cell, strlen(cell)));
        }
        fputc('\n', out);
    }
    if (is_folded)
        fprintf(out, "  %s in every row: %s\n", cell_at(rows, 0, count - 1),
                cell_at(rows, 1, count - 1));
    if (shown < json_array_size(rows))
        fprintf(out, "  %zu more cases, none worse than these. --verbose lists them.\n",
                json_array_size(rows) - shown);
    fputc('\n', out);
}

void as_render_terminal(FILE *out, const as_document *document, as_terminal terminal)
{
    static const char *const colours[AS_DECISION_COUNT] = {"\033[1;32m", "\033[1;31m", "\033[1;31m",
                                                           "\033[1;33m"};
    for (size_t i = 0; i < document->count; i++) {
        const as_block *block = &document->blocks[i];
        if (block->kind == AS_PLOTS ||
            (!terminal.is_verbose && (block->depth != AS_SUMMARY || block->section > 0)))
            continue;
        if (block->kind == AS_VERDICT)
            fprintf(out, "%s%s%s%s\n", i > 0 ? "\n" : "",
                    terminal.has_colour ? colours[block->decision] : "", block->text,
                    terminal.has_colour ? "\033[0m" : "");
        else if (block->kind == AS_HEADING && block->depth != AS_SUMMARY)
            fprintf(out, "%s  %s:\n", block[-1].rows ? "" : "\n", block->text);
        else if (block->kind == AS_COMMAND)
            fprintf(out, "      %s\n", block->text);
        else if (block->rows)
            print_table(out, block->rows, block->kind == AS_INDEX && !terminal.is_verbose,
                        terminal.width);
        else
            print_wrapped(out, block->text, terminal.width);
    }
}
