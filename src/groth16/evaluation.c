/* Any row may use any wire, so the shared sums need locks. Each worker first gathers terms in a
 * small direct-mapped cache, so a wire that many rows use, such as the constant, seldom takes one.
 */
#include "groth16/evaluation.h"

#include "groth16/random.h"

#include <pthread.h>

enum { SIDES = 3, ROW_BLOCK = 128, CACHED_WIRES = 1024 };
/* Neighbouring wires share a lock, which therefore stays in one core's cache for a while. */
enum { WIRES_PER_LOCK = 64, LOCK_COUNT = 1024 };

typedef struct {
    _Alignas(PH_CACHE_LINE) pthread_mutex_t mutex;
} lock;

typedef struct {
    ph_scalar sums[CACHED_WIRES];
    uint32_t tags[CACHED_WIRES]; /* A wire's number over CACHED_WIRES, plus one. Zero if unused. */
} cache;

typedef struct evaluation evaluation;

typedef struct {
    _Alignas(PH_CACHE_LINE) const evaluation *shared;
    uint64_t first_row; /* The rows that have their weights here. */
    uint64_t end_row;
    ph_scalar weights[ROW_BLOCK];
    cache caches[SIDES];
} worker_state;

struct evaluation {
    const ph_side_target *targets;
    const ph_constraint_source *source;
    const ph_basis *row_basis;
    lock *locks;
    worker_state *workers;
};

static size_t lay_out(evaluation *e, void *memory, const ph_job *job)
{
    ph_arena arena = {.base = memory};
    e->locks = ph_arena_take(&arena, LOCK_COUNT, sizeof *e->locks);
    e->workers = ph_arena_take(&arena, ph_job_threads(job), sizeof *e->workers);
    return arena.used;
}

/* A row's weight is its Lagrange polynomial at the secret point. */
static const ph_scalar *weight_of(worker_state *w, uint64_t row)
{
    if (row < w->first_row || row >= w->end_row) {
        const ph_scalar_source weights = ph_basis_scalars(w->shared->row_basis);
        w->first_row = row;
        w->end_row = ph_min(row + ROW_BLOCK, weights.count);
        ph_scalars_read(&weights, w->weights, row, w->end_row - row);
    }
    return &w->weights[row - w->first_row];
}

static void evict(const evaluation *e, cache *from, size_t side, size_t place)
{
    if (from->tags[place] == 0)
        return;
    const size_t wire = (size_t)(from->tags[place] - 1) * CACHED_WIRES + place;
    ph_scalar *sum = &e->targets[side].sums[wire];
    pthread_mutex_t *mutex = &e->locks[wire / WIRES_PER_LOCK % LOCK_COUNT].mutex;
    pthread_mutex_lock(mutex);
    e->row_basis->field->add(sum, sum, &from->sums[place]);
    pthread_mutex_unlock(mutex);
}

static void add_term(worker_state *w, size_t side, uint32_t wire, const ph_scalar *term)
{
    cache *own = &w->caches[side];
    const size_t place = wire % CACHED_WIRES;
    const uint32_t tag = wire / CACHED_WIRES + 1;
    if (own->tags[place] == tag) {
        w->shared->row_basis->field->add(&own->sums[place], &own->sums[place], term);
        return;
    }
    evict(w->shared, own, side, place);
    own->tags[place] = tag;
    own->sums[place] = *term;
}

/* Kept out of line, so that ph_wipe_stack reaches its variables. */
static __attribute__((noinline)) ph_status add_row(void *context, uint64_t row,
                                                   const ph_terms sides[3], ph_error *error)
{
    (void)error;
    worker_state *w = context;
    const ph_scalar_field *field = w->shared->row_basis->field;
    ph_mont_scalar row_weight;
    field->to_montgomery(&row_weight, weight_of(w, row));
    for (size_t side = 0; side < SIDES; side++) {
        const ph_side_target *target = &w->shared->targets[side];
        ph_mont_scalar weight = row_weight;
        if (target->factor)
            field->mont_mul(&weight, &weight, target->factor);
        for (size_t i = 0; target->sums && i < sides[side].count; i++) {
            ph_scalar term = ph_term_coefficient(&sides[side], i);
            field->mixed_mul(&term, &term, &weight);
            add_term(w, side, ph_term_wire(&sides[side], i), &term);
        }
    }
    return PH_OK;
}

static ph_status add_piece(void *context, uint64_t index, unsigned worker, ph_job *job)
{
    const evaluation *e = context;
    worker_state *w = &e->workers[worker];
    w->shared = e;
    const ph_status status = ph_constraints_visit_piece(e->source, index, add_row, w, job);
    ph_wipe_stack();
    return status;
}

static ph_status add_public_rows(const evaluation *e, ph_error *error)
{
    uint8_t record[PH_TERM_BYTES] = {[sizeof(uint32_t)] = 1};
    const ph_terms sides[SIDES] = {{record, PH_TERM_BYTES, 1}};
    e->workers[0].shared = e;
    for (uint32_t wire = 0; wire <= e->source->public_count; wire++) {
        memcpy(record, &wire, sizeof wire);
        PH_TRY(add_row(&e->workers[0], e->source->constraint_count + wire, sides, error));
    }
    return PH_OK;
}

static ph_status empty_caches(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const evaluation *e = context;
    for (size_t side = 0; side < SIDES; side++) {
        for (size_t place = 0; place < CACHED_WIRES; place++)
            evict(e, &e->workers[index].caches[side], side, place);
    }
    ph_wipe_stack();
    return PH_OK;
}

static ph_status evaluate(evaluation *e, ph_job *job)
{
    PH_TRY(ph_job_run_parts(job, ph_constraints_piece_count(e->source), add_piece, e));
    PH_TRY(add_public_rows(e, &job->error));
    return ph_job_run(job, ph_job_threads(job), empty_caches, e);
}

ph_status ph_evaluate_wires(const ph_side_target targets[3], const ph_constraint_source *source,
                            const ph_basis *row_basis, ph_job *job)
{
    evaluation e = {.targets = targets, .source = source, .row_basis = row_basis};
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, ph_evaluation_bytes(job), 1, &job->error));
    lay_out(&e, memory.data, job);
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_init(&e.locks[i].mutex, NULL);
    const ph_status status = evaluate(&e, job);
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_destroy(&e.locks[i].mutex);
    ph_buffer_free(&memory);
    ph_wipe_stack();
    return status;
}

size_t ph_evaluation_bytes(const ph_job *job)
{
    return lay_out(&(evaluation){0}, NULL, job);
}
