#include "gpu/rig.h"

#include <pthread.h>
#include <stdlib.h>

rig_state rig;
static ph_driver driver;
static ph_device_pool *device_pool;

typedef struct {
    ph_device_handle handle;
    size_t size;
} allocation;

static allocation allocations[4096];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static ph_status count_call(fault kind, ph_error *error)
{
    return ++rig.calls[kind] == rig.failing_call[kind] ? ph_fail(error, PH_DEVICE_ERROR, "planted")
                                                       : PH_OK;
}

static ph_status open_connection(void **connection, uint64_t *free_bytes,
                                 const ph_device_info *device, ph_error *error)
{
    PH_TRY(count_call(FAULT_OPEN, error));
    return ph_opencl_driver.open(connection, free_bytes, device, error);
}

/* Returns the size that the entry had. */
static size_t replace_allocation(void *object, allocation replacement)
{
    pthread_mutex_lock(&lock);
    allocation *entry = allocations;
    while (entry->handle.object != object)
        entry++;
    const size_t size = entry->size;
    *entry = replacement;
    pthread_mutex_unlock(&lock);
    return size;
}

static ph_status allocate(void *connection, ph_device_handle *memory, size_t size, ph_error *error)
{
    PH_TRY(count_call(FAULT_ALLOCATE, error));
    PH_TRY(ph_opencl_driver.allocate(connection, memory, size, error));
    replace_allocation(NULL, (allocation){*memory, size});
    rig.held += size;
    rig.peak = ph_max(rig.peak, rig.held);
    return PH_OK;
}

static void release(void *connection, ph_device_handle memory)
{
    rig.held -= replace_allocation(memory.object, (allocation){0});
    ph_opencl_driver.release(connection, memory);
}

static ph_status submit(void *connection, const ph_command *command, void **event, ph_error *error)
{
    PH_TRY(count_call(FAULT_SUBMIT, error));
    PH_TRY(ph_opencl_driver.submit(connection, command, event, error));
    rig.uploaded += command->queue == PH_UPLOAD ? command->size : 0;
    if (command->queue == PH_DOWNLOAD && rig.spoils_downloads) {
        ph_opencl_driver.drain(connection);
        memset(command->pinned, 0, command->size);
    }
    return PH_OK;
}

static ph_status finish(void *connection, void *event, ph_command_times *times, ph_error *error)
{
    PH_TRY(ph_opencl_driver.finish(connection, event, times, error));
    return count_call(FAULT_FINISH, error);
}

static void note_activity(void *user, const ph_activity *activity)
{
    (void)user;
    if (activity->end < activity->start)
        abort();
    rig.reported[activity->kind]++;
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

void rig_open(subject *s, uint64_t budget, bool is_automatic, unsigned device_count)
{
    driver = ph_opencl_driver;
    driver.open = open_connection;
    driver.allocate = allocate;
    driver.release = release;
    driver.submit = submit;
    driver.finish = finish;
    ph_device_list list;
    assert_ok(ph_find_named_devices(&list, "opencl:0", &s->job.error));
    list.items[0].driver = &driver;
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
    memset(&rig, 0, sizeof rig);
}

ph_proving_key rig_key(subject *s, const chain *c)
{
    ph_proving_key key;
    assert_ok(chain_open_key(&key, c, ph_device_pool_backend(device_pool, s->curve->id), &s->job));
    return key;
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
