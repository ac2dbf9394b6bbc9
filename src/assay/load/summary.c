#include "assay/load/summary.h"

#include "assay/support/alloc.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>

enum { QUARTERS = 4, PAUSE_FACTOR = 20 };

#define SHORTEST_PAUSE 0.01
/* Of the arrival rate. */
#define LEAST_GROWTH 0.02
/* The generator is behind if its mean lag exceeds both. */
#define TOLERATED_LAG 0.005
#define TOLERATED_LAG_SHARE 0.1

static double mean_backlog(const as_schedule *schedule, double from, double to)
{
    double waiting = 0;
    for (const as_request *r = schedule->requests; r < schedule->requests + schedule->count; r++)
        waiting += fmax(0, fmin(r->ended, to) - fmax(r->due, from));
    return waiting / (to - from);
}

/* Growth must go on to the end, and be more than a queue's own wandering. So neither filling a
 * pipeline nor a stall that is made up for counts. */
static void find_growth(as_backlog *backlog, const as_schedule *schedule, double first_answer)
{
    if (first_answer >= schedule->duration) {
        backlog->growth = (double)schedule->count / schedule->duration;
        backlog->is_growing = true;
        return;
    }
    const double quarter = (schedule->duration - first_answer) / QUARTERS;
    double level[QUARTERS];
    for (int i = 0; i < QUARTERS; i++)
        level[i] =
            mean_backlog(schedule, first_answer + i * quarter, first_answer + (i + 1) * quarter);
    const double rise = level[3] - level[1];
    const double least_step = LEAST_GROWTH * schedule->rate * quarter;
    backlog->growth = rise / (2 * quarter);
    backlog->is_growing = rise > 2 * least_step && rise > 2 + 2 * sqrt(level[0]) &&
                          fmin(level[2] - level[1], level[3] - level[2]) > least_step / 2 &&
                          (double)backlog->at_end > level[2];
}

/* A timeout caps the backlog of a server that is as overloaded as ever. It shows as a wait that has
 * risen to near the timeout, and the backlog would grow by those who give up. */
static void find_capped_growth(as_backlog *backlog, const as_schedule *schedule,
                               double first_answer)
{
    const size_t first = schedule->count - schedule->count / QUARTERS;
    const double count = (double)(schedule->count - first);
    double wait = 0;
    double timeout = 0;
    double given_up = 0;
    for (const as_request *r = schedule->requests + first; r < schedule->requests + schedule->count;
         r++) {
        wait += (r->ended - r->due) / count;
        if (r->fate == AS_REQUEST_TIMED_OUT) {
            timeout = r->ended - r->due;
            given_up += 1 / count;
        }
    }
    if (given_up > LEAST_GROWTH && wait > fmax(timeout / 2, 2 * first_answer)) {
        backlog->growth = fmax(backlog->growth, given_up * schedule->rate);
        backlog->is_growing = true;
    }
}

static as_backlog find_backlog(const as_schedule *schedule, const double *ends)
{
    as_backlog backlog = {.growth = NAN};
    for (size_t i = 0, answered = 0; i < schedule->count; i++) {
        while (answered < i && ends[answered] <= schedule->requests[i].due)
            answered++;
        backlog.peak = ph_max(backlog.peak, i + 1 - answered);
        backlog.at_end += ends[i] > schedule->duration;
    }
    if (schedule->rate == 0 || schedule->count < AS_FEWEST_FOR_BACKLOG)
        return backlog;
    find_growth(&backlog, schedule, ends[0]);
    if (!backlog.is_growing)
        find_capped_growth(&backlog, schedule, ends[0]);
    return backlog;
}

/* For how long before answer `index` there was a backlog, and no answer. */
static double silence_before(const as_schedule *schedule, const double *ends, size_t index)
{
    return ends[index] - fmax(ends[index - 1], schedule->requests[index].due);
}

static double median_of(double *values, size_t count)
{
    as_sort_values(values, count);
    return values[count / 2];
}

static as_pauses find_pauses(const as_schedule *schedule, const double *ends)
{
    as_pauses pauses = {.period = NAN};
    if (schedule->count < 2)
        return pauses;
    double *scratch = as_allocate(schedule->count, sizeof *scratch);
    for (size_t i = 1; i < schedule->count; i++)
        scratch[i - 1] = silence_before(schedule, ends, i);
    const double shortest =
        fmax(SHORTEST_PAUSE, PAUSE_FACTOR * median_of(scratch, schedule->count - 1));
    double previous = 0;
    for (size_t i = 1; i < schedule->count; i++) {
        const double silence = silence_before(schedule, ends, i);
        if (silence < shortest)
            continue;
        scratch[pauses.count++] = ends[i] - previous;
        pauses.seconds += silence;
        previous = ends[i];
    }
    if (pauses.count >= 3)
        pauses.period = median_of(scratch + 1, pauses.count - 1);
    free(scratch);
    return pauses;
}

static void add_useful_replies(as_load_summary *summary, const as_schedule *schedule)
{
    size_t useful = 0;
    size_t in_time = 0;
    double total = 0;
    double last = schedule->duration;
    for (const as_request *r = schedule->requests; r < schedule->requests + schedule->count; r++) {
        if (r->fate != AS_SUCCEEDED)
            continue;
        total += summary->latencies[useful++] = r->ended - r->due;
        in_time += r->ended <= schedule->duration;
        summary->fill = fmin(summary->fill, r->ended);
        last = fmax(last, r->ended);
    }
    as_sort_values(summary->latencies, useful);
    summary->mean_latency = useful ? total / (double)useful : NAN;
    summary->throughput = useful ? (double)useful / last : 0;
    summary->steady_throughput =
        in_time > 1 ? (double)(in_time - 1) / (schedule->duration - summary->fill) : NAN;
}

/* A batch waits for --concurrency by design, so it has no lag. */
static void add_lag(as_load_summary *summary, const as_schedule *schedule)
{
    double lag = 0;
    double wait = 0;
    for (size_t i = 0; schedule->rate > 0 && i < schedule->count; i++) {
        const as_request *r = &schedule->requests[i];
        lag += (r->sent - r->due) / (double)schedule->count;
        wait += (r->ended - r->due) / (double)schedule->count;
        summary->most_lag = fmax(summary->most_lag, r->sent - r->due);
        summary->mean_lag = lag;
    }
    summary->is_generator_behind = (lag > TOLERATED_LAG && lag > TOLERATED_LAG_SHARE * wait) ||
                                   summary->with_fate[AS_GENERATOR_FAILED] > 0;
}

as_load_summary as_summarise_load(const as_schedule *schedule)
{
    const size_t count = schedule->count;
    as_load_summary summary = {.latencies = as_allocate(count, sizeof(double)),
                               .fill = NAN,
                               .mean_lag = NAN,
                               .most_lag = NAN};
    double *ends = as_allocate(count, sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        summary.with_fate[schedule->requests[i].fate]++;
        ends[i] = schedule->requests[i].ended;
    }
    as_sort_values(ends, count);
    add_useful_replies(&summary, schedule);
    add_lag(&summary, schedule);
    summary.backlog = find_backlog(schedule, ends);
    summary.pauses = find_pauses(schedule, ends);
    summary.drain = count ? ends[count - 1] - schedule->requests[count - 1].due : NAN;
    /* A batch drains from when its last request is sent. */
    if (count && schedule->rate == 0)
        summary.drain -= schedule->requests[count - 1].sent;
    free(ends);
    return summary;
}
