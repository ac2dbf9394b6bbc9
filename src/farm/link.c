#include "farm/link.h"

#include "base/integer.h"
#include "farm/credentials.h"
#include "jobs/host.h"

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

/* The library's last words on this thread, without the source position that they start with. */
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
    return ph_fail(error, PH_IO_ERROR, "cannot %s: %s", action, explain(status));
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

static void log_complaint(natsConnection *connection, natsSubscription *subscription,
                          natsStatus status, void *unused)
{
    (void)connection, (void)subscription, (void)unused;
    ph_log("NATS reports: %s", natsStatus_GetText(status));
}

/* The library's complaint would quote part of a URL, which may be part of a password. */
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
                      natsOptions_SetErrorHandler(options, log_complaint, NULL);
    return has_failed ? ph_fail_memory(error) : PH_OK;
}

/* The first try is in the foreground, since one in the background hides why it was refused. */
static ph_status connect_or_wait(ph_link *link, natsOptions *options, ph_error *error)
{
    natsStatus status = PH_UNLUCKY_NONCE;
    for (unsigned i = 0; i < MOST_NONCES && status == PH_UNLUCKY_NONCE; i++)
        status = natsConnection_Connect(&link->connection, options);
    if (status == NATS_INVALID_ARG)
        return refuse_urls(error);
    if (status == NATS_NO_SERVER || status == NATS_TIMEOUT || status == NATS_IO_ERROR ||
        status == NATS_SYS_ERROR) {
        ph_log("cannot reach NATS yet (%s), and will keep trying", natsStatus_GetText(status));
        natsOptions_SetRetryOnFailedConnect(options, true, log_connected, NULL);
        status = natsConnection_Connect(&link->connection, options);
    } else if (status == NATS_OK) {
        log_connected(link->connection, NULL);
    }
    if (status == NATS_NOT_YET_CONNECTED)
        return PH_OK;
    /* Under TLS 1.3, that refusal comes after the handshake, and looks like a broken protocol. */
    if (status == NATS_PROTOCOL_ERROR)
        return ph_fail(
            error, PH_IO_ERROR,
            "cannot connect to NATS: %s. Does it want a client certificate, or another one?",
            explain(status));
    return ph_nats_status(status, "connect to NATS", error);
}

ph_status ph_link_open(ph_link *link, const ph_farm_settings *settings, const char *role,
                       ph_error *error)
{
    *link = (ph_link){.settings = settings, .farm = settings->farm};
    if (!ph_is_token(settings->farm))
        return ph_fail(error, PH_BAD_ARGUMENT, "--farm takes 1 to 64 letters, digits, - and _");
    if (sodium_init() < 0)
        return ph_fail(error, PH_IO_ERROR, "cannot start libsodium");
    PH_TRY(ph_nats_status(nats_Open(-1), "start libnats", error));
    link->has_library = true;

    natsOptions *options = NULL;
    PH_TRY(ph_nats_status(natsOptions_Create(&options), "start libnats", error));
    ph_status status = set_servers(options, settings->url, error);
    if (status == PH_OK)
        status = set_security(options, settings, error);
    if (status == PH_OK)
        status = set_behaviour(options, role, error);
    if (status == PH_OK)
        status = connect_or_wait(link, options, error);
    natsOptions_Destroy(options);
    PH_TRY(status);
    return ph_nats_status(natsConnection_JetStream(&link->jetstream, link->connection, NULL),
                          "use JetStream", error);
}

void ph_link_close(ph_link *link)
{
    jsCtx_Destroy(link->jetstream);
    natsConnection_Destroy(link->connection);
    if (link->has_library)
        nats_CloseAndWait(CLOSING_WAIT);
    *link = (ph_link){0};
}

bool ph_link_is_up(const ph_link *link)
{
    return natsConnection_Status(link->connection) == NATS_CONN_STATUS_CONNECTED;
}

ph_status ph_link_check(const ph_link *link, ph_error *error)
{
    if (!natsConnection_IsClosed(link->connection))
        return PH_OK;
    const char *words = NULL;
    natsStatus status = natsConnection_GetLastError(link->connection, &words);
    return ph_fail(error, PH_IO_ERROR, "NATS has closed the connection for good: %s",
                   words && *words ? words : natsStatus_GetText(status));
}

uint64_t ph_link_epoch(const ph_link *link)
{
    natsStatistics *statistics = NULL;
    uint64_t reconnections = 0;
    if (natsStatistics_Create(&statistics) == NATS_OK &&
        natsConnection_GetStats(link->connection, statistics) == NATS_OK)
        natsStatistics_GetCounts(statistics, NULL, NULL, NULL, NULL, &reconnections);
    natsStatistics_Destroy(statistics);
    return reconnections;
}

bool ph_link_round_trip(const ph_link *link, double seconds)
{
    return ph_link_is_up(link) &&
           natsConnection_FlushTimeout(link->connection, milliseconds(seconds)) == NATS_OK;
}

bool ph_link_send(const ph_link *link, const char *subject, const char *text)
{
    return subject && text && ph_link_is_up(link) &&
           natsConnection_PublishString(link->connection, subject, text) == NATS_OK;
}

natsMsg *ph_link_ask(const ph_link *link, const char *subject, const char *text, double seconds)
{
    natsMsg *reply = NULL;
    if (text && ph_link_is_up(link))
        natsConnection_RequestString(&reply, link->connection, subject, text,
                                     milliseconds(seconds));
    return reply;
}

ph_status ph_link_subscribe(natsSubscription **subscription, const ph_link *link,
                            const char *subject, ph_error *error)
{
    return ph_nats_status(natsConnection_SubscribeSync(subscription, link->connection, subject),
                          "subscribe", error);
}

natsMsg *ph_next_message(natsSubscription *subscription, double seconds)
{
    natsMsg *message = NULL;
    natsStatus status = natsSubscription_NextMsg(&message, subscription, milliseconds(seconds));
    if (status == NATS_CONNECTION_CLOSED) /* That would make the caller's loop spin. */
        nats_Sleep(milliseconds(seconds));
    return message;
}

ph_text ph_message_text(const natsMsg *message)
{
    return (ph_text){(const uint8_t *)natsMsg_GetData(message),
                     (size_t)natsMsg_GetDataLength(message)};
}
