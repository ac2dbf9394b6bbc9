#include "assay/import/jmh.h"

#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <stdlib.h>
#include <string.h>

as_batch *as_jmh_batch(as_side *side, const char *method, const char *parameters, const char *mode)
{
    char *name = as_format("%s (%s%s%s)", method, parameters, *parameters ? ", " : "", mode);
    as_batch *batch = as_side_benchmark(side, "JMH", name, NULL);
    as_keep_first(&batch->name_in_harness, method);
    as_keep_first(&batch->metric, strcmp(mode, "thrpt") == 0 ? "ops/s" : AS_TIME_PER_OPERATION);
    free(name);
    return batch;
}

void as_jmh_set(as_batch *batch, const char *name, const char *unit, double value)
{
    char *amount = as_capture(unit, "^(.*?)(?:/op)?$");
    const char *period = as_after(unit, "ops/");
    const as_unit known = as_find_unit(period ? period : amount ? amount : "");
    free(amount);
    if (!name)
        name = batch->metric;
    else if (as_after(name, "\u00b7"))
        name = as_after(name, "\u00b7");
    if (period && known.base)
        as_batch_set(batch, name, "", value / known.scale);
    else
        as_batch_set(batch, name, known.base ? known.base : unit, value * known.scale);
}

/* An iteration's score, which in sampling mode is a histogram of [value, count]. */
static double score_of(const json_t *iteration)
{
    if (!json_is_array(iteration))
        return as_number_of(iteration);
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < json_array_size(iteration); i++) {
        const json_t *bin = json_array_get(iteration, i);
        sum += as_number_at(bin, 0) * as_number_at(bin, 1);
        count += as_number_at(bin, 1);
    }
    return sum / count;
}

static const json_t *forks_of(const json_t *metric)
{
    const json_t *forks = json_object_get(metric, "rawData");
    return forks ? forks : json_object_get(metric, "rawDataHistogram");
}

static void read_fork(as_side *side, as_batch *batch, const json_t *result, size_t fork)
{
    const json_t *primary = json_object_get(result, "primaryMetric");
    const json_t *iterations = json_array_get(forks_of(primary), fork);
    side->process++;
    for (size_t i = 0; i < json_array_size(iterations); i++) {
        as_batch_begin_repetition(batch, side, as_run_from_status(0));
        as_jmh_set(batch, NULL, as_text_in(primary, "scoreUnit"),
                   score_of(json_array_get(iterations, i)));
        const char *name = NULL;
        const json_t *metric = NULL;
        json_object_foreach (json_object_get(result, "secondaryMetrics"), name, metric) {
            as_jmh_set(batch, name, as_text_in(metric, "scoreUnit"),
                       score_of(json_array_get(json_array_get(forks_of(metric), fork), i)));
        }
    }
}

static void read_settings(as_batch *batch, const json_t *result)
{
    static const char *const keys[] = {"threads", "jvmArgs", "jdkVersion", "measurementBatchSize"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        const json_t *value = json_object_get(result, keys[i]);
        char *text = json_is_number(value)   ? as_format("%g", json_number_value(value))
                     : json_is_string(value) ? as_copy(json_string_value(value))
                                             : json_dumps(value, JSON_COMPACT);
        as_batch_set_setting(batch, keys[i], text);
        free(text);
    }
}

ph_status as_read_jmh(as_source *source, const json_t *document)
{
    for (size_t i = 0; i < json_array_size(document); i++) {
        const json_t *result = json_array_get(document, i);
        const char *method = as_json_member(result, "benchmark");
        const char *mode = as_text_in(result, "mode");
        const json_t *primary = json_object_get(result, "primaryMetric");
        const size_t forks = json_array_size(forks_of(primary));
        const bool is_rate = as_after(as_text_in(primary, "scoreUnit"), "ops/") != NULL;
        if (!method || !as_is_one_of(mode, is_rate ? "thrpt" : "avgt|sample|ss") || forks == 0)
            return ph_fail(source->error, PH_BAD_INPUT,
                           "%s: JMH's result %zu lacks a name, its rawData, or a mode that fits "
                           "its unit",
                           source->text.name, i + 1);
        char *parameters = as_describe_parameters(json_object_get(result, "params"));
        as_batch *batch = as_jmh_batch(source->side, method, parameters, mode);
        free(parameters);
        read_settings(batch, result);
        if ((double)forks < as_number_in(result, "forks"))
            as_case_note_doubt(batch->data, "some of JMH's forks gave no result");
        for (size_t fork = 0; fork < forks; fork++)
            read_fork(source->side, batch, result, fork);
    }
    return PH_OK;
}
