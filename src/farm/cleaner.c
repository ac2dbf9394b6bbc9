/* Removes from NATS what belongs to no live job. */
#include "farm/front.h"

#include "base/clock.h"
#include "base/log.h"

#include <string.h>

static const double RETRY_WAIT = 0.25; /* Seconds. */

static void stop_workers(const ph_farm_front *front, const ph_front_job *job)
{
    for (const ph_front_task *task = job->tasks; task < job->tasks + job->task_count; task++) {
        const ph_address address = ph_task_address(job, task);
        if (ph_is_open(task))
            ph_stop_task(front, &address);
    }
}

/* The work item of a task that is not open is removed by its worker's acknowledgement. */
static ph_status remove_from_nats(const ph_broker *broker, const ph_front_job *job, ph_error *error)
{
    if (!job->may_be_in_nats)
        return PH_OK;
    const ph_priority priority = job->item.priority;
    bool has_deleted = false;
    for (const ph_front_task *task = job->tasks; task < job->tasks + job->task_count; task++) {
        if (!ph_is_open(task))
            continue;
        const ph_address address = ph_task_address(job, task);
        PH_TRY(ph_stream_delete(broker, PH_WORK_STREAM,
                                ph_work_subject(broker->farm, priority, &address).text, error));
        has_deleted = true;
    }
    if (has_deleted)
        ph_recount_work(broker, priority);
    return ph_payload_purge(broker, &job->address, "*", error);
}

static void unlist(ph_farm_front *front, const ph_front_job *job)
{
    ph_front_job **place = &front->jobs;
    while (*place != job)
        place = &(*place)->next;
    *place = job->next;
}

/* A job whose workers have not been stopped comes first, even if it is being published. */
static ph_front_job *find_ended(const ph_farm_front *front)
{
    double now = ph_monotonic_seconds();
    ph_front_job *removable = NULL;
    for (ph_front_job *job = front->jobs; job; job = job->next) {
        if (job->has_ended && !job->are_workers_stopped)
            return job;
        if (job->has_ended && !removable && !job->is_being_published && job->due_at <= now)
            removable = job;
    }
    return removable;
}

/* Called without the lock. The input is closed even if NATS is down, so that the witness leaves
 * this machine's disk. */
static void remove_job(ph_farm_front *front, ph_front_job *job)
{
    ph_statement_release(job->statement);
    job->statement = NULL;
    ph_error error;
    const bool is_removed = remove_from_nats(&front->broker, job, &error) == PH_OK;
    ph_threads_lock(&front->threads);
    if (is_removed)
        unlist(front, job);
    else
        job->due_at = ph_monotonic_seconds() + RETRY_WAIT;
    ph_threads_unlock(&front->threads);
    if (is_removed)
        ph_front_job_free(job);
}

/* Called with the lock held, which it releases meanwhile. That is safe because no other thread
 * changes the tasks of a job that has ended. */
static void handle_job(ph_farm_front *front, ph_front_job *job)
{
    const bool are_workers_stopped = job->are_workers_stopped;
    job->are_workers_stopped = true;
    ph_threads_unlock(&front->threads);
    if (are_workers_stopped)
        remove_job(front, job);
    else
        stop_workers(front, job);
    ph_threads_lock(&front->threads);
}

typedef struct {
    ph_farm_front *front;
    bool removes_all;
    char last_job[PH_TOKEN_SIZE]; /* The job of the previous chunk, which needs no second look. */
} sweeper;

static bool is_orphan(const sweeper *s, const ph_address *address)
{
    return s->removes_all || !s->front->events.is_live(s->front->events.user, address->job);
}

static ph_status sweep_work_item(void *context, const char *subject, ph_error *error)
{
    const sweeper *s = context;
    ph_address address;
    if (ph_read_address(&address, subject)) {
        if (!is_orphan(s, &address))
            return PH_OK;
        ph_stop_task(s->front, &address);
    }
    return ph_stream_delete(&s->front->broker, PH_WORK_STREAM, subject, error);
}

static ph_status sweep_chunk(void *context, const char *subject, ph_error *error)
{
    sweeper *s = context;
    ph_address owner;
    if (!ph_read_payload_owner(&owner, subject) || strcmp(owner.job, s->last_job) == 0)
        return PH_OK;
    ph_copy_token(s->last_job, owner.job);
    return is_orphan(s, &owner) ? ph_payload_purge(&s->front->broker, &owner, "*", error) : PH_OK;
}

static ph_status sweep_result(void *context, const char *subject, ph_error *error)
{
    const sweeper *s = context;
    return ph_stream_delete(&s->front->broker, PH_RESULT_STREAM, subject, error);
}

/* Removes this front's messages that belong to no live job, or all of them. The publisher asks for
 * a sweep at intervals, so one that fails is repeated. */
static ph_status sweep(ph_farm_front *front, bool removes_all, ph_error *error)
{
    const ph_broker *broker = &front->broker;
    sweeper s = {.front = front, .removes_all = removes_all};
    PH_TRY(ph_stream_visit(broker, PH_WORK_STREAM,
                           ph_name("%s.work.*.%s.>", broker->farm, front->name).text,
                           sweep_work_item, &s, error));
    PH_TRY(ph_stream_visit(broker, PH_PAYLOAD_STREAM,
                           ph_name("%s.payload.%s.>", broker->farm, front->name).text, sweep_chunk,
                           &s, error));
    if (!removes_all)
        return PH_OK;
    return ph_stream_visit(broker, PH_RESULT_STREAM,
                           ph_name("%s.result.%s.>", broker->farm, front->name).text, sweep_result,
                           &s, error);
}

void *ph_run_cleaner(void *context)
{
    ph_farm_front *front = context;
    ph_threads_lock(&front->threads);
    while (!front->threads.is_stopping) {
        ph_front_job *job = find_ended(front);
        if (job) {
            handle_job(front, job);
        } else if (front->wants_sweep) {
            ph_error ignored;
            front->wants_sweep = false;
            ph_threads_unlock(&front->threads);
            sweep(front, false, &ignored);
            ph_threads_lock(&front->threads);
        } else {
            ph_threads_wait(&front->threads, RETRY_WAIT);
        }
    }
    ph_threads_unlock(&front->threads);
    return NULL;
}

void ph_clean_up_at_exit(ph_farm_front *front)
{
    ph_error error;
    ph_status status = PH_OK;
    while (front->jobs) {
        ph_front_job *job = front->jobs;
        if (status == PH_OK && (job->has_ended || !front->is_durable)) {
            stop_workers(front, job);
            status = remove_from_nats(&front->broker, job, &error);
        }
        unlist(front, job);
        ph_front_job_free(job);
    }
    if (status == PH_OK && !front->is_durable && sweep(front, true, &error) == PH_OK)
        ph_delete_front_consumer(&front->broker, front->name);
    if (status != PH_OK)
        ph_log("some inputs stay in NATS: %s", error.message);
    ph_broker_round_trip(&front->broker, 1);
}
