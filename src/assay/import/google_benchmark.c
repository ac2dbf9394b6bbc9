/* Google Benchmark's JSON. Each repetition is a sample. */
#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <stdlib.h>
#include <string.h>

#define BOOKKEEPING                                                                                \
    "family_index|per_family_instance_index|repetitions|repetition_index|threads|iterations"

/* Versions without run_type mark an aggregate only in its name. */
static bool is_aggregate(const json_t *run, const char *name)
{
    const char *type = as_json_member(run, "run_type");
    const char *suffix = strrchr(name, '_');
    if (type)
        return strcmp(type, "aggregate") == 0;
    return suffix && as_is_one_of(suffix + 1, "mean|median|stddev|cv|BigO|RMS");
}

/* Not the host's name or the clock rate, which differ between runs on like machines. */
static void read_context(as_batch *batch, const json_t *context)
{
    const json_t *processors = json_object_get(context, "num_cpus");
    const json_t *caches = json_object_get(context, "caches");
    const json_t *size =
        json_object_get(json_array_get(caches, json_array_size(caches) - 1), "size");
    if (json_is_number(processors)) {
        char *hardware =
            as_format("%g CPUs%s%s", as_json_number(processors), size ? ", last cache " : "",
                      size ? as_show(as_json_number(size), AS_BYTES).text : "");
        as_batch_set_hardware(batch, hardware);
        free(hardware);
    }
    const char *build = as_json_member(context, "library_build_type");
    if (build && strcmp(build, "debug") == 0)
        as_case_note_deviation(batch->data, "the benchmark library was a debug build.");
    if (json_is_true(json_object_get(context, "cpu_scaling_enabled")))
        as_case_note_deviation(batch->data, "CPU frequency scaling was on.");
}

static void read_run(as_batch *batch, json_t *run, double seconds_per_unit)
{
    as_batch_begin(batch, as_run_from_status(json_is_true(json_object_get(run, "error_occurred"))));
    as_keep_first(&batch->metric, "real_time");
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (run, key, value) {
        if (!json_is_number(value) || as_is_one_of(key, BOOKKEEPING))
            continue;
        const bool is_time = as_is_one_of(key, "real_time|cpu_time");
        as_batch_set(batch, key, is_time ? AS_SECONDS : "",
                     as_json_number(value) * (is_time ? seconds_per_unit : 1));
    }
}

ph_status as_read_google_benchmark(as_source *source, const json_t *document)
{
    const json_t *runs = json_object_get(document, "benchmarks");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        const char *name = as_json_member(run, "name");
        if (name && (is_aggregate(run, name) || json_is_true(json_object_get(run, "skipped"))))
            continue;
        const char *unit_name = as_json_member(run, "time_unit");
        const as_unit unit = as_find_unit(unit_name ? unit_name : "ns");
        if (!name || !unit.base)
            return ph_fail(source->error, PH_BAD_INPUT,
                           "%s: benchmark %zu lacks a name or a known time_unit", source->text.name,
                           i + 1);
        as_batch *batch = as_side_find_or_add(source->side, name, NULL);
        read_run(batch, run, unit.scale);
        read_context(batch, json_object_get(document, "context"));
    }
    return PH_OK;
}
