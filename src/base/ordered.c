/* Blocks go through a ring of slots. The thread that completes the oldest block takes it, and every
 * ready block after it. The other threads wait only if the ring is full. */
#include "base/ordered.h"

#include "base/integer.h"
#include "base/memory.h"

#include <pthread.h>

enum { SLOTS_PER_THREAD = 4 };

typedef struct {
    size_t length;
    bool is_ready;
    _Alignas(PH_CACHE_LINE) uint8_t block[];
} slot;

typedef struct {
    const ph_ordered_work *work;
    ph_buffer slots;
    size_t slot_count;
    pthread_mutex_t lock;
    pthread_cond_t slot_freed;
    uint64_t started;
    uint64_t taken;
    bool has_failed;
} ring;

static size_t slot_count(uint64_t count, const ph_job *job)
{
    return ph_min(count, (size_t)SLOTS_PER_THREAD * ph_job_threads(job));
}

static size_t slot_bytes(size_t block_bytes)
{
    return sizeof(slot) + ph_round_up(block_bytes, PH_CACHE_LINE);
}

static slot *slot_of(const ring *r, uint64_t index)
{
    return (slot *)((uint8_t *)r->slots.data +
                    index % r->slot_count * slot_bytes(r->work->block_bytes));
}

/* The lock is held on entry and on return, here and in the next function. */
static ph_status take_ready_blocks(ring *r, ph_error *error)
{
    for (slot *next; !r->has_failed && (next = slot_of(r, r->taken))->is_ready;) {
        pthread_mutex_unlock(&r->lock);
        const ph_status status = r->work->take(r->work->context, next->block, next->length, error);
        pthread_mutex_lock(&r->lock);
        PH_TRY(status);
        next->is_ready = false;
        r->taken++;
        pthread_cond_signal(&r->slot_freed);
    }
    return PH_OK;
}

static ph_status make_next_block(ring *r, unsigned worker, ph_error *error)
{
    while (!r->has_failed && r->started - r->taken == r->slot_count)
        pthread_cond_wait(&r->slot_freed, &r->lock);
    if (r->has_failed)
        return PH_OK;
    const uint64_t index = r->started++;
    slot *own = slot_of(r, index);
    pthread_mutex_unlock(&r->lock);
    const ph_status status =
        r->work->make(r->work->context, own->block, &own->length, index, worker, error);
    pthread_mutex_lock(&r->lock);
    PH_TRY(status);
    own->is_ready = true;
    return index == r->taken ? take_ready_blocks(r, error) : PH_OK;
}

/* The ring numbers the blocks itself. A cancelled job skips tasks, and a block that was skipped
 * would leave the threads behind it waiting. */
static ph_status run_task(void *context, uint64_t task, unsigned worker, ph_error *error)
{
    (void)task;
    ring *r = context;
    pthread_mutex_lock(&r->lock);
    const ph_status status = make_next_block(r, worker, error);
    if (status != PH_OK) {
        r->has_failed = true;
        pthread_cond_broadcast(&r->slot_freed);
    }
    pthread_mutex_unlock(&r->lock);
    return status;
}

ph_status ph_run_ordered(const ph_ordered_work *work, ph_job *job)
{
    ring r = {.work = work,
              .slot_count = slot_count(work->count, job),
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .slot_freed = PTHREAD_COND_INITIALIZER};
    PH_TRY(ph_buffer_create(&r.slots, r.slot_count, slot_bytes(work->block_bytes), &job->error));
    const ph_status status = ph_job_run(job, work->count, run_task, &r);
    pthread_cond_destroy(&r.slot_freed);
    pthread_mutex_destroy(&r.lock);
    ph_buffer_free(&r.slots);
    return status;
}

size_t ph_ordered_bytes(uint64_t count, size_t block_bytes, const ph_job *job)
{
    return slot_count(count, job) * slot_bytes(block_bytes);
}
