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
    return as_run_from_status(exit_code ? as_json_number(exit_code) : 0);
}

static bool read_version_1(as_batch *batch, const json_t *result)
{
    const json_t *times = json_object_get(result, "times");
    for (size_t i = 0; i < json_array_size(times); i++) {
        if (!json_is_number(json_array_get(times, i)))
            return false;
        as_batch_begin(batch, run_with(json_array_get(json_object_get(result, "exit_codes"), i)));
        as_batch_set(batch, AS_WALL, AS_SECONDS, as_json_number(json_array_get(times, i)));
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
            if (json_is_object(figure))
                as_batch_set(batch, metric_name(key), unit.base ? unit.base : "",
                             unit.scale * as_json_number(json_object_get(figure, "value")));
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

/* "size=10, threads=2", to free(). */
static char *describe_parameters(const json_t *result)
{
    char *text = as_copy("");
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach (json_object_get(result, "parameters"), name, value) {
        const char *shown =
            json_is_string(value) ? json_string_value(value) : as_json_member(value, "value");
        char *longer = as_format("%s%s%s=%s", text, *text ? ", " : "", name, shown ? shown : "?");
        free(text);
        text = longer;
    }
    return text;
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

ph_status as_read_hyperfine(as_source *source, const json_t *document)
{
    as_side *side = source->side;
    const json_t *results = json_object_get(document, "results");
    const bool has_workloads = !side->has_both_arms || !are_parameters_arms(results);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *command = as_json_member(result, "command");
        const char *name = as_json_member(result, "name");
        char *workload = has_workloads ? describe_parameters(result) : NULL;
        /* One command may be given twice, to be compared with itself. */
        as_batch *batch = (side->has_both_arms ? as_side_add : as_side_find_or_add)(
            side, workload, name ? name : command);
        free(workload);
        as_keep_first(&batch->command, command);
        read_metadata(batch, document);
        const json_t *measurements = json_object_get(result, "measurements");
        if (!(measurements ? read_version_2(batch, measurements) : read_version_1(batch, result)))
            return ph_fail(source->error, PH_BAD_INPUT, "%s: result %zu lacks the time of each run",
                           source->text.name, i + 1);
    }
    return PH_OK;
}
