#include "assay/import/samples.h"

#include "base/integer.h"

#include <math.h>
#include <string.h>

/* A decision needs three samples. With fewer processes than that, the repetitions must serve.
 * Thousands of them would give a falsely narrow interval, so they are averaged in blocks. */
enum { FEWEST_PROCESSES = 3, MOST_BLOCKS = 10 };

static ph_status add_metrics(as_case *c, const as_case *from, ph_error *error)
{
    for (const as_metric *m = from->metrics; m < from->metrics + from->metric_count; m++) {
        const bool is_known = as_case_find_metric(c, m->name) != AS_NO_METRIC;
        const size_t index = as_case_add_metric(c, m->name, m->unit);
        if (index == AS_NO_METRIC)
            return ph_fail(error, PH_BAD_INPUT, "there are over %d metrics", AS_MOST_METRICS);
        as_metric *to = &c->metrics[index];
        if (strcmp(to->unit, m->unit) != 0)
            return ph_fail(error, PH_BAD_INPUT,
                           "%s has different units in the two arms. --unit gives a column's unit.",
                           m->name);
        const as_sense before = to->sense;
        as_case_set_sense(c, index, m->sense);
        if (is_known && before != AS_UNKNOWN_SENSE && before != to->sense)
            as_case_note_doubt(c,
                               "the arms disagree on whether %s should rise, which "
                               "--higher-is-better or --lower-is-better would settle",
                               m->name);
        to->is_stated |= m->is_stated;
        to->is_estimated |= m->is_estimated;
    }
    return PH_OK;
}

static double mean_of_known(const double *values, size_t first, size_t end)
{
    double sum = 0;
    size_t count = 0;
    for (size_t i = first; values && i < end; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        count += isnan(values[i]) ? 0 : 1;
    }
    return count > 0 ? sum / (double)count : NAN;
}

/* Makes one sample of the repetitions from `first` up to `end`. It fails if any of them did. */
static void add_mean(as_case *c, as_arm_id arm, const as_arm *from, const double *const *columns,
                     size_t first, size_t end)
{
    as_run run = from->runs[first];
    for (size_t i = first; i < end && run.outcome == AS_COMPLETED; i++)
        run = from->runs[i];
    double values[AS_MOST_METRICS];
    for (size_t i = 0; i < c->metric_count; i++)
        values[i] = mean_of_known(columns[i], first, end);
    as_case_add_sample(c, arm, run, values);
}

static void add_samples(as_case *c, as_arm_id arm, const as_batch *batch)
{
    const as_arm *from = as_batch_samples(batch);
    const double *columns[AS_MOST_METRICS] = {0};
    for (size_t i = 0; i < batch->data->metric_count; i++)
        columns[as_case_find_metric(c, batch->data->metrics[i].name)] = from->values[i];
    const size_t processes = json_array_size(batch->process_starts);
    const bool is_by_process = processes >= FEWEST_PROCESSES;
    const size_t count = is_by_process    ? processes
                         : batch->harness ? ph_min(from->count, MOST_BLOCKS)
                                          : from->count;
    for (size_t i = 1, first = 0; i <= count; i++) {
        const size_t end =
            is_by_process && i < count
                ? (size_t)json_integer_value(json_array_get(batch->process_starts, i))
                : i * from->count / count;
        add_mean(c, arm, from, columns, first, end);
        first = end;
    }
}

ph_status as_fill_arm(as_case *c, as_arm_id arm, const as_batch *batch, ph_error *error)
{
    PH_TRY(add_metrics(c, batch->data, error));
    add_samples(c, arm, batch);
    as_keep_first(&c->arms[arm].hardware, as_batch_samples(batch)->hardware);
    c->arms[arm].measured_at = as_batch_samples(batch)->measured_at;
    for (size_t i = 0; as_list_text(batch->data->deviations, i); i++)
        as_case_note_deviation(c, "%s", as_list_text(batch->data->deviations, i));
    for (size_t i = 0; as_list_text(batch->data->doubts, i); i++)
        as_case_note_doubt(c, "%s", as_list_text(batch->data->doubts, i));
    return PH_OK;
}

bool as_samples_share_process(const as_batch *batch)
{
    const size_t processes = json_array_size(batch->process_starts);
    return batch->harness && processes < FEWEST_PROCESSES &&
           as_batch_samples(batch)->count > processes;
}
