/* The events of `go test -json`, which carry Go's usual output in pieces. */
#include "assay/import/readers.h"
#include "assay/support/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool as_is_go_json(const as_text *text)
{
    return as_has(text->whole, "\"Action\" ?: ?\"(?:output|start|build-output)\"");
}

/* Packages run at the same time, so their pieces are kept apart. */
static void add_piece(json_t *packages, const char *package, const char *piece)
{
    if (!json_object_get(packages, package))
        json_object_set_new(packages, package, json_array());
    json_array_append_new(json_object_get(packages, package), json_string(piece));
}

static ph_status read_event(as_source *source, json_t *packages, size_t index)
{
    const char *line = as_trim(source->text.lines[index]);
    if (*line != '{') {
        add_piece(packages, "", line);
        add_piece(packages, "", "\n");
        return PH_OK;
    }
    json_error_t fault;
    json_t *event = json_loads(line, 0, &fault);
    if (!event)
        return as_fail_at(source->error, &source->text, index, "not valid JSON: %s", fault.text);
    const bool has_failed = as_is_one_of(as_text_in(event, "Action"), "fail|build-fail");
    add_piece(packages, as_text_in(event, "Package"), as_text_in(event, "Output"));
    json_decref(event);
    return has_failed ? as_fail_as_incomplete(source, index) : PH_OK;
}

static char *join_pieces(const char *package, const json_t *pieces)
{
    char *whole = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&whole, &size));
    if (*package)
        fprintf(out, "pkg: %s\n", package);
    for (size_t i = 0; i < json_array_size(pieces); i++)
        fputs(as_list_text(pieces, i), out);
    fclose(out);
    return as_must(whole);
}

static ph_status read_package(const as_source *source, const char *package, const json_t *pieces)
{
    char *name = as_format("the output in %s", source->text.name);
    as_source output = {.side = source->side, .error = source->error};
    as_text_make(&output.text, name, join_pieces(package, pieces));
    const ph_status status = as_read_go(&output);
    as_text_free(&output.text);
    free(name);
    return status;
}

ph_status as_read_go_json(as_source *source)
{
    json_t *packages = json_object();
    ph_status status = PH_OK;
    for (size_t i = 0; i < source->text.line_count && status == PH_OK; i++)
        status = read_event(source, packages, i);
    const char *package = NULL;
    const json_t *pieces = NULL;
    json_object_foreach (packages, package, pieces) {
        if (status == PH_OK)
            status = read_package(source, package, pieces);
    }
    json_decref(packages);
    return status;
}
