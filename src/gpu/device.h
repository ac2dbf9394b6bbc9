/* One device: its link, its pinned buffers, and its memory, in which pieces of keys stay between
 * proofs. One thread at a time uses it, except for the last two functions. */
#ifndef PH_GPU_DEVICE_H
#define PH_GPU_DEVICE_H

#include "gpu/driver.h"
#include "kernel/backend.h"

#include <pthread.h>

enum { PH_PINNED_COUNT = 3, PH_LEAST_DEVICE_BUDGET = 1 << 20, PH_DEVICE_GRAIN = 32 };

/* All zero when empty. The size is a multiple of the grain. */
typedef struct {
    ph_device_handle handle;
    size_t size;
} ph_device_buffer;

/* Points `index * chunk` and on, of one set. */
typedef struct ph_piece {
    const ph_points *set;
    uint64_t index;
    ph_device_buffer memory;
    uint64_t last_use;
    struct ph_piece *next;
} ph_piece;

/* The sizes that follow from a budget. */
typedef struct {
    uint64_t budget;
    uint64_t largest_buffer;
    uint64_t chunk;      /* Points that an MSM takes at a time. A power of two, like the next. */
    size_t pinned_bytes; /* Of each buffer. */
} ph_device_limits;

typedef struct {
    ph_device_info info;
    unsigned place; /* Among the devices in use. */
    ph_device_limits limits;
    void *link; /* Null while it is closed. */
    ph_pinned pinned[PH_PINNED_COUNT];
    bool is_loaded[PH_PROGRAM_COUNT];

    pthread_mutex_t lock; /* For the rest. */
    ph_piece *pieces;
    uint64_t key_bytes;
    uint64_t working_bytes;
    uint64_t clock;
} ph_device;

/* A zero budget takes most of the memory that is free at the first opening. */
void ph_device_init(ph_device *device, const ph_device_info *info, unsigned place, uint64_t budget);
void ph_device_destroy(ph_device *device);

/* Does nothing if it is open. After a failure it is closed. */
ph_status ph_device_open(ph_device *device, ph_error *error);
/* Drops all that it holds. It can be opened again. */
void ph_device_close(ph_device *device);

/* Puts the device's name before the message. */
ph_status ph_device_blame(const ph_device *device, ph_error *error);

/* Makes the workload's pieces the last to be evicted. */
void ph_device_begin(ph_device *device, const ph_workload *workload);

/* Working memory. It may evict any piece, so no command may be in flight that reads one. */
ph_status ph_device_allocate(ph_device *device, ph_device_buffer *buffer, size_t size,
                             ph_error *error);
/* Accepts an empty buffer. */
void ph_device_release(ph_device *device, ph_device_buffer *buffer);

/* Empty unless the piece is on the device. */
ph_device_buffer ph_device_find_piece(ph_device *device, const ph_points *set, uint64_t index);

/* Gives memory for a piece that is to stay, or none if that would leave less than `working_room`.
 * Only other workloads' pieces make way, so a key that does not fit keeps the part that does. */
ph_status ph_device_add_piece(ph_device *device, ph_device_buffer *memory, const ph_points *set,
                              uint64_t index, size_t size, uint64_t working_room, ph_error *error);
/* For one that was never filled. */
void ph_device_drop_piece(ph_device *device, const ph_points *set, uint64_t index);

void ph_device_forget(ph_device *device, const ph_points *set);
bool ph_device_holds(ph_device *device, const ph_points *set);

#endif
