#include "gpu/pipeline.h"

#include "base/clock.h"

#include <assert.h>

void ph_pipeline_begin(ph_pipeline *pipeline, ph_device *device, ph_curve_id curve,
                       ph_group_id group, ph_job *job)
{
    *pipeline = (ph_pipeline){.device = device, .job = job, .curve = curve, .group = group};
}

bool ph_pipeline_check(ph_pipeline *pipeline, ph_status status)
{
    if (pipeline->status == PH_OK)
        pipeline->status = status;
    return pipeline->status == PH_OK;
}

/* A driver's failure replaces any earlier one, because the caller must know to reset the device. */
static bool check_driver(ph_pipeline *pipeline, ph_status status, const ph_error *cause)
{
    if (status != PH_OK && pipeline->status != PH_DEVICE_ERROR) {
        pipeline->job->error = *cause;
        pipeline->status = ph_device_fail(pipeline->device, &pipeline->job->error);
    }
    return status == PH_OK;
}

static void report_since(const ph_pipeline *pipeline, ph_activity_kind kind, double start,
                         uint64_t bytes)
{
    ph_job_report(pipeline->job, &(ph_activity){.kind = kind,
                                                .device = pipeline->device->index,
                                                .start = start,
                                                .end = ph_monotonic_seconds(),
                                                .bytes = bytes});
}

/* Waits for a queue's oldest command, and reports its times. They combine the host's clock with the
 * device's, so its start is moved if it would seem to overlap the previous command. */
static void finish_oldest(ph_pipeline *pipeline, ph_pipeline_queue *queue)
{
    ph_pending_command *oldest = &queue->ring[queue->finished++ % PH_MOST_PENDING];
    ph_activity *activity = &oldest->activity;
    ph_command_times times = {0};
    ph_error cause;
    if (!check_driver(pipeline,
                      pipeline->device->info.driver->finish(pipeline->device->connection,
                                                            oldest->event, &times, &cause),
                      &cause))
        return;
    const double start = activity->start + (times.start > 0 ? times.start : 0);
    activity->start = start > queue->last_end ? start : queue->last_end;
    activity->end = queue->last_end = activity->start + (times.end - times.start);
    ph_job_report(pipeline->job, activity);
}

/* The end of all commands that the queue has been given so far. */
static ph_fence end_of(const ph_pipeline *pipeline, ph_activity_kind queue)
{
    return (ph_fence){queue, pipeline->queues[queue].submitted};
}

static void await(ph_pipeline *pipeline, ph_fence fence)
{
    ph_pipeline_queue *queue = &pipeline->queues[fence.queue];
    if (queue->finished >= fence.count)
        return;
    const double start = ph_monotonic_seconds();
    while (queue->finished < fence.count) {
        finish_oldest(pipeline, queue);
        if (pipeline->status == PH_OK)
            pipeline->status = ph_job_poll(pipeline->job);
    }
    report_since(pipeline, PH_SYNCHRONISATION, start, 0);
}

static bool writes_any_of(const ph_buffer_uses *writer, const ph_buffer_uses *other)
{
    for (unsigned i = 0; i < writer->written_count; i++) {
        for (unsigned j = 0; j < other->count; j++) {
            if (writer->buffers[i].address == other->buffers[j].address)
                return true;
        }
    }
    return false;
}

/* Returns the event of the queue's last unfinished command that conflicts with `uses`, or null. */
static void *last_conflict(const ph_pipeline_queue *queue, const ph_buffer_uses *uses)
{
    for (uint64_t i = queue->submitted; i > queue->finished; i--) {
        const ph_pending_command *earlier = &queue->ring[(i - 1) % PH_MOST_PENDING];
        if (writes_any_of(&earlier->uses, uses) || writes_any_of(uses, &earlier->uses))
            return earlier->event;
    }
    return NULL;
}

static ph_buffer_uses uses_of(const ph_command *command)
{
    if (!ph_runs_kernels(command->queue))
        return (ph_buffer_uses){{command->memory}, 1, command->queue == PH_UPLOAD};
    const ph_kernel_signature *signature = &PH_KERNELS[command->kernel];
    ph_buffer_uses uses = {.count = signature->buffer_count,
                           .written_count = signature->written_count};
    memcpy(uses.buffers, command->buffers, sizeof uses.buffers);
    return uses;
}

static void submit(ph_pipeline *pipeline, ph_command *command)
{
    ph_pipeline_queue *queue = &pipeline->queues[command->queue];
    if (queue->submitted - queue->finished == PH_MOST_PENDING)
        await(pipeline, (ph_fence){command->queue, queue->finished + PH_MOST_PENDING / 2});
    ph_pending_command *next = &queue->ring[queue->submitted % PH_MOST_PENDING];
    next->uses = uses_of(command);
    for (size_t i = 0; i < PH_QUEUE_COUNT; i++) {
        void *event = i == command->queue ? NULL : last_conflict(&pipeline->queues[i], &next->uses);
        if (event)
            command->after[command->after_count++] = event;
    }
    next->activity = (ph_activity){
        .kind = command->queue,
        .kernel = ph_runs_kernels(command->queue) ? PH_KERNELS[command->kernel].name : NULL,
        .device = pipeline->device->index,
        .start = ph_monotonic_seconds(),
        .bytes = command->size};
    ph_error cause;
    queue->submitted +=
        check_driver(pipeline,
                     pipeline->device->info.driver->submit(pipeline->device->connection, command,
                                                           &next->event, &cause),
                     &cause);
}

static bool load(ph_pipeline *pipeline, unsigned program)
{
    ph_device *device = pipeline->device;
    if (device->is_loaded[program])
        return true;
    ph_error cause;
    device->is_loaded[program] = check_driver(
        pipeline, device->info.driver->load(device->connection, program, &cause), &cause);
    return device->is_loaded[program];
}

static void launch_even_after_failure(ph_pipeline *pipeline, ph_activity_kind queue,
                                      const ph_launch *launch)
{
    ph_command command = {.queue = queue,
                          .program =
                              ph_program_of(launch->kernel, pipeline->curve, pipeline->group),
                          .kernel = launch->kernel,
                          .groups = (uint32_t)ph_divide_up(launch->threads, PH_GROUP_THREADS)};
    for (size_t i = 0; i < PH_MOST_KERNEL_BUFFERS; i++)
        command.buffers[i] = launch->buffers[i].handle;
    for (size_t i = 0; i < PH_MOST_KERNEL_NUMBERS; i++)
        command.numbers[i] = (uint32_t)launch->numbers[i];
    if (command.groups > 0 && load(pipeline, command.program))
        submit(pipeline, &command);
}

void ph_pipeline_launch(ph_pipeline *pipeline, const ph_launch *launch)
{
    if (pipeline->status == PH_OK)
        launch_even_after_failure(pipeline, PH_KERNEL, launch);
}

void ph_pipeline_launch_sorting(ph_pipeline *pipeline, const ph_launch *launch)
{
    if (pipeline->status == PH_OK)
        launch_even_after_failure(pipeline, PH_SORTING, launch);
}

ph_launch ph_launch_to_clear(ph_device_buffer buffer)
{
    const uint64_t count = buffer.size / PH_DEVICE_ALIGNMENT;
    return (ph_launch){PH_CLEAR, count, {buffer}, {count}};
}

void ph_pipeline_attach(ph_pipeline *pipeline, ph_device_buffer buffer)
{
    assert(pipeline->buffer_count < PH_MOST_PIPELINE_BUFFERS);
    pipeline->buffers[pipeline->buffer_count++] = buffer;
}

ph_device_buffer ph_pipeline_allocate(ph_pipeline *pipeline, size_t size)
{
    ph_device_buffer buffer = {0};
    if (pipeline->status == PH_OK &&
        ph_pipeline_check(
            pipeline, ph_device_allocate(pipeline->device, &buffer, size, &pipeline->job->error)))
        ph_pipeline_attach(pipeline, buffer);
    return buffer;
}

ph_device_buffer ph_device_arena_take(ph_device_arena *arena, uint64_t count, size_t item_bytes)
{
    const size_t size = ph_round_up(ph_max(count * item_bytes, 1), PH_DEVICE_ALIGNMENT);
    arena->bytes += size;
    return arena->pipeline ? ph_pipeline_allocate(arena->pipeline, size) : (ph_device_buffer){0};
}

ph_buffer_pair ph_buffer_pair_create(ph_device_arena *arena, uint64_t count, size_t item_bytes)
{
    ph_buffer_pair pair = {0};
    for (size_t i = 0; i < PH_LENGTH(pair.buffers); i++)
        pair.buffers[i] = ph_device_arena_take(arena, count, item_bytes);
    return pair;
}

void ph_pipeline_detach(ph_pipeline *pipeline, ph_device_buffer buffer)
{
    for (size_t i = 0; i < pipeline->buffer_count; i++) {
        if (pipeline->buffers[i].handle.address == buffer.handle.address)
            pipeline->buffers[i] = (ph_device_buffer){0};
    }
}

static size_t take_pinned(ph_pipeline *pipeline, size_t bytes)
{
    const size_t index = pipeline->pinned_turns++ % PH_PINNED_COUNT;
    await(pipeline, pipeline->pinned_busy_until[index]);
    pipeline->pinned_used[index] = ph_max(pipeline->pinned_used[index], bytes);
    return index;
}

static bool convert(ph_pipeline *pipeline, const ph_device_transfer *transfer, size_t pinned,
                    uint64_t first, size_t count)
{
    if (pipeline->status != PH_OK)
        return false;
    const double start = ph_monotonic_seconds();
    ph_job part = ph_job_within(pipeline->job);
    const ph_status status = transfer->convert(
        transfer->data, pipeline->device->pinned[pinned].bytes, first, count, &part);
    report_since(pipeline, PH_CONVERSION, start, count * transfer->item_bytes);
    return ph_pipeline_check(pipeline, ph_job_return(pipeline->job, &part, status));
}

static ph_fence copy(ph_pipeline *pipeline, ph_activity_kind queue,
                     const ph_device_transfer *transfer, size_t pinned, uint64_t first,
                     size_t count)
{
    ph_command command = {.queue = queue,
                          .pinned = pipeline->device->pinned[pinned].bytes,
                          .memory = transfer->memory.handle,
                          .offset = (transfer->offset + first) * transfer->item_bytes,
                          .size = count * transfer->item_bytes};
    if (pipeline->status == PH_OK)
        submit(pipeline, &command);
    return pipeline->pinned_busy_until[pinned] = end_of(pipeline, queue);
}

void ph_pipeline_upload(ph_pipeline *pipeline, const ph_device_transfer *transfer)
{
    const size_t most = pipeline->device->limits.pinned_bytes / transfer->item_bytes;
    for (uint64_t first = 0; first < transfer->count && pipeline->status == PH_OK; first += most) {
        const size_t count = ph_min(most, transfer->count - first);
        const size_t pinned = take_pinned(pipeline, count * transfer->item_bytes);
        if (convert(pipeline, transfer, pinned, first, count))
            copy(pipeline, PH_UPLOAD, transfer, pinned, first, count);
    }
}

ph_download ph_pipeline_download(ph_pipeline *pipeline, const ph_device_transfer *transfer)
{
    assert(transfer->count * transfer->item_bytes <= pipeline->device->limits.pinned_bytes);
    const size_t pinned = take_pinned(pipeline, transfer->count * transfer->item_bytes);
    return (ph_download){*transfer, pinned,
                         copy(pipeline, PH_DOWNLOAD, transfer, pinned, 0, transfer->count)};
}

void ph_pipeline_receive(ph_pipeline *pipeline, const ph_download *download)
{
    await(pipeline, download->arrival);
    convert(pipeline, &download->transfer, download->pinned, 0, download->transfer.count);
}

static void await_all(ph_pipeline *pipeline)
{
    for (ph_activity_kind queue = 0; queue < (ph_activity_kind)PH_QUEUE_COUNT; queue++)
        await(pipeline, end_of(pipeline, queue));
}

/* Buffers may hold secrets, so they are cleared even after a failure. A failed submission may leave
 * part of a command running with no event to wait for, so the queues are then drained. */
ph_status ph_pipeline_end(ph_pipeline *pipeline)
{
    ph_device *device = pipeline->device;
    await_all(pipeline);
    for (size_t i = 0; i < pipeline->buffer_count &&
                       device->is_loaded[ph_program_of(PH_CLEAR, pipeline->curve, PH_G1)];
         i++) {
        const ph_launch launch = ph_launch_to_clear(pipeline->buffers[i]);
        launch_even_after_failure(pipeline, PH_KERNEL, &launch);
    }
    await_all(pipeline);
    if (pipeline->status == PH_DEVICE_ERROR)
        device->info.driver->drain(device->connection);
    for (size_t i = 0; i < pipeline->buffer_count; i++)
        ph_device_release(device, &pipeline->buffers[i]);
    for (size_t i = 0; i < PH_PINNED_COUNT; i++)
        explicit_bzero(device->pinned[i].bytes, pipeline->pinned_used[i]);
    return pipeline->status;
}
