#include "farm/streams.h"

#include "base/integer.h"

#include <inttypes.h>

enum {
    HEADER_ROOM = 256,
    LARGEST_CHUNK = 1 << 20, /* Even if the broker allows more, which would delay other traffic. */
    RESULTS_IN_FLIGHT = 16,
};

/* Seconds. The first is for what a vanished front leaves behind: a live one renews its own. */
static const double LONGEST_STAY = 24 * 60 * 60;
static const double PULL_PATIENCE = 0.25;

static const struct {
    const char *suffix;
    const char *subject;
    jsRetentionPolicy retention;
} STREAMS[] = {
    [PH_WORK_STREAM] = {"work", "work", js_WorkQueuePolicy},
    [PH_PAYLOAD_STREAM] = {"payloads", "payload", js_LimitsPolicy},
    [PH_RESULT_STREAM] = {"results", "result", js_WorkQueuePolicy},
};

static ph_subject stream_name(const ph_link *link, ph_stream stream)
{
    return ph_name("%s-%s", link->farm, STREAMS[stream].suffix);
}

static int64_t nanoseconds(double seconds)
{
    return (int64_t)(seconds * 1e9);
}

static ph_status require_link(const ph_link *link, ph_error *error)
{
    return ph_link_is_up(link) ? PH_OK : ph_fail(error, PH_IO_ERROR, "NATS is out of reach");
}

static ph_status declare_stream(const ph_link *link, ph_stream stream, ph_error *error)
{
    ph_subject name = stream_name(link, stream);
    ph_subject all = ph_name("%s.%s.>", link->farm, STREAMS[stream].subject);
    const char *subjects[] = {all.text};
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.text;
    config.Subjects = subjects;
    config.SubjectsLen = 1;
    config.Retention = STREAMS[stream].retention;
    config.Storage = js_FileStorage;
    config.Discard = js_DiscardNew;
    config.MaxAge = nanoseconds(LONGEST_STAY);
    config.Replicas = link->settings->replicas;
    config.AllowDirect = stream == PH_PAYLOAD_STREAM;

    jsErrCode code = 0;
    natsStatus status = js_AddStream(NULL, link->jetstream, &config, NULL, &code);
    if (code == JSStreamNameExistErr)
        status = js_UpdateStream(NULL, link->jetstream, &config, NULL, &code);
    if (status == NATS_NO_RESPONDERS)
        return ph_fail(error, PH_IO_ERROR, "NATS has no JetStream. Start it with --jetstream");
    return ph_nats_status(status, ph_name("create the stream %s", name.text).text, error);
}

/* Adding a durable consumer that exists updates it. Deliveries are unlimited, since most repeats
 * are no fault of the job's: the front counts the tries. */
static ph_status declare_consumer(const ph_link *link, ph_stream stream, jsConsumerConfig *config,
                                  ph_error *error)
{
    config->DeliverPolicy = js_DeliverAll;
    config->AckPolicy = js_AckExplicit;
    config->ReplayPolicy = js_ReplayInstant;
    config->AckWait = nanoseconds(link->settings->ack_wait);
    natsStatus status =
        js_AddConsumer(NULL, link->jetstream, stream_name(link, stream).text, config, NULL, NULL);
    return ph_nats_status(status, ph_name("create the consumer %s", config->Durable).text, error);
}

ph_status ph_declare_streams(const ph_link *link, const char *front, ph_error *error)
{
    PH_TRY(require_link(link, error));
    for (ph_stream stream = 0; stream < PH_LENGTH(STREAMS); stream++)
        PH_TRY(declare_stream(link, stream, error));
    for (unsigned priority = 0; priority < PH_PRIORITY_COUNT; priority++) {
        const char *name = PH_PRIORITY_NAMES[priority];
        ph_subject filter = ph_name("%s.work.%s.>", link->farm, name);
        jsConsumerConfig work = {
            .Durable = name, .FilterSubject = filter.text, .MaxAckPending = -1};
        PH_TRY(declare_consumer(link, PH_WORK_STREAM, &work, error));
    }
    ph_subject filter = ph_name("%s.result.%s.>", link->farm, front);
    ph_subject inbox = ph_name("%s.inbox.%s", link->farm, front);
    jsConsumerConfig results = {.Durable = front,
                                .FilterSubject = filter.text,
                                .DeliverSubject = inbox.text,
                                .MaxAckPending = RESULTS_IN_FLIGHT,
                                .InactiveThreshold = nanoseconds(LONGEST_STAY)};
    return declare_consumer(link, PH_RESULT_STREAM, &results, error);
}

void ph_retire_front(const ph_link *link, const char *front)
{
    if (ph_link_is_up(link))
        js_DeleteConsumer(link->jetstream, stream_name(link, PH_RESULT_STREAM).text, front, NULL,
                          NULL);
}

size_t ph_message_room(const ph_link *link)
{
    int64_t limit = natsConnection_GetMaxPayload(link->connection);
    return ph_min(ph_max((uint64_t)limit, 2 * HEADER_ROOM), LARGEST_CHUNK) - HEADER_ROOM;
}

static ph_status add(const ph_link *link, const char *subject, ph_text body, bool is_once,
                     ph_error *error)
{
    PH_TRY(require_link(link, error));
    jsPubOptions options = {.ExpectNoMessage = is_once};
    jsErrCode code = 0;
    natsStatus status =
        js_Publish(NULL, link->jetstream, subject, body.bytes, (int)body.size, &options, &code);
    if (status == NATS_OK || (is_once && code == JSStreamWrongLastSequenceErr))
        return PH_OK;
    ph_nats_status(status, "store a message in NATS", error);
    bool is_full = code == JSInsufficientResourcesErr || code == JSAccountResourcesExceededErr ||
                   code == JSStorageResourcesExceededErr || code == JSStreamStoreFailedErr;
    return is_full ? PH_NO_MEMORY : PH_IO_ERROR;
}

ph_status ph_stream_add(const ph_link *link, const char *subject, ph_text body, ph_error *error)
{
    return add(link, subject, body, false, error);
}

ph_status ph_stream_add_once(const ph_link *link, const char *subject, ph_text body,
                             ph_error *error)
{
    return add(link, subject, body, true, error);
}

ph_status ph_stream_get(natsMsg **message, const ph_link *link, ph_stream stream,
                        const char *subject, ph_error *error)
{
    *message = NULL;
    PH_TRY(require_link(link, error));
    ph_subject name = stream_name(link, stream);
    /* A direct read spares a chunk JSON and base64. But a replica that is behind may answer it, so
     * only the leader is believed that there is no message. */
    jsDirectGetMsgOptions last = {.LastBySubject = subject};
    if (stream == PH_PAYLOAD_STREAM &&
        js_DirectGetMsg(message, link->jetstream, name.text, NULL, &last) == NATS_OK)
        return PH_OK;
    PH_TRY(require_link(link, error));
    natsStatus status = js_GetLastMsg(message, link->jetstream, name.text, subject, NULL, NULL);
    return status == NATS_NOT_FOUND ? PH_OK : ph_nats_status(status, "read from NATS", error);
}

ph_status ph_stream_delete(const ph_link *link, ph_stream stream, const char *subject,
                           ph_error *error)
{
    natsMsg *message;
    PH_TRY(ph_stream_get(&message, link, stream, subject, error));
    if (!message)
        return PH_OK;
    uint64_t sequence = natsMsg_GetSequence(message);
    natsMsg_Destroy(message);
    jsErrCode code = 0;
    natsStatus status =
        js_DeleteMsg(link->jetstream, stream_name(link, stream).text, sequence, NULL, &code);
    bool was_acknowledged = code == JSSequenceNotFoundErr || code == JSStreamMsgDeleteFailed;
    return was_acknowledged ? PH_OK : ph_nats_status(status, "delete from NATS", error);
}

ph_status ph_stream_purge(const ph_link *link, ph_stream stream, const char *filter,
                          ph_error *error)
{
    PH_TRY(require_link(link, error));
    jsOptions options = {.Stream.Purge.Subject = filter};
    natsStatus status =
        js_PurgeStream(link->jetstream, stream_name(link, stream).text, &options, NULL);
    return ph_nats_status(status, "purge a stream", error);
}

ph_status ph_stream_visit(const ph_link *link, ph_stream stream, const char *filter,
                          ph_subject_visitor *visit, void *context, ph_error *error)
{
    PH_TRY(require_link(link, error));
    jsOptions options = {.Stream.Info.SubjectsFilter = filter};
    jsStreamInfo *info = NULL;
    PH_TRY(ph_nats_status(
        js_GetStreamInfo(&info, link->jetstream, stream_name(link, stream).text, &options, NULL),
        "list a stream", error));
    const jsStreamStateSubjects *subjects = info->State.Subjects;
    ph_status status = PH_OK;
    for (int i = 0; subjects && i < subjects->Count && status == PH_OK; i++)
        status = visit(context, subjects->List[i].Subject, error);
    jsStreamInfo_Destroy(info);
    return status;
}

ph_subject ph_bell_subject(const ph_link *link)
{
    return ph_name("%s.bell", link->farm);
}

void ph_ring_for_workers(const ph_link *link)
{
    ph_link_send(link, ph_bell_subject(link).text, "");
}

void ph_recount_work(const ph_link *link, ph_priority priority)
{
    jsConsumerInfo *info = NULL;
    if (ph_link_is_up(link))
        js_GetConsumerInfo(&info, link->jetstream, stream_name(link, PH_WORK_STREAM).text,
                           PH_PRIORITY_NAMES[priority], NULL, NULL);
    jsConsumerInfo_Destroy(info);
}

/* A message, a status such as "no messages", or null. */
static natsMsg *request_next(natsSubscription *inbox, const ph_link *link, ph_priority priority)
{
    ph_subject next = ph_name("$JS.API.CONSUMER.MSG.NEXT.%s.%s",
                              stream_name(link, PH_WORK_STREAM).text, PH_PRIORITY_NAMES[priority]);
    if (natsConnection_PublishRequestString(link->connection, next.text,
                                            natsSubscription_GetSubject(inbox),
                                            "{\"batch\":1,\"no_wait\":true}") != NATS_OK)
        return NULL;
    natsMsg *reply = NULL;
    if (natsSubscription_NextMsg(&reply, inbox, (int64_t)(PULL_PATIENCE * 1e3)) != NATS_TIMEOUT)
        return reply;
    /* This cures a miscount, and if the broker was merely slow, it waits for it. */
    ph_recount_work(link, priority);
    return ph_next_message(inbox, 0);
}

/* The library's own fetch waits for a message, and a request left waiting could bring one when
 * there is no room for it. So each pull has an inbox of its own, and ends with it. */
bool ph_pull_work(ph_delivery *delivery, const ph_link *link, ph_priority priority)
{
    char token[PH_TOKEN_SIZE];
    ph_draw_token(token);
    natsSubscription *inbox = NULL;
    ph_error ignored;
    if (!ph_link_is_up(link) ||
        ph_link_subscribe(&inbox, link, ph_name("_INBOX.%s", token).text, &ignored) != PH_OK)
        return false;
    natsMsg *reply = request_next(inbox, link, priority);
    jsMsgMetaData *about = NULL;
    bool is_work =
        reply && natsMsg_GetReply(reply) && natsMsg_GetMetaData(&about, reply) == NATS_OK;
    if (is_work)
        *delivery = (ph_delivery){.message = reply, .is_repeat = about->NumDelivered > 1};
    else
        natsMsg_Destroy(reply);
    jsMsgMetaData_Destroy(about);
    natsSubscription_Destroy(inbox);
    return is_work;
}

void ph_acknowledge(const ph_link *link, const char *reply)
{
    ph_link_send(link, reply, "+ACK");
}

void ph_hand_back(const ph_link *link, const char *reply, double delay)
{
    ph_subject later = ph_name("-NAK {\"delay\":%" PRId64 "}", nanoseconds(delay));
    ph_link_send(link, reply, delay > 0 ? later.text : "-NAK");
}

void ph_report_progress(const ph_link *link, const char *reply)
{
    ph_link_send(link, reply, "+WPI");
}
