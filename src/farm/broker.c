#include "farm/broker.h"

#include "base/integer.h"
#include "base/log.h"
#include "farm/credentials.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_SERVERS = 32,
    MOST_NONCES = 8,
    /* These are in milliseconds. */
    RECONNECT_WAIT = 100,
    RECONNECT_JITTER = 100,
    PING_INTERVAL = 5000,
    WRITE_DEADLINE = 10000,
    CLOSING_WAIT = 3000,
};

static int64_t milliseconds(double seconds)
{
    return (int64_t)fmax(1, ceil(seconds * 1e3));
}

/* The library's last error on this thread, without the source position that it starts with. */
static const char *explain(natsStatus status)
{
    natsStatus last = NATS_OK;
    const char *text = nats_GetLastError(&last);
    const char *position_end = text && text[0] == '(' ? strstr(text, "): ") : NULL;
    if (position_end)
        text = position_end + strlen("): ");
    return text && *text && last == status ? text : natsStatus_GetText(status);
}

ph_status ph_nats_status(natsStatus status, const char *action, ph_error *error)
{
    if (status == NATS_OK)
        return PH_OK;
    return ph_fail(error, PH_UNREACHABLE, "cannot %s: %s", action, explain(status));
}

static void log_connected(natsConnection *connection, void *unused)
{
    (void)connection, (void)unused;
    ph_log("connected to NATS");
}

static void log_disconnected(natsConnection *connection, void *unused)
{
    (void)unused;
    if (!natsConnection_IsClosed(connection))
        ph_log("lost the connection to NATS, and will keep trying");
}

static void log_async_error(natsConnection *connection, natsSubscription *subscription,
                            natsStatus status, void *unused)
{
    (void)connection, (void)subscription, (void)unused;
    ph_log("NATS reports: %s", natsStatus_GetText(status));
}

/* The library's own message would quote part of a URL, which may be part of a password. */
static ph_status refuse_urls(ph_error *error)
{
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "--nats takes up to %d URLs like nats://HOST:PORT, with commas between them",
                   MOST_SERVERS);
}

static ph_status set_servers(natsOptions *options, const char *urls, ph_error *error)
{
    char *copy = strdup(urls);
    if (!copy)
        return ph_fail_memory(error);
    const char *servers[MOST_SERVERS];
    int count = 0;
    bool wants_tls = false;
    bool has_blank = false; /* The library would take one to mean a default server. */
    char *rest = copy;
    while (rest && count < MOST_SERVERS) {
        const char *url = strsep(&rest, ",");
        has_blank |= !*url;
        wants_tls |= strncmp(url, "tls://", strlen("tls://")) == 0;
        servers[count++] = url;
    }
    bool is_set = !has_blank && !rest &&
                  natsOptions_SetServers(options, servers, count) == NATS_OK &&
                  (!wants_tls || natsOptions_SetSecure(options, true) == NATS_OK);
    sodium_memzero(copy, strlen(urls));
    free(copy);
    return is_set ? PH_OK : refuse_urls(error);
}

static ph_status set_security(natsOptions *options, const ph_farm_settings *settings,
                              ph_error *error)
{
    if (!settings->certificate != !settings->private_key)
        return ph_fail(error, PH_BAD_ARGUMENT, "--nats-cert and --nats-key go together");
    const char *files[] = {settings->credentials, settings->authority, settings->certificate,
                           settings->private_key};
    for (size_t i = 0; i < PH_LENGTH(files); i++) {
        if (files[i] && access(files[i], R_OK) != 0)
            return ph_fail_system(error, errno, "read", files[i]);
    }
    if (settings->credentials)
        PH_TRY(ph_nats_status(ph_use_credentials(options, settings->credentials),
                              "use --nats-creds", error));
    if (settings->authority || settings->certificate)
        PH_TRY(ph_nats_status(natsOptions_SetSecure(options, true), "use TLS", error));
    if (settings->authority)
        PH_TRY(ph_nats_status(natsOptions_LoadCATrustedCertificates(options, settings->authority),
                              "use --nats-ca", error));
    if (settings->certificate)
        PH_TRY(ph_nats_status(natsOptions_LoadCertificatesChain(options, settings->certificate,
                                                                settings->private_key),
                              "use --nats-cert and --nats-key", error));
    return PH_OK;
}

static ph_status set_behaviour(natsOptions *options, const char *role, ph_error *error)
{
    bool has_failed = natsOptions_SetName(options, ph_name("proofhouse %s", role).text) ||
                      natsOptions_SetSendAsap(options, true) ||
                      natsOptions_SetNoEcho(options, true) ||
                      natsOptions_SetMaxReconnect(options, -1) ||
                      natsOptions_SetReconnectWait(options, RECONNECT_WAIT) ||
                      natsOptions_SetReconnectJitter(options, RECONNECT_JITTER, RECONNECT_JITTER) ||
                      natsOptions_SetPingInterval(options, PING_INTERVAL) ||
                      natsOptions_SetWriteDeadline(options, WRITE_DEADLINE) ||
                      natsOptions_SetFailRequestsOnDisconnect(options, true) ||
                      natsOptions_SetDisconnectedCB(options, log_disconnected, NULL) ||
                      natsOptions_SetReconnectedCB(options, log_connected, NULL) ||
                      natsOptions_SetErrorHandler(options, log_async_error, NULL);
    return has_failed ? ph_fail_memory(error) : PH_OK;
}

/* The first attempt is synchronous, because the library does not report why a background attempt
 * was refused. */
static ph_status connect_or_wait(ph_broker *broker, natsOptions *options, ph_error *error)
{
    natsStatus status = PH_NONCE_RETRY;
    for (unsigned i = 0; i < MOST_NONCES && status == PH_NONCE_RETRY; i++)
        status = natsConnection_Connect(&broker->connection, options);
    if (status == NATS_INVALID_ARG)
        return refuse_urls(error);
    if (status == NATS_NO_SERVER || status == NATS_TIMEOUT || status == NATS_IO_ERROR ||
        status == NATS_SYS_ERROR) {
        ph_log("cannot reach NATS yet (%s), and will keep trying", natsStatus_GetText(status));
        natsOptions_SetRetryOnFailedConnect(options, true, log_connected, NULL);
        status = natsConnection_Connect(&broker->connection, options);
    } else if (status == NATS_OK) {
        log_connected(broker->connection, NULL);
    }
    if (status == NATS_NOT_YET_CONNECTED)
        return PH_OK;
    /* Under TLS 1.3 a client certificate is refused after the handshake, as a protocol error. */
    if (status == NATS_PROTOCOL_ERROR)
        return ph_fail(
            error, PH_UNREACHABLE,
            "cannot connect to NATS: %s. Does it want a client certificate, or another one?",
            explain(status));
    return ph_nats_status(status, "connect to NATS", error);
}

static ph_status connect_to_broker(ph_broker *broker, const char *role, ph_error *error)
{
    const ph_farm_settings *settings = broker->settings;
    if (!ph_is_token(settings->farm))
        return ph_fail(error, PH_BAD_ARGUMENT, "--farm takes 1 to 64 letters, digits, - and _");
    if (sodium_init() < 0)
        return ph_fail(error, PH_IO_ERROR, "cannot start libsodium");
    PH_TRY(ph_nats_status(nats_Open(-1), "start libnats", error));
    broker->has_library = true;

    natsOptions *options = NULL;
    PH_TRY(ph_nats_status(natsOptions_Create(&options), "start libnats", error));
    ph_status status = set_servers(options, settings->url, error);
    if (status == PH_OK)
        status = set_security(options, settings, error);
    if (status == PH_OK)
        status = set_behaviour(options, role, error);
    if (status == PH_OK)
        status = connect_or_wait(broker, options, error);
    natsOptions_Destroy(options);
    PH_TRY(status);
    return ph_nats_status(natsConnection_JetStream(&broker->jetstream, broker->connection, NULL),
                          "use JetStream", error);
}

ph_status ph_broker_open(ph_broker *broker, const ph_farm_settings *settings, const char *role,
                         ph_error *error)
{
    *broker = (ph_broker){.settings = settings, .farm = settings->farm};
    const ph_status status = connect_to_broker(broker, role, error);
    if (status != PH_OK)
        ph_broker_close(broker);
    return status;
}

void ph_broker_close(ph_broker *broker)
{
    jsCtx_Destroy(broker->jetstream);
    natsConnection_Destroy(broker->connection);
    if (broker->has_library)
        nats_CloseAndWait(CLOSING_WAIT);
    *broker = (ph_broker){0};
}

bool ph_broker_is_up(const ph_broker *broker)
{
    return natsConnection_Status(broker->connection) == NATS_CONN_STATUS_CONNECTED;
}

ph_status ph_broker_check_open(const ph_broker *broker, ph_error *error)
{
    if (!natsConnection_IsClosed(broker->connection))
        return PH_OK;
    const char *text = NULL;
    natsStatus status = natsConnection_GetLastError(broker->connection, &text);
    return ph_fail(error, PH_UNREACHABLE, "NATS has closed the connection for good: %s",
                   text && *text ? text : natsStatus_GetText(status));
}

uint64_t ph_broker_reconnections(const ph_broker *broker)
{
    natsStatistics *statistics = NULL;
    uint64_t reconnections = 0;
    if (natsStatistics_Create(&statistics) == NATS_OK &&
        natsConnection_GetStats(broker->connection, statistics) == NATS_OK)
        natsStatistics_GetCounts(statistics, NULL, NULL, NULL, NULL, &reconnections);
    natsStatistics_Destroy(statistics);
    return reconnections;
}

bool ph_broker_round_trip(const ph_broker *broker, double seconds)
{
    return ph_broker_is_up(broker) &&
           natsConnection_FlushTimeout(broker->connection, milliseconds(seconds)) == NATS_OK;
}

bool ph_broker_send(const ph_broker *broker, const char *subject, const char *text)
{
    return subject && text && ph_broker_is_up(broker) &&
           natsConnection_PublishString(broker->connection, subject, text) == NATS_OK;
}

natsMsg *ph_broker_request(const ph_broker *broker, const char *subject, const char *text,
                           double seconds)
{
    natsMsg *reply = NULL;
    if (text && ph_broker_is_up(broker))
        natsConnection_RequestString(&reply, broker->connection, subject, text,
                                     milliseconds(seconds));
    return reply;
}

ph_status ph_broker_subscribe(natsSubscription **subscription, const ph_broker *broker,
                              const char *subject, ph_error *error)
{
    return ph_nats_status(natsConnection_SubscribeSync(subscription, broker->connection, subject),
                          "subscribe", error);
}

natsMsg *ph_next_message(natsSubscription *subscription, double seconds)
{
    natsMsg *message = NULL;
    natsStatus status = natsSubscription_NextMsg(&message, subscription, milliseconds(seconds));
    if (status == NATS_CONNECTION_CLOSED) /* Returning at once would make the caller spin. */
        nats_Sleep(milliseconds(seconds));
    return message;
}

ph_text ph_message_text(const natsMsg *message)
{
    return (ph_text){(const uint8_t *)natsMsg_GetData(message),
                     (size_t)natsMsg_GetDataLength(message)};
}
