#include "assay/import/cells.h"

#include "assay/import/text.h"
#include "assay/support/alloc.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    json_t *cells;
    bool skips_empty;
} collector;

static void add_cell(void *bytes, size_t size, void *context)
{
    const collector *c = context;
    if (size == 0 && c->skips_empty)
        return;
    char *cell = as_must(strndup(size ? bytes : "", size));
    json_array_append_new(c->cells, json_string_nocheck(as_trim(cell)));
    free(cell);
}

/* libcsv grows its buffer by a fixed step, and stops silently if it cannot. */
static void *resize(void *buffer, size_t size)
{
    return as_resize(buffer, size, 1);
}

void as_split_cells(json_t *cells, const char *line, char separator)
{
    collector c = {cells, separator == ' '};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_realloc_func(&parser, resize);
    csv_set_blk_size(&parser, strlen(line) + 1);
    csv_parse(&parser, line, strlen(line), add_cell, NULL, &c);
    csv_fini(&parser, add_cell, NULL, &c);
    csv_free(&parser);
}
