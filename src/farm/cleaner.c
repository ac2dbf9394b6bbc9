#include "farm/front.h"

#include "base/timeline.h"

#include <stdlib.h>
#include <string.h>

static const double RETRY_WAIT = 0.25; /* Seconds. */

static void stop_workers(const ph_farm_front *front, const ph_farm_job *job)
{
    ph_address address = job->address;
    for (; address.partition < job->partition_count; address.partition++) {
        if (ph_is_open(job, address.partition))
            ph_stop_partition(front, &address);
    }
}

/* A partition with a result needs nothing here: its worker acknowledges the reference. */
static ph_status remove_from_nats(const ph_link *link, const ph_farm_job *job, ph_error *error)
{
    if (!job->may_be_in_nats)
        return PH_OK;
    ph_priority priority = job->reference.priority;
    ph_address address = job->address;
    for (; address.partition < job->partition_count; address.partition++) {
        if (ph_is_open(job, address.partition))
            PH_TRY(ph_stream_delete(link, PH_WORK_STREAM,
                                    ph_work_subject(link->farm, priority, &address).text, error));
    }
    if (job->open_partitions)
        ph_recount_work(link, priority);
    return ph_payload_purge(link, &job->address, "*", error);
}

static void forget(ph_farm_front *front, ph_farm_job *job)
{
    ph_farm_job **place = &front->jobs;
    while (*place != job)
        place = &(*place)->next;
    *place = job->next;
    for (unsigned k = 0; k < job->partition_count; k++)
        ph_tries_free(&job->tries[k]);
    ph_input_close(&job->input);
    free(job->failure);
    free(job);
}

/* Telling the workers comes before any removal, and does not wait for the publisher. */
static ph_farm_job *find_ended(const ph_farm_front *front)
{
    double now = ph_monotonic_seconds();
    ph_farm_job *removable = NULL;
    for (ph_farm_job *job = front->jobs; job; job = job->next) {
        if (job->has_ended && !job->are_workers_told)
            return job;
        if (job->has_ended && !removable && !job->is_with_publisher && job->due_at <= now)
            removable = job;
    }
    return removable;
}

/* With the lock held, which it drops meanwhile. No other thread changes an ended job. */
static void see_to(ph_farm_front *front, ph_farm_job *job)
{
    bool are_workers_told = job->are_workers_told;
    job->are_workers_told = true;
    ph_crew_unlock(&front->crew);
    ph_error error;
    bool is_removed = false;
    if (are_workers_told) {
        ph_input_close(&job->input); /* Even if NATS is down, so that the witness can go. */
        is_removed = remove_from_nats(&front->link, job, &error) == PH_OK;
    } else {
        stop_workers(front, job);
    }
    ph_crew_lock(&front->crew);
    if (is_removed)
        forget(front, job);
    else if (are_workers_told)
        job->due_at = ph_monotonic_seconds() + RETRY_WAIT;
}

typedef struct {
    ph_farm_front *front;
    bool takes_all;
    char last_job[PH_TOKEN_SIZE]; /* To spare asking again about each of its chunks. */
} sweeper;

static bool is_orphan(const sweeper *s, const ph_address *address)
{
    return s->takes_all || !s->front->events.is_live(s->front->events.user, address->job);
}

static ph_status sweep_reference(void *context, const char *subject, ph_error *error)
{
    const sweeper *s = context;
    ph_address address;
    if (ph_read_address(&address, subject)) {
        if (!is_orphan(s, &address))
            return PH_OK;
        ph_stop_partition(s->front, &address);
    }
    return ph_stream_delete(&s->front->link, PH_WORK_STREAM, subject, error);
}

static ph_status sweep_chunk(void *context, const char *subject, ph_error *error)
{
    sweeper *s = context;
    ph_address owner;
    if (!ph_read_payload_owner(&owner, subject) || strcmp(owner.job, s->last_job) == 0)
        return PH_OK;
    ph_copy_token(s->last_job, owner.job);
    return is_orphan(s, &owner) ? ph_payload_purge(&s->front->link, &owner, "*", error) : PH_OK;
}

static ph_status sweep_result(void *context, const char *subject, ph_error *error)
{
    const sweeper *s = context;
    return ph_stream_delete(&s->front->link, PH_RESULT_STREAM, subject, error);
}

/* Removes what bears this front's name and belongs to no live job. The next audit repeats it. */
static ph_status sweep(ph_farm_front *front, bool takes_all, ph_error *error)
{
    const ph_link *link = &front->link;
    sweeper s = {.front = front, .takes_all = takes_all};
    PH_TRY(ph_stream_visit(link, PH_WORK_STREAM,
                           ph_name("%s.work.*.%s.>", link->farm, front->name).text, sweep_reference,
                           &s, error));
    PH_TRY(ph_stream_visit(link, PH_PAYLOAD_STREAM,
                           ph_name("%s.payload.%s.>", link->farm, front->name).text, sweep_chunk,
                           &s, error));
    if (!takes_all)
        return PH_OK;
    return ph_stream_visit(link, PH_RESULT_STREAM,
                           ph_name("%s.result.%s.>", link->farm, front->name).text, sweep_result,
                           &s, error);
}

void *ph_run_cleaner(void *context)
{
    ph_farm_front *front = context;
    ph_crew_lock(&front->crew);
    while (!front->crew.is_stopping) {
        ph_farm_job *job = find_ended(front);
        if (job) {
            see_to(front, job);
        } else if (front->wants_sweep) {
            ph_error ignored;
            front->wants_sweep = false;
            ph_crew_unlock(&front->crew);
            sweep(front, false, &ignored);
            ph_crew_lock(&front->crew);
        } else {
            ph_crew_wait(&front->crew, RETRY_WAIT);
        }
    }
    ph_crew_unlock(&front->crew);
    return NULL;
}

void ph_clean_up_finally(ph_farm_front *front)
{
    ph_error error;
    ph_status status = PH_OK;
    while (front->jobs) {
        ph_farm_job *job = front->jobs;
        if (status == PH_OK && (job->has_ended || !front->is_durable)) {
            stop_workers(front, job);
            status = remove_from_nats(&front->link, job, &error);
        }
        forget(front, job);
    }
    if (status == PH_OK && !front->is_durable && sweep(front, true, &error) == PH_OK)
        ph_retire_front(&front->link, front->name);
    if (status != PH_OK)
        ph_log("some inputs stay in NATS: %s", error.message);
    ph_link_round_trip(&front->link, 1);
}
