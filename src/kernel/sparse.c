#include "kernel/sparse.h"

#include "kernel/short_sums.h"
#include "kernel/windows.h"

#include <stdlib.h>

/* Every part of a sum that is found by itself needs its own doublings, so a worker gathers many
 * more terms than it multiplies at a time. */
enum { PRODUCTS = 2048, LEAN_PRODUCTS = 256, GATHERED_PER_PRODUCT = 8 };

typedef struct ph_sparse_worker {
    _Alignas(PH_CACHE_LINE) size_t term_count;
    ph_sum_term *terms;
    uint8_t *points; /* Packed while they are gathered, and then in the kernel's form. */
    ph_short_sums partial;
    uint8_t *exchanged; /* Points on their way to or from the shared sums. */
} worker_state;

static size_t lay_out(ph_sparse *s, const ph_cpu *cpu, ph_group_id group, uint32_t sum_count,
                      const ph_job *job)
{
    const size_t products = job->is_lean ? LEAN_PRODUCTS : PRODUCTS;
    s->group = cpu->backend.curve->group[group];
    s->kernel = cpu->affine[group];
    s->modulus = &cpu->backend.curve->fr->modulus;
    s->gather_capacity = products * GATHERED_PER_PRODUCT;
    ph_arena arena = {.base = s->memory.data};
    s->workers = ph_arena_take(&arena, ph_job_threads(job), sizeof *s->workers);
    for (unsigned i = 0; i < ph_job_threads(job); i++) {
        worker_state w = {0};
        w.terms = ph_arena_take(&arena, s->gather_capacity, sizeof *w.terms);
        w.points = ph_arena_take(&arena, s->gather_capacity, s->kernel->point_bytes);
        w.exchanged = ph_arena_take(&arena, products, s->kernel->point_bytes);
        ph_short_sums_lay_out(&w.partial, &arena, s->group, s->kernel, products);
        if (s->workers)
            s->workers[i] = w;
    }
    s->sums = ph_arena_take(&arena, sum_count, s->group->point_bytes);
    return arena.used;
}

size_t ph_sparse_bytes(const ph_cpu *cpu, ph_group_id group, uint32_t sum_count, const ph_job *job)
{
    ph_sparse s = {0};
    const size_t own = lay_out(&s, cpu, group, sum_count, job);
    return own + ph_job_threads(job) * s.gather_capacity * 2 * sizeof(void *); /* For qsort. */
}

ph_status ph_sparse_create(ph_sparse *sparse, const ph_cpu *cpu, ph_group_id group,
                           uint32_t sum_count, ph_job *job)
{
    *sparse = (ph_sparse){.lock = PTHREAD_MUTEX_INITIALIZER};
    PH_TRY(ph_buffer_create(&sparse->memory, lay_out(sparse, cpu, group, sum_count, job), 1,
                            &job->error));
    lay_out(sparse, cpu, group, sum_count, job);
    return PH_OK;
}

void ph_sparse_free(ph_sparse *sparse)
{
    pthread_mutex_destroy(&sparse->lock);
    ph_buffer_free(&sparse->memory);
}

/* Stores each partial sum whose shared one is infinity. The others take the shared one away
 * instead, into `exchanged`, and keep their buckets. Returns whether there were any of those. */
static bool exchange(ph_sparse *s, worker_state *w)
{
    const size_t size = s->group->point_bytes;
    uint16_t *states = w->partial.adder->buckets.states;
    bool has_taken = false;
    ph_adder_read(w->partial.adder, w->exchanged, 0, w->partial.count);
    pthread_mutex_lock(&s->lock);
    for (size_t i = 0; i < w->partial.count; i++) {
        uint8_t *own = w->exchanged + i * size;
        uint8_t *shared = s->sums + w->partial.ids[i] * size;
        if (states[i] == PH_BUCKET_EMPTY)
            continue;
        if (ph_is_zero(shared, size)) {
            memcpy(shared, own, size);
            states[i] = PH_BUCKET_EMPTY;
        } else {
            memcpy(own, shared, size);
            memset(shared, 0, size);
            has_taken = true;
        }
    }
    pthread_mutex_unlock(&s->lock);
    return has_taken;
}

/* Adds a worker's partial sums to the shared ones, with no arithmetic under the lock. */
static void hand_over(ph_sparse *s, worker_state *w)
{
    ph_adder *adder = w->partial.adder;
    while (exchange(s, w)) {
        s->kernel->enter(w->exchanged, w->exchanged, w->partial.count);
        for (uint32_t i = 0; i < w->partial.count; i++) {
            if (adder->buckets.states[i] != PH_BUCKET_EMPTY)
                ph_adder_add(adder, i, w->exchanged + i * s->kernel->point_bytes, false);
        }
        ph_adder_finish(adder);
    }
}

static int compare_terms(const void *left, const void *right)
{
    const ph_sum_term *a = left;
    const ph_sum_term *b = right;
    if (a->sum != b->sum)
        return a->sum < b->sum ? -1 : 1;
    return memcmp(&a->scalar, &b->scalar, sizeof a->scalar);
}

static void flush(ph_sparse *s, worker_state *w)
{
    s->kernel->enter(w->points, w->points, w->term_count);
    qsort(w->terms, w->term_count, sizeof *w->terms, compare_terms);
    for (size_t done = 0; done < w->term_count;) {
        done += ph_short_sums_find(&w->partial, w->terms + done, w->term_count - done, w->points);
        hand_over(s, w);
    }
    w->term_count = 0;
}

void ph_sparse_add(ph_sparse *sparse, unsigned worker, uint32_t sum, ph_scalar scalar,
                   const void *point)
{
    if (ph_scalar_is_zero(&scalar) || ph_point_is_infinity_var(sparse->group, point))
        return;
    worker_state *w = &sparse->workers[worker];
    const size_t index = w->term_count++;
    const bool negate = ph_fold_scalar(&scalar, sparse->modulus);
    w->terms[index] = (ph_sum_term){scalar, sum, index & INT32_MAX, negate};
    memcpy(w->points + index * sparse->group->point_bytes, point, sparse->group->point_bytes);
    if (w->term_count == sparse->gather_capacity)
        flush(sparse, w);
}

static ph_status flush_worker(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    ph_sparse *sparse = context;
    flush(sparse, &sparse->workers[index]);
    return PH_OK;
}

ph_status ph_sparse_finish(ph_sparse *sparse, ph_job *job)
{
    return ph_job_run(job, ph_job_threads(job), flush_worker, sparse);
}
