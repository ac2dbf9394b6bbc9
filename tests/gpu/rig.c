#include "gpu/rig.h"

#include "gpu/device.h"
#include "ordering.h"

#include <pthread.h>
#include <stdlib.h>

rig_state rig;
static ph_driver driver;
static ph_device_pool *device_pool;
static atomic_bool has_launched[PH_KERNEL_COUNT];

typedef struct {
    ph_device_handle handle;
    size_t size;
    bool is_unwiped;
    order_history history;
} allocation;

typedef struct {
    void *inner;
    order_clock host;
    order_clock queues[PH_QUEUE_COUNT];
    const uint8_t *pinned[PH_PINNED_COUNT];
    order_history pinned_histories[PH_PINNED_COUNT];
} checked_connection;

typedef struct {
    void *inner; /* Null for a kernel that was skipped. */
    order_clock clock;
} checked_event;

static allocation allocations[4096];
static checked_connection connections[8];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards both. */

/* For these two, the caller holds the lock. Null finds an unused entry. */
static allocation *allocation_of(const void *object)
{
    allocation *entry = allocations;
    while (entry->handle.object != object)
        entry++;
    return entry;
}

static checked_connection *connection_of(const void *inner)
{
    checked_connection *entry = connections;
    while (entry->inner != inner)
        entry++;
    return entry;
}

static ph_status count_call(fault kind, ph_error *error)
{
    return ++rig.calls[kind] == rig.failing_call[kind] ? ph_fail(error, PH_DEVICE_ERROR, "planted")
                                                       : PH_OK;
}

static ph_status open_connection(void **connection, uint64_t *free_bytes,
                                 const ph_device_info *device, ph_error *error)
{
    PH_TRY(count_call(FAULT_OPEN, error));
    PH_TRY(ph_opencl_driver.open(connection, free_bytes, device, error));
    pthread_mutex_lock(&lock);
    connection_of(NULL)->inner = *connection;
    pthread_mutex_unlock(&lock);
    return PH_OK;
}

static void close_connection(void *connection)
{
    pthread_mutex_lock(&lock);
    *connection_of(connection) = (checked_connection){0};
    pthread_mutex_unlock(&lock);
    ph_opencl_driver.close(connection);
}

static void drain(void *connection)
{
    ph_opencl_driver.drain(connection);
    pthread_mutex_lock(&lock);
    checked_connection *checked = connection_of(connection);
    for (size_t i = 0; i < PH_QUEUE_COUNT; i++)
        order_join(&checked->host, &checked->queues[i]);
    pthread_mutex_unlock(&lock);
}

static ph_status allocate(void *connection, ph_device_handle *memory, size_t size, ph_error *error)
{
    PH_TRY(count_call(FAULT_ALLOCATE, error));
    PH_TRY(ph_opencl_driver.allocate(
        connection, memory, size > rig.missing_bytes ? size - rig.missing_bytes : size, error));
    pthread_mutex_lock(&lock);
    *allocation_of(NULL) = (allocation){.handle = *memory, .size = size};
    rig.held += size;
    rig.peak = ph_max(rig.peak, rig.held);
    pthread_mutex_unlock(&lock);
    return PH_OK;
}

static void release(void *connection, ph_device_handle memory)
{
    pthread_mutex_lock(&lock);
    allocation *entry = allocation_of(memory.object);
    rig.unordered += !order_covers(&connection_of(connection)->host, &entry->history.used);
    rig.held -= entry->size;
    *entry = (allocation){0};
    pthread_mutex_unlock(&lock);
    ph_opencl_driver.release(connection, memory);
}

static void check_use(ph_device_handle memory, const order_clock *clock, const ph_command *command,
                      bool is_writing)
{
    allocation *entry = allocation_of(memory.object);
    const bool wipes = ph_runs_kernels(command->queue) && command->kernel == PH_CLEAR &&
                       (size_t)command->numbers[0] * PH_DEVICE_ALIGNMENT == entry->size;
    rig.unordered += !order_use(&entry->history, clock, command->queue, is_writing);
    if (is_writing)
        entry->is_unwiped = !wipes;
}

/* The host fills or reads a pinned buffer between copies, so it must have waited for the last. */
static void check_pinned(checked_connection *checked, const ph_command *command)
{
    size_t i = 0;
    while (checked->pinned[i] && checked->pinned[i] != command->pinned)
        i++;
    checked->pinned[i] = command->pinned;
    rig.unordered += !order_covers(&checked->host, &checked->pinned_histories[i].used);
    order_use(&checked->pinned_histories[i], &checked->queues[command->queue], command->queue,
              true);
}

/* Returns the clock of the command's end. */
static order_clock check_order(const void *connection, const ph_command *command)
{
    pthread_mutex_lock(&lock);
    checked_connection *checked = connection_of(connection);
    order_clock *clock = &checked->queues[command->queue];
    for (unsigned i = 0; i < command->after_count && !rig.ignores_waits; i++)
        order_join(clock, &((const checked_event *)command->after[i])->clock);
    order_start(clock, command->queue, &checked->host);
    if (ph_runs_kernels(command->queue)) {
        has_launched[command->kernel] = true;
        for (unsigned i = 0; i < PH_KERNELS[command->kernel].buffer_count; i++)
            check_use(command->buffers[i], clock, command,
                      order_kernel_writes(command->program, command->kernel, i));
    } else {
        check_use(command->memory, clock, command, command->queue == PH_UPLOAD);
        check_pinned(checked, command);
    }
    const order_clock end = *clock;
    pthread_mutex_unlock(&lock);
    return end;
}

static ph_status submit_inner(void *connection, const ph_command *command, void **event,
                              ph_error *error)
{
    ph_command inner = *command;
    inner.after_count = 0;
    for (unsigned i = 0; i < command->after_count; i++) {
        void *after = ((const checked_event *)command->after[i])->inner;
        if (after)
            inner.after[inner.after_count++] = after;
    }
    if (rig.skips_kernels && ph_runs_kernels(command->queue))
        return PH_OK;
    return ph_opencl_driver.submit(connection, &inner, event, error);
}

static ph_status submit(void *connection, const ph_command *command, void **event, ph_error *error)
{
    void *inner = NULL;
    PH_TRY(count_call(FAULT_SUBMIT, error));
    PH_TRY(submit_inner(connection, command, &inner, error));
    checked_event *checked = *event = malloc(sizeof *checked);
    *checked = (checked_event){inner, check_order(connection, command)};
    rig.uploaded += command->queue == PH_UPLOAD ? command->size : 0;
    if (command->queue == PH_DOWNLOAD && rig.spoils_downloads) {
        ph_opencl_driver.drain(connection);
        memset(command->pinned, 0, command->size);
    }
    return PH_OK;
}

static ph_status finish(void *connection, void *event, ph_command_times *times, ph_error *error)
{
    const checked_event checked = *(const checked_event *)event;
    free(event);
    if (checked.inner)
        PH_TRY(ph_opencl_driver.finish(connection, checked.inner, times, error));
    PH_TRY(count_call(FAULT_FINISH, error));
    pthread_mutex_lock(&lock);
    order_join(&connection_of(connection)->host, &checked.clock);
    pthread_mutex_unlock(&lock);
    return PH_OK;
}

bool rig_has_launched(ph_kernel_id kernel)
{
    return has_launched[kernel];
}

uint64_t rig_unwiped_bytes(void)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < PH_LENGTH(allocations); i++)
        bytes += allocations[i].is_unwiped ? allocations[i].size : 0;
    return bytes;
}

static void note_activity(void *user, const ph_activity *activity)
{
    (void)user;
    if (activity->end < activity->start)
        abort();
    rig.reported[activity->kind]++;
    rig.traced_uploads += activity->kind == PH_UPLOAD ? activity->bytes : 0;
    rig.devices_used |= 1U << activity->device;
    if (activity->cause)
        ph_error_set(&rig.cause, "%s", activity->cause);
}

bool rig_can_run(void)
{
    ph_device_list list;
    ph_error error;
    if (ph_find_named_devices(&list, "opencl:0", &error) == PH_OK)
        return true;
    print_message("[  SKIPPED ] %s\n", error.message);
    return false;
}

ph_device_info rig_device(void)
{
    driver = ph_opencl_driver;
    driver.open = open_connection;
    driver.close = close_connection;
    driver.drain = drain;
    driver.allocate = allocate;
    driver.release = release;
    driver.submit = submit;
    driver.finish = finish;
    ph_device_list list;
    assert_ok(ph_find_named_devices(&list, "opencl:0", &(ph_error){0}));
    list.items[0].driver = &driver;
    return list.items[0];
}

void rig_open(subject *s, uint64_t budget, bool is_automatic, unsigned device_count)
{
    ph_device_list list = {.items = {rig_device()}, .count = 1};
    for (; list.count < device_count; list.count++)
        list.items[list.count] = list.items[0];
    const ph_device_pool_settings settings = {s->cpu - s->curve->id, budget, is_automatic, &list};
    assert_ok(ph_device_pool_create(&device_pool, &settings, &s->job.error));
    s->job.watcher.activity = note_activity;
}

void rig_close(void)
{
    assert_int_equal(rig.held, 0);
    ph_device_pool_destroy(device_pool);
    device_pool = NULL;
    assert_int_equal(rig.unordered, 0);
    memset(&rig, 0, sizeof rig);
}

const ph_backend *rig_backend(const subject *s)
{
    return ph_device_pool_backend(device_pool, s->curve->id);
}

ph_proving_key rig_key(subject *s, const chain *c)
{
    ph_proving_key key;
    assert_ok(chain_open_key(&key, c, rig_backend(s), &s->job));
    return key;
}

uint64_t chain_key_bytes(const chain *c)
{
    uint64_t bytes = 0;
    for (ph_key_part part = PH_PART_A; part < PH_PART_COUNT; part++)
        bytes += part == PH_PART_B_IN_G1 ? 0 : c->arrays[part].count * c->arrays[part].point_bytes;
    return bytes;
}

ph_proof cpu_proof(subject *s, const chain *c)
{
    ph_proving_key key;
    ph_proof proof;
    assert_ok(chain_open_key(&key, c, s->backend, &s->job));
    assert_ok(chain_prove(&proof, c, &key, false, &s->job));
    ph_proving_key_free(&key);
    return proof;
}

void assert_equal_to_cpu(subject *s, const chain *c, const ph_proving_key *key)
{
    const ph_proof expected = cpu_proof(s, c);
    ph_proof proof;
    if (chain_prove(&proof, c, key, false, &s->job) != PH_OK)
        fail_msg("%s", s->job.error.message);
    assert_memory_equal(&proof, &expected, sizeof proof);
}
