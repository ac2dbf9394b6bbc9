/* pytest-benchmark's JSON. A document is one process, and each round is a repetition. */
#include "assay/import/readers.h"
#include "assay/support/units.h"

#include <stdlib.h>

static void read_machine(as_batch *batch, const json_t *machine)
{
    const char *processor = as_json_member(json_object_get(machine, "cpu"), "brand_raw");
    as_batch_set_hardware(batch, processor ? processor : as_json_member(machine, "machine"));
    as_batch_set_setting(batch, "Python's version", as_json_member(machine, "python_version"));
}

/* A benchmark may report figures of its own, such as a count of errors, once for all rounds. */
static void read_extras(as_batch *batch, json_t *extras)
{
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (extras, name, value) {
        if (json_is_number(value))
            as_batch_set(batch, name, "", json_number_value(value));
    }
}

static ph_status read_benchmark(as_source *source, const json_t *benchmark, const json_t *document)
{
    const json_t *rounds = json_object_get(json_object_get(benchmark, "stats"), "data");
    const char *name = as_json_member(benchmark, "fullname");
    name = name ? name : as_json_member(benchmark, "name");
    if (json_array_size(rounds) == 0)
        return as_fail_as_summary(source, "pytest-benchmark's JSON without its data",
                                  "pytest --benchmark-json out.json", "out.json");
    if (!name)
        return ph_fail(source->error, PH_BAD_INPUT, "%s: a benchmark has no name",
                       source->text.name);
    as_batch *batch = as_side_benchmark(source->side, "pytest-benchmark", name, NULL);
    char *function = as_capture(name, "^(?:[^[]*::)?([^[]*)");
    as_keep_first(&batch->name_in_harness, function);
    free(function);
    as_keep_first(&batch->metric, AS_TIME_PER_OPERATION);
    read_machine(batch, json_object_get(document, "machine_info"));
    as_batch_set_setting(batch, "the timer",
                         as_json_member(json_object_get(benchmark, "options"), "timer"));
    for (size_t i = 0; i < json_array_size(rounds); i++) {
        as_batch_begin_repetition(batch, source->side, as_run_from_status(0));
        as_batch_set(batch, AS_TIME_PER_OPERATION, AS_SECONDS, as_number_at(rounds, i));
        read_extras(batch, json_object_get(benchmark, "extra_info"));
    }
    return PH_OK;
}

ph_status as_read_pytest_benchmark(as_source *source, const json_t *document)
{
    const json_t *benchmarks = json_object_get(document, "benchmarks");
    for (size_t i = 0; i < json_array_size(benchmarks); i++)
        PH_TRY(read_benchmark(source, json_array_get(benchmarks, i), document));
    return PH_OK;
}
