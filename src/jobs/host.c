#include "jobs/host.h"

#include "base/cores.h"
#include "base/limit.h"
#include "base/log.h"
#include "base/text.h"
#include "jobs/recorder.h"

static ph_status start_engine(ph_host *host, ph_error *error)
{
    const ph_host_settings *settings = host->settings;
    const ph_engine_settings engine = {
        .pool = host->pool,
        .backends = &host->backends,
        .budget = settings->memory_limit,
        .overhead = ph_resident_bytes() + settings->allowance,
        .keeps_keys = true,
        .precompute_memory = settings->precompute_memory,
        .lookahead = settings->lookahead,
        .batch_size = settings->batch_size,
        .batch_wait = settings->batch_wait,
        .companion_timeout = settings->skips_devices ? 0 : settings->generator_timeout,
        .observe = ph_recorder_observe,
        .observe_activity = ph_recorder_observe_activity,
        .user = host->recorder};
    if (engine.overhead >= engine.budget)
        return ph_fail(error, PH_OVER_BUDGET,
                       "the memory limit is %s, but the service needs %s before any job. Raise "
                       "--memory-limit.",
                       ph_format_bytes(engine.budget).text, ph_format_bytes(engine.overhead).text);
    return ph_engine_create(&host->engine, &engine, error);
}

ph_status ph_host_preload(const ph_host *host, const char *name, ph_error *error)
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

ph_status ph_host_preload_all(const ph_host *host, ph_error *error)
{
    json_t *list = ph_keyring_list(host->keys);
    ph_status status =
        list ? PH_OK : ph_fail(error, PH_IO_ERROR, "cannot list %s", host->settings->keys);
    for (size_t i = 0; i < json_array_size(list) && status == PH_OK; i++) {
        const json_t *name = json_object_get(json_array_get(list, i), "name");
        status = ph_host_preload(host, json_string_value(name), error);
    }
    json_decref(list);
    return status;
}

/* A failure is only logged, because the service can still prove under its other keys. */
static void visit_deadline_keys(ph_host *host, const json_t *list, ph_deadline deadline,
                                bool stands_by)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *scheme = json_string_value(json_object_get(item, "scheme"));
        const char *name = json_string_value(json_object_get(item, "name"));
        if (ph_scheme_named(host->schemes, scheme)->deadline != deadline)
            continue;
        host->has_deadline_keys = true;
        ph_key *key = NULL;
        ph_error error;
        if (ph_keyring_find(host->keys, &key, name, &error) != PH_OK && stands_by)
            ph_log_at(PH_LOG_WARNING, "cannot open a key whose proofs have a deadline: %s",
                      error.message);
        else if (key && stands_by && ph_key_stand_by(key, &error) != PH_OK)
            ph_log_at(PH_LOG_WARNING,
                      "%s. Its proofs have a deadline, and may be late or refused. Check "
                      "--memory-limit.",
                      error.message);
        ph_key_release(key);
    }
}

/* The soonest deadline has the first claim on memory. The other keys are opened before that, so
 * that it leaves room for their proofs. */
static void prepare_for_deadlines(ph_host *host)
{
    json_t *list = ph_keyring_list(host->keys);
    visit_deadline_keys(host, list, PH_DEADLINE_IN_MINUTES, false);
    visit_deadline_keys(host, list, PH_DEADLINE_IN_SECONDS, true);
    visit_deadline_keys(host, list, PH_DEADLINE_IN_MINUTES, true);
    json_decref(list);
}

static ph_status start(ph_host *host, ph_error *error)
{
    const ph_host_settings *settings = host->settings;
    const unsigned threads = settings->threads ? settings->threads : ph_usable_cores();
    /* Drivers start before the engine, so that their memory counts in its overhead. */
    const ph_backend_request backend = {settings->backend, settings->device_memory,
                                        .caller_finds_gpus = true};
    PH_TRY(settings->skips_devices ? ph_backend_select(&host->backends, "auto", error)
                                   : ph_backend_open(&host->backends, &backend, error));
    if (!settings->skips_devices)
        ph_start_devices(&host->gpu_search, &host->backends,
                         strcmp(settings->backend, "auto") == 0);
    PH_TRY(ph_recorder_create(&host->recorder, settings->trace, error));
    PH_TRY(ph_pool_create(&host->pool, threads, error));
    PH_TRY(start_engine(host, error));
    PH_TRY(ph_keyring_create(&host->keys, host->engine, host->schemes, settings->keys, error));
    if (!settings->skips_devices)
        prepare_for_deadlines(host);
    return ph_continue_gpu_search(&host->gpu_search, host->engine, error);
}

ph_status ph_host_open(ph_host *host, const ph_host_settings *settings,
                       const ph_scheme *const *schemes, ph_error *error)
{
    *host = (ph_host){.settings = settings, .schemes = schemes};
    const ph_status status = start(host, error);
    if (status != PH_OK)
        ph_host_close(host);
    return status;
}

void ph_host_close(ph_host *host)
{
    ph_stop_gpu_search(&host->gpu_search);
    ph_keyring_destroy(host->keys);
    ph_engine_destroy(host->engine);
    ph_backend_close(&host->backends);
    ph_pool_destroy(host->pool);
    ph_recorder_destroy(host->recorder);
    *host = (ph_host){0};
}

ph_status ph_host_parse(ph_statement **statement, const ph_host *host, const char *circuit,
                        const ph_key *key, int input, ph_error *error)
{
    const ph_key_stem stem = ph_keyring_stem(host->keys, circuit);
    const ph_statement_context context = {.key_stem = stem.text,
                                          .generator_timeout = host->settings->generator_timeout};
    ph_input file;
    PH_TRY(ph_input_share(&file, "the input", input, error));
    const ph_status status =
        ph_statement_parse(statement, ph_key_describe(key)->scheme, &file, context, error);
    ph_input_close(&file);
    return status;
}
