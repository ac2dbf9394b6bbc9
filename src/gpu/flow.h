/* One operation's commands on a device, in three queues that overlap.
 *
 * A kernel waits for every upload before it, and a download for every kernel. The first failure
 * sticks, and makes later calls do nothing, so only ph_flow_end need be checked. */
#ifndef PH_GPU_FLOW_H
#define PH_GPU_FLOW_H

#include "gpu/device.h"

enum { PH_MOST_IN_FLIGHT = 64, PH_MOST_FLOW_BUFFERS = 16 };

/* The first `count` commands of a queue. */
typedef struct {
    ph_activity_kind queue;
    uint64_t count;
} ph_fence;

typedef struct {
    void *event;
    ph_activity activity; /* Until it ends, `start` is the time of submission. */
} ph_in_flight;

typedef struct {
    ph_in_flight ring[PH_MOST_IN_FLIGHT];
    uint64_t submitted;
    uint64_t finished;
    double last_end;
} ph_flow_queue;

typedef struct {
    ph_device *device;
    ph_job *job;
    ph_curve_id curve;
    ph_group_id group;
    ph_status status;
    ph_flow_queue queues[PH_QUEUE_COUNT];
    ph_device_buffer buffers[PH_MOST_FLOW_BUFFERS];
    size_t buffer_count;
    uint64_t pinned_turns;
    ph_fence pinned_busy_until[PH_PINNED_COUNT];
    size_t pinned_used[PH_PINNED_COUNT];
} ph_flow;

void ph_flow_begin(ph_flow *flow, ph_device *device, ph_curve_id curve, ph_group_id group,
                   ph_job *job);

/* Waits for everything. It wipes and frees the flow's buffers, and wipes the pinned ones. */
ph_status ph_flow_end(ph_flow *flow);

/* Keeps the first failure, whose message is in the job. Returns whether all is still well. */
bool ph_flow_check(ph_flow *flow, ph_status status);

/* Uninitialised memory that lasts until the flow ends, unless it is kept. */
ph_device_buffer ph_flow_allocate(ph_flow *flow, size_t size);
/* Hands a buffer over to the caller, or from the caller to the flow. */
void ph_flow_keep(ph_flow *flow, ph_device_buffer buffer);
void ph_flow_adopt(ph_flow *flow, ph_device_buffer buffer);

typedef struct {
    ph_kernel_id kernel;
    uint64_t threads; /* Rounded up to whole groups. */
    ph_device_buffer buffers[PH_MOST_KERNEL_BUFFERS];
    uint64_t numbers[PH_MOST_KERNEL_NUMBERS];
} ph_launch;

void ph_flow_launch(ph_flow *flow, const ph_launch *launch);
void ph_flow_clear(ph_flow *flow, ph_device_buffer buffer);

/* All that the queue has been given so far. */
ph_fence ph_flow_fence(const ph_flow *flow, ph_activity_kind queue);

/* Writes or reads `count` items, from item `first` of a transfer, in a pinned buffer. */
typedef ph_status ph_converter(const void *data, void *items, uint64_t first, size_t count,
                               ph_job *job);

typedef struct {
    ph_device_buffer memory;
    uint64_t count;
    size_t item_bytes;
    ph_converter *convert;
    const void *data;
} ph_transfer;

/* Fills one pinned buffer while others are on their way. It returns before they have arrived, and
 * writes nothing on the device until `after` has passed. */
void ph_flow_upload(ph_flow *flow, const ph_transfer *transfer, ph_fence after);

/* For what fits one pinned buffer, which is kept until ph_flow_receive: at most PH_PINNED_COUNT - 1
 * more may be used in between. */
typedef struct {
    ph_transfer transfer;
    size_t pinned;
    ph_fence arrival;
} ph_download;

ph_download ph_flow_download(ph_flow *flow, const ph_transfer *transfer);
void ph_flow_receive(ph_flow *flow, const ph_download *download);

#endif
