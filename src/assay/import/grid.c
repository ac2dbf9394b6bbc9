#include "assay/import/grid.h"

#include "assay/import/cells.h"
#include "assay/import/quantity.h"
#include "assay/support/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* "#" before a separator heads a column of run numbers, and "#REF!" is a spreadsheet's error. */
static bool is_comment(const char *line)
{
    if (line[0] == '#')
        return !strchr(",;\t", line[1]) && !as_after(line, "#N/A") &&
               line[strcspn(line, " !")] != '!';
    return as_after(line, "sep=") || as_after(line, "```");
}

static bool has_unquoted(const char *line, char wanted)
{
    for (bool is_quoted = false; *line; line++) {
        is_quoted ^= *line == '"';
        if (*line == wanted && !is_quoted)
            return true;
    }
    return false;
}

static bool starts_with_digit(const char *line)
{
    return isdigit((unsigned char)line[strspn(line, " +-")]);
}

/* The separator must be in at least half of the lines that have digits. */
static bool separates(const as_text *text, char separator)
{
    size_t with = 0;
    size_t without = 0;
    bool is_in_last = false;
    for (size_t i = 0; i < text->line_count; i++) {
        if (is_comment(text->lines[i]) || !strpbrk(text->lines[i], AS_DIGITS))
            continue;
        is_in_last = has_unquoted(text->lines[i], separator);
        ++*(is_in_last ? &with : &without);
    }
    return with > without || (with == without && is_in_last);
}

/* Whether each line of data is one number, such as "1,5" or "12 ms", under no wider header. */
static bool is_one_column(const as_text *text, char separator)
{
    const char *header = "";
    size_t count = 0;
    for (size_t i = 0; i < text->line_count; i++) {
        const char *line = as_trim(text->lines[i]);
        const char *gap = strchr(line, ' ');
        if (starts_with_digit(line) && as_is_quantity(line))
            count += separator != ' ' || !gap || !isdigit((unsigned char)gap[1]);
        else if (count == 0 && *line && !is_comment(line))
            header = line;
    }
    return count > 0 && (separator == ' ' || !has_unquoted(header, separator));
}

static char find_separator(const as_text *text)
{
    for (const char *separator = "\t;|, "; *separator; separator++) {
        if (!separates(text, *separator))
            continue;
        if (strchr(", ", *separator) && is_one_column(text, *separator))
            break;
        return *separator;
    }
    return '\0';
}

/* A rule, such as Markdown's under its header, is no row. A lone dash is a missing value. */
static void split_rows(as_grid *grid, const as_text *text)
{
    grid->cells = json_array();
    grid->rows = as_allocate(text->line_count, sizeof *grid->rows);
    for (size_t i = 0; i < text->line_count; i++) {
        if (is_comment(text->lines[i]))
            continue;
        as_row row = {i, json_array_size(grid->cells), 0};
        as_split_cells(grid->cells, text->lines[i], grid->separator);
        bool is_rule = true;
        for (size_t next = row.first_cell; next < json_array_size(grid->cells); next++) {
            const char *cell = json_string_value(json_array_get(grid->cells, next));
            is_rule = is_rule && !cell[strspn(cell, "-=:")];
            row.width = *cell ? next + 1 - row.first_cell : row.width;
        }
        if (!is_rule)
            grid->rows[grid->row_count++] = row;
    }
}

static bool has_number(const as_grid *grid, const as_row *row)
{
    for (size_t i = 0; i < row->width; i++) {
        if (as_is_quantity(as_grid_cell(grid, row, i)))
            return true;
    }
    return false;
}

/* A mistyped number must not pass for a title. */
static bool is_data(const as_grid *grid, const as_row *row)
{
    const char *cell = as_grid_cell(grid, row, 0);
    return has_number(grid, row) ||
           (row->width == 1 && ((starts_with_digit(cell) && !strpbrk(cell, " -/")) ||
                                *cell == '#' || as_is_one_of(cell, "inf|NaN|NA|N/A")));
}

static bool repeats_header(const as_grid *grid, const as_row *row)
{
    for (size_t i = 0; i < row->width; i++) {
        if (strcmp(as_grid_cell(grid, row, i), as_grid_cell(grid, &grid->header, i)) != 0)
            return false;
    }
    return true;
}

static bool has_only_units(const as_grid *grid, const as_row *row)
{
    for (size_t i = 0; i < row->width; i++) {
        const char *cell = as_grid_cell(grid, row, i);
        if (!as_find_unit(cell).base && !as_has(cell, "^-*$|^[([].*[])]$|^\\w+/s$"))
            return false;
    }
    return true;
}

/* The header is the row above the data, or above a row of units. Anything higher is a title. */
static void find_header(as_grid *grid, size_t first)
{
    const as_row *above = &grid->rows[first - 1];
    if (first > 1 && grid->rows[first - 2].width > 1 && has_only_units(grid, above)) {
        grid->is_in_table[above->line] = true;
        grid->units = *above--;
    }
    if (above->width > 1 || grid->rows[first].width == 1) {
        grid->is_in_table[above->line] = true;
        grid->header = *above;
    }
}

static void keep_data(as_grid *grid)
{
    const size_t count = grid->row_count;
    size_t first = 0;
    while (first < count && !is_data(grid, &grid->rows[first]))
        first++;
    if (first > 0 && first < count)
        find_header(grid, first);
    grid->row_count = 0;
    for (const as_row *row = grid->rows + first; row < grid->rows + count; row++) {
        grid->is_in_table[row->line] = true;
        if (repeats_header(grid, row))
            continue;
        grid->width = row->width > grid->width ? row->width : grid->width;
        grid->rows[grid->row_count++] = *row;
    }
}

/* The first number that only one mark explains decides. Until then, 1,234 could be either. */
static ph_status find_mark(as_grid *grid, const as_text *text, ph_error *error)
{
    const char usual = grid->separator == ';' ? ',' : '.';
    const char *doubtful = NULL;
    size_t doubtful_line = 0;
    for (const as_row *row = grid->rows; row < grid->rows + grid->row_count; row++) {
        for (size_t i = 0; i < row->width; i++) {
            const char *cell = as_grid_cell(grid, row, i);
            double value;
            as_unit unit;
            const bool fits_point = as_scan_quantity(&value, &unit, cell, '.');
            if (fits_point != as_scan_quantity(&value, &unit, cell, ',')) {
                grid->mark = fits_point ? '.' : ',';
                return PH_OK;
            }
            if (!doubtful && fits_point && strchr(cell, usual == '.' ? ',' : '.')) {
                doubtful = cell;
                doubtful_line = row->line;
            }
        }
    }
    grid->mark = usual;
    return doubtful ? as_fail_at(error, text, doubtful_line,
                                 "\"%s\" could have decimals or thousands, and no other number "
                                 "says which. Add a 0 to its decimals, or remove the separators.",
                                 doubtful)
                    : PH_OK;
}

/* "1,55", "2,57", "3,54" may well be run numbers and values. */
static bool counts_up_before_commas(const as_grid *grid)
{
    long previous = 0;
    for (size_t i = 0; i < grid->row_count; i++) {
        char *end = NULL;
        const long number = strtol(as_grid_cell(grid, &grid->rows[i], 0), &end, 10);
        if (*end != ',' || (i == 0 ? number > 1 : number != previous + 1))
            return false;
        previous = number;
    }
    return grid->row_count > 2;
}

/* Each line is split by itself, so that a stray quote in a title cannot swallow the rows below. */
static ph_status check_quotes(const as_text *text, ph_error *error)
{
    for (size_t i = 0; i < text->line_count; i++) {
        size_t quotes = 0;
        for (const char *next = text->lines[i]; (next = strchr(next, '"')); next++)
            quotes++;
        if (quotes % 2 == 1 && !is_comment(text->lines[i]) &&
            as_has(text->lines[i], "(?:^|[,;\\t])\"[^\"]*$"))
            return as_fail_at(
                error, text, i,
                "a quoted cell goes on past the end of this line. Remove its line break.");
    }
    return PH_OK;
}

static ph_status check_rows(const as_grid *grid, const as_text *text, ph_error *error)
{
    if (!grid->separator && counts_up_before_commas(grid))
        return as_fail_at(error, text, grid->rows[0].line,
                          "\"%s\" could be one number or two. Add a header, such as run,time, or "
                          "use decimal points.",
                          as_grid_cell(grid, grid->rows, 0));
    for (size_t i = 0; grid->header.width > 0 && i < grid->row_count; i++) {
        if (grid->rows[i].width > grid->header.width)
            return as_fail_at(error, text, grid->rows[i].line,
                              "there are %zu cells under a header of %zu. If the commas are "
                              "decimal, put semicolons between the cells.",
                              grid->rows[i].width, grid->header.width);
    }
    return PH_OK;
}

ph_status as_grid_read(as_grid *grid, const as_text *text, ph_error *error)
{
    PH_TRY(check_quotes(text, error));
    *grid = (as_grid){.separator = find_separator(text),
                      .is_in_table = as_allocate(text->line_count, sizeof(bool))};
    split_rows(grid, text);
    keep_data(grid);
    ph_status status = check_rows(grid, text, error);
    if (status == PH_OK)
        status = find_mark(grid, text, error);
    if (status != PH_OK)
        as_grid_free(grid);
    return status;
}

void as_grid_free(as_grid *grid)
{
    json_decref(grid->cells);
    free(grid->is_in_table);
    free(grid->rows);
    *grid = (as_grid){0};
}
