/* Google Benchmark's JSON, to which its tables are converted too. */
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
            as_format("%g CPUs%s%s", as_number_of(processors), size ? ", last cache " : "",
                      size ? as_show(as_number_of(size), AS_BYTES).text : "");
        as_batch_set_hardware(batch, hardware);
        free(hardware);
    }
    const char *build = as_json_member(context, "library_build_type");
    if (build && strcmp(build, "debug") == 0)
        as_case_note_deviation(batch->data, "the benchmark library was a debug build.");
    if (json_is_true(json_object_get(context, "cpu_scaling_enabled")))
        as_case_note_deviation(batch->data, "CPU frequency scaling was on.");
}

static as_batch *find_batch(as_side *side, const char *name)
{
    as_batch *batch = as_side_benchmark(side, "Google Benchmark", name, NULL);
    as_keep_first(&batch->name_in_harness, name);
    as_keep_first(&batch->metric, "real_time");
    return batch;
}

static void read_run(as_side *side, as_batch *batch, json_t *run, double seconds_per_unit)
{
    const bool has_failed = json_is_true(json_object_get(run, "error_occurred"));
    const char *message = as_json_member(run, "error_message");
    const char *field = message && *message ? "" : "error_occurred";
    as_batch_begin_repetition(batch, side,
                              has_failed ? as_batch_reported_failure(batch, field, message)
                                         : as_run_from_status(0));
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (run, key, value) {
        if (!json_is_number(value) || as_is_one_of(key, BOOKKEEPING))
            continue;
        const bool is_time = as_is_one_of(key, "real_time|cpu_time");
        as_batch_set(batch, key, is_time ? AS_SECONDS : "",
                     as_number_of(value) * (is_time ? seconds_per_unit : 1));
    }
}

/* Two benchmarks can be registered under one name. `families` has each name's number so far. */
static void check_family(as_batch *batch, json_t *families, json_t *run)
{
    json_t *family = json_object_get(run, "family_index");
    family = family ? family : json_null();
    const json_t *known = json_object_get(families, batch->workload);
    if (known && !json_equal(family, known) && !batch->is_pooled)
        as_case_note_doubt(batch->data, "several benchmarks have this name, and no --pool says "
                                        "that they are one population");
    json_object_set(families, batch->workload, family);
}

/* Notes each benchmark that has a mean but no repetitions. Returns their number. */
static size_t note_lone_means(as_side *side, const json_t *runs, const json_t *families)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        const json_t *run = json_array_get(runs, i);
        char *name = as_capture(as_text_in(run, "name"), "^(.*)_mean$");
        if (name && is_aggregate(run, as_text_in(run, "name")) &&
            !json_object_get(families, name)) {
            as_case_note_doubt(find_batch(side, name)->data,
                               "only its aggregates were reported, and no --exclude leaves it out");
            count++;
        }
        free(name);
    }
    return count;
}

static ph_status read_runs(as_source *source, const json_t *document, json_t *families)
{
    const json_t *runs = json_object_get(document, "benchmarks");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        const char *name = as_json_member(run, "name");
        if (name && is_aggregate(run, name))
            continue;
        if (name && json_is_true(json_object_get(run, "skipped"))) {
            as_set_add(&source->side->skipped, name);
            continue;
        }
        const char *unit_name = as_json_member(run, "time_unit");
        const as_unit unit = as_find_unit(unit_name ? unit_name : "ns");
        if (!name || !unit.base || strcmp(unit.base, AS_SECONDS) != 0)
            return ph_fail(source->error, PH_BAD_INPUT,
                           "%s: benchmark %zu lacks a name or a known time_unit", source->text.name,
                           i + 1);
        as_batch *batch = find_batch(source->side, name);
        check_family(batch, families, run);
        read_run(source->side, batch, run, unit.scale);
        read_context(batch, json_object_get(document, "context"));
    }
    if (note_lone_means(source->side, runs, families) > 0 && json_object_size(families) == 0)
        return as_fail_as_summary(source, "Google Benchmark's list of aggregates",
                                  "--benchmark_repetitions=10 without an aggregates_only flag",
                                  NULL);
    return PH_OK;
}

ph_status as_read_google_benchmark(as_source *source, const json_t *document)
{
    json_t *families = json_object();
    const ph_status status = read_runs(source, document, families);
    json_decref(families);
    return status;
}
