#include "farm/streams.h"

#include "base/integer.h"
#include "farm/message.h"

enum {
    /* A direct read adds headers, and a link to a leaf node closes if those do not fit. */
    HEADER_ROOM = 1024,
    MOST_IN_PROGRESS = 1000000,
    LARGEST_CHUNK = 1 << 20, /* Even if the broker allows more, which would delay other traffic. */
};

/* In seconds. It limits what a front that never returns can leave behind. A running front sends a
 * live job again when its messages expire. */
static const double MESSAGE_LIFETIME = 24 * 60 * 60;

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

static ph_subject consumer_name(ph_stream stream, const char *name)
{
    return ph_name("%s%s", stream == PH_RESULT_STREAM ? "front-" : "", name);
}

static int64_t nanoseconds(double seconds)
{
    return (int64_t)(seconds * 1e9);
}

static ph_status require_connection(const ph_broker *broker, ph_error *error)
{
    return ph_broker_is_up(broker) ? PH_OK : ph_fail(error, PH_UNREACHABLE, "NATS is out of reach");
}

static ph_status check_write(natsStatus status, jsErrCode code, const char *action, ph_error *error)
{
    const bool is_full = code == JSInsufficientResourcesErr ||
                         code == JSAccountResourcesExceededErr ||
                         code == JSStorageResourcesExceededErr || code == JSStreamStoreFailedErr;
    const ph_status result = ph_nats_status(status, action, error);
    return result != PH_OK && is_full ? PH_NO_SPACE : result;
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
    return check_write(status, code, ph_name("create the stream %s", name.text).text, error);
}

typedef struct {
    natsStatus status;
    uint64_t waiting;
    uint64_t in_progress;
    uint64_t last_delivered; /* A sequence number of the stream. */
} consumer_state;

static consumer_state inspect_consumer(const ph_broker *broker, ph_stream stream,
                                       const char *durable)
{
    jsConsumerInfo *info = NULL;
    consumer_state state = {.status = NATS_NOT_YET_CONNECTED};
    if (ph_broker_is_up(broker))
        state.status = js_GetConsumerInfo(&info, broker->jetstream,
                                          stream_name(broker, stream).text, durable, NULL, NULL);
    if (info)
        state = (consumer_state){NATS_OK, info->NumPending, (uint64_t)info->NumAckPending,
                                 info->Delivered.Stream};
    jsConsumerInfo_Destroy(info);
    return state;
}

/* It asks the consumer, because nats-server 2.9.10 may crash if asked for a message of a stream
 * that it is still creating. */
bool ph_queue_has_items(bool *has_items, const ph_broker *broker, const char *queue)
{
    const consumer_state state = inspect_consumer(broker, PH_WORK_STREAM, queue);
    *has_items = state.waiting + state.in_progress > 0;
    return state.status == NATS_OK || state.status == NATS_NOT_FOUND;
}

/* A broker that was killed may come back with a stream that is behind its consumer. The consumer
 * then skips new messages until the stream has caught up, and never delivers those. */
static bool has_lost_its_place(const ph_broker *broker, ph_stream stream, const char *durable,
                               const char *filter)
{
    const consumer_state before = inspect_consumer(broker, stream, durable);
    jsOptions options = {.Stream.Info.SubjectsFilter = filter};
    jsStreamInfo *info = NULL;
    if (before.status != NATS_OK || before.waiting > 0 ||
        js_GetStreamInfo(&info, broker->jetstream, stream_name(broker, stream).text, &options,
                         NULL) != NATS_OK)
        return false;
    const bool is_ahead = before.last_delivered > info->State.LastSeq;
    const bool has_messages = info->State.Subjects && info->State.Subjects->Count > 0;
    jsStreamInfo_Destroy(info);
    if (is_ahead || !has_messages)
        return is_ahead;
    const consumer_state after = inspect_consumer(broker, stream, durable);
    return after.status == NATS_OK && after.last_delivered == before.last_delivered &&
           before.in_progress + after.in_progress + after.waiting == 0;
}

static void delete_consumer(const ph_broker *broker, ph_stream stream, const char *durable)
{
    if (ph_broker_is_up(broker))
        js_DeleteConsumer(broker->jetstream, stream_name(broker, stream).text, durable, NULL, NULL);
}

/* Adding a durable consumer that exists updates it. Deliveries are unlimited, because most
 * redeliveries are not the job's fault. libnats does not send a MaxAckPending of -1, which would
 * leave the broker's default of 1,000. */
ph_status ph_declare_consumer(const ph_broker *broker, ph_stream stream, const char *name,
                              ph_error *error)
{
    const ph_subject durable = consumer_name(stream, name);
    const ph_subject filter = ph_name("%s.%s.%s.>", broker->farm, STREAMS[stream].subject, name);
    jsConsumerConfig config = {.Durable = durable.text,
                               .FilterSubject = filter.text,
                               .DeliverPolicy = js_DeliverAll,
                               .AckPolicy = js_AckExplicit,
                               .ReplayPolicy = js_ReplayInstant,
                               .AckWait = nanoseconds(broker->settings->ack_wait),
                               .MaxAckPending = MOST_IN_PROGRESS,
                               .MaxWaiting = MOST_IN_PROGRESS,
                               .InactiveThreshold = nanoseconds(MESSAGE_LIFETIME)};
    jsErrCode code = 0;
    PH_TRY(require_connection(broker, error));
    if (has_lost_its_place(broker, stream, durable.text, filter.text))
        delete_consumer(broker, stream, durable.text);
    const natsStatus status = js_AddConsumer(
        NULL, broker->jetstream, stream_name(broker, stream).text, &config, NULL, &code);
    return check_write(status, code, "create a consumer in NATS", error);
}

ph_status ph_declare_streams(const ph_broker *broker, const char *front, ph_error *error)
{
    PH_TRY(require_connection(broker, error));
    for (ph_stream stream = 0; stream < PH_LENGTH(STREAMS); stream++)
        PH_TRY(declare_stream(broker, stream, error));
    /* The first release had a push consumer of this name. Its results stay in the stream. */
    delete_consumer(broker, PH_RESULT_STREAM, front);
    return ph_declare_consumer(broker, PH_RESULT_STREAM, front, error);
}

void ph_delete_front_consumer(const ph_broker *broker, const char *front)
{
    delete_consumer(broker, PH_RESULT_STREAM, consumer_name(PH_RESULT_STREAM, front).text);
}

size_t ph_largest_message(const ph_broker *broker)
{
    int64_t limit = natsConnection_GetMaxPayload(broker->connection);
    return ph_min(ph_max((uint64_t)limit, 2 * HEADER_ROOM), LARGEST_CHUNK) - HEADER_ROOM;
}

ph_status ph_stream_add(const ph_broker *broker, const char *subject, ph_text body, bool is_once,
                        ph_error *error)
{
    PH_TRY(require_connection(broker, error));
    jsPubOptions options = {.ExpectNoMessage = is_once};
    jsErrCode code = 0;
    natsStatus status =
        js_Publish(NULL, broker->jetstream, subject, body.bytes, (int)body.size, &options, &code);
    if (code == JSStreamWrongLastSequenceErr)
        return PH_OK;
    return check_write(status, code, "store a message in NATS", error);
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

ph_status ph_stream_has(bool *has_message, const ph_broker *broker, ph_stream stream,
                        const char *subject, ph_error *error)
{
    natsMsg *message;
    const ph_status status = ph_stream_get(&message, broker, stream, subject, error);
    *has_message = message != NULL;
    natsMsg_Destroy(message);
    return status;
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

typedef struct {
    const ph_broker *broker;
    ph_stream stream;
} stream_of_broker;

static ph_status delete_subject(void *context, const char *subject, ph_error *error)
{
    const stream_of_broker *where = context;
    return ph_stream_delete(where->broker, where->stream, subject, error);
}

/* nats-server 2.9.10 goes on counting what a purge by subject removed against its storage limit. So
 * each message is deleted first, and the purge only takes a second chunk on the same subject. */
ph_status ph_stream_purge(const ph_broker *broker, ph_stream stream, const char *filter,
                          ph_error *error)
{
    PH_TRY(ph_stream_visit(broker, stream, filter, delete_subject,
                           &(stream_of_broker){broker, stream}, error));
    if (stream != PH_PAYLOAD_STREAM)
        return PH_OK;
    jsOptions options = {.Stream.Purge.Subject = filter};
    natsStatus status =
        js_PurgeStream(broker->jetstream, stream_name(broker, stream).text, &options, NULL);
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

void ph_ask_for_room(const ph_broker *broker)
{
    ph_broker_send(broker, ph_name("%s.full", broker->farm).text, ph_encode_message(json_object()));
}

static natsMsg *fetch_one(natsSubscription *subscription, int64_t timeout)
{
    natsMsgList list = {0};
    natsMsg *message = NULL;
    jsFetchRequest request = {.Batch = 1, .Expires = timeout};
    if (natsSubscription_FetchRequest(&list, subscription, &request) == NATS_OK) {
        message = list.Msgs[0];
        list.Msgs[0] = NULL;
    }
    natsMsgList_Destroy(&list);
    return message;
}

natsMsg *ph_stream_fetch(natsSubscription **subscription, const ph_broker *broker, ph_stream stream,
                         const char *name, double seconds)
{
    const ph_subject of = stream_name(broker, stream), durable = consumer_name(stream, name);
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = of.text;
    options.Consumer = durable.text;
    if (!ph_broker_is_up(broker) ||
        (!*subscription && js_PullSubscribe(subscription, broker->jetstream, NULL, NULL, NULL,
                                            &options, NULL) != NATS_OK))
        return NULL;
    natsMsg *message = fetch_one(*subscription, nanoseconds(seconds));
    if (message)
        return message;
    /* A slow broker may deliver after the library has given up, and the message would then wait
     * for the next fetch. A fetch whose time has run out takes it, and asks for no other. */
    ph_broker_round_trip(broker, 1);
    return fetch_one(*subscription, 1);
}
