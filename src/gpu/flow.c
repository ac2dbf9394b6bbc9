#include "gpu/flow.h"

#include "base/clock.h"

#include <assert.h>

void ph_flow_begin(ph_flow *flow, ph_device *device, ph_curve_id curve, ph_group_id group,
                   ph_job *job)
{
    *flow = (ph_flow){.device = device, .job = job, .curve = curve, .group = group};
}

bool ph_flow_check(ph_flow *flow, ph_status status)
{
    if (flow->status == PH_OK)
        flow->status = status;
    return flow->status == PH_OK;
}

/* A device's failure outranks any other, since the device must then be reset. */
static bool check_driver(ph_flow *flow, ph_status status, const ph_error *cause)
{
    if (status != PH_OK && flow->status != PH_DEVICE_ERROR) {
        flow->job->error = *cause;
        flow->status = ph_device_blame(flow->device, &flow->job->error);
    }
    return status == PH_OK;
}

static void report_since(const ph_flow *flow, ph_activity_kind kind, double start, uint64_t bytes)
{
    ph_job_report(flow->job, &(ph_activity){.kind = kind,
                                            .device = flow->device->place,
                                            .start = start,
                                            .end = ph_monotonic_seconds(),
                                            .bytes = bytes});
}

/* Two clocks are joined here, so a command is kept from seeming to overlap the one before it. */
static void finish_oldest(ph_flow *flow, ph_flow_queue *queue)
{
    ph_in_flight *oldest = &queue->ring[queue->finished++ % PH_MOST_IN_FLIGHT];
    ph_activity *activity = &oldest->activity;
    ph_command_times times = {0};
    ph_error cause;
    if (!check_driver(
            flow,
            flow->device->info.driver->finish(flow->device->link, oldest->event, &times, &cause),
            &cause))
        return;
    const double start = activity->start + (times.start > 0 ? times.start : 0);
    activity->start = start > queue->last_end ? start : queue->last_end;
    activity->end = queue->last_end = activity->start + (times.end - times.start);
    ph_job_report(flow->job, activity);
}

ph_fence ph_flow_fence(const ph_flow *flow, ph_activity_kind queue)
{
    return (ph_fence){queue, flow->queues[queue].submitted};
}

static void await(ph_flow *flow, ph_fence fence)
{
    ph_flow_queue *queue = &flow->queues[fence.queue];
    if (queue->finished >= fence.count)
        return;
    const double start = ph_monotonic_seconds();
    while (queue->finished < fence.count) {
        finish_oldest(flow, queue);
        if (flow->status == PH_OK)
            flow->status = ph_job_poll(flow->job);
    }
    report_since(flow, PH_SYNCHRONISATION, start, 0);
}

static void submit(ph_flow *flow, ph_command *command, ph_fence after)
{
    ph_flow_queue *queue = &flow->queues[command->queue];
    if (queue->submitted - queue->finished == PH_MOST_IN_FLIGHT)
        await(flow, (ph_fence){command->queue, queue->finished + PH_MOST_IN_FLIGHT / 2});
    const ph_flow_queue *other = &flow->queues[after.queue];
    if (other->finished < after.count)
        command->after = other->ring[(after.count - 1) % PH_MOST_IN_FLIGHT].event;
    ph_in_flight *next = &queue->ring[queue->submitted % PH_MOST_IN_FLIGHT];
    next->activity = (ph_activity){
        .kind = command->queue,
        .kernel = command->queue == PH_KERNEL ? PH_KERNELS[command->kernel].name : NULL,
        .device = flow->device->place,
        .start = ph_monotonic_seconds(),
        .bytes = command->size};
    ph_error cause;
    queue->submitted += check_driver(
        flow, flow->device->info.driver->submit(flow->device->link, command, &next->event, &cause),
        &cause);
}

static bool load(ph_flow *flow, unsigned program)
{
    ph_device *device = flow->device;
    if (device->is_loaded[program])
        return true;
    ph_error cause;
    device->is_loaded[program] =
        check_driver(flow, device->info.driver->load(device->link, program, &cause), &cause);
    return device->is_loaded[program];
}

static void launch_regardless(ph_flow *flow, const ph_launch *launch)
{
    ph_command command = {.queue = PH_KERNEL,
                          .program = ph_program_of(launch->kernel, flow->curve, flow->group),
                          .kernel = launch->kernel,
                          .groups = (uint32_t)ph_divide_up(launch->threads, PH_GROUP_THREADS)};
    for (size_t i = 0; i < PH_MOST_KERNEL_BUFFERS; i++)
        command.buffers[i] = launch->buffers[i].handle;
    for (size_t i = 0; i < PH_MOST_KERNEL_NUMBERS; i++)
        command.numbers[i] = (uint32_t)launch->numbers[i];
    if (command.groups > 0 && load(flow, command.program))
        submit(flow, &command, ph_flow_fence(flow, PH_UPLOAD));
}

void ph_flow_launch(ph_flow *flow, const ph_launch *launch)
{
    if (flow->status == PH_OK)
        launch_regardless(flow, launch);
}

static ph_launch clearing(ph_device_buffer buffer)
{
    const uint64_t count = buffer.size / PH_DEVICE_GRAIN;
    return (ph_launch){PH_CLEAR, count, {buffer}, {count}};
}

void ph_flow_clear(ph_flow *flow, ph_device_buffer buffer)
{
    const ph_launch launch = clearing(buffer);
    ph_flow_launch(flow, &launch);
}

void ph_flow_adopt(ph_flow *flow, ph_device_buffer buffer)
{
    assert(flow->buffer_count < PH_MOST_FLOW_BUFFERS);
    flow->buffers[flow->buffer_count++] = buffer;
}

ph_device_buffer ph_flow_allocate(ph_flow *flow, size_t size)
{
    ph_device_buffer buffer = {0};
    if (flow->status == PH_OK &&
        ph_flow_check(flow, ph_device_allocate(flow->device, &buffer, size, &flow->job->error)))
        ph_flow_adopt(flow, buffer);
    return buffer;
}

void ph_flow_keep(ph_flow *flow, ph_device_buffer buffer)
{
    for (size_t i = 0; i < flow->buffer_count; i++) {
        if (flow->buffers[i].handle.address == buffer.handle.address)
            flow->buffers[i] = (ph_device_buffer){0};
    }
}

static size_t take_pinned(ph_flow *flow, size_t bytes)
{
    const size_t index = flow->pinned_turns++ % PH_PINNED_COUNT;
    await(flow, flow->pinned_busy_until[index]);
    flow->pinned_used[index] = ph_max(flow->pinned_used[index], bytes);
    return index;
}

static bool convert(ph_flow *flow, const ph_transfer *transfer, size_t pinned, uint64_t first,
                    size_t count)
{
    if (flow->status != PH_OK)
        return false;
    const double start = ph_monotonic_seconds();
    ph_job part = ph_job_within(flow->job);
    const ph_status status =
        transfer->convert(transfer->data, flow->device->pinned[pinned].bytes, first, count, &part);
    report_since(flow, PH_CONVERSION, start, count * transfer->item_bytes);
    return ph_flow_check(flow, ph_job_return(flow->job, &part, status));
}

static ph_fence copy(ph_flow *flow, ph_activity_kind queue, const ph_transfer *transfer,
                     size_t pinned, uint64_t first, size_t count, ph_fence after)
{
    ph_command command = {.queue = queue,
                          .pinned = flow->device->pinned[pinned].bytes,
                          .memory = transfer->memory.handle,
                          .offset = first * transfer->item_bytes,
                          .size = count * transfer->item_bytes};
    if (flow->status == PH_OK)
        submit(flow, &command, after);
    return flow->pinned_busy_until[pinned] = ph_flow_fence(flow, queue);
}

void ph_flow_upload(ph_flow *flow, const ph_transfer *transfer, ph_fence after)
{
    const size_t most = flow->device->limits.pinned_bytes / transfer->item_bytes;
    for (uint64_t first = 0; first < transfer->count && flow->status == PH_OK; first += most) {
        const size_t count = ph_min(most, transfer->count - first);
        const size_t pinned = take_pinned(flow, count * transfer->item_bytes);
        if (convert(flow, transfer, pinned, first, count))
            copy(flow, PH_UPLOAD, transfer, pinned, first, count, after);
    }
}

ph_download ph_flow_download(ph_flow *flow, const ph_transfer *transfer)
{
    assert(transfer->count * transfer->item_bytes <= flow->device->limits.pinned_bytes);
    const size_t pinned = take_pinned(flow, transfer->count * transfer->item_bytes);
    return (ph_download){*transfer, pinned,
                         copy(flow, PH_DOWNLOAD, transfer, pinned, 0, transfer->count,
                              ph_flow_fence(flow, PH_KERNEL))};
}

void ph_flow_receive(ph_flow *flow, const ph_download *download)
{
    await(flow, download->arrival);
    convert(flow, &download->transfer, download->pinned, 0, download->transfer.count);
}

static void await_all(ph_flow *flow)
{
    for (ph_activity_kind queue = 0; queue < (ph_activity_kind)PH_QUEUE_COUNT; queue++)
        await(flow, ph_flow_fence(flow, queue));
}

/* A failed submission may have left part of a command running, with no event to wait for. */
ph_status ph_flow_end(ph_flow *flow)
{
    ph_device *device = flow->device;
    await_all(flow);
    for (size_t i = 0;
         i < flow->buffer_count && device->is_loaded[ph_program_of(PH_CLEAR, flow->curve, PH_G1)];
         i++) {
        const ph_launch launch = clearing(flow->buffers[i]);
        launch_regardless(flow, &launch);
    }
    await_all(flow);
    if (flow->status == PH_DEVICE_ERROR)
        device->info.driver->drain(device->link);
    for (size_t i = 0; i < flow->buffer_count; i++)
        ph_device_release(device, &flow->buffers[i]);
    for (size_t i = 0; i < PH_PINNED_COUNT; i++)
        explicit_bzero(device->pinned[i].bytes, flow->pinned_used[i]);
    return flow->status;
}
