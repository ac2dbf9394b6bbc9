#include "farm/broker.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/log.h"
#include "farm/credentials.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_SERVERS = 32,
    MOST_ATTEMPTS = 8,
    /* These are in milliseconds. */
    RECONNECT_WAIT = 100,
    RECONNECT_JITTER = 100,
    PING_INTERVAL = 5000,
    WRITE_DEADLINE = 10000,
    CLOSING_WAIT = 3000,
};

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

static void on_connected(natsConnection *connection, void *broker)
{
    (void)connection;
    ((ph_broker *)broker)->connections++;
    ph_log("connected to NATS");
}

static void log_disconnected(natsConnection *connection, void *unused)
{
    (void)unused;
    if (!natsConnection_IsClosed(connection))
        ph_log_at(PH_LOG_WARNING, "lost the connection to NATS, and will keep trying");
}

static void log_async_error(natsConnection *connection, natsSubscription *subscription,
                            natsStatus status, void *unused)
{
    (void)connection, (void)subscription, (void)unused;
    ph_log_at(PH_LOG_WARNING, "NATS reports: %s", natsStatus_GetText(status));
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
    bool has_blank = false; /* The library would take one to mean a default server. */
    char *rest = copy;
    while (rest && count < MOST_SERVERS) {
        const char *url = strsep(&rest, ",");
        has_blank |= !*url;
        servers[count++] = url;
    }
    bool is_set = !has_blank && !rest && natsOptions_SetServers(options, servers, count) == NATS_OK;
    sodium_memzero(copy, strlen(urls));
    free(copy);
    return is_set ? PH_OK : refuse_urls(error);
}

static bool wants_tls(const ph_farm_settings *settings)
{
    return settings->authority || settings->certificate ||
           strncmp(settings->url, "tls://", strlen("tls://")) == 0 ||
           strstr(settings->url, ",tls://");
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
    if (wants_tls(settings))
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

static ph_status set_behaviour(ph_broker *broker, const char *role, ph_error *error)
{
    natsOptions *options = broker->options;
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
                      natsOptions_SetReconnectedCB(options, on_connected, broker) ||
                      natsOptions_SetErrorHandler(options, log_async_error, NULL);
    return has_failed ? ph_fail_memory(error) : PH_OK;
}

/* Under TLS 1.3 a client certificate is refused after the handshake. libnats reports that as a
 * protocol error, or from 3.10 as a connection that closed while it was signing in. */
static bool may_want_certificate(const ph_broker *broker, natsStatus status)
{
    char stack[1024] = "";
    nats_GetLastErrorStack(stack, sizeof stack);
    return status == NATS_PROTOCOL_ERROR ||
           (wants_tls(broker->settings) && strstr(stack, "_sendConnect") &&
            (status == NATS_CONNECTION_CLOSED || status == NATS_IO_ERROR));
}

/* Leaves `connection` null, and succeeds, if the broker is not ready. A refusal that a broker's
 * restart could explain must repeat to count. */
static ph_status try_to_connect(natsConnection **connection, ph_broker *broker, ph_error *error)
{
    natsStatus status = natsConnection_Connect(connection, broker->options);
    for (unsigned i = 1;
         i < MOST_ATTEMPTS && (status == PH_NONCE_RETRY || may_want_certificate(broker, status));
         i++)
        status = natsConnection_Connect(connection, broker->options);
    if (status == NATS_INVALID_ARG)
        return refuse_urls(error);
    if (may_want_certificate(broker, status))
        return ph_fail(
            error, PH_UNREACHABLE,
            "cannot connect to NATS: %s. Does it want a client certificate, or another one?",
            explain(status));
    if (status == NATS_SSL_ERROR && nats_GetVersionNumber() < 0x030900)
        return ph_fail(
            error, PH_UNREACHABLE,
            "cannot connect to NATS: %s. This libnats, %s, sends no TLS server name, so a "
            "broker or a proxy that needs one needs libnats 3.9.",
            explain(status), nats_GetVersion());
    if (status != NATS_NO_SERVER && status != NATS_TIMEOUT && status != NATS_IO_ERROR &&
        status != NATS_SYS_ERROR && status != NATS_CONNECTION_CLOSED)
        return ph_nats_status(status, "connect to NATS", error);
    if (broker->retry_at == 0)
        ph_log_at(PH_LOG_WARNING, "cannot reach NATS yet (%s), and will keep trying",
                  natsStatus_GetText(status));
    broker->retry_at = ph_monotonic_seconds() + RECONNECT_WAIT / 1e3;
    return PH_OK;
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *context)
{
    (void)connection, (void)subscription;
    const ph_subscriber *subscriber = context;
    subscriber->handle(subscriber->context, message);
    natsMsg_Destroy(message);
}

/* libnats could retry the first connection itself, but it gives up if a broker accepts one and
 * closes it, and it does not say why one was refused. */
ph_status ph_broker_keep_open(ph_broker *broker, ph_error *error)
{
    natsConnection *connection = broker->connection;
    const char *text = NULL;
    if (connection && natsConnection_IsClosed(connection)) {
        const natsStatus status = natsConnection_GetLastError(connection, &text);
        return ph_fail(error, PH_UNREACHABLE, "NATS has closed the connection for good: %s",
                       text && *text ? text : natsStatus_GetText(status));
    }
    if (connection || ph_monotonic_seconds() < broker->retry_at)
        return PH_OK;
    PH_TRY(try_to_connect(&connection, broker, error));
    if (!connection)
        return PH_OK;
    natsStatus status = natsConnection_JetStream(&broker->jetstream, connection, NULL);
    for (size_t i = 0; i < PH_LENGTH(broker->subscribers) && status == NATS_OK; i++) {
        ph_subscriber *each = &broker->subscribers[i];
        if (each->handle)
            status = natsConnection_Subscribe(&each->subscription, connection, each->subject.text,
                                              on_message, each);
    }
    broker->connection = connection;
    on_connected(connection, broker);
    return ph_nats_status(status, "subscribe", error);
}

ph_status ph_broker_open(ph_broker *broker, const char *role, ph_error *error)
{
    const ph_farm_settings *settings = broker->settings;
    if (!ph_is_token(settings->farm))
        return ph_fail(error, PH_BAD_ARGUMENT, "--farm takes 1 to 64 letters, digits, - and _");
    PH_TRY(ph_nats_status(natsOptions_Create(&broker->options), "start libnats", error));
    ph_status status = set_servers(broker->options, settings->url, error);
    if (status == PH_OK)
        status = set_security(broker->options, settings, error);
    if (status == PH_OK)
        status = set_behaviour(broker, role, error);
    if (status == PH_OK)
        status = ph_broker_keep_open(broker, error);
    if (status != PH_OK)
        ph_broker_close(broker);
    return status;
}

void ph_broker_close(ph_broker *broker)
{
    if (!broker->options)
        return;
    for (size_t i = 0; i < PH_LENGTH(broker->subscribers); i++)
        natsSubscription_Destroy(broker->subscribers[i].subscription);
    jsCtx_Destroy(broker->jetstream);
    natsConnection_Destroy(broker->connection);
    natsOptions_Destroy(broker->options);
    nats_CloseAndWait(CLOSING_WAIT);
    *broker = (ph_broker){0};
}

bool ph_broker_is_up(const ph_broker *broker)
{
    return natsConnection_Status(broker->connection) == NATS_CONN_STATUS_CONNECTED;
}

bool ph_broker_round_trip(const ph_broker *broker, double seconds)
{
    return ph_broker_is_up(broker) &&
           natsConnection_FlushTimeout(broker->connection, ph_milliseconds(seconds)) == NATS_OK;
}

void ph_broker_send(const ph_broker *broker, const char *subject, char *text)
{
    if (text && ph_broker_is_up(broker))
        natsConnection_PublishString(broker->connection, subject, text);
    free(text);
}

ph_text ph_message_text(const natsMsg *message)
{
    return (ph_text){(const uint8_t *)natsMsg_GetData(message),
                     (size_t)natsMsg_GetDataLength(message)};
}
