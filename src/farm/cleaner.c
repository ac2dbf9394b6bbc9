/* Removes from NATS what no job needs. */
#include "farm/front.h"

#include "base/log.h"

#include <stdio.h>

ph_status ph_remove_from_nats(const ph_broker *broker, const ph_front_job *job, bool has_items,
                              const char *payload, ph_error *error)
{
    const ph_subject items =
        ph_name("%s.work.*.%s.%s.*", broker->farm, job->address.front, job->address.job);
    if (has_items)
        PH_TRY(ph_stream_purge(broker, PH_WORK_STREAM, items.text, error));
    return ph_payload_purge(broker, &job->address, payload, error);
}

/* An item is in the wrong queue if an earlier front had another key, or was of the first release.
 * The publisher then adds it to the right one. */
static ph_status sweep_work_item(void *context, const char *subject, ph_error *error)
{
    ph_farm_front *front = context;
    ph_address address;
    bool is_wanted = ph_read_address(&address, subject);
    ph_threads_lock(&front->threads);
    const ph_front_job *job = is_wanted ? ph_find_job(front, address.job) : NULL;
    if (job)
        is_wanted =
            !strcmp(subject, ph_work_subject(front->broker.farm, job->queue, &address).text);
    ph_threads_unlock(&front->threads);
    if (is_wanted && (job || front->events.is_live(front->events.user, address.job)))
        return PH_OK;
    return ph_stream_delete(&front->broker, PH_WORK_STREAM, subject, error);
}

static ph_status sweep_chunk(void *context, const char *subject, ph_error *error)
{
    const ph_farm_front *front = context;
    char job[PH_TOKEN_SIZE];
    if (sscanf(subject, "%*[^.].payload.%*[^.].%64[^.]", job) == 1 &&
        front->events.is_live(front->events.user, job))
        return PH_OK;
    return ph_stream_delete(&front->broker, PH_PAYLOAD_STREAM, subject, error);
}

static ph_subject messages_of(const ph_farm_front *front, const char *kind, const char *job)
{
    return ph_name("%s.%s.%s.%s.>", front->broker.farm, kind, front->name, job);
}

ph_status ph_sweep(ph_farm_front *front, const char *job, ph_error *error)
{
    PH_TRY(ph_stream_visit(&front->broker, PH_WORK_STREAM, messages_of(front, "work.*", job).text,
                           sweep_work_item, front, error));
    return ph_stream_visit(&front->broker, PH_PAYLOAD_STREAM,
                           messages_of(front, "payload", job).text, sweep_chunk, front, error);
}

static ph_status remove_all(const ph_farm_front *front, ph_error *error)
{
    const ph_broker *broker = &front->broker;
    PH_TRY(ph_stream_purge(broker, PH_WORK_STREAM, messages_of(front, "work.*", "*").text, error));
    PH_TRY(
        ph_stream_purge(broker, PH_PAYLOAD_STREAM, messages_of(front, "payload", "*").text, error));
    PH_TRY(
        ph_stream_purge(broker, PH_RESULT_STREAM, messages_of(front, "result", "*").text, error));
    ph_delete_front_consumer(broker, front->name);
    return PH_OK;
}

void ph_clean_up_at_exit(ph_farm_front *front)
{
    ph_error error;
    ph_threads_lock(&front->threads);
    for (ph_front_job *job = front->jobs; job && !front->is_durable; job = job->next)
        job->has_ended = true;
    ph_direct_workers(front);
    ph_threads_unlock(&front->threads);
    if ((front->is_durable ? ph_sweep(front, "*", &error) : remove_all(front, &error)) != PH_OK &&
        front->jobs)
        ph_log_at(PH_LOG_WARNING, "some inputs stay in NATS: %s", error.message);
    ph_broker_round_trip(&front->broker, 1);
}
