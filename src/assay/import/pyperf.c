/* pyperf's JSON. Each run is a process, and each of its values is a repetition. */
#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <string.h>

typedef struct {
    const json_t *run;
    const json_t *benchmark;
    const json_t *document;
} place;

/* pyperf moves metadata that all runs share up to the benchmark, or to the document. */
static const char *find_metadata(place at, const char *key)
{
    const json_t *const levels[] = {at.run, at.benchmark, at.document};
    const char *text = NULL;
    for (size_t i = 0; i < PH_LENGTH(levels) && !text; i++)
        text = as_json_member(json_object_get(levels[i], "metadata"), key);
    return text;
}

/* A run that only calibrates has no values. */
static void read_run(as_side *side, as_batch *batch, place at)
{
    const char *unit_name = find_metadata(at, "unit");
    const as_unit unit = as_find_unit(unit_name ? unit_name : "second");
    const char *metric = !unit.base                         ? "count"
                         : strcmp(unit.base, AS_BYTES) == 0 ? AS_MEMORY
                                                            : AS_TIME_PER_OPERATION;
    as_keep_first(&batch->metric, metric);
    as_batch_set_hardware(batch, find_metadata(at, "cpu_model_name"));
    as_batch_set_setting(batch, "Python's version", find_metadata(at, "python_version"));
    side->process++;
    const json_t *values = json_object_get(at.run, "values");
    for (size_t i = 0; i < json_array_size(values); i++) {
        as_batch_begin_repetition(batch, side, as_run_from_status(0));
        as_batch_set(batch, metric, unit.base ? unit.base : "",
                     unit.scale * as_number_at(values, i));
    }
}

ph_status as_read_pyperf(as_source *source, const json_t *document)
{
    const json_t *benchmarks = json_object_get(document, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        place at = {NULL, json_array_get(benchmarks, i), document};
        const char *name = find_metadata(at, "name");
        if (!name)
            return ph_fail(source->error, PH_BAD_INPUT, "%s: benchmark %zu has no name",
                           source->text.name, i + 1);
        as_batch *batch = as_side_benchmark(source->side, "pyperf", name, NULL);
        const json_t *runs = json_object_get(at.benchmark, "runs");
        for (size_t j = 0; (at.run = json_array_get(runs, j)); j++)
            read_run(source->side, batch, at);
    }
    return PH_OK;
}
