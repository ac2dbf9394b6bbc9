/* Tells the formats apart. */
#include "assay/import/import.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "base/json.h"

#include <stdlib.h>

static size_t count_samples(const as_side *side)
{
    size_t count = 0;
    for (size_t i = 0; i < side->count; i++)
        count += as_batch_samples(side->batches[i])->count;
    return count;
}

/* JSON comes late, because a program may print some ahead of the report on it. */
static ph_status read_any_format(as_source *source)
{
    const as_text *text = &source->text;
    if (as_is_perf(text))
        return as_read_perf(source);
    if (as_is_gnu_time(text))
        return as_read_gnu_time(source);
    if (as_is_go(text))
        return as_read_go(source);
    return as_is_json(text) ? as_read_json(source) : as_read_table(source);
}

static ph_status read_source(as_source *source, const ph_input *input)
{
    as_side *side = source->side;
    const size_t before = count_samples(side);
    PH_TRY(read_any_format(source));
    if (count_samples(side) == before)
        return ph_fail(source->error, PH_BAD_INPUT,
                       "%s has no samples in a format that assay reads. Aggregates and intervals "
                       "are not samples.",
                       input->name);
    char *entry = as_format("%s  %s", source->text.digest.text, input->name);
    side->files = side->files ? side->files : json_array();
    json_array_append_new(side->files, ph_json_text(entry));
    free(entry);
    return PH_OK;
}

ph_status as_import_file(as_side *side, const ph_input *input, ph_error *error)
{
    as_source source = {.side = side, .error = error};
    PH_TRY(as_text_read(&source.text, input, error));
    const ph_status status = read_source(&source, input);
    as_text_free(&source.text);
    return status;
}
