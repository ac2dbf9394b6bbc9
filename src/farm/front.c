/* A front as a runner of jobs, and its list of them. */
#include "farm/front.h"

#include "base/clock.h"
#include "base/integer.h"
#include "farm/farm.h"

#include <stdlib.h>
#include <string.h>

ph_front_job *ph_find_job(const ph_farm_front *front, const char *id)
{
    ph_front_job *job = front->jobs;
    while (job && (job->has_ended || strcmp(job->address.job, id) != 0))
        job = job->next;
    return job;
}

ph_front_task *ph_find_task(ph_front_job *job, unsigned partition)
{
    if (!job || partition >= job->plan.partitions)
        return NULL;
    ph_front_task *task = ph_task_with(job, partition);
    return task->missing > 0 ? task : NULL;
}

bool ph_has_open_tasks(const ph_front_job *job)
{
    return memchr(job->is_proved, false, job->plan.partitions) != NULL;
}

ph_address ph_task_address(const ph_front_job *job, const ph_front_task *task)
{
    ph_address address = job->address;
    address.partition = task->partitions.first;
    return address;
}

ph_survey ph_survey_task(const ph_farm_front *front, const ph_front_job *job,
                         const ph_front_task *task)
{
    const ph_address address = ph_task_address(job, task);
    return ph_roster_survey(front->workers, job->queue, ph_task_name(&address).text,
                            task->tries.tried);
}

void ph_schedule_failure(ph_front_job *job, ph_status status, const ph_error *cause)
{
    if (job->cause)
        return;
    job->failure = status;
    job->cause = ph_json_text(cause->message);
}

void ph_announce(const ph_farm_front *front, const ph_front_job *job, bool is_unserved)
{
    ph_work_item item = job->item;
    item.is_unserved = is_unserved;
    ph_broker_send(&front->broker, ph_name("%s.queued.%s", front->broker.farm, job->queue).text,
                   ph_encode_work_item(&item));
}

void ph_front_job_free(ph_front_job *job)
{
    for (unsigned i = 0; i < job->task_count; i++)
        ph_tries_free(&job->tasks[i].tries);
    ph_statement_release(job->statement);
    ph_key_release(job->key);
    free(job->is_proved);
    json_decref(job->cause);
    free(job);
}

static ph_status fill_job(ph_front_job *job, const ph_farm_front *front,
                          const ph_dispatch *dispatch, ph_error *error)
{
    const ph_key_info *key = ph_key_describe(dispatch->key);
    ph_work_item *item = &job->item;
    if (!ph_copy_token(job->address.job, dispatch->id) ||
        !ph_copy_token(item->kind, dispatch->statement->kind) ||
        strlen(dispatch->circuit) >= sizeof item->circuit)
        return ph_fail(error, PH_BAD_ARGUMENT, "the job's id or circuit does not fit a message");
    ph_copy_token(job->address.front, front->name);
    memcpy(item->circuit, dispatch->circuit, strlen(dispatch->circuit) + 1);
    ph_copy_token(item->fingerprint, key->fingerprint);
    item->priority = dispatch->priority;
    item->ack_wait = front->settings->ack_wait;
    item->partitions = dispatch->plan.task_size;
    ph_copy_token(job->queue, ph_queue_name(item).text);
    job->is_waiting = true;
    job->plan = dispatch->plan;
    job->arrived_at = ph_monotonic_seconds();
    job->is_in_nats = dispatch->is_recovered;
    job->statement = ph_statement_retain(dispatch->statement);
    job->key = ph_key_retain(dispatch->key);
    job->is_proved = calloc(job->plan.partitions, sizeof *job->is_proved);
    if (!job->is_proved)
        return ph_fail_memory(error);
    memcpy(job->is_proved, dispatch->is_proved, job->plan.partitions * sizeof *job->is_proved);
    ph_plan_front_tasks(job);
    return PH_OK;
}

/* With the lock held. */
static void mark_ended(ph_farm_front *front, const char *id)
{
    ph_front_job *job = ph_find_job(front, id);
    if (!job)
        return;
    job->has_ended = true;
    front->has_tasks_to_stop |= ph_has_open_tasks(job);
}

static ph_status start(ph_runner *runner, const ph_dispatch *dispatch, ph_error *error)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    const unsigned task_count =
        (unsigned)ph_divide_up(dispatch->plan.partitions, dispatch->plan.task_size);
    ph_front_job *job = calloc(1, sizeof *job + task_count * sizeof *job->tasks);
    if (!job)
        return ph_fail_memory(error);
    job->task_count = task_count;
    ph_status status = fill_job(job, front, dispatch, error);
    if (status != PH_OK) {
        ph_front_job_free(job);
        return status;
    }
    ph_threads_lock(&front->threads);
    mark_ended(front, dispatch->id);
    ph_front_job **last = &front->jobs;
    while (*last)
        last = &(*last)->next;
    *last = job;
    if (!dispatch->is_recovered) /* Otherwise the workers' heartbeats must first be read. */
        ph_split_for_idle_workers(front, job);
    ph_threads_unlock_and_notify(&front->threads);
    return PH_OK;
}

static void end(ph_runner *runner, const char *id)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_threads_lock(&front->threads);
    mark_ended(front, id);
    ph_threads_unlock_and_notify(&front->threads);
}

static ph_runner_health check_health(ph_runner *runner)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    if (front->broker.connection && natsConnection_IsClosed(front->broker.connection))
        return (ph_runner_health){.problem = "NATS has closed the connection for good",
                                  .needs_restart = true};
    if (!ph_broker_is_up(&front->broker))
        return (ph_runner_health){.problem = "NATS is out of reach"};
    return (ph_runner_health){.problem =
                                  front->has_streams ? NULL : "the streams in NATS are not ready"};
}

static ph_status check_workers(ph_runner *runner, ph_error *error)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_threads_lock(&front->threads);
    const ph_status status = ph_roster_check(front->workers, error);
    ph_threads_unlock(&front->threads);
    return status;
}

static json_t *list_workers(ph_runner *runner)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_threads_lock(&front->threads);
    json_t *list = ph_roster_list(front->workers, ph_monotonic_seconds());
    ph_threads_unlock(&front->threads);
    return list;
}

static void destroy(ph_runner *runner)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_threads_stop(&front->threads);
    if (front->broker.connection)
        ph_clean_up_at_exit(front);
    ph_broker_close(&front->broker);
    for (ph_front_job *job = front->jobs, *next; job; job = next) {
        next = job->next;
        ph_front_job_free(job);
    }
    ph_roster_free(front->workers);
    ph_threads_destroy(&front->threads);
    free(front);
}

static ph_status attach(ph_runner *runner, const char *name, ph_runner_events events,
                        ph_error *error)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    front->events = events;
    if (!ph_copy_token(front->name, name))
        return ph_fail(error, PH_BAD_ARGUMENT, "the job store's name does not fit a subject");
    const char *farm = front->settings->farm;
    front->broker = (ph_broker){
        .settings = front->settings,
        .farm = farm,
        .subscribers = {{ph_name("%s.heartbeat", farm), ph_on_heartbeat, front, NULL},
                        {ph_name("%s.full", farm), ph_on_full, front, NULL},
                        {ph_name("%s.note.%s.*.*", farm, name), ph_on_note, front, NULL}}};
    PH_TRY(ph_broker_open(&front->broker, "front", error));
    PH_TRY(ph_threads_start(&front->threads, ph_run_publisher, front, error));
    PH_TRY(ph_threads_start(&front->threads, ph_run_monitor, front, error));
    return ph_threads_start(&front->threads, ph_run_collector, front, error);
}

ph_status ph_farm_runner_create(ph_runner **runner, const ph_farm_settings *settings,
                                bool is_durable, ph_error *error)
{
    ph_farm_front *front = malloc(sizeof *front);
    if (!front)
        return ph_fail_memory(error);
    *front = (ph_farm_front){.runner = {.is_remote = true,
                                        .attach = attach,
                                        .start = start,
                                        .end = end,
                                        .check_health = check_health,
                                        .check_workers = check_workers,
                                        .list_workers = list_workers,
                                        .destroy = destroy},
                             .settings = settings,
                             .is_durable = is_durable,
                             .room = INFINITY};
    ph_threads_init(&front->threads);
    *runner = &front->runner;
    return PH_OK;
}
