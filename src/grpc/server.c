/* The thread that accepts connections and runs them all. */
#include "grpc/transport.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { WAKEUP, LISTENER, FIRST_CONNECTION };

/* In seconds. */
static const double GRACE = 1, ACCEPT_PAUSE = 0.1, LOG_INTERVAL = 10, LONGEST_POLL = 60;

static void log_refusal(ph_grpc *server, const ph_endpoint *peer, const char *cause)
{
    const double now = ph_monotonic_seconds();
    if (now < server->logs_from)
        return;
    server->logs_from = now + LOG_INTERVAL;
    ph_log_at(PH_LOG_WARNING, "refused a gRPC connection from %s, because %s", peer->text, cause);
}

/* Curio sends no keepalive, so only these probes show that a waiting client's machine has gone. */
static void configure_tcp(int socket)
{
    enum { IDLE_SECONDS = 60, PROBE_SECONDS = 10, PROBES = 6 };
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){IDLE_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &(int){PROBE_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){PROBES}, sizeof(int));
}

/* At the limit, this closes the connection that has had no call for longest. A gRPC client
 * connects again when it next needs to. */
static bool make_room(ph_grpc *server)
{
    if (server->connection_count < server->service.settings.most_connections)
        return true;
    ph_h2_connection *oldest = NULL;
    for (ph_h2_connection *each = LIST_FIRST(&server->connections); each;
         each = LIST_NEXT(each, link)) {
        if (each->stream_count == 0 && (!oldest || each->idle_since < oldest->idle_since))
            oldest = each;
    }
    if (oldest)
        ph_h2_connection_close(oldest);
    return oldest != NULL;
}

static void accept_connection(ph_grpc *server)
{
    ph_endpoint peer = {.size = sizeof peer.socket, .text = "this machine"};
    const int socket = accept4(server->listener, (struct sockaddr *)&peer.socket, &peer.size,
                               SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
            server->accepts_from = ph_monotonic_seconds() + ACCEPT_PAUSE;
        return;
    }
    if (!ph_endpoint_path(&server->access.address)) {
        ph_endpoint_set_text(&peer);
        configure_tcp(socket);
    }
    const bool is_allowed = ph_grpc_admits(&server->access, &peer);
    if (is_allowed && make_room(server)) {
        ph_h2_connection_open(server, socket);
        return;
    }
    log_refusal(server, &peer,
                is_allowed ? "every connection is in use" : "--grpc-allow does not list it");
    close(socket);
}

/* Returns when it next needs to be called, if nothing else happens. */
static double advance(ph_grpc *server)
{
    const double now = ph_monotonic_seconds();
    double wake_at = server->accepts_from > now ? server->accepts_from : now + LONGEST_POLL;
    for (ph_h2_stream *next = LIST_FIRST(&server->streams); next;) {
        ph_h2_stream *stream = next;
        next = LIST_NEXT(stream, link);
        wake_at = fmin(wake_at, ph_h2_stream_advance(stream, now));
    }
    for (ph_h2_connection *next = LIST_FIRST(&server->connections); next;) {
        ph_h2_connection *connection = next;
        next = LIST_NEXT(connection, link);
        ph_h2_connection_write(connection);
        if (connection->must_close)
            ph_h2_connection_close(connection);
    }
    return wake_at;
}

/* A client that does not read is not read from either, so what is queued for it stays bounded. */
static void poll_and_read(ph_grpc *server, double until)
{
    const double now = ph_monotonic_seconds();
    const bool is_accepting = now >= server->accepts_from && !server->is_stopping;
    struct pollfd *watched = server->watched;
    watched[WAKEUP] = (struct pollfd){.fd = server->wakeup, .events = POLLIN};
    watched[LISTENER] =
        (struct pollfd){.fd = is_accepting ? server->listener : -1, .events = POLLIN};
    nfds_t count = FIRST_CONNECTION;
    for (ph_h2_connection *each = LIST_FIRST(&server->connections); each;
         each = LIST_NEXT(each, link))
        watched[count++] =
            (struct pollfd){.fd = each->socket, .events = each->is_blocked ? POLLOUT : POLLIN};
    if (poll(watched, count, (int)ceil(fmax(0, until - now) * 1000)) <= 0)
        return;
    count = FIRST_CONNECTION;
    for (ph_h2_connection *each = LIST_FIRST(&server->connections); each;
         each = LIST_NEXT(each, link)) {
        if (watched[count++].revents & (POLLIN | POLLHUP | POLLERR))
            ph_h2_connection_read(each);
    }
    if (watched[WAKEUP].revents)
        eventfd_read(server->wakeup, &(eventfd_t){0});
    if (watched[LISTENER].revents)
        accept_connection(server);
}

static void *run(void *user)
{
    ph_grpc *server = user;
    for (double stop_at = INFINITY; ph_monotonic_seconds() < stop_at;) {
        const bool is_stopping = server->is_stopping;
        const double wake_at = advance(server);
        if (is_stopping && server->stream_count == 0)
            break;
        if (is_stopping)
            stop_at = fmin(stop_at, ph_monotonic_seconds() + GRACE);
        poll_and_read(server, fmin(wake_at, stop_at));
    }
    while (!LIST_EMPTY(&server->connections))
        ph_h2_connection_close(LIST_FIRST(&server->connections));
    while (!LIST_EMPTY(&server->streams))
        ph_h2_stream_free(LIST_FIRST(&server->streams));
    return NULL;
}

static void free_server(ph_grpc *server)
{
    if (server->wakeup >= 0)
        close(server->wakeup);
    pthread_mutex_destroy(&server->service.intake);
    pthread_mutex_destroy(&server->service.listing);
    free(server->watched);
    free(server);
}

static ph_status start_thread(ph_grpc *server, ph_error *error)
{
    server->wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (server->wakeup < 0)
        return ph_fail_system(error, errno, "start", "the gRPC server");
    server->watched = calloc(FIRST_CONNECTION + server->service.settings.most_connections,
                             sizeof *server->watched);
    if (!server->watched)
        return ph_fail_memory(error);
    const int code = pthread_create(&server->thread, NULL, run, server);
    return code == 0 ? PH_OK : ph_fail_system(error, code, "start", "the gRPC server");
}

ph_status ph_grpc_start(ph_grpc **out, const ph_grpc_settings *settings, int listener,
                        const ph_grpc_access *access, const ph_host *host, ph_jobs *jobs,
                        ph_error *error)
{
    ph_grpc *server = calloc(1, sizeof *server);
    if (!server)
        return ph_fail_memory(error);
    server->service = (ph_grpc_service){
        .settings = *settings, .host = host, .jobs = jobs, .started_at = ph_monotonic_seconds()};
    pthread_mutex_init(&server->service.intake, NULL);
    pthread_mutex_init(&server->service.listing, NULL);
    server->access = *access;
    server->listener = listener;
    const ph_status status = start_thread(server, error);
    if (status == PH_OK)
        *out = server;
    else
        free_server(server);
    return status;
}

void ph_grpc_stop(ph_grpc *grpc)
{
    if (!grpc)
        return;
    grpc->is_stopping = true;
    eventfd_write(grpc->wakeup, 1);
    pthread_join(grpc->thread, NULL);
    free_server(grpc);
}
