#include "assay/import/batch.h"

#include "assay/import/text.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *key_of(const char *workload, const char *label)
{
    return as_format("%s\n%s", workload ? workload : "", label ? label : "");
}

as_batch *as_side_add(as_side *side, const char *workload, const char *label)
{
    as_batch *batch = as_allocate(1, sizeof *batch);
    batch->workload = as_copy(workload ? workload : "");
    batch->label = as_copy(label ? label : "");
    ph_error impossible; /* No options, so no faults. */
    as_record_add_case(&batch->owner, &batch->data, json_object(), &impossible);

    char *key = key_of(workload, label);
    side->positions = side->positions ? side->positions : json_object();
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

void as_side_free(as_side *side)
{
    for (size_t i = 0; i < side->count; i++) {
        as_batch *batch = side->batches[i];
        as_record_free(&batch->owner);
        free(batch->workload);
        free(batch->label);
        free(batch->command);
        free(batch->metric);
        free(batch);
    }
    free(side->batches);
    json_decref(side->positions);
    json_decref(side->files);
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
        as_case_note_deviation(batch->data, "metrics after the first %d are left out.",
                               AS_MOST_METRICS);
        return NULL;
    }
    if (strcmp(batch->data->metrics[index].unit, unit) != 0) {
        as_case_note_deviation(batch->data, "values of %s in another unit are left out.", name);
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
    if (known)
        as_case_note_deviation(batch->data, "one arm has samples from several machines.");
    as_batch_samples(batch)->hardware =
        known ? as_format("%s + %s", known, hardware) : as_copy(hardware);
    free(known);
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

bool as_is_throughput(const char *name)
{
    const char *slash = strrchr(name, '/');
    return (slash && as_is_one_of(slash + 1, "s|s)|s]|sec|sec)|sec]|second|ms|us|ns")) ||
           strcasestr(name, "per_sec") || strcasestr(name, "per sec") ||
           strcasestr(name, "throughput") || as_is_one_of(name, "rps|qps|tps|fps|iops|IPC");
}

as_arm_id as_role_in_name(const char *name)
{
    char words[64];
    snprintf(words, sizeof words, "%s", name);
    for (char *rest = words, *word; (word = strsep(&rest, " _-./"));) {
        if (as_is_one_of(word, "baseline|base|before|old|control"))
            return AS_BASELINE;
        if (as_is_one_of(word, "candidate|after|new|treatment"))
            return AS_CANDIDATE;
    }
    return AS_ARM_COUNT;
}
