#include "assay/import/batch.h"

#include "assay/import/text.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So many of a side's doubts are enough to act on, and every case gets a copy of them. */
enum { MOST_SIDE_DOUBTS = 5 };

/* Each run may fail with a message of its own, and the report should stay short. */
enum { MOST_FAILURE_SIGNS = 3 };

static char *key_of(const char *workload, const char *label)
{
    return as_format("%s\n%s", workload ? workload : "", label ? label : "");
}

as_batch *as_side_add(as_side *side, const char *workload, const char *label)
{
    if (side->count > AS_MOST_BATCHES)
        return side->batches[side->count - 1];
    as_batch *batch = as_allocate(1, sizeof *batch);
    batch->workload = as_copy(workload ? workload : "");
    batch->label = as_copy(label ? label : "");
    batch->is_pooled = side->plan->pool;
    batch->process_starts = json_array();
    ph_error impossible; /* No options, so no faults. */
    as_record_add_case(&batch->owner, &batch->data, json_object(), &impossible);

    char *key = key_of(workload, label);
    side->positions = side->positions ? side->positions : json_object();
    if (!json_object_get(side->positions, key))
        json_object_set_new_nocheck(side->positions, key, json_integer((json_int_t)side->count));
    free(key);
    side->batches = as_resize(side->batches, side->count + 1, sizeof(as_batch *));
    side->batches[side->count++] = batch;
    return batch;
}

as_batch *as_side_find(const as_side *side, const char *workload, const char *label)
{
    char *key = key_of(workload, label);
    const json_t *position = json_object_get(side->positions, key);
    free(key);
    return position ? side->batches[json_integer_value(position)] : NULL;
}

as_batch *as_side_find_or_add(as_side *side, const char *workload, const char *label)
{
    as_batch *batch = as_side_find(side, workload, label);
    return batch ? batch : as_side_add(side, workload, label);
}

as_batch *as_side_benchmark(as_side *side, const char *harness, const char *name, const char *label)
{
    as_batch *batch = as_side_find_or_add(side, name, label);
    batch->harness = harness;
    return batch;
}

void as_side_free(as_side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        as_batch *batch = side->batches[i];
        as_record_free(&batch->owner);
        free(batch->workload);
        free(batch->label);
        free(batch->command);
        free(batch->metric);
        free(batch->name_in_harness);
        free(batch->package);
        json_decref(batch->process_starts);
        json_decref(batch->failure_signs);
        json_decref(batch->cell_counts);
        json_decref(batch->unused_cells);
        free(batch);
    }
    free(side->batches);
    json_decref(side->positions);
    json_decref(side->files);
    json_decref(side->doubts);
    json_decref(side->deviations);
    json_decref(side->skipped);
    json_decref(side->units_used);
}

void as_set_add(json_t **set, const char *text)
{
    *set = *set ? *set : json_object();
    json_object_set_new_nocheck(*set, text, json_true());
}

static PH_PRINTF(2, 0) void add_formatted(json_t **set, const char *format, va_list arguments)
{
    char *text = as_format_list(format, arguments);
    as_set_add(set, text);
    free(text);
}

void as_side_note_doubt(as_side *side, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (json_object_size(side->doubts) < MOST_SIDE_DOUBTS)
        add_formatted(&side->doubts, format, arguments);
    va_end(arguments);
}

void as_side_note_deviation(as_side *side, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&side->deviations, format, arguments);
    va_end(arguments);
}

void as_batch_begin_repetition(as_batch *batch, const as_side *side, as_run run)
{
    if (json_array_size(batch->process_starts) == 0 || batch->process != side->process)
        json_array_append_new(batch->process_starts,
                              json_integer((json_int_t)as_batch_samples(batch)->count));
    batch->process = side->process;
    as_batch_begin(batch, run);
}

void as_batch_begin(as_batch *batch, as_run run)
{
    double values[AS_MOST_METRICS];
    for (size_t i = 0; i < AS_MOST_METRICS; i++)
        values[i] = NAN;
    as_case_add_sample(batch->data, AS_BASELINE, run, values);
}

as_metric *as_batch_set(as_batch *batch, const char *name, const char *unit, double value)
{
    const size_t index = as_case_add_metric(batch->data, name, unit);
    if (index == AS_NO_METRIC) {
        as_case_note_doubt(batch->data, "metrics after the first %d were not read",
                           AS_MOST_METRICS);
        return NULL;
    }
    if (strcmp(batch->data->metrics[index].unit, unit) != 0) {
        as_case_note_doubt(batch->data, "values of %s in another unit were not read", name);
        return NULL;
    }
    const as_arm *samples = as_batch_samples(batch);
    samples->values[index][samples->count - 1] = isfinite(value) ? value : NAN;
    return &batch->data->metrics[index];
}

double as_batch_get(const as_batch *batch, const char *name)
{
    const size_t index = as_case_find_metric(batch->data, name);
    const as_arm *samples = as_batch_samples(batch);
    return index == AS_NO_METRIC ? NAN : samples->values[index][samples->count - 1];
}

void as_batch_set_cpu(as_batch *batch, double user, double system)
{
    as_batch_set(batch, AS_CPU, AS_SECONDS, user + system);
    as_batch_set(batch, "user", AS_SECONDS, user);
    as_batch_set(batch, "system", AS_SECONDS, system);
}

void as_batch_set_hardware(as_batch *batch, const char *hardware)
{
    char *known = as_batch_samples(batch)->hardware;
    if (!hardware || (known && strstr(known, hardware)))
        return;
    if (known && batch->is_pooled)
        as_case_note_deviation(batch->data, "one arm has samples from several machines.");
    else if (known)
        as_case_note_doubt(batch->data, "one arm has samples from several machines, and no --pool "
                                        "says that they are one population");
    as_batch_samples(batch)->hardware =
        known ? as_format("%s + %s", known, hardware) : as_copy(hardware);
    free(known);
}

void as_batch_set_setting(as_batch *batch, const char *name, const char *value)
{
    if (!value)
        return;
    const char *known = json_string_value(json_object_get(batch->data->conditions, name));
    if (!known)
        json_object_set_new(batch->data->conditions, name, ph_json_text(value));
    else if (strcmp(known, value) == 0)
        return;
    else if (batch->is_pooled)
        as_case_note_deviation(batch->data, "one arm's samples differ in %s.", name);
    else
        as_case_note_doubt(batch->data,
                           "one arm's samples differ in %s, and no --pool says that they are one "
                           "population",
                           name);
}

void as_keep_first(char **field, const char *text)
{
    if (!*field && text)
        *field = as_copy(text);
}

as_run as_run_from_status(double status)
{
    if (isnan(status))
        return (as_run){.outcome = AS_CRASHED};
    return (as_run){.outcome = status == 0 ? AS_COMPLETED : AS_FAILED,
                    .code = (int)fmin(fmax(status, -INT32_MAX), INT32_MAX)};
}

as_run as_batch_reported_failure(as_batch *batch, const char *field, const char *text)
{
    if (json_object_size(batch->failure_signs) < MOST_FAILURE_SIGNS) {
        char *sign = as_copy(field);
        as_append_part(&sign, ": ", text ? text : "");
        as_set_add(&batch->failure_signs, sign);
        as_case_note_deviation(batch->data, "a run counts as failed because of \"%s\".", sign);
        free(sign);
    }
    return (as_run){.outcome = AS_FAILED};
}
