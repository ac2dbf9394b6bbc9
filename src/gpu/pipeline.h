/* Runs one operation's commands on a device, in four queues that overlap: uploads, kernels, sorting
 * and downloads. A command waits for each earlier one that uses one of its buffers, unless both
 * only read it. So the result is the same as if the commands ran one by one, in the order of the
 * calls.
 *
 * After a failure, later calls do nothing. So only the result of ph_pipeline_end needs checking. */
#ifndef PH_GPU_PIPELINE_H
#define PH_GPU_PIPELINE_H

#include "gpu/device.h"

enum { PH_MOST_PENDING = 64, PH_MOST_PIPELINE_BUFFERS = 32 };

/* A point to wait for: the end of the first `count` commands of a queue. */
typedef struct {
    ph_activity_kind queue;
    uint64_t count;
} ph_fence;

/* The device buffers that a command uses. It writes the first `written_count`. */
typedef struct {
    ph_device_handle buffers[PH_MOST_KERNEL_BUFFERS];
    unsigned count;
    unsigned written_count;
} ph_buffer_uses;

typedef struct {
    void *event;
    ph_buffer_uses uses;
    ph_activity activity; /* Until the command ends, `start` is when it was submitted. */
} ph_pending_command;

typedef struct {
    ph_pending_command ring[PH_MOST_PENDING];
    uint64_t submitted;
    uint64_t finished;
    double last_end;
} ph_pipeline_queue;

typedef struct {
    ph_device *device;
    ph_job *job;
    ph_curve_id curve;
    ph_group_id group;
    ph_status status;
    ph_pipeline_queue queues[PH_QUEUE_COUNT];
    ph_device_buffer buffers[PH_MOST_PIPELINE_BUFFERS];
    size_t buffer_count;
    uint64_t pinned_turns; /* The pinned buffers are used in rotation. */
    ph_fence pinned_busy_until[PH_PINNED_COUNT];
    size_t pinned_used[PH_PINNED_COUNT]; /* Bytes to wipe at the end. */
} ph_pipeline;

void ph_pipeline_begin(ph_pipeline *pipeline, ph_device *device, ph_curve_id curve,
                       ph_group_id group, ph_job *job);

/* Waits for everything. It wipes and frees the pipeline's buffers, and wipes the pinned ones. */
ph_status ph_pipeline_end(ph_pipeline *pipeline);

/* Records `status` if it is the first failure, whose message must be in the job. Returns false if
 * anything has failed so far. */
bool ph_pipeline_check(ph_pipeline *pipeline, ph_status status);

/* Uninitialised memory that lasts until the pipeline ends, unless it is detached. */
ph_device_buffer ph_pipeline_allocate(ph_pipeline *pipeline, size_t size);
/* Detaching makes a buffer the caller's. Attaching has the pipeline wipe and free it at its end. */
void ph_pipeline_detach(ph_pipeline *pipeline, ph_device_buffer buffer);
void ph_pipeline_attach(ph_pipeline *pipeline, ph_device_buffer buffer);

/* Allocates in a pipeline. With a null one it only adds up the sizes, so one function can both
 * state an operation's memory and allocate it. */
typedef struct {
    ph_pipeline *pipeline;
    uint64_t bytes;
} ph_device_arena;

ph_device_buffer ph_device_arena_take(ph_device_arena *arena, uint64_t count, size_t item_bytes);

/* Two buffers that take turns, so that one can be filled while the other is read. */
typedef struct {
    ph_device_buffer buffers[2];
    unsigned turn;
} ph_buffer_pair;

ph_buffer_pair ph_buffer_pair_create(ph_device_arena *arena, uint64_t count, size_t item_bytes);

static inline ph_device_buffer ph_buffer_pair_next(ph_buffer_pair *pair)
{
    return pair->buffers[pair->turn ^= 1];
}

typedef struct {
    ph_kernel_id kernel;
    uint64_t threads; /* Rounded up to whole groups. */
    ph_device_buffer buffers[PH_MOST_KERNEL_BUFFERS];
    uint64_t numbers[PH_MOST_KERNEL_NUMBERS];
} ph_launch;

void ph_pipeline_launch(ph_pipeline *pipeline, const ph_launch *launch);
/* The same, in the queue for sorting. */
void ph_pipeline_launch_sorting(ph_pipeline *pipeline, const ph_launch *launch);

/* A launch that zeroes the buffer. */
ph_launch ph_launch_to_clear(ph_device_buffer buffer);

/* Fills a pinned buffer for an upload, or reads it after a download. `items` has room for `count`
 * items of the transfer, from number `first` on. */
typedef ph_status ph_transfer_callback(const void *data, void *items, uint64_t first, size_t count,
                                       ph_job *job);

typedef struct {
    ph_device_buffer memory;
    uint64_t count;
    size_t item_bytes;
    ph_transfer_callback *convert;
    const void *data;
    uint64_t offset; /* The place of the first item in `memory`, counted in items. */
} ph_device_transfer;

/* Fills each pinned buffer while the previous ones are being copied, and returns without waiting
 * for the last copies. */
void ph_pipeline_upload(ph_pipeline *pipeline, const ph_device_transfer *transfer);

/* A download that has started. It must fit one pinned buffer, which it holds until
 * ph_pipeline_receive. In between, at most PH_PINNED_COUNT - 1 other pinned buffers may be used. */
typedef struct {
    ph_device_transfer transfer;
    size_t pinned;
    ph_fence arrival;
} ph_download;

ph_download ph_pipeline_download(ph_pipeline *pipeline, const ph_device_transfer *transfer);
/* Waits for the download, and passes its items to the callback. */
void ph_pipeline_receive(ph_pipeline *pipeline, const ph_download *download);

#endif
