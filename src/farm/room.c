/* Which jobs are in NATS when it cannot hold them all.
 *
 * A broker does not say how much it can hold. When it is full, each front takes back half of the
 * bytes of its inputs, so that results have room. That allowance grows again as jobs end. */
#include "farm/front.h"

#include "base/clock.h"

static const double YIELDING_SECONDS = 1, GROWTH_PER_BYTE_FINISHED = 0.25;

static double size_of(const ph_front_job *job)
{
    return (double)job->statement->input.size;
}

void ph_grow_room(ph_farm_front *front, const ph_front_job *ended)
{
    front->room += GROWTH_PER_BYTE_FINISHED * size_of(ended);
}

void ph_on_full(void *context, const natsMsg *message)
{
    (void)message;
    ph_farm_front *front = context;
    ph_threads_lock(&front->threads);
    front->is_nats_full = true;
    front->yields_until = ph_monotonic_seconds() + YIELDING_SECONDS;
    ph_threads_unlock_and_notify(&front->threads);
}

/* When NATS cannot hold every job, those of a higher rank are there first. A job that a worker has
 * can be taken back too, because that worker has its own copy of the input. */
static unsigned rank(const ph_front_job *job)
{
    return job->item.priority + PH_PRIORITY_COUNT * (job->is_held ? 2U : !job->is_unserved);
}

/* Whether it may have a deadline, and a worker could start it. */
static bool is_pressing(const ph_front_job *job)
{
    return job->item.priority >= PH_HIGH && !job->is_unserved && !job->is_held;
}

/* One job may exceed the allowance, but only a pressing one while the front is yielding. */
ph_front_job *ph_choose_job(ph_farm_front *front, bool *takes_back)
{
    const double now = ph_monotonic_seconds();
    const bool yields = now < front->yields_until;
    ph_front_job *next = NULL, *unchecked = NULL, *last = NULL;
    double used = 0;
    *takes_back = true;
    for (ph_front_job *job = front->jobs; job; job = job->next) {
        ph_front_job **due = job->is_in_nats ? &unchecked : &next;
        const bool is_needed =
            job->is_in_nats || (job->is_waiting && (!yields || is_pressing(job)));
        if (job->is_input_lost)
            return job;
        if (is_needed && !job->failure && job->due_at <= now && (!*due || rank(job) > rank(*due)))
            *due = job;
        if (job->is_in_nats && (yields || !job->is_held) && (!last || rank(job) <= rank(last)))
            last = job;
        used += job->is_in_nats ? size_of(job) : 0;
    }
    if (front->is_nats_full && used > 0)
        front->room = fmin(front->room, used / 2);
    front->is_nats_full = false;
    const bool fits = next && (used == 0 || used + size_of(next) <= front->room);
    const bool may_stay = last && used == size_of(last) && (!yields || is_pressing(last));
    if (last && ((used > front->room && !may_stay) || (next && !fits && rank(next) > rank(last))))
        return last;
    *takes_back = false;
    if (!front->has_streams)
        return NULL;
    return fits ? next : unchecked;
}
