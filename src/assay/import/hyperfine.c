/* The JSON exports of hyperfine 1 and 2. */
#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static as_run run_with(const json_t *exit_code)
{
    return as_run_from_status(exit_code ? as_number_of(exit_code) : 0);
}

static bool read_version_1(as_batch *batch, const json_t *result)
{
    const json_t *times = json_object_get(result, "times");
    const json_t *codes = json_object_get(result, "exit_codes");
    if (json_is_array(codes) && json_array_size(codes) != json_array_size(times))
        as_case_note_doubt(batch->data, "hyperfine's times and exit codes differ in number");
    for (size_t i = 0; i < json_array_size(times); i++) {
        if (!json_is_number(json_array_get(times, i)))
            return false;
        as_batch_begin(batch, run_with(json_array_get(codes, i)));
        as_batch_set(batch, AS_WALL, AS_SECONDS, as_number_of(json_array_get(times, i)));
    }
    if (json_object_get(result, "memory_usage_byte"))
        as_case_note_deviation(batch->data, "hyperfine 1's memory figures are left out, because "
                                            "it charges a command with the peak of earlier ones.");
    return json_array_size(times) > 0;
}

static const char *metric_name(const char *key)
{
    static const char *const names[][2] = {{"time_wall_clock", AS_WALL},
                                           {"time_cpu", AS_CPU},
                                           {"time_user", "user"},
                                           {"time_system", "system"},
                                           {"memory_peak_resident", AS_MEMORY}};
    for (size_t i = 0; i < PH_LENGTH(names); i++) {
        if (strcmp(key, names[i][0]) == 0)
            return names[i][1];
    }
    return key;
}

static bool read_version_2(as_batch *batch, const json_t *measurements)
{
    for (size_t i = 0; i < json_array_size(measurements); i++) {
        json_t *measurement = json_array_get(measurements, i);
        as_batch_begin(batch, run_with(json_object_get(measurement, "exit_code")));
        const char *key = NULL;
        const json_t *figure = NULL;
        json_object_foreach (measurement, key, figure) {
            const char *unit_name = as_json_member(figure, "unit");
            const as_unit unit = as_find_unit(unit_name ? unit_name : "");
            if (!json_is_object(figure))
                continue;
            as_metric *metric = as_batch_set(batch, metric_name(key), unit.base ? unit.base : "",
                                             unit.scale * as_number_in(figure, "value"));
            if (metric)
                metric->sense = AS_LOWER_IS_BETTER;
        }
    }
    return json_array_size(measurements) > 0;
}

static void read_metadata(as_batch *batch, const json_t *document)
{
    const json_t *metadata = json_object_get(document, "metadata");
    const char *start = as_json_member(metadata, "start_time");
    const char *primary = as_json_member(document, "primary_metric");
    struct tm when = {0};
    if (start && strptime(start, "%Y-%m-%dT%H:%M:%S", &when))
        as_batch_samples(batch)->measured_at = (double)timegm(&when);
    as_batch_set_hardware(batch,
                          as_json_member(json_object_get(metadata, "platform"), "architecture"));
    as_keep_first(&batch->metric, primary ? metric_name(primary) : NULL);
}

/* One command that is run with several values, as in `-L version old,new`, has them as its arms. */
static bool are_parameters_arms(const json_t *results)
{
    const json_t *first = json_object_get(json_array_get(results, 0), "parameters");
    for (size_t i = 1; i < json_array_size(results); i++) {
        if (json_equal(first, json_object_get(json_array_get(results, i), "parameters")))
            return false;
    }
    return true;
}

/* In a file with both arms, one command may be given twice, to be compared with itself. `seen` has
 * the batches that this document has named so far. */
static as_batch *find_batch(as_side *side, json_t **seen, const char *workload, const char *label)
{
    char *key = as_format("%s\n%s", workload ? workload : "", label ? label : "");
    const bool is_repeat = side->has_both_arms && json_object_get(*seen, key);
    as_set_add(seen, key);
    free(key);
    return (is_repeat ? as_side_add : as_side_find_or_add)(side, workload, label);
}

ph_status as_read_hyperfine(as_source *source, const json_t *document)
{
    as_side *side = source->side;
    const json_t *results = json_object_get(document, "results");
    const bool has_workloads = !side->has_both_arms || !are_parameters_arms(results);
    json_t *seen = NULL;
    ph_status status = PH_OK;
    for (size_t i = 0; i < json_array_size(results) && status == PH_OK; i++) {
        const json_t *result = json_array_get(results, i);
        const char *command = as_json_member(result, "command");
        const char *name = as_json_member(result, "name");
        char *workload =
            has_workloads ? as_describe_parameters(json_object_get(result, "parameters")) : NULL;
        as_batch *batch = find_batch(side, &seen, workload, name ? name : command);
        free(workload);
        as_keep_first(&batch->command, command);
        as_batch_set_setting(batch, AS_COMMAND_SETTING, command);
        read_metadata(batch, document);
        const json_t *measurements = json_object_get(result, "measurements");
        if (!(measurements ? read_version_2(batch, measurements) : read_version_1(batch, result)))
            status = ph_fail(source->error, PH_BAD_INPUT,
                             "%s: result %zu lacks the time of each run", source->text.name, i + 1);
    }
    json_decref(seen);
    return status;
}

bool as_hyperfine_repeats(const json_t *later, const json_t *earlier)
{
    const json_t *results = json_object_get(earlier, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (!json_equal(json_array_get(results, i),
                        json_array_get(json_object_get(later, "results"), i)))
            return false;
    }
    return json_array_size(results) > 0;
}
