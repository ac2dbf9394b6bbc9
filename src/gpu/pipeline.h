/* Runs one operation's commands on a device, in three queues that overlap: uploads, kernels and
 * downloads. A kernel waits for every upload before it, and a download for every kernel before it.
 *
 * After a failure, later calls do nothing. So only the result of ph_pipeline_end needs checking. */
#ifndef PH_GPU_PIPELINE_H
#define PH_GPU_PIPELINE_H

#include "gpu/device.h"

enum { PH_MOST_PENDING = 64, PH_MOST_PIPELINE_BUFFERS = 16 };

/* A point to wait for: the end of the first `count` commands of a queue. */
typedef struct {
    ph_activity_kind queue;
    uint64_t count;
} ph_fence;

typedef struct {
    void *event;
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

typedef struct {
    ph_kernel_id kernel;
    uint64_t threads; /* Rounded up to whole groups. */
    ph_device_buffer buffers[PH_MOST_KERNEL_BUFFERS];
    uint64_t numbers[PH_MOST_KERNEL_NUMBERS];
} ph_launch;

void ph_pipeline_launch(ph_pipeline *pipeline, const ph_launch *launch);
void ph_pipeline_clear(ph_pipeline *pipeline, ph_device_buffer buffer);

/* The end of all commands that the queue has been given so far. */
ph_fence ph_pipeline_fence(const ph_pipeline *pipeline, ph_activity_kind queue);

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
} ph_device_transfer;

/* Fills each pinned buffer while the previous ones are being copied, and returns without waiting
 * for the last copies. No copy starts before `after`. */
void ph_pipeline_upload(ph_pipeline *pipeline, const ph_device_transfer *transfer, ph_fence after);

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
