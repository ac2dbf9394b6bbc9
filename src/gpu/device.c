#include "gpu/device.h"

#include "base/text.h"

#include <stdlib.h>

enum {
    LARGEST_CHUNK = 1 << 24, /* Its entries, at up to 64 a point, are counted in 32 bits. */
    /* For each point of a chunk, an MSM needs at most 2.6 KiB, and under 1 KiB in any one buffer.
     */
    BUDGET_PER_CHUNK_POINT = 4096,
    BUFFER_PER_CHUNK_POINT = 1024,
    LARGEST_PINNED = 16 << 20,
};

#define EVERY_INDEX UINT64_MAX

static uint64_t round_down_to_power(uint64_t value)
{
    return ph_power_of_two(ph_bit_length(value / 2));
}

void ph_device_init(ph_device *device, const ph_device_info *info, unsigned index, uint64_t budget)
{
    *device = (ph_device){.info = *info, .index = index, .limits.budget = budget};
    pthread_mutex_init(&device->lock, NULL);
}

void ph_device_destroy(ph_device *device)
{
    ph_device_close(device);
    pthread_mutex_destroy(&device->lock);
}

ph_status ph_device_fail(const ph_device *device, ph_error *error)
{
    const ph_device_info *info = &device->info;
    ph_error_prefix(error, "%s:%u (%s): ", info->driver->name, info->number, info->name);
    return PH_DEVICE_ERROR;
}

/* By default the budget is 85% of the free memory. The rest is for the driver, and for the kernels'
 * code and stacks. */
static ph_status set_limits(ph_device *device, uint64_t free_bytes, ph_error *error)
{
    const uint64_t usable = free_bytes / 100 * 85;
    const uint64_t budget =
        device->limits.budget ? ph_min(device->limits.budget, free_bytes) : usable;
    if (budget < PH_LEAST_DEVICE_BUDGET)
        return ph_fail(error, PH_DEVICE_ERROR, "it has only %s of memory free",
                       ph_format_bytes(free_bytes).text);
    const uint64_t points = ph_min(budget / BUDGET_PER_CHUNK_POINT,
                                   device->info.largest_buffer / BUFFER_PER_CHUNK_POINT);
    device->limits =
        (ph_device_limits){.budget = budget,
                           .largest_buffer = device->info.largest_buffer,
                           .chunk = ph_min(round_down_to_power(points), LARGEST_CHUNK),
                           .pinned_bytes = ph_min(round_down_to_power(budget / 8), LARGEST_PINNED)};
    return PH_OK;
}

static ph_status connect(ph_device *device, ph_error *error)
{
    const ph_driver *driver = device->info.driver;
    uint64_t free_bytes = 0;
    PH_TRY(driver->open(&device->connection, &free_bytes, &device->info, error));
    if (device->limits.chunk == 0)
        PH_TRY(set_limits(device, free_bytes, error));
    for (size_t i = 0; i < PH_PINNED_COUNT; i++) {
        ph_pinned pinned = {0};
        PH_TRY(driver->pin(device->connection, &pinned, device->limits.pinned_bytes, error));
        device->pinned[i] = pinned;
    }
    return PH_OK;
}

ph_status ph_device_open(ph_device *device, ph_error *error)
{
    if (device->connection || connect(device, error) == PH_OK)
        return PH_OK;
    ph_device_close(device);
    return ph_device_fail(device, error);
}

/* The caller holds the lock. */
static void evict(ph_device *device, ph_cached_chunk **link)
{
    ph_cached_chunk *chunk = *link;
    *link = chunk->next;
    device->info.driver->release(device->connection, chunk->memory.handle);
    device->cache_bytes -= chunk->memory.size;
    free(chunk);
}

/* The caller holds the lock. */
static ph_device_buffer take_spare(ph_device *device, size_t index)
{
    const ph_device_buffer spare = device->spares[index];
    device->spare_count--;
    device->spare_bytes -= spare.size;
    memmove(device->spares + index, device->spares + index + 1,
            (device->spare_count - index) * sizeof spare);
    return spare;
}

/* The caller holds the lock. */
static void free_oldest_spare(ph_device *device)
{
    device->info.driver->release(device->connection, take_spare(device, 0).handle);
}

/* Frees spares until `bytes` fit beside them and the cache, or none is left. The caller holds the
 * lock. */
static void trim_spares(ph_device *device, uint64_t bytes)
{
    while (device->spare_count > 0 &&
           device->cache_bytes + device->spare_bytes + bytes > device->limits.budget)
        free_oldest_spare(device);
}

void ph_device_close(ph_device *device)
{
    const ph_driver *driver = device->info.driver;
    if (!device->connection)
        return;
    driver->drain(device->connection);
    pthread_mutex_lock(&device->lock);
    while (device->cache)
        evict(device, &device->cache);
    trim_spares(device, device->limits.budget);
    pthread_mutex_unlock(&device->lock);
    for (size_t i = 0; i < PH_PINNED_COUNT && device->pinned[i].bytes; i++)
        driver->unpin(device->connection, device->pinned[i]);
    driver->close(device->connection);
    device->connection = NULL;
    memset(device->pinned, 0, sizeof device->pinned);
    memset(device->is_loaded, 0, sizeof device->is_loaded);
}

void ph_device_mark_used(ph_device *device, const ph_workload *workload)
{
    pthread_mutex_lock(&device->lock);
    device->clock++;
    for (ph_cached_chunk *chunk = device->cache; chunk; chunk = chunk->next) {
        for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
            if (chunk->set == workload->sets[i])
                chunk->last_use = device->clock;
        }
    }
    pthread_mutex_unlock(&device->lock);
}

/* Evicts chunks, least recently used first, until `bytes` fit beside the cache. Returns false if
 * that would evict one used at or after `limit`. The caller holds the lock. */
static bool make_room(ph_device *device, uint64_t bytes, uint64_t limit)
{
    while (device->cache_bytes + bytes > device->limits.budget) {
        ph_cached_chunk **oldest = NULL;
        for (ph_cached_chunk **link = &device->cache; *link; link = &(*link)->next) {
            if ((*link)->last_use < (oldest ? (*oldest)->last_use : limit))
                oldest = link;
        }
        if (!oldest)
            return false;
        evict(device, oldest);
    }
    return true;
}

/* The caller holds the lock, and has made room beside the cache. Spares give way here. */
static ph_status allocate_from_driver(ph_device *device, ph_device_buffer *buffer, size_t size,
                                      ph_error *error)
{
    ph_device_handle handle = {0};
    trim_spares(device, device->working_bytes + size);
    if (device->info.driver->allocate(device->connection, &handle, size, error) != PH_OK) {
        ph_error_prefix(
            error, "could not get %s beside the %s in use: ", ph_format_bytes(size).text,
            ph_format_bytes(device->cache_bytes + device->spare_bytes + device->working_bytes)
                .text);
        return ph_device_fail(device, error);
    }
    *buffer = (ph_device_buffer){handle, size};
    return PH_OK;
}

ph_status ph_device_allocate(ph_device *device, ph_device_buffer *buffer, size_t size,
                             ph_error *error)
{
    size = ph_round_up(ph_max(size, 1), PH_DEVICE_ALIGNMENT);
    *buffer = (ph_device_buffer){0};
    pthread_mutex_lock(&device->lock);
    ph_status status = PH_OK;
    size_t spare = 0;
    while (spare < device->spare_count && device->spares[spare].size != size)
        spare++;
    if (spare < device->spare_count) {
        *buffer = take_spare(device, spare);
    } else if (make_room(device, device->working_bytes + size, UINT64_MAX)) {
        status = allocate_from_driver(device, buffer, size, error);
    } else {
        ph_error_set(error, "a budget of %s is too small for this circuit",
                     ph_format_bytes(device->limits.budget).text);
        status = ph_device_fail(device, error);
    }
    device->working_bytes += buffer->size;
    pthread_mutex_unlock(&device->lock);
    return status;
}

void ph_device_release(ph_device *device, ph_device_buffer *buffer)
{
    if (buffer->size == 0)
        return;
    pthread_mutex_lock(&device->lock);
    if (device->spare_count == PH_MOST_SPARES)
        free_oldest_spare(device);
    device->spares[device->spare_count++] = *buffer;
    device->spare_bytes += buffer->size;
    device->working_bytes -= buffer->size;
    pthread_mutex_unlock(&device->lock);
    *buffer = (ph_device_buffer){0};
}

ph_device_buffer ph_device_find_chunk(ph_device *device, const ph_points *set, uint64_t index)
{
    pthread_mutex_lock(&device->lock);
    const ph_cached_chunk *chunk = device->cache;
    while (chunk && !(chunk->set == set && (index == EVERY_INDEX || chunk->index == index)))
        chunk = chunk->next;
    const ph_device_buffer found = chunk ? chunk->memory : (ph_device_buffer){0};
    pthread_mutex_unlock(&device->lock);
    return found;
}

ph_status ph_device_cache_chunk(ph_device *device, ph_device_buffer *memory, const ph_points *set,
                                uint64_t index, size_t size, uint64_t reserved_bytes,
                                ph_error *error)
{
    ph_cached_chunk *chunk = malloc(sizeof *chunk);
    ph_status status = PH_OK;
    *memory = (ph_device_buffer){0};
    pthread_mutex_lock(&device->lock);
    if (chunk &&
        make_room(device, ph_max(reserved_bytes, device->working_bytes) + size, device->clock))
        status = allocate_from_driver(device, memory, size, error);
    if (chunk && memory->size > 0) {
        *chunk = (ph_cached_chunk){set, index, *memory, device->clock, device->cache};
        device->cache = chunk;
        device->cache_bytes += size;
    } else {
        free(chunk);
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

void ph_device_evict_chunk(ph_device *device, const ph_points *set, uint64_t index)
{
    pthread_mutex_lock(&device->lock);
    for (ph_cached_chunk **link = &device->cache; *link;) {
        if ((*link)->set == set && (index == EVERY_INDEX || (*link)->index == index))
            evict(device, link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&device->lock);
}

void ph_device_evict_points(ph_device *device, const ph_points *set)
{
    ph_device_evict_chunk(device, set, EVERY_INDEX);
    pthread_mutex_lock(&device->lock);
    trim_spares(device, device->limits.budget);
    pthread_mutex_unlock(&device->lock);
}

bool ph_device_has_points(ph_device *device, const ph_points *set)
{
    return ph_device_find_chunk(device, set, EVERY_INDEX).size > 0;
}
