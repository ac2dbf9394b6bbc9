#include "assay/load/generator.h"

#include "assay/support/alloc.h"
#include "assay/support/interrupts.h"
#include "base/integer.h"
#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_CONNECTIONS = 20000, /* Linux has about 28,000 ports to connect from. */
    SPARE_DESCRIPTORS = 64,
    /* In one turn. Replies get the larger share, or catching up would open ever more connections,
     * each of which makes libcurl slower. */
    MOST_STARTED = 8,
    MOST_SERVED = 256,
    LARGEST_REPLY = 256 << 20,
};

#define INTERRUPT_INTERVAL 0.05
#define LONGEST_TIMEOUT 1e6

typedef struct transfer {
    CURL *easy;
    as_request *request; /* Null while it is idle. */
    char *body;
    size_t size;
    size_t capacity;
    struct transfer *next_idle;
    struct transfer *made_before;
} transfer;

typedef struct {
    as_schedule *schedule;
    const as_generator_terms *terms;
    CURLM *multi;
    int sockets; /* An epoll descriptor. */
    double origin;
    double curl_deadline;
    size_t started;
    size_t in_flight;
    size_t most_in_flight;
    transfer *idle;
    transfer *newest;
} generator;

static double now(const generator *g)
{
    return ph_monotonic_seconds() - g->origin;
}

static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *user, void *of_socket)
{
    (void)easy;
    (void)of_socket;
    const generator *g = user;
    struct epoll_event event = {.events = (what & CURL_POLL_IN ? EPOLLIN : 0) |
                                          (what & CURL_POLL_OUT ? EPOLLOUT : 0),
                                .data.fd = socket};
    if (what == CURL_POLL_REMOVE)
        epoll_ctl(g->sockets, EPOLL_CTL_DEL, socket, NULL);
    else if (epoll_ctl(g->sockets, EPOLL_CTL_ADD, socket, &event) != 0)
        epoll_ctl(g->sockets, EPOLL_CTL_MOD, socket, &event);
    return 0;
}

static int set_deadline(CURLM *multi, long milliseconds, void *user)
{
    (void)multi;
    generator *g = user;
    g->curl_deadline = milliseconds < 0 ? INFINITY : now(g) + (double)milliseconds * 1e-3;
    return 0;
}

static size_t keep_bytes(const char *bytes, size_t item_size, size_t count, void *user)
{
    transfer *t = user;
    const size_t size = item_size * count;
    if (t->size + size > LARGEST_REPLY)
        return 0;
    if (t->size + size > t->capacity) {
        t->capacity = 2 * (t->size + size);
        t->body = as_resize(t->body, t->capacity, 1);
    }
    memcpy(t->body + t->size, bytes, size);
    t->size += size;
    return size;
}

static transfer *take_transfer(generator *g)
{
    transfer *t = g->idle;
    if (t) {
        g->idle = t->next_idle;
        return t;
    }
    t = as_allocate(1, sizeof *t);
    *t = (transfer){.easy = as_must(as_curl.easy_duphandle(g->terms->target->model)),
                    .body = as_allocate(1, 1),
                    .made_before = g->newest};
    g->newest = t;
    as_curl.easy_setopt(t->easy, CURLOPT_PRIVATE, t);
    as_curl.easy_setopt(t->easy, CURLOPT_WRITEFUNCTION, keep_bytes);
    as_curl.easy_setopt(t->easy, CURLOPT_WRITEDATA, t);
    return t;
}

/* One whose user would already have given up is not sent, so a run cannot fall behind for ever. */
static void start_request(generator *g, as_request *request)
{
    request->sent = now(g);
    const double waited = g->schedule->rate > 0 ? request->sent - request->due : 0;
    const double patience = fmin(g->terms->timeout - waited, LONGEST_TIMEOUT);
    if (patience <= 0) {
        request->ended = request->sent;
        request->fate = AS_GENERATOR_FAILED;
        return;
    }
    transfer *t = take_transfer(g);
    t->request = request;
    t->size = 0;
    as_curl.easy_setopt(t->easy, CURLOPT_TIMEOUT_MS, (long)ceil(1e3 * patience));
    as_must(as_curl.multi_add_handle(g->multi, t->easy) == CURLM_OK ? t : NULL);
    g->in_flight++;
}

static double next_start(const generator *g)
{
    const bool can_start = g->started < g->schedule->count && g->in_flight < g->most_in_flight;
    return can_start ? g->schedule->requests[g->started].due : INFINITY;
}

static as_fate fate_of_error(generator *g, const transfer *t, CURLcode result)
{
    if (result == CURLE_OPERATION_TIMEDOUT)
        return AS_REQUEST_TIMED_OUT;
    long code = 0;
    if (result == CURLE_COULDNT_CONNECT)
        as_curl.easy_getinfo(t->easy, CURLINFO_OS_ERRNO, &code);
    char *first = g->schedule->transport_error;
    if (!*first)
        snprintf(first, sizeof g->schedule->transport_error, "%s",
                 result == CURLE_WRITE_ERROR ? "a reply was over 256 MiB"
                 : code                      ? strerror((int)code)
                                             : as_curl.easy_strerror(result));
    return code == EADDRNOTAVAIL || code == EMFILE || code == ENFILE ? AS_GENERATOR_FAILED
                                                                     : AS_REQUEST_FAILED;
}

static as_fate fate_of_reply(const generator *g, const transfer *t)
{
    long status = 0;
    as_curl.easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &status);
    t->request->status = (uint16_t)status;
    if (status / 100 != 2)
        return status == 429 || status == 503 ? AS_REJECTED : AS_REQUEST_FAILED;
    return g->terms->inspect(g->terms->user, t->request, (as_slice){t->body, t->size})
               ? AS_SUCCEEDED
               : AS_WRONG_REPLY;
}

static ph_status collect_replies(generator *g, ph_error *error)
{
    int left = 0;
    for (const CURLMsg *message; (message = as_curl.multi_info_read(g->multi, &left));) {
        const CURLcode result = message->data.result;
        char *user = NULL;
        as_curl.easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &user);
        transfer *t = (void *)user;
        /* A service that has answered before may later send what is not HTTP. */
        if (t->request == g->schedule->requests)
            PH_TRY(as_check_url(result, g->terms->target->url, error));
        t->request->ended = now(g);
        t->request->fate =
            (uint8_t)(result == CURLE_OK ? fate_of_reply(g, t) : fate_of_error(g, t, result));
        as_curl.multi_remove_handle(g->multi, t->easy);
        t->request = NULL;
        t->next_idle = g->idle;
        g->idle = t;
        g->in_flight--;
    }
    return PH_OK;
}

static void serve_sockets(generator *g)
{
    struct epoll_event events[MOST_SERVED];
    const int count = epoll_wait(g->sockets, events, MOST_SERVED, 0);
    for (int i = 0; i < count; i++) {
        const int ready = (events[i].events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) |
                          (events[i].events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
                          (events[i].events & EPOLLERR ? CURL_CSELECT_ERR : 0);
        as_curl.multi_socket_action(g->multi, events[i].data.fd, ready, &(int){0});
    }
}

static ph_status take_turn(generator *g, ph_error *error)
{
    const double wait = fmin(fmin(next_start(g), g->curl_deadline) - now(g), 1);
    if (wait <= 0 || as_await(g->sockets, wait))
        serve_sockets(g);
    /* First, so that the next requests find these connections free. */
    PH_TRY(collect_replies(g, error));
    for (size_t i = 0; i < MOST_STARTED && next_start(g) <= now(g); i++)
        start_request(g, &g->schedule->requests[g->started++]);
    if (g->curl_deadline <= now(g)) {
        /* libcurl rounds to milliseconds, and need not repeat a deadline that it finds not due. */
        g->curl_deadline = now(g) + 1e-3;
        as_curl.multi_socket_action(g->multi, CURL_SOCKET_TIMEOUT, 0, &(int){0});
    }
    return collect_replies(g, error);
}

static ph_status play(generator *g, ph_error *error)
{
    g->origin = ph_monotonic_seconds();
    for (double next_look = 0; g->started < g->schedule->count || g->in_flight > 0;) {
        /* A busy turn lets no interrupt in. */
        if (now(g) >= next_look) {
            as_await(-1, 0);
            next_look = now(g) + INTERRUPT_INTERVAL;
        }
        if (as_is_interrupted())
            return ph_fail(error, PH_CANCELLED, "interrupted");
        PH_TRY(take_turn(g, error));
    }
    return PH_OK;
}

/* The launchers were forked before this, so no command inherits the limit or the timer slack. */
static size_t claim_connections(void)
{
    prctl(PR_SET_TIMERSLACK, 1L);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = ph_min(limit.rlim_max, MOST_CONNECTIONS + SPARE_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
    return ph_max(limit.rlim_cur, SPARE_DESCRIPTORS + 1) - SPARE_DESCRIPTORS;
}

static void free_transfers(generator *g)
{
    for (transfer *t = g->newest; t; t = g->newest) {
        g->newest = t->made_before;
        if (t->request)
            as_curl.multi_remove_handle(g->multi, t->easy);
        as_curl.easy_cleanup(t->easy);
        free(t->body);
        free(t);
    }
}

ph_status as_generate_load(as_schedule *schedule, const as_generator_terms *terms, ph_error *error)
{
    const size_t connections = claim_connections();
    generator g = {.schedule = schedule,
                   .terms = terms,
                   .sockets = epoll_create1(EPOLL_CLOEXEC),
                   .curl_deadline = INFINITY,
                   .most_in_flight =
                       terms->concurrency ? ph_min(terms->concurrency, connections) : connections};
    if (g.sockets < 0)
        return ph_fail_system(error, errno, "start", "the load generator");
    g.multi = as_must(as_curl.multi_init());
    as_curl.multi_setopt(g.multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    as_curl.multi_setopt(g.multi, CURLMOPT_SOCKETDATA, &g);
    as_curl.multi_setopt(g.multi, CURLMOPT_TIMERFUNCTION, set_deadline);
    as_curl.multi_setopt(g.multi, CURLMOPT_TIMERDATA, &g);
    as_curl.multi_setopt(g.multi, CURLMOPT_MAXCONNECTS, (long)connections);
    const ph_status status = play(&g, error);
    free_transfers(&g);
    as_curl.multi_cleanup(g.multi);
    close(g.sockets);
    return status;
}
