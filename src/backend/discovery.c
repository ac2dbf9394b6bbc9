#include "backend/discovery.h"

#include "base/integer.h"

#include <glob.h>
#include <stdlib.h>

const ph_driver *ph_driver_named(const char *name)
{
    const size_t length = strcspn(name, ":");
    for (size_t i = 0; i < PH_DRIVER_COUNT; i++) {
        if (strlen(PH_DRIVERS[i]->name) == length &&
            strncmp(PH_DRIVERS[i]->name, name, length) == 0)
            return PH_DRIVERS[i];
    }
    return NULL;
}

/* Adds devices of one type until the list has `most`. */
static void take_type(ph_device_list *list, const ph_device_list *all, ph_device_type type,
                      unsigned most)
{
    for (unsigned i = 0; i < all->count && list->count < most; i++) {
        if (all->items[i].type == type)
            list->items[list->count++] = all->items[i];
    }
}

static ph_status take_numbered(ph_device_list *list, const ph_device_list *all, const char *name,
                               ph_error *error)
{
    bool is_taken[PH_MOST_DEVICES] = {false};
    for (const char *rest = strchr(name, ':'); *rest;) {
        const size_t digits = strspn(++rest, "0123456789");
        const unsigned long number = digits > 0 ? strtoul(rest, NULL, 10) : all->count;
        rest += digits;
        if (number >= all->count || is_taken[number] || (*rest && *rest != ','))
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "\"%.40s\" must list device numbers below %u, each once and with commas "
                           "between them. `proofhouse devices` shows them.",
                           name, all->count);
        is_taken[number] = true;
        list->items[list->count++] = all->items[number];
    }
    return PH_OK;
}

ph_status ph_find_named_devices(ph_device_list *list, const char *name, ph_error *error)
{
    const ph_driver *driver = ph_driver_named(name);
    ph_device_list all;
    list->count = 0;
    if (driver->list(all.items, &all.count, error) != PH_OK) {
        ph_error_prefix(error, "the %s back end cannot run: ", driver->name);
        return PH_DEVICE_ERROR;
    }
    if (strchr(name, ':'))
        return take_numbered(list, &all, name, error);
    take_type(list, &all, PH_DISCRETE_GPU, PH_MOST_DEVICES);
    take_type(list, &all, PH_INTEGRATED_GPU, 1);
    take_type(list, &all, PH_NOT_A_GPU, 1);
    if (list->count == 0)
        return ph_fail(error, PH_DEVICE_ERROR,
                       "the GPUs are too old for the %s back end. Try opencl.", name);
    return PH_OK;
}

/* OpenCL's loader starts every installed platform, and a CPU platform loads a whole compiler. So
 * auto loads OpenCL only if /dev shows a GPU. */
static bool has_gpu_node(void)
{
    glob_t nodes;
    const bool is_found =
        glob("/dev/{nvidiactl,kfd,dxg,dri/renderD*}", GLOB_BRACE, NULL, &nodes) == 0;
    globfree(&nodes);
    return is_found;
}

static ph_status find_gpus_of(ph_device_list *list, const ph_driver *driver, ph_error *error)
{
    ph_device_list all;
    if (driver == &ph_opencl_driver && !has_gpu_node())
        return ph_fail(error, PH_DEVICE_ERROR, "/dev shows no GPU");
    PH_TRY(driver->list(all.items, &all.count, error));
    take_type(list, &all, PH_DISCRETE_GPU, PH_MOST_DEVICES);
    return list->count > 0
               ? PH_OK
               : ph_fail(error, PH_DEVICE_ERROR, "it has no discrete GPU that is new enough");
}

ph_status ph_find_gpus(ph_device_list *list, ph_error *error)
{
    list->count = 0;
    *error->message = '\0';
    for (size_t i = 0; i < PH_DRIVER_COUNT; i++) {
        ph_error reason;
        if (find_gpus_of(list, PH_DRIVERS[i], &reason) == PH_OK)
            return PH_OK;
        ph_error_prefix(&reason, "%s%s%s: ", error->message, i > 0 ? "; " : "",
                        PH_DRIVERS[i]->name);
        *error = reason;
    }
    return PH_DEVICE_ERROR;
}

double ph_gpu_retry_seconds(unsigned failures)
{
    enum { MOST_DOUBLINGS = 6 };
    return (double)ph_power_of_two((unsigned)ph_min(failures - 1, MOST_DOUBLINGS));
}
