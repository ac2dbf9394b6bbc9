#include "farm/streams.h"

#include "base/integer.h"

#include <stdlib.h>

enum {
    HEADER_ROOM = 256,
    LARGEST_CHUNK = 1 << 20, /* Even if the broker allows more, which would delay other traffic. */
    RESULTS_IN_FLIGHT = 16,
};

/* In seconds. It limits what a front that never returns can leave behind. A running front sends a
 * live job again when its messages expire. */
static const double MESSAGE_LIFETIME = 24 * 60 * 60;
static const double PULL_TIMEOUT = 0.25;

static const struct {
    const char *suffix;
    const char *subject;
    jsRetentionPolicy retention;
} STREAMS[] = {
    [PH_WORK_STREAM] = {"work", "work", js_WorkQueuePolicy},
    [PH_PAYLOAD_STREAM] = {"payloads", "payload", js_LimitsPolicy},
    [PH_RESULT_STREAM] = {"results", "result", js_WorkQueuePolicy},
};

static ph_subject stream_name(const ph_broker *broker, ph_stream stream)
{
    return ph_name("%s-%s", broker->farm, STREAMS[stream].suffix);
}

static int64_t nanoseconds(double seconds)
{
    return (int64_t)(seconds * 1e9);
}

static ph_status require_connection(const ph_broker *broker, ph_error *error)
{
    return ph_broker_is_up(broker) ? PH_OK : ph_fail(error, PH_UNREACHABLE, "NATS is out of reach");
}

static ph_status declare_stream(const ph_broker *broker, ph_stream stream, ph_error *error)
{
    ph_subject name = stream_name(broker, stream);
    ph_subject all = ph_name("%s.%s.>", broker->farm, STREAMS[stream].subject);
    const char *subjects[] = {all.text};
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.text;
    config.Subjects = subjects;
    config.SubjectsLen = 1;
    config.Retention = STREAMS[stream].retention;
    config.Storage = js_FileStorage;
    config.Discard = js_DiscardNew;
    config.MaxAge = nanoseconds(MESSAGE_LIFETIME);
    config.Replicas = broker->settings->replicas;
    config.AllowDirect = stream == PH_PAYLOAD_STREAM;

    jsErrCode code = 0;
    natsStatus status = js_AddStream(NULL, broker->jetstream, &config, NULL, &code);
    if (code == JSStreamNameExistErr)
        status = js_UpdateStream(NULL, broker->jetstream, &config, NULL, &code);
    if (status == NATS_NO_RESPONDERS)
        return ph_fail(error, PH_UNREACHABLE, "NATS has no JetStream. Start it with --jetstream");
    return ph_nats_status(status, ph_name("create the stream %s", name.text).text, error);
}

/* Adding a durable consumer that exists updates it. Deliveries are unlimited, because most
 * redeliveries are not the job's fault. The front counts the tries instead. */
static ph_status declare_consumer(const ph_broker *broker, ph_stream stream,
                                  jsConsumerConfig *config, ph_error *error)
{
    config->DeliverPolicy = js_DeliverAll;
    config->AckPolicy = js_AckExplicit;
    config->ReplayPolicy = js_ReplayInstant;
    config->AckWait = nanoseconds(broker->settings->ack_wait);
    natsStatus status = js_AddConsumer(NULL, broker->jetstream, stream_name(broker, stream).text,
                                       config, NULL, NULL);
    return ph_nats_status(status, ph_name("create the consumer %s", config->Durable).text, error);
}

ph_status ph_declare_streams(const ph_broker *broker, const char *front, ph_error *error)
{
    PH_TRY(require_connection(broker, error));
    for (ph_stream stream = 0; stream < PH_LENGTH(STREAMS); stream++)
        PH_TRY(declare_stream(broker, stream, error));
    for (unsigned priority = 0; priority < PH_PRIORITY_COUNT; priority++) {
        const char *name = PH_PRIORITY_NAMES[priority];
        ph_subject filter = ph_name("%s.work.%s.>", broker->farm, name);
        jsConsumerConfig work = {
            .Durable = name, .FilterSubject = filter.text, .MaxAckPending = -1};
        PH_TRY(declare_consumer(broker, PH_WORK_STREAM, &work, error));
    }
    ph_subject filter = ph_name("%s.result.%s.>", broker->farm, front);
    ph_subject inbox = ph_name("%s.inbox.%s", broker->farm, front);
    jsConsumerConfig results = {.Durable = front,
                                .FilterSubject = filter.text,
                                .DeliverSubject = inbox.text,
                                .MaxAckPending = RESULTS_IN_FLIGHT,
                                .InactiveThreshold = nanoseconds(MESSAGE_LIFETIME)};
    return declare_consumer(broker, PH_RESULT_STREAM, &results, error);
}

void ph_delete_front_consumer(const ph_broker *broker, const char *front)
{
    if (ph_broker_is_up(broker))
        js_DeleteConsumer(broker->jetstream, stream_name(broker, PH_RESULT_STREAM).text, front,
                          NULL, NULL);
}

size_t ph_largest_message(const ph_broker *broker)
{
    int64_t limit = natsConnection_GetMaxPayload(broker->connection);
    return ph_min(ph_max((uint64_t)limit, 2 * HEADER_ROOM), LARGEST_CHUNK) - HEADER_ROOM;
}

static ph_status add(const ph_broker *broker, const char *subject, ph_text body, bool is_once,
                     ph_error *error)
{
    PH_TRY(require_connection(broker, error));
    jsPubOptions options = {.ExpectNoMessage = is_once};
    jsErrCode code = 0;
    natsStatus status =
        js_Publish(NULL, broker->jetstream, subject, body.bytes, (int)body.size, &options, &code);
    if (status == NATS_OK || (is_once && code == JSStreamWrongLastSequenceErr))
        return PH_OK;
    ph_nats_status(status, "store a message in NATS", error);
    bool is_full = code == JSInsufficientResourcesErr || code == JSAccountResourcesExceededErr ||
                   code == JSStorageResourcesExceededErr || code == JSStreamStoreFailedErr;
    return is_full ? PH_NO_SPACE : PH_UNREACHABLE;
}

ph_status ph_stream_add(const ph_broker *broker, const char *subject, ph_text body, ph_error *error)
{
    return add(broker, subject, body, false, error);
}

ph_status ph_stream_add_once(const ph_broker *broker, const char *subject, ph_text body,
                             ph_error *error)
{
    return add(broker, subject, body, true, error);
}

ph_status ph_stream_get(natsMsg **message, const ph_broker *broker, ph_stream stream,
                        const char *subject, ph_error *error)
{
    *message = NULL;
    PH_TRY(require_connection(broker, error));
    ph_subject name = stream_name(broker, stream);
    /* A direct read avoids encoding the chunk in JSON and base64. But a replica that lags may
     * answer it, so a missing message is confirmed with the stream's leader. */
    jsDirectGetMsgOptions last = {.LastBySubject = subject};
    if (stream == PH_PAYLOAD_STREAM &&
        js_DirectGetMsg(message, broker->jetstream, name.text, NULL, &last) == NATS_OK)
        return PH_OK;
    PH_TRY(require_connection(broker, error));
    natsStatus status = js_GetLastMsg(message, broker->jetstream, name.text, subject, NULL, NULL);
    return status == NATS_NOT_FOUND ? PH_OK : ph_nats_status(status, "read from NATS", error);
}

ph_status ph_stream_delete(const ph_broker *broker, ph_stream stream, const char *subject,
                           ph_error *error)
{
    natsMsg *message;
    PH_TRY(ph_stream_get(&message, broker, stream, subject, error));
    if (!message)
        return PH_OK;
    uint64_t sequence = natsMsg_GetSequence(message);
    natsMsg_Destroy(message);
    jsErrCode code = 0;
    natsStatus status =
        js_DeleteMsg(broker->jetstream, stream_name(broker, stream).text, sequence, NULL, &code);
    bool was_acknowledged = code == JSSequenceNotFoundErr || code == JSStreamMsgDeleteFailed;
    return was_acknowledged ? PH_OK : ph_nats_status(status, "delete from NATS", error);
}

static ph_status delete_chunk(void *broker, const char *subject, ph_error *error)
{
    return ph_stream_delete(broker, PH_PAYLOAD_STREAM, subject, error);
}

/* nats-server 2.9.10 goes on counting what a purge by subject removed against its storage limit. So
 * each chunk is deleted first, and the purge only takes a second message on the same subject. */
ph_status ph_delete_chunks(const ph_broker *broker, const char *filter, ph_error *error)
{
    PH_TRY(ph_stream_visit(broker, PH_PAYLOAD_STREAM, filter, delete_chunk, (void *)broker, error));
    jsOptions options = {.Stream.Purge.Subject = filter};
    natsStatus status = js_PurgeStream(broker->jetstream,
                                       stream_name(broker, PH_PAYLOAD_STREAM).text, &options, NULL);
    return ph_nats_status(status, "purge a stream", error);
}

ph_status ph_stream_visit(const ph_broker *broker, ph_stream stream, const char *filter,
                          ph_subject_visitor *visit, void *context, ph_error *error)
{
    PH_TRY(require_connection(broker, error));
    jsOptions options = {.Stream.Info.SubjectsFilter = filter};
    jsStreamInfo *info = NULL;
    PH_TRY(ph_nats_status(js_GetStreamInfo(&info, broker->jetstream,
                                           stream_name(broker, stream).text, &options, NULL),
                          "list a stream", error));
    const jsStreamStateSubjects *subjects = info->State.Subjects;
    ph_status status = PH_OK;
    for (int i = 0; subjects && i < subjects->Count && status == PH_OK; i++)
        status = visit(context, subjects->List[i].Subject, error);
    jsStreamInfo_Destroy(info);
    return status;
}

ph_subject ph_wake_subject(const ph_broker *broker)
{
    return ph_name("%s.bell", broker->farm);
}

void ph_wake_workers(const ph_broker *broker)
{
    ph_broker_send(broker, ph_wake_subject(broker).text, "");
}

void ph_recount_work(const ph_broker *broker, ph_priority priority)
{
    jsConsumerInfo *info = NULL;
    if (ph_broker_is_up(broker))
        js_GetConsumerInfo(&info, broker->jetstream, stream_name(broker, PH_WORK_STREAM).text,
                           PH_PRIORITY_NAMES[priority], NULL, NULL);
    jsConsumerInfo_Destroy(info);
}

/* A message, a status such as "no messages", or null. */
static natsMsg *request_next(natsSubscription *inbox, const ph_broker *broker, ph_priority priority)
{
    ph_subject next =
        ph_name("$JS.API.CONSUMER.MSG.NEXT.%s.%s", stream_name(broker, PH_WORK_STREAM).text,
                PH_PRIORITY_NAMES[priority]);
    if (natsConnection_PublishRequestString(broker->connection, next.text,
                                            natsSubscription_GetSubject(inbox),
                                            "{\"batch\":1,\"no_wait\":true}") != NATS_OK)
        return NULL;
    natsMsg *reply = NULL;
    if (natsSubscription_NextMsg(&reply, inbox, (int64_t)(PULL_TIMEOUT * 1e3)) != NATS_TIMEOUT)
        return reply;
    /* This corrects a miscount. If the broker was only slow, its answer arrives meanwhile. */
    ph_recount_work(broker, priority);
    return ph_next_message(inbox, 0);
}

/* The library's own fetch waits for a message, and a pending request could deliver one when
 * the engine has no room. So each pull has its own inbox, which is closed when the pull returns. */
bool ph_pull_work(ph_delivery *delivery, const ph_broker *broker, ph_priority priority)
{
    char token[PH_TOKEN_SIZE];
    ph_random_token(token);
    natsSubscription *inbox = NULL;
    ph_error ignored;
    if (!ph_broker_is_up(broker) ||
        ph_broker_subscribe(&inbox, broker, ph_name("_INBOX.%s", token).text, &ignored) != PH_OK)
        return false;
    natsMsg *reply = request_next(inbox, broker, priority);
    jsMsgMetaData *metadata = NULL;
    bool is_work =
        reply && natsMsg_GetReply(reply) && natsMsg_GetMetaData(&metadata, reply) == NATS_OK;
    if (is_work)
        *delivery = (ph_delivery){.message = reply, .is_redelivery = metadata->NumDelivered > 1};
    else
        natsMsg_Destroy(reply);
    jsMsgMetaData_Destroy(metadata);
    natsSubscription_Destroy(inbox);
    return is_work;
}

void ph_acknowledge(const ph_broker *broker, const char *reply)
{
    ph_broker_send(broker, reply, "+ACK");
}

void ph_request_redelivery(const ph_broker *broker, const char *reply, double delay)
{
    json_t *options = delay > 0 ? json_pack("{sI}", "delay", (json_int_t)nanoseconds(delay)) : NULL;
    char *text = json_dumps(options, JSON_COMPACT);
    ph_broker_send(broker, reply, text ? ph_name("-NAK %s", text).text : "-NAK");
    free(text);
    json_decref(options);
}

void ph_report_progress(const ph_broker *broker, const char *reply)
{
    ph_broker_send(broker, reply, "+WPI");
}
