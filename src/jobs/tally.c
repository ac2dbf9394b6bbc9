#include "jobs/tally.h"

#include "base/clock.h"

#include <math.h>

const double PH_LATENCY_BOUNDS[PH_LATENCY_BUCKETS] = {0.05, 0.1, 0.25, 0.5, 1,   2.5,  5,
                                                      10,   30,  60,   120, 300, 1200, 3600};

static void count_latency(ph_tally *tally, double latency)
{
    const double now = ph_wall_seconds();
    tally->latency_sum += latency;
    for (size_t i = 0; i < PH_LATENCY_BUCKETS; i++)
        tally->done_within[i] += latency <= PH_LATENCY_BOUNDS[i];

    const double gap = fmin(latency, fabs(now - tally->last_done_at));
    const double weight = tally->last_done_at > 0 ? 0.2 : 1;
    tally->seconds_per_job += weight * (gap - tally->seconds_per_job);
    tally->last_done_at = now;
}

void ph_tally_move(ph_tally *tally, ph_job_state from, const ph_job_record *record)
{
    tally->in_state[from]--;
    ph_tally_add(tally, record);
}

void ph_tally_add(ph_tally *tally, const ph_job_record *record)
{
    tally->in_state[record->state]++;
    if (ph_record_is_live(record))
        return;
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        tally->times.in[stage] += record->times.in[stage];
    if (record->state == PH_JOB_DONE)
        count_latency(tally, ph_record_age(record));
}

unsigned ph_tally_retry_after(const ph_tally *tally)
{
    return (unsigned)fmin(60, fmax(1, ceil(tally->seconds_per_job)));
}
