/* One device: its driver connection, its pinned host buffers, and its memory. Memory that the work
 * does not need is a cache of keys' points, which lasts from one proof to the next. What is left
 * after that holds spare working buffers, so that a repeated proof allocates nothing.
 *
 * One thread at a time uses a device, except where a function says otherwise. */
#ifndef PH_GPU_DEVICE_H
#define PH_GPU_DEVICE_H

#include "gpu/driver.h"
#include "kernel/backend.h"

#include <pthread.h>

enum { PH_PINNED_COUNT = 3, PH_LEAST_DEVICE_BUDGET = 1 << 20, PH_DEVICE_ALIGNMENT = 32 };
enum { PH_MOST_SPARES = 256 };

/* All zero when empty. The size is a multiple of PH_DEVICE_ALIGNMENT. */
typedef struct {
    ph_device_handle handle;
    size_t size;
} ph_device_buffer;

/* Up to `limits.chunk` points of one set, from number `index * limits.chunk` on. */
typedef struct ph_cached_chunk {
    const ph_points *set;
    uint64_t index;
    ph_device_buffer memory;
    uint64_t last_use; /* On the device's `clock`. */
    struct ph_cached_chunk *next;
} ph_cached_chunk;

/* The sizes that follow from a budget. */
typedef struct {
    uint64_t budget;
    uint64_t largest_buffer;
    uint64_t chunk;      /* Points that an MSM takes at a time. A power of two. */
    size_t pinned_bytes; /* The size of each pinned buffer. A power of two. */
} ph_device_limits;

typedef struct {
    ph_device_info info;
    unsigned index; /* Among the devices in use. */
    ph_device_limits limits;
    void *connection; /* Null while it is closed. */
    ph_pinned pinned[PH_PINNED_COUNT];
    bool is_loaded[PH_PROGRAM_COUNT];

    pthread_mutex_t lock; /* Guards the members below. */
    ph_cached_chunk *cache;
    uint64_t cache_bytes;
    ph_device_buffer spares[PH_MOST_SPARES]; /* From the oldest on. */
    size_t spare_count;
    uint64_t spare_bytes;
    uint64_t working_bytes;
    uint64_t clock; /* Counts workloads. */
} ph_device;

/* A zero budget takes most of the memory that is free at the first opening. */
void ph_device_init(ph_device *device, const ph_device_info *info, unsigned index, uint64_t budget);
void ph_device_destroy(ph_device *device);

/* Does nothing if it is open. After a failure it is closed. */
ph_status ph_device_open(ph_device *device, ph_error *error);
/* Frees its memory and its cache. It can be opened again. */
void ph_device_close(ph_device *device);

/* Puts the device's name before the message, and returns PH_DEVICE_ERROR. */
ph_status ph_device_fail(const ph_device *device, ph_error *error);

/* Call this as a workload starts. It makes that workload's chunks the last to be evicted. */
void ph_device_mark_used(ph_device *device, const ph_workload *workload);

/* Gives working memory: a spare buffer of that size, or else a new one. This may evict any chunk,
 * so no command that reads one may be running. */
ph_status ph_device_allocate(ph_device *device, ph_device_buffer *buffer, size_t size,
                             ph_error *error);
/* Keeps the buffer as a spare. The caller has wiped it, and no command that uses it is running.
 * Accepts an empty buffer. */
void ph_device_release(ph_device *device, ph_device_buffer *buffer);

/* Returns an empty buffer if the chunk is not in the cache. */
ph_device_buffer ph_device_find_chunk(ph_device *device, const ph_points *set, uint64_t index);

/* Adds a chunk to the cache, and sets `memory` for the caller to fill. `memory` stays empty if the
 * chunk would leave less than `reserved_bytes` to work in. Only other workloads' chunks are
 * evicted, so a key that is too large keeps the part that fits. */
ph_status ph_device_cache_chunk(ph_device *device, ph_device_buffer *memory, const ph_points *set,
                                uint64_t index, size_t size, uint64_t reserved_bytes,
                                ph_error *error);
/* Call this if the chunk could not be filled. */
void ph_device_evict_chunk(ph_device *device, const ph_points *set, uint64_t index);

/* Any thread may call these two at any time. They act on all chunks of a set. Evicting also frees
 * the spares, whose sizes may have suited only that set's key. */
void ph_device_evict_points(ph_device *device, const ph_points *set);
bool ph_device_has_points(ph_device *device, const ph_points *set);

#endif
