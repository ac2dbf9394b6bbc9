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
    return &job->tasks[partition / job->plan.task_size];
}

ph_address ph_task_address(const ph_front_job *job, const ph_front_task *task)
{
    ph_address address = job->address;
    address.partition = task->partitions.first;
    return address;
}

ph_tries_rules ph_current_rules(const ph_farm_front *front)
{
    return (ph_tries_rules){.tries = front->settings->tries,
                            .ack_wait = front->settings->ack_wait,
                            .now = ph_monotonic_seconds(),
                            .connected_since = front->connected_since};
}

void ph_schedule_failure(ph_front_job *job, ph_status status, const ph_error *cause)
{
    if (job->failure)
        return;
    job->failure = malloc(sizeof *job->failure);
    if (job->failure)
        *job->failure = (ph_front_failure){status, *cause};
}

void ph_stop_task(const ph_farm_front *front, const ph_address *address)
{
    char *text = ph_encode_answer(PH_ANSWER_DROP);
    ph_broker_send(&front->broker, ph_task_subject(front->broker.farm, "stop", address).text, text);
    free(text);
}

void ph_front_job_free(ph_front_job *job)
{
    for (unsigned i = 0; i < job->task_count; i++)
        ph_tries_free(&job->tasks[i].tries);
    ph_statement_release(job->statement);
    ph_key_release(job->key_to_hash);
    free(job->is_proved);
    free(job->failure);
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
    job->plan = dispatch->plan;
    job->arrived_at = ph_monotonic_seconds();
    job->may_be_in_nats = dispatch->is_recovered;
    job->statement = ph_statement_retain(dispatch->statement);
    job->key_to_hash = key->scheme->needs_key_digest ? ph_key_retain(dispatch->key) : NULL;
    job->is_proved = calloc(job->plan.partitions, sizeof *job->is_proved);
    if (!job->is_proved)
        return ph_fail_memory(error);
    for (unsigned k = 0; k < job->plan.partitions; k++) {
        ph_front_task *task = ph_find_task(job, k);
        task->partitions = ph_task_of(&job->plan, k);
        job->is_proved[k] = dispatch->is_proved[k];
        task->missing += !job->is_proved[k];
    }
    return PH_OK;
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
    ph_front_job **last = &front->jobs;
    while (*last)
        last = &(*last)->next;
    *last = job;
    ph_threads_unlock_and_notify(&front->threads);
    return PH_OK;
}

static void end(ph_runner *runner, const char *id)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, id);
    if (job) {
        job->has_ended = true;
        job->due_at = 0;
    }
    ph_threads_unlock_and_notify(&front->threads);
}

static const char *check_health(ph_runner *runner)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_error ignored;
    if (ph_broker_check_open(&front->broker, &ignored) != PH_OK)
        return "NATS has closed the connection for good";
    return ph_broker_is_up(&front->broker) ? front->publishing_error : "NATS is out of reach";
}

static void destroy(ph_runner *runner)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_threads_stop(&front->threads);
    if (front->is_attached)
        ph_clean_up_at_exit(front);
    natsSubscription_Destroy(front->notes);
    natsSubscription_Destroy(front->results);
    ph_broker_close(&front->broker);
    ph_threads_destroy(&front->threads);
    free(front);
}

static ph_status attach(ph_runner *runner, const char *name, ph_runner_events events,
                        ph_error *error)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_broker *broker = &front->broker;
    front->events = events;
    if (!ph_copy_token(front->name, name))
        return ph_fail(error, PH_BAD_ARGUMENT, "the job store's name does not fit a subject");
    PH_TRY(ph_broker_open(broker, front->settings, "front", error));
    PH_TRY(ph_broker_subscribe(&front->notes, broker,
                               ph_name("%s.note.%s.*.*", broker->farm, name).text, error));
    PH_TRY(ph_broker_subscribe(&front->results, broker,
                               ph_name("%s.inbox.%s", broker->farm, name).text, error));
    PH_TRY(ph_threads_start(&front->threads, ph_run_publisher, front, error));
    PH_TRY(ph_threads_start(&front->threads, ph_run_monitor, front, error));
    PH_TRY(ph_threads_start(&front->threads, ph_run_collector, front, error));
    PH_TRY(ph_threads_start(&front->threads, ph_run_cleaner, front, error));
    front->is_attached = true;
    return PH_OK;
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
                                        .destroy = destroy},
                             .settings = settings,
                             .is_durable = is_durable,
                             .publishing_error = "the streams in NATS are not ready"};
    ph_threads_init(&front->threads);
    *runner = &front->runner;
    return PH_OK;
}
