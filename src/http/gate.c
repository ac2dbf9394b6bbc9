#include "http/gate.h"

#include "base/memory.h"
#include "base/timeline.h"

#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

enum { ROUND_MILLISECONDS = 50, PAUSE_MICROSECONDS = 2000 };

/* A client that has only just connected, or just had a reply, is about to speak. */
static const double LEAST_IDLE_SECONDS = 1;

struct ph_visitor {
    LIST_ENTRY(ph_visitor) link;
    int socket;
    ph_client_state activity;
    double since; /* Its time runs from here. */
    bool is_expelled;
};

struct ph_gate {
    ph_gate_settings settings;
    pthread_t thread;
    atomic_bool is_shut;
    atomic_uint count; /* From `admit` until they leave. */
    pthread_mutex_t lock;
    LIST_HEAD(, ph_visitor) visitors;
};

/* Its own thread then finds the connection at an end, and clears up. */
static void expel(ph_visitor *visitor)
{
    shutdown(visitor->socket, SHUT_RDWR);
    visitor->is_expelled = true;
}

static void patrol(ph_gate *gate, bool needs_room)
{
    const double now = ph_monotonic_seconds();
    ph_visitor *idlest = NULL;
    pthread_mutex_lock(&gate->lock);
    for (ph_visitor *each = LIST_FIRST(&gate->visitors); each; each = LIST_NEXT(each, link)) {
        if (each->is_expelled || each->activity == PH_SERVED)
            continue;
        if (now - each->since > gate->settings.timeout)
            expel(each);
        else if (!idlest || each->since < idlest->since)
            idlest = each;
    }
    if (needs_room && idlest && now - idlest->since > LEAST_IDLE_SECONDS)
        expel(idlest);
    pthread_mutex_unlock(&gate->lock);
}

/* A client that waits for a job sends nothing, so only probes can tell that its machine is gone. */
static void probe_when_silent(int socket, double timeout)
{
    enum { PROBES = 3, LONGEST_INTERVAL = 3600 };
    const int interval = (int)fmin(ceil(timeout / PROBES), LONGEST_INTERVAL);
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &interval, sizeof interval);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &interval, sizeof interval);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){PROBES}, sizeof(int));
}

static bool admit_one(ph_gate *gate)
{
    const ph_gate_settings *settings = &gate->settings;
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;
    const int socket =
        accept4(settings->listener, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0)
        return false;
    probe_when_silent(socket, settings->timeout);
    gate->count++;
    if (!settings->admit(settings->user, socket, (struct sockaddr *)&peer, size))
        gate->count--;
    return true;
}

/* Without room, or without descriptors, newcomers wait in the kernel's backlog. */
static void *keep_gate(void *user)
{
    ph_gate *gate = user;
    struct pollfd listener = {.fd = gate->settings.listener, .events = POLLIN};
    while (!gate->is_shut) {
        const bool has_newcomer = poll(&listener, 1, ROUND_MILLISECONDS) > 0;
        const bool is_stuck =
            has_newcomer && (gate->count >= gate->settings.capacity || !admit_one(gate));
        patrol(gate, is_stuck);
        if (is_stuck)
            usleep(PAUSE_MICROSECONDS);
    }
    return NULL;
}

ph_status ph_gate_open(ph_gate **out, const ph_gate_settings *settings, ph_error *error)
{
    ph_gate *gate = *out = calloc(1, sizeof *gate);
    if (!gate)
        return ph_fail_memory(error);
    gate->settings = *settings;
    pthread_mutex_init(&gate->lock, NULL);
    const int code = pthread_create(&gate->thread, NULL, keep_gate, gate);
    if (code == 0)
        return PH_OK;
    ph_gate_destroy(gate);
    *out = NULL;
    return ph_fail_system(error, code, "start", "a thread");
}

static bool is_anyone_busy(ph_gate *gate)
{
    bool is_busy = false;
    pthread_mutex_lock(&gate->lock);
    for (const ph_visitor *each = LIST_FIRST(&gate->visitors); each; each = LIST_NEXT(each, link))
        is_busy |= each->activity == PH_SERVED || each->activity == PH_RECEIVING;
    pthread_mutex_unlock(&gate->lock);
    return is_busy;
}

void ph_gate_shut(ph_gate *gate, double grace)
{
    if (!gate)
        return;
    gate->is_shut = true;
    shutdown(gate->settings.listener, SHUT_RDWR);
    pthread_join(gate->thread, NULL);
    const double deadline = ph_monotonic_seconds() + grace;
    while (is_anyone_busy(gate) && ph_monotonic_seconds() < deadline)
        usleep(PAUSE_MICROSECONDS);
}

void ph_gate_destroy(ph_gate *gate)
{
    if (gate)
        pthread_mutex_destroy(&gate->lock);
    free(gate);
}

ph_visitor *ph_gate_enter(ph_gate *gate, int socket)
{
    ph_visitor *visitor = malloc(sizeof *visitor);
    if (!visitor) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *visitor =
        (ph_visitor){.socket = socket, .activity = PH_SENDING, .since = ph_monotonic_seconds()};
    pthread_mutex_lock(&gate->lock);
    LIST_INSERT_HEAD(&gate->visitors, visitor, link);
    pthread_mutex_unlock(&gate->lock);
    return visitor;
}

void ph_gate_leave(ph_gate *gate, ph_visitor *visitor)
{
    pthread_mutex_lock(&gate->lock);
    if (visitor)
        LIST_REMOVE(visitor, link);
    pthread_mutex_unlock(&gate->lock);
    free(visitor);
    gate->count--;
}

void ph_gate_note(ph_gate *gate, ph_visitor *visitor, ph_client_state activity)
{
    pthread_mutex_lock(&gate->lock);
    visitor->activity = activity;
    visitor->since = ph_monotonic_seconds();
    pthread_mutex_unlock(&gate->lock);
}

void ph_gate_credit(ph_gate *gate, ph_visitor *visitor, size_t bytes)
{
    const double earned = (double)bytes / PH_LEAST_BYTES_PER_SECOND;
    pthread_mutex_lock(&gate->lock);
    visitor->since = fmin(ph_monotonic_seconds(), visitor->since + earned);
    pthread_mutex_unlock(&gate->lock);
}

unsigned ph_gate_count(ph_gate *gate)
{
    return gate->count;
}
