#include "jobs/host.h"

#include "base/cores.h"
#include "base/text.h"
#include "jobs/budget.h"
#include "jobs/recorder.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

void ph_defer_stop(void)
{
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

bool ph_await_stop(double seconds)
{
    const sigset_t signals = stop_signals();
    const double wait = seconds > 0 ? seconds : 0;
    const struct timespec timeout = {(time_t)wait, (long)((wait - (double)(time_t)wait) * 1e9)};
    return sigtimedwait(&signals, NULL, &timeout) > 0;
}

void ph_log(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    ph_make_printable(line);
    fprintf(stderr, "proofhouse: %s\n", line);
}

/* Each job and each connection holds a descriptor. A core file would hold witnesses. */
static void set_process_limits(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static ph_status start_engine(ph_host *host, ph_error *error)
{
    const ph_service_settings *settings = host->settings;
    const ph_budget budget = ph_plan_budget(settings);
    const ph_engine_settings engine = {.pool = host->pool,
                                       .backends = &host->backends,
                                       .budget = budget.total,
                                       .overhead = ph_resident_bytes() + budget.allowance,
                                       .keeps_keys = true,
                                       .lookahead = settings->lookahead,
                                       .batch_size = settings->batch_size,
                                       .batch_wait = settings->batch_wait,
                                       .observe = ph_recorder_observe,
                                       .observe_activity = ph_recorder_observe_activity,
                                       .user = host->recorder};
    if (engine.overhead >= engine.budget)
        return ph_fail(error, PH_NO_MEMORY,
                       "the memory limit is %s, but the service needs %s before any job. Raise "
                       "--memory-limit.",
                       ph_format_bytes(engine.budget).text, ph_format_bytes(engine.overhead).text);
    return ph_engine_create(&host->engine, &engine, error);
}

static ph_status preload_key(const ph_host *host, const char *name, ph_error *error)
{
    ph_key *key = NULL;
    ph_status status = ph_keyring_find(host->keys, &key, name, error);
    if (status == PH_OK)
        status = ph_key_preload(key, error);
    ph_key_release(key);
    if (status != PH_OK)
        ph_error_prefix(error, "cannot preload %s: ", name);
    return status;
}

static ph_status preload_all(const ph_host *host, ph_error *error)
{
    json_t *list = ph_keyring_list(host->keys);
    ph_status status =
        list ? PH_OK : ph_fail(error, PH_IO_ERROR, "cannot list %s", host->settings->keys);
    for (size_t i = 0; i < json_array_size(list) && status == PH_OK; i++) {
        const json_t *name = json_object_get(json_array_get(list, i), "name");
        status = preload_key(host, json_string_value(name), error);
    }
    json_decref(list);
    return status;
}

static ph_status preload(const ph_host *host, const char *names, ph_error *error)
{
    if (strcmp(names, "all") == 0)
        return preload_all(host, error);
    char *copy = strdup(names);
    ph_status status = copy ? PH_OK : ph_fail_memory(error);
    for (char *rest = copy; rest && status == PH_OK;) {
        const char *name = strsep(&rest, ",");
        name += strspn(name, " ");
        if (*name)
            status = preload_key(host, name, error);
    }
    free(copy);
    return status;
}

ph_status ph_host_open(ph_host *host, const ph_service_settings *settings, ph_error *error)
{
    *host = (ph_host){.settings = settings};
    ph_defer_stop();
    ph_tame_allocator();
    set_process_limits();
    const unsigned threads = settings->threads ? settings->threads : ph_usable_cores();
    /* Drivers start now, so that their memory counts as the process's own. A farm's front proves
     * nothing, and must leave the devices to the workers. */
    const bool is_front = settings->nats.url && settings->front.listen;
    const ph_backend_request backend = {settings->backend, settings->device_memory,
                                        .starts_at_once = true};
    PH_TRY(is_front ? ph_backend_select(&host->backends, "auto", error)
                    : ph_backend_open(&host->backends, &backend, error));
    PH_TRY(ph_recorder_create(&host->recorder, settings->trace, error));
    PH_TRY(ph_pool_create(&host->pool, threads, error));
    PH_TRY(start_engine(host, error));
    PH_TRY(ph_keyring_create(&host->keys, host->engine, settings->keys, error));
    return settings->preload ? preload(host, settings->preload, error) : PH_OK;
}

void ph_host_close(ph_host *host)
{
    ph_keyring_destroy(host->keys);
    ph_engine_destroy(host->engine);
    ph_backend_close(&host->backends);
    ph_pool_destroy(host->pool);
    ph_recorder_destroy(host->recorder);
    *host = (ph_host){0};
}

ph_status ph_host_statement(ph_statement *statement, const ph_host *host, const char *circuit,
                            ph_input_kind kind, int input, ph_error *error)
{
    *statement =
        (ph_statement){.kind = kind, .generator_timeout = host->settings->generator_timeout};
    PH_TRY(ph_input_share(&statement->file, "the input", input, error));
    if (kind != PH_SIGNALS_INPUT)
        return PH_OK;
    statement->generator = ph_keyring_generator(host->keys, circuit);
    if (!statement->generator)
        return ph_fail(error, PH_BAD_INPUT,
                       "the input is JSON, but there is no witness generator beside the key of %s",
                       circuit);
    return PH_OK;
}
