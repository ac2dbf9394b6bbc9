#include "http/connections.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50, PAUSE_MICROSECONDS = 2000 };

/* A client that has just connected, or just had a reply, gets this long to send a request before it
 * may be disconnected to make room. */
static const double LEAST_IDLE_SECONDS = 1;

struct ph_connection {
    LIST_ENTRY(ph_connection) link;
    int socket;
    ph_connection_state state;
    double since; /* The timeout counts from this time. */
    bool is_disconnected;
};

struct ph_connections {
    ph_connections_settings settings;
    pthread_t thread;
    atomic_bool is_stopping;
    atomic_uint count; /* Those accepted and not yet removed. */
    pthread_mutex_t lock;
    LIST_HEAD(, ph_connection) list;
};

/* The connection's own thread then reads the end of the stream, and closes it. */
static void disconnect(ph_connection *connection)
{
    shutdown(connection->socket, SHUT_RDWR);
    connection->is_disconnected = true;
}

static void disconnect_stalled(ph_connections *all, bool needs_room)
{
    const double now = ph_monotonic_seconds();
    ph_connection *slowest = NULL;
    pthread_mutex_lock(&all->lock);
    for (ph_connection *each = LIST_FIRST(&all->list); each; each = LIST_NEXT(each, link)) {
        if (each->is_disconnected || each->state == PH_HANDLING_REQUEST)
            continue;
        if (now - each->since > all->settings.timeout)
            disconnect(each);
        else if (!slowest || each->since < slowest->since)
            slowest = each;
    }
    if (needs_room && slowest && now - slowest->since > LEAST_IDLE_SECONDS)
        disconnect(slowest);
    pthread_mutex_unlock(&all->lock);
}

/* A client that waits for a job sends nothing, so only TCP keepalive can show that it is gone. */
static void enable_keepalive(int socket, double timeout)
{
    enum { PROBES = 3, LONGEST_INTERVAL = 3600 };
    const int interval = (int)fmin(ceil(timeout / PROBES), LONGEST_INTERVAL);
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &interval, sizeof interval);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &interval, sizeof interval);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){PROBES}, sizeof(int));
}

static bool accept_one(ph_connections *all)
{
    const ph_connections_settings *settings = &all->settings;
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    const int socket =
        accept4(settings->listener, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0)
        return false;
    enable_keepalive(socket, settings->timeout);
    all->count++;
    if (!settings->serve(settings->user, socket, (struct sockaddr *)&peer, size))
        all->count--;
    return true;
}

/* At the limit, or with no descriptor free, new connections wait in the kernel's backlog. */
static void *accept_connections(void *user)
{
    ph_connections *all = user;
    struct pollfd listener = {.fd = all->settings.listener, .events = POLLIN};
    while (!all->is_stopping) {
        const bool has_pending = poll(&listener, 1, POLL_MILLISECONDS) > 0;
        const bool is_full = has_pending && (all->count >= all->settings.limit || !accept_one(all));
        disconnect_stalled(all, is_full);
        if (is_full)
            usleep(PAUSE_MICROSECONDS);
    }
    return NULL;
}

ph_status ph_connections_start(ph_connections **out, const ph_connections_settings *settings,
                               ph_error *error)
{
    ph_connections *all = *out = calloc(1, sizeof *all);
    if (!all)
        return ph_fail_memory(error);
    all->settings = *settings;
    pthread_mutex_init(&all->lock, NULL);
    const int code = pthread_create(&all->thread, NULL, accept_connections, all);
    if (code == 0)
        return PH_OK;
    ph_connections_destroy(all);
    *out = NULL;
    return ph_fail_system(error, code, "start", "a thread");
}

static bool has_request_in_progress(ph_connections *all)
{
    bool is_busy = false;
    pthread_mutex_lock(&all->lock);
    for (const ph_connection *each = LIST_FIRST(&all->list); each; each = LIST_NEXT(each, link))
        is_busy |= each->state == PH_HANDLING_REQUEST || each->state == PH_WRITING_REPLY;
    pthread_mutex_unlock(&all->lock);
    return is_busy;
}

void ph_connections_stop(ph_connections *all, double grace)
{
    if (!all)
        return;
    all->is_stopping = true;
    shutdown(all->settings.listener, SHUT_RDWR);
    pthread_join(all->thread, NULL);
    const double deadline = ph_monotonic_seconds() + grace;
    while (has_request_in_progress(all) && ph_monotonic_seconds() < deadline)
        usleep(PAUSE_MICROSECONDS);
}

void ph_connections_destroy(ph_connections *all)
{
    if (all)
        pthread_mutex_destroy(&all->lock);
    free(all);
}

ph_connection *ph_connection_add(ph_connections *all, int socket)
{
    ph_connection *connection = malloc(sizeof *connection);
    if (!connection) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *connection = (ph_connection){
        .socket = socket, .state = PH_READING_REQUEST, .since = ph_monotonic_seconds()};
    pthread_mutex_lock(&all->lock);
    LIST_INSERT_HEAD(&all->list, connection, link);
    pthread_mutex_unlock(&all->lock);
    return connection;
}

void ph_connection_remove(ph_connections *all, ph_connection *connection)
{
    pthread_mutex_lock(&all->lock);
    if (connection)
        LIST_REMOVE(connection, link);
    pthread_mutex_unlock(&all->lock);
    free(connection);
    all->count--;
}

void ph_connection_set_state(ph_connections *all, ph_connection *connection,
                             ph_connection_state state)
{
    pthread_mutex_lock(&all->lock);
    connection->state = state;
    connection->since = ph_monotonic_seconds();
    pthread_mutex_unlock(&all->lock);
}

void ph_connection_count_bytes(ph_connections *all, ph_connection *connection, size_t bytes)
{
    const double earned = (double)bytes / PH_LEAST_BYTES_PER_SECOND;
    pthread_mutex_lock(&all->lock);
    connection->since = fmin(ph_monotonic_seconds(), connection->since + earned);
    pthread_mutex_unlock(&all->lock);
}

unsigned ph_connections_count(ph_connections *all)
{
    return all->count;
}
