#include "cli/service/serve.h"

#include "base/text.h"
#include "base/timeline.h"
#include "http/address.h"
#include "http/http.h"
#include "jobs/budget.h"

static const double ROUND_SECONDS = 0.1, DRAIN_ROUND_SECONDS = 0.01;

/* Results in memory go with the process, so clients that poll get this long to fetch the last. */
static const double CLAIM_SECONDS = 3;

typedef struct {
    ph_state state;
    ph_listener listener;
    ph_host host;
    ph_front front;
    ph_http http;
} service;

static uint64_t count_live(ph_jobs *jobs)
{
    const ph_tally tally = ph_jobs_tally(jobs);
    return ph_tally_live(&tally);
}

static bool has_live(ph_jobs *jobs)
{
    return count_live(jobs) > 0;
}

/* Returns false if the time ran out, or another signal came. */
static bool tend_while(ph_jobs *jobs, bool (*holds)(ph_jobs *jobs), double seconds)
{
    const double deadline = ph_monotonic_seconds() + seconds;
    while (holds(jobs)) {
        if (ph_monotonic_seconds() >= deadline || ph_await_stop(DRAIN_ROUND_SECONDS))
            return false;
        ph_jobs_tend(jobs);
    }
    return true;
}

static void drain(ph_jobs *jobs, const ph_service_settings *settings)
{
    ph_jobs_drain(jobs);
    const uint64_t count = count_live(jobs);
    if (count > 0)
        ph_log("stopping after %s job%s. A second signal stops at once.", PH_COUNT(count),
               PH_PLURAL(count));
    if (tend_while(jobs, has_live, settings->drain_timeout) && !settings->state)
        tend_while(jobs, ph_jobs_has_unclaimed, CLAIM_SECONDS);
    ph_jobs_dismiss_waiters(jobs);
    const uint64_t left = count_live(jobs);
    if (left > 0)
        ph_log("stopping with %s job%s unfinished, and %s", PH_COUNT(left), PH_PLURAL(left),
               settings->state ? "kept for a restart" : "lost without --state");
}

/* The lock and the port come first: a second service must fail before it disturbs the first. */
static ph_status start(service *s, const ph_service_settings *settings, bool has_token,
                       ph_error *error)
{
    PH_TRY(ph_state_open(&s->state, settings->state, error));
    PH_TRY(ph_listen(&s->listener, settings->front.listen, has_token, error));
    PH_TRY(ph_host_open(&s->host, settings, error));
    PH_TRY(ph_jobs_create(&s->front.jobs, &s->host, &s->state, error));
    PH_TRY(ph_http_start(&s->http, s->listener.socket, error));
    const bool has_tls = settings->front.certificate != NULL;
    if (!has_tls && !ph_names_loopback(s->listener.address))
        ph_log(
            "warning: without --tls-cert, the token and witnesses cross the network in the clear");
    ph_log("listening on %s://%s", has_tls ? "https" : "http", s->listener.address);
    return PH_OK;
}

ph_status ph_serve(const ph_service_settings *settings, const char *token, ph_error *error)
{
    service s = {.listener = {.socket = -1},
                 .front = {.host = &s.host,
                           .state = &s.state,
                           .access = token ? ph_access_with_token(token) : (ph_access){0},
                           .most_connections = ph_plan_budget(settings).connections},
                 .http = {.front = &s.front}};
    const ph_status status = start(&s, settings, token != NULL, error);
    if (status == PH_OK) {
        while (!ph_await_stop(ROUND_SECONDS))
            ph_jobs_tend(s.front.jobs);
        drain(s.front.jobs, settings);
    }
    ph_http_stop(&s.http);
    ph_jobs_destroy(s.front.jobs);
    ph_host_close(&s.host);
    ph_listener_close(&s.listener);
    ph_state_close(&s.state);
    return status;
}
