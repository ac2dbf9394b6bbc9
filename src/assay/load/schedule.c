#include "assay/load/schedule.h"

#include "assay/stats/random.h"
#include "assay/support/alloc.h"

#include <math.h>

as_schedule as_schedule_arrivals(double rate, double duration, bool is_poisson, uint64_t seed)
{
    as_schedule schedule = {.rate = rate, .duration = duration, .is_poisson = is_poisson};
    size_t capacity = 0;
    /* Counted in mean gaps, so that constant arrivals gather no rounding error. */
    const double end = rate * duration * (1 - 1e-12);
    for (double position = 0; position < end || schedule.count == 0; schedule.count++) {
        if (schedule.count == capacity) {
            capacity += (size_t)end / (capacity ? 16 : 1) + 16;
            schedule.requests = as_resize(schedule.requests, capacity, sizeof(as_request));
        }
        schedule.requests[schedule.count] = (as_request){.due = position / rate};
        position += is_poisson ? -log(as_draw_fraction(seed, schedule.count)) : 1;
    }
    return schedule;
}

as_schedule as_schedule_batch(size_t count)
{
    return (as_schedule){.requests = as_allocate(count, sizeof(as_request)), .count = count};
}

void as_schedule_keep_answered(as_schedule *schedule)
{
    for (size_t i = 0; i < schedule->count; i++) {
        if (schedule->requests[i].fate == AS_UNANSWERED) {
            schedule->duration = schedule->requests[i].due;
            schedule->count = i;
        }
    }
}
