#include "farm/front.h"

#include "base/integer.h"
#include "base/timeline.h"
#include "farm/farm.h"

#include <stdlib.h>
#include <string.h>

ph_farm_job *ph_find_job(const ph_farm_front *front, const char *id)
{
    ph_farm_job *job = front->jobs;
    while (job && (job->has_ended || strcmp(job->address.job, id) != 0))
        job = job->next;
    return job;
}

bool ph_is_open(const ph_farm_job *job, unsigned partition)
{
    return (job->open_partitions & ph_partition_bit(partition)) != 0;
}

ph_tries_rules ph_current_rules(const ph_farm_front *front)
{
    return (ph_tries_rules){.tries = front->settings->tries,
                            .ack_wait = front->settings->ack_wait,
                            .now = ph_monotonic_seconds(),
                            .hearing_since = front->hearing_since};
}

void ph_condemn(ph_farm_job *job, const ph_error *why)
{
    if (job->failure)
        return;
    job->failure = malloc(sizeof *job->failure);
    if (job->failure)
        *job->failure = *why;
}

void ph_stop_partition(const ph_farm_front *front, const ph_address *address)
{
    char *text = ph_encode_answer(PH_ANSWER_DROP);
    ph_link_send(&front->link, ph_addressed(front->link.farm, "stop", address).text, text);
    free(text);
}

static ph_status describe_job(ph_farm_job *job, const ph_farm_front *front,
                              const ph_dispatch *dispatch, ph_error *error)
{
    ph_reference *reference = &job->reference;
    if (!ph_copy_token(job->address.job, dispatch->id) ||
        strlen(dispatch->circuit) >= sizeof reference->circuit)
        return ph_fail(error, PH_BAD_ARGUMENT, "the job's id or circuit does not fit a message");
    ph_copy_token(job->address.front, front->name);
    memcpy(reference->circuit, dispatch->circuit, strlen(dispatch->circuit) + 1);
    ph_copy_token(reference->fingerprint, ph_key_describe(dispatch->key)->fingerprint);
    reference->kind = dispatch->kind;
    reference->priority = dispatch->priority;
    reference->ack_wait = front->settings->ack_wait;
    job->arrived_at = ph_monotonic_seconds();
    job->may_be_in_nats = dispatch->is_recovered;
    job->open_partitions = dispatch->partitions;
    return ph_input_share(&job->input, "the stored input", dispatch->input, error);
}

static ph_status start(ph_runner *runner, const ph_dispatch *dispatch, ph_error *error)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    unsigned partition_count = ph_bit_length(dispatch->partitions);
    ph_farm_job *job = calloc(1, sizeof *job + partition_count * sizeof(ph_tries));
    if (!job)
        return ph_fail_memory(error);
    job->partition_count = partition_count;
    ph_status status = describe_job(job, front, dispatch, error);
    if (status != PH_OK) {
        ph_input_close(&job->input);
        free(job);
        return status;
    }
    ph_crew_lock(&front->crew);
    ph_farm_job **last = &front->jobs;
    while (*last)
        last = &(*last)->next;
    *last = job;
    ph_crew_announce(&front->crew);
    return PH_OK;
}

static void end(ph_runner *runner, const char *id)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_crew_lock(&front->crew);
    ph_farm_job *job = ph_find_job(front, id);
    if (job) {
        job->has_ended = true;
        job->due_at = 0;
    }
    ph_crew_announce(&front->crew);
}

static const char *trouble(ph_runner *runner)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_error ignored;
    if (ph_link_check(&front->link, &ignored) != PH_OK)
        return "NATS has closed the connection for good";
    return ph_link_is_up(&front->link) ? front->trouble : "NATS is out of reach";
}

static void free_front(ph_farm_front *front)
{
    natsSubscription_Destroy(front->notes);
    natsSubscription_Destroy(front->results);
    ph_link_close(&front->link);
    ph_crew_destroy(&front->crew);
    free(front);
}

static void destroy(ph_runner *runner)
{
    ph_farm_front *front = (ph_farm_front *)runner;
    ph_crew_stop(&front->crew);
    ph_clean_up_finally(front);
    free_front(front);
}

static ph_status open_front(ph_farm_front *front, const char *name, ph_error *error)
{
    if (!ph_copy_token(front->name, name))
        return ph_fail(error, PH_BAD_ARGUMENT, "the job store's name does not fit a subject");
    ph_link *link = &front->link;
    PH_TRY(ph_link_open(link, front->settings, "front", error));
    PH_TRY(ph_link_subscribe(&front->notes, link, ph_name("%s.note.%s.*.*", link->farm, name).text,
                             error));
    PH_TRY(ph_link_subscribe(&front->results, link, ph_name("%s.inbox.%s", link->farm, name).text,
                             error));
    PH_TRY(ph_crew_start(&front->crew, ph_run_publisher, front, error));
    PH_TRY(ph_crew_start(&front->crew, ph_run_monitor, front, error));
    PH_TRY(ph_crew_start(&front->crew, ph_run_collector, front, error));
    return ph_crew_start(&front->crew, ph_run_cleaner, front, error);
}

ph_status ph_farm_runner_create(ph_runner **runner, const ph_host *host, const char *name,
                                ph_runner_events events, ph_error *error)
{
    ph_farm_front *front = malloc(sizeof *front);
    if (!front)
        return ph_fail_memory(error);
    *front = (ph_farm_front){.runner = {start, end, trouble, destroy},
                             .settings = &host->settings->nats,
                             .is_durable = host->settings->state != NULL,
                             .events = events,
                             .trouble = "the streams in NATS are not ready"};
    ph_crew_create(&front->crew);
    ph_status status = open_front(front, name, error);
    if (status != PH_OK) {
        ph_crew_stop(&front->crew);
        free_front(front);
        return status;
    }
    *runner = &front->runner;
    return PH_OK;
}
