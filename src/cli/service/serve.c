#include "cli/service/serve.h"

#include "api/schemes.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/secret.h"
#include "base/signals.h"
#include "base/text.h"
#include "cli/service/process.h"
#include "farm/farm.h"
#include "filecoin/key_log.h"
#include "grpc/kinds.h"
#include "jobs/local_runner.h"
#include "net/listener.h"

#include <stdlib.h>

/* In seconds. */
static const double MAINTENANCE_INTERVAL = 0.1, INTERVAL_WHILE_DRAINING = 0.01;
/* Without --state, results are lost at exit. Clients that poll get this long to fetch the last. */
static const double WAIT_FOR_LAST_FETCH = 3;

typedef struct {
    ph_secrets *secrets;
    ph_state state;
    ph_listener listener;
    ph_host host;
    ph_jobs *jobs;
    ph_http *http;
    ph_grpc_access grpc_access;
    ph_listener grpc_listener;
    ph_grpc *grpc;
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
static bool maintain_while(ph_jobs *jobs, bool (*condition)(ph_jobs *jobs), double seconds)
{
    const double deadline = ph_monotonic_seconds() + seconds;
    while (condition(jobs)) {
        if (ph_monotonic_seconds() >= deadline || ph_await_stop(INTERVAL_WHILE_DRAINING))
            return false;
        ph_jobs_maintain(jobs);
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
    if (maintain_while(jobs, has_live, settings->drain_timeout) && !settings->state)
        maintain_while(jobs, ph_jobs_has_unfetched, WAIT_FOR_LAST_FETCH);
    ph_jobs_interrupt_waits(jobs);
    const uint64_t left = count_live(jobs);
    if (left > 0)
        ph_log_at(PH_LOG_WARNING, "stopping with %s job%s unfinished, and %s", PH_COUNT(left),
                  PH_PLURAL(left), settings->state ? "kept for a restart" : "lost without --state");
}

/* A name may be one of cuzk's circuit ids, such as porep-32g, unless a key has that name. */
static ph_status preload_one(const ph_host *host, const char *name, ph_error *error)
{
    ph_cuzk_circuit circuit;
    ph_error ignored;
    const ph_status status = ph_host_preload(host, name, error);
    return status == PH_NOT_FOUND && ph_cuzk_circuit_parse(&circuit, name, &ignored) == PH_OK
               ? ph_host_preload(host, circuit.key_name, error)
               : status;
}

static ph_status preload(const ph_host *host, const char *names, ph_error *error)
{
    if (!names)
        return PH_OK;
    if (strcmp(names, "all") == 0)
        return ph_host_preload_all(host, error);
    char *copy = strdup(names);
    ph_status status = copy ? PH_OK : ph_fail_memory(error);
    for (char *rest = copy; rest && status == PH_OK;) {
        const char *name = strsep(&rest, ",");
        name += strspn(name, " ");
        if (*name)
            status = preload_one(host, name, error);
    }
    free(copy);
    return status;
}

/* A farm's front leaves the GPUs to its workers, which may be on the same machine. */
static ph_status start_jobs(service *s, ph_service_settings *settings, ph_error *error)
{
    const bool is_front = settings->nats.url != NULL;
    settings->host.skips_devices = is_front;
    PH_TRY(ph_host_open(&s->host, &settings->host, ph_schemes, error));
    ph_engine_set_advisor(s->host.engine, ph_advise_memory_limit, settings);
    PH_TRY(ph_log_filecoin_keys(settings->host.keys, settings->grpc.address != NULL, error));
    PH_TRY(preload(&s->host, settings->host.preload, error));
    ph_runner *runner = NULL;
    PH_TRY(is_front
               ? ph_farm_runner_create(&runner, &settings->nats, settings->state != NULL, error)
               : ph_local_runner_create(&runner, s->host.engine, error));
    return ph_jobs_create(&s->jobs, &settings->jobs, &s->host, &s->state, runner, error);
}

static ph_status listen_for_http(ph_listener *listener, const char *text, bool has_token,
                                 ph_error *error)
{
    ph_endpoint address;
    PH_TRY(ph_resolve_tcp(&address, text,
                          "--listen takes HOST:PORT, such as 127.0.0.1:8716 or [::1]:8716", error));
    if (!has_token && !ph_names_loopback(address.text))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s is not a loopback address, so the service needs a token. Give "
                       "--token-file, or set " PH_TOKEN_VARIABLE ".",
                       address.text);
    return ph_listen(listener, &address, error);
}

static ph_status listen_for_grpc(service *s, const ph_grpc_settings *settings, ph_error *error)
{
    if (!settings->address)
        return PH_OK;
    PH_TRY(ph_grpc_access_parse(&s->grpc_access, settings->address, settings->allow, error));
    return ph_listen(&s->grpc_listener, &s->grpc_access.address, error);
}

static ph_status start_grpc(service *s, ph_service_settings *settings, ph_error *error)
{
    if (!settings->grpc.address)
        return PH_OK;
    settings->grpc.client_timeout = settings->http.client_timeout;
    PH_TRY(ph_grpc_start(&s->grpc, &settings->grpc, s->grpc_listener.socket, &s->grpc_access,
                         &s->host, s->jobs, error));
    ph_log("serving gRPC on %s", s->grpc_listener.address.text);
    return PH_OK;
}

static void reload(void *secrets)
{
    if (!secrets || !ph_secrets_reload(secrets))
        ph_log("SIGHUP has no effect, because there is no token file or certificate to reload");
}

/* The lock and the ports come first, so that a second service fails before it disturbs the first.
 */
static ph_status start(service *s, ph_service_settings *settings, const char *token,
                       ph_error *error)
{
    PH_TRY(ph_secrets_create(&s->secrets, &settings->secrets, token, error));
    ph_on_hangup(reload, s->secrets);
    PH_TRY(ph_state_open(&s->state, settings->state, error));
    PH_TRY(listen_for_http(&s->listener, settings->http.listen, token != NULL, error));
    PH_TRY(listen_for_grpc(s, &settings->grpc, error));
    PH_TRY(ph_prepare_process(settings, error));
    PH_TRY(start_jobs(s, settings, error));
    PH_TRY(ph_http_start(&s->http, &settings->http, s->listener.socket, s->secrets, &s->host,
                         s->jobs, error));
    PH_TRY(start_grpc(s, settings, error));
    const bool has_tls = settings->secrets.certificate != NULL;
    if (!has_tls && !ph_names_loopback(s->listener.address.text))
        ph_log(
            "warning: without --tls-cert, the token and witnesses cross the network in the clear");
    ph_log("listening on %s://%s", has_tls ? "https" : "http", s->listener.address.text);
    return PH_OK;
}

ph_status ph_serve(ph_service_settings *settings, const char *token, ph_error *error)
{
    service s = {.listener = {.socket = -1}, .grpc_listener = {.socket = -1}};
    const ph_status status = start(&s, settings, token, error);
    if (status == PH_OK) {
        while (!ph_await_stop(MAINTENANCE_INTERVAL))
            ph_jobs_maintain(s.jobs);
        drain(s.jobs, settings);
    }
    ph_grpc_stop(s.grpc);
    ph_listener_close(&s.grpc_listener);
    ph_http_stop(s.http);
    ph_jobs_destroy(s.jobs);
    ph_host_close(&s.host);
    ph_listener_close(&s.listener);
    ph_state_close(&s.state);
    ph_secrets_destroy(s.secrets);
    return status;
}

ph_status ph_work_for_farm(ph_service_settings *settings, ph_error *error)
{
    ph_host host;
    ph_on_hangup(reload, NULL);
    PH_TRY(ph_prepare_process(settings, error));
    PH_TRY(ph_host_open(&host, &settings->host, ph_schemes, error));
    ph_engine_set_advisor(host.engine, ph_advise_memory_limit, settings);
    ph_status status = ph_log_filecoin_keys(settings->host.keys, false, error);
    if (status == PH_OK)
        status = preload(&host, settings->host.preload, error);
    if (status == PH_OK)
        status = ph_run_worker(&host, &settings->nats, settings->drain_timeout, error);
    ph_host_close(&host);
    return status;
}
