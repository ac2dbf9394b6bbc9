#include "jobs/devices.h"

#include "base/log.h"
#include "base/text.h"

static bool has_device(const ph_backend_choice *backends)
{
    return backends->device_pool && ph_device_pool_info(backends->device_pool, 0);
}

static void log_devices(const ph_device_pool *pool, const char *prefix)
{
    const ph_device_info *device = NULL;
    for (unsigned i = 0; (device = ph_device_pool_info(pool, i)); i++)
        ph_log("%sproving on %s:%u (%s), which has %s", prefix, device->driver->name,
               device->number, device->name, ph_format_bytes(device->memory).text);
}

/* Fails only if no device opens. */
static ph_status open_gpus(const ph_backend_choice *backends, const ph_device_list *gpus,
                           ph_error *error)
{
    if (ph_device_pool_add(backends->device_pool, gpus, error) == PH_OK)
        return PH_OK;
    if (!has_device(backends))
        return PH_DEVICE_ERROR;
    ph_log("warning: a GPU is left out until the next start. %s", error->message);
    return PH_OK;
}

static void log_new_reason(ph_gpu_search *search, const ph_error *reason)
{
    if (strcmp(reason->message, search->reason.message) == 0)
        return;
    search->reason = *reason;
    ph_log("proving on the CPU with the %s back end, as no GPU has started. %s",
           search->backends->name, reason->message);
}

void ph_start_devices(ph_gpu_search *search, const ph_backend_choice *backends, bool is_auto)
{
    *search = (ph_gpu_search){.backends = backends};
    ph_device_list gpus;
    ph_error reason;
    if (is_auto &&
        (ph_find_gpus(&gpus, &reason) != PH_OK || open_gpus(backends, &gpus, &reason) != PH_OK))
        log_new_reason(search, &reason);
    else if (has_device(backends))
        log_devices(backends->device_pool, "");
    else
        ph_log("proving on the CPU with the %s back end", backends->name);
}

/* The driver's memory cannot be told from that of running jobs, so an estimate is reserved. */
static ph_status start_late_gpus(const ph_gpu_search *search, ph_error *error)
{
    ph_device_list gpus;
    PH_TRY(ph_find_gpus(&gpus, error));
    if (!ph_engine_reserve_for_driver(search->engine, PH_DRIVER_BYTES))
        return ph_fail(error, PH_OVER_BUDGET,
                       "%s has a GPU now, but the memory limit does not have %s to spare for its "
                       "driver. Restart to use it.",
                       gpus.items->driver->name, ph_format_bytes(PH_DRIVER_BYTES).text);
    const ph_status status = open_gpus(search->backends, &gpus, error);
    ph_engine_end_driver_start(search->engine, status == PH_OK ? 0 : PH_DRIVER_BYTES);
    return status;
}

static void *keep_searching(void *argument)
{
    ph_gpu_search *search = argument;
    for (unsigned failures = 1; ph_threads_sleep(&search->threads, ph_gpu_retry_seconds(failures));
         failures++) {
        ph_error reason;
        if (start_late_gpus(search, &reason) == PH_OK) {
            log_devices(search->backends->device_pool, "a GPU has started: ");
            break;
        }
        log_new_reason(search, &reason);
    }
    return NULL;
}

ph_status ph_continue_gpu_search(ph_gpu_search *search, ph_engine *engine, ph_error *error)
{
    if (!*search->reason.message)
        return PH_OK;
    search->engine = engine;
    ph_threads_init(&search->threads);
    return ph_threads_start(&search->threads, keep_searching, search, error);
}

void ph_stop_gpu_search(ph_gpu_search *search)
{
    if (!search->engine)
        return;
    ph_threads_stop(&search->threads);
    ph_threads_destroy(&search->threads);
    search->engine = NULL;
}
