#include "gpu/device.h"

#include "base/text.h"

#include <stdlib.h>

enum {
    LARGEST_CHUNK = 1 << 20,
    BUDGET_PER_CHUNK_POINT = 4096, /* Twice what the costliest MSM takes. */
    LARGEST_PINNED = 16 << 20,
};

#define EVERY_INDEX UINT64_MAX

static uint64_t round_down_to_power(uint64_t value)
{
    return ph_power_of_two(ph_bit_length(value / 2));
}

void ph_device_init(ph_device *device, const ph_device_info *info, unsigned place, uint64_t budget)
{
    *device = (ph_device){.info = *info, .place = place, .limits.budget = budget};
    pthread_mutex_init(&device->lock, NULL);
}

void ph_device_destroy(ph_device *device)
{
    ph_device_close(device);
    pthread_mutex_destroy(&device->lock);
}

ph_status ph_device_blame(const ph_device *device, ph_error *error)
{
    const ph_device_info *info = &device->info;
    ph_error_prefix(error, "%s:%u (%s): ", info->driver->name, info->number, info->name);
    return PH_DEVICE_ERROR;
}

/* The rest of the memory is for the driver, and for the kernels' code and stacks. */
static ph_status set_limits(ph_device *device, uint64_t free_bytes, ph_error *error)
{
    const uint64_t usable = free_bytes / 100 * 85;
    const uint64_t budget =
        device->limits.budget ? ph_min(device->limits.budget, free_bytes) : usable;
    if (budget < PH_LEAST_DEVICE_BUDGET)
        return ph_fail(error, PH_DEVICE_ERROR, "it has only %s of memory free",
                       ph_format_bytes(free_bytes).text);
    device->limits = (ph_device_limits){
        .budget = budget,
        .largest_buffer = device->info.largest_buffer,
        .chunk = ph_min(round_down_to_power(budget / BUDGET_PER_CHUNK_POINT), LARGEST_CHUNK),
        .pinned_bytes = ph_min(round_down_to_power(budget / 8), LARGEST_PINNED)};
    return PH_OK;
}

static ph_status connect(ph_device *device, ph_error *error)
{
    const ph_driver *driver = device->info.driver;
    uint64_t free_bytes = 0;
    PH_TRY(driver->open(&device->link, &free_bytes, &device->info, error));
    if (device->limits.chunk == 0)
        PH_TRY(set_limits(device, free_bytes, error));
    for (size_t i = 0; i < PH_PINNED_COUNT; i++) {
        ph_pinned pinned = {0};
        PH_TRY(driver->pin(device->link, &pinned, device->limits.pinned_bytes, error));
        device->pinned[i] = pinned;
    }
    return PH_OK;
}

ph_status ph_device_open(ph_device *device, ph_error *error)
{
    if (device->link || connect(device, error) == PH_OK)
        return PH_OK;
    ph_device_close(device);
    return ph_device_blame(device, error);
}

/* The caller holds the lock, as for the other static functions from here on. */
static void remove_piece(ph_device *device, ph_piece **link)
{
    ph_piece *piece = *link;
    *link = piece->next;
    device->info.driver->release(device->link, piece->memory.handle);
    device->key_bytes -= piece->memory.size;
    free(piece);
}

void ph_device_close(ph_device *device)
{
    const ph_driver *driver = device->info.driver;
    if (!device->link)
        return;
    driver->drain(device->link);
    pthread_mutex_lock(&device->lock);
    while (device->pieces)
        remove_piece(device, &device->pieces);
    pthread_mutex_unlock(&device->lock);
    for (size_t i = 0; i < PH_PINNED_COUNT && device->pinned[i].bytes; i++)
        driver->unpin(device->link, device->pinned[i]);
    driver->close(device->link);
    device->link = NULL;
    memset(device->pinned, 0, sizeof device->pinned);
    memset(device->is_loaded, 0, sizeof device->is_loaded);
}

void ph_device_begin(ph_device *device, const ph_workload *workload)
{
    pthread_mutex_lock(&device->lock);
    device->clock++;
    for (ph_piece *piece = device->pieces; piece; piece = piece->next) {
        for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
            if (piece->set == workload->sets[i])
                piece->last_use = device->clock;
        }
    }
    pthread_mutex_unlock(&device->lock);
}

/* Evicts the least recently used pieces, of those last used before `limit`. */
static bool make_room(ph_device *device, uint64_t bytes, uint64_t limit)
{
    while (device->key_bytes + bytes > device->limits.budget) {
        ph_piece **oldest = NULL;
        for (ph_piece **link = &device->pieces; *link; link = &(*link)->next) {
            if ((*link)->last_use < (oldest ? (*oldest)->last_use : limit))
                oldest = link;
        }
        if (!oldest)
            return false;
        remove_piece(device, oldest);
    }
    return true;
}

static ph_status take_memory(const ph_device *device, ph_device_buffer *buffer, size_t size,
                             ph_error *error)
{
    ph_device_handle handle = {0};
    if (device->info.driver->allocate(device->link, &handle, size, error) != PH_OK) {
        ph_error_prefix(error,
                        "could not get %s beside the %s in use: ", ph_format_bytes(size).text,
                        ph_format_bytes(device->key_bytes + device->working_bytes).text);
        return ph_device_blame(device, error);
    }
    *buffer = (ph_device_buffer){handle, size};
    return PH_OK;
}

ph_status ph_device_allocate(ph_device *device, ph_device_buffer *buffer, size_t size,
                             ph_error *error)
{
    size = ph_round_up(ph_max(size, 1), PH_DEVICE_GRAIN);
    *buffer = (ph_device_buffer){0};
    pthread_mutex_lock(&device->lock);
    ph_status status = PH_OK;
    if (make_room(device, device->working_bytes + size, UINT64_MAX)) {
        status = take_memory(device, buffer, size, error);
    } else {
        ph_error_set(error, "a budget of %s is too small for this circuit",
                     ph_format_bytes(device->limits.budget).text);
        status = ph_device_blame(device, error);
    }
    device->working_bytes += buffer->size;
    pthread_mutex_unlock(&device->lock);
    return status;
}

void ph_device_release(ph_device *device, ph_device_buffer *buffer)
{
    if (buffer->size == 0)
        return;
    device->info.driver->release(device->link, buffer->handle);
    pthread_mutex_lock(&device->lock);
    device->working_bytes -= buffer->size;
    pthread_mutex_unlock(&device->lock);
    *buffer = (ph_device_buffer){0};
}

ph_device_buffer ph_device_find_piece(ph_device *device, const ph_points *set, uint64_t index)
{
    pthread_mutex_lock(&device->lock);
    const ph_piece *piece = device->pieces;
    while (piece && !(piece->set == set && (index == EVERY_INDEX || piece->index == index)))
        piece = piece->next;
    const ph_device_buffer found = piece ? piece->memory : (ph_device_buffer){0};
    pthread_mutex_unlock(&device->lock);
    return found;
}

ph_status ph_device_add_piece(ph_device *device, ph_device_buffer *memory, const ph_points *set,
                              uint64_t index, size_t size, uint64_t working_room, ph_error *error)
{
    ph_piece *piece = malloc(sizeof *piece);
    ph_status status = PH_OK;
    *memory = (ph_device_buffer){0};
    pthread_mutex_lock(&device->lock);
    if (piece &&
        make_room(device, ph_max(working_room, device->working_bytes) + size, device->clock))
        status = take_memory(device, memory, size, error);
    if (piece && memory->size > 0) {
        *piece = (ph_piece){set, index, *memory, device->clock, device->pieces};
        device->pieces = piece;
        device->key_bytes += size;
    } else {
        free(piece);
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

void ph_device_drop_piece(ph_device *device, const ph_points *set, uint64_t index)
{
    pthread_mutex_lock(&device->lock);
    for (ph_piece **link = &device->pieces; *link;) {
        if ((*link)->set == set && (index == EVERY_INDEX || (*link)->index == index))
            remove_piece(device, link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&device->lock);
}

void ph_device_forget(ph_device *device, const ph_points *set)
{
    ph_device_drop_piece(device, set, EVERY_INDEX);
}

bool ph_device_holds(ph_device *device, const ph_points *set)
{
    return ph_device_find_piece(device, set, EVERY_INDEX).size > 0;
}
