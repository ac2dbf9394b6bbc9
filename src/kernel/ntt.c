#include "kernel/ntt.h"

#include <assert.h>

enum { LOG_TASK_SIZE = 12, LOG_LARGEST_SINGLE_PASS = 3, SIDES = 3 };

typedef void pass_function(const ph_ntt_pass *pass, uint64_t column, void *block);

/* Passes over some vectors. */
typedef struct {
    const ph_ntt *ntt;
    ph_mont_scalar *vectors[SIDES];
    size_t vector_count;
    uint8_t *blocks; /* For each worker, a block for each vector. */

    /* The pass in progress. */
    ph_ntt_pass pass;
    pass_function *function; /* Null for the turn. */
} pass_run;

/* A single pass has one column, which would leave the other lanes and threads idle. */
static unsigned count_passes(unsigned log_size)
{
    const unsigned fewest = log_size > LOG_LARGEST_SINGLE_PASS ? 2 : 1;
    return (unsigned)ph_max(fewest, ph_divide_up(log_size, PH_NTT_MOST_LOG_ROWS));
}

static unsigned most_log_rows(const ph_ntt *ntt)
{
    return (unsigned)ph_divide_up(ntt->log_size, ntt->pass_count);
}

static size_t block_bytes(const ph_ntt *ntt)
{
    return ph_round_up(ntt->kernel->row_bytes << most_log_rows(ntt), PH_CACHE_LINE);
}

static ph_ntt describe(const ph_cpu *cpu, unsigned log_size)
{
    return (ph_ntt){.kernel = cpu->ntt,
                    .field = cpu->backend.curve->fr,
                    .log_size = log_size,
                    .pass_count = count_passes(log_size)};
}

static size_t lay_out(ph_ntt *ntt, void *twiddles[2], unsigned threads)
{
    ph_arena arena = {.base = ntt->memory.data};
    for (int i = 0; i < 2; i++)
        twiddles[i] = ph_arena_take(&arena, ph_power_of_two(most_log_rows(ntt)) / 2,
                                    ntt->kernel->twiddle_bytes);
    ntt->scales = ph_arena_take(&arena, ph_power_of_two(ntt->log_size / ntt->pass_count),
                                ntt->kernel->twiddle_bytes);
    ntt->blocks = ph_arena_take(&arena, threads, block_bytes(ntt));
    return arena.used;
}

static void fill_squares(ph_squares *squares, const ph_scalar_field *field, const ph_mont_scalar *x)
{
    ph_mont_scalar *powers = squares->to_the_2_to_the;
    powers[0] = *x;
    for (size_t i = 1; i < PH_LENGTH(squares->to_the_2_to_the); i++)
        field->mont_mul(&powers[i], &powers[i - 1], &powers[i - 1]);
}

static void fill_direction(const ph_ntt *ntt, ph_ntt_direction *direction,
                           const ph_mont_scalar *root, void *twiddles)
{
    const unsigned log_order = most_log_rows(ntt);
    fill_squares(&direction->root, ntt->field, root);
    ntt->kernel->make_twiddles(twiddles, &ntt->field->one,
                               &direction->root.to_the_2_to_the[ntt->log_size - log_order],
                               ph_power_of_two(log_order) / 2);
    direction->twiddles = twiddles;
    direction->log_twiddle_order = log_order;
}

#ifndef NDEBUG
/* Whether the root has order 2^log_size, and no less. */
static bool has_full_order(const ph_ntt *ntt, const ph_ntt_direction *direction)
{
    const ph_mont_scalar *powers = direction->root.to_the_2_to_the;
    return ph_mont_equal(&powers[ntt->log_size], &ntt->field->one) &&
           (ntt->log_size == 0 || !ph_mont_equal(&powers[ntt->log_size - 1], &ntt->field->one));
}
#endif

ph_status ph_ntt_create(ph_ntt *ntt, const ph_cpu *cpu, unsigned log_size,
                        const ph_mont_scalar *root, ph_job *job)
{
    assert(log_size <= PH_NTT_MOST_LOG_SIZE);
    const unsigned threads = ph_job_threads(job);
    *ntt = (ph_ntt){0};
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, ph_ntt_bytes(cpu, log_size, threads), 1, &job->error));
    *ntt = describe(cpu, log_size);
    ntt->memory = memory;
    void *twiddles[2];
    lay_out(ntt, twiddles, threads);
    const ph_mont_scalar inverse_root = ph_mont_inverse_var(ntt->field, root);
    fill_direction(ntt, &ntt->forward, root, twiddles[0]);
    fill_direction(ntt, &ntt->inverse, &inverse_root, twiddles[1]);
    assert(has_full_order(ntt, &ntt->forward) && has_full_order(ntt, &ntt->inverse));
    return PH_OK;
}

void ph_ntt_free(ph_ntt *ntt)
{
    ph_buffer_free(&ntt->memory);
}

size_t ph_ntt_bytes(const ph_cpu *cpu, unsigned log_size, unsigned threads)
{
    ph_ntt ntt = describe(cpu, log_size);
    void *twiddles[2];
    return lay_out(&ntt, twiddles, threads);
}

/* Passes are numbered from stride 1 up. */
static ph_ntt_pass pass_at(const ph_ntt *ntt, unsigned index)
{
    assert(index < ntt->pass_count);
    const unsigned log_stride = index * ntt->log_size / ntt->pass_count;
    const unsigned log_rows = (index + 1) * ntt->log_size / ntt->pass_count - log_stride;
    return (ph_ntt_pass){.log_size = ntt->log_size, .log_rows = log_rows, .log_stride = log_stride};
}

static uint64_t column_count(const ph_ntt_pass *pass)
{
    return ph_power_of_two(pass->log_size - pass->log_rows);
}

static uint64_t columns_per_task(const ph_ntt *ntt, const ph_ntt_pass *pass)
{
    const unsigned log_task_size = (unsigned)ph_min(LOG_TASK_SIZE, ph_max(ntt->log_size, 3) - 3);
    return ph_max(ph_power_of_two(log_task_size) >> pass->log_rows, ntt->kernel->lanes);
}

static uint64_t task_count(const ph_ntt *ntt, const ph_ntt_pass *pass)
{
    return ph_divide_up(column_count(pass), columns_per_task(ntt, pass));
}

static bool takes_all_vectors(const pass_run *run)
{
    const ph_ntt_kernel *kernel = run->ntt->kernel;
    return run->function == kernel->split_product || run->function == kernel->merge_difference;
}

static ph_status run_columns(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const pass_run *run = context;
    const ph_ntt *ntt = run->ntt;
    void *block = run->blocks + worker * run->vector_count * block_bytes(ntt);
    ph_ntt_pass pass = run->pass;
    pass.vectors[0] = run->vectors[index / task_count(ntt, &pass)];
    const uint64_t share = columns_per_task(ntt, &pass);
    const uint64_t first = index % task_count(ntt, &pass) * share;
    const uint64_t end = ph_min(first + share, column_count(&pass));
    for (uint64_t column = first; column < end; column += ntt->kernel->lanes) {
        if (run->function)
            run->function(&pass, column, block);
        else
            ntt->kernel->turn(&pass, &(ph_ntt_turn){&ntt->forward, ntt->scales}, column, block);
    }
    return PH_OK;
}

static ph_status run_pass(pass_run *run, unsigned index, pass_function *function,
                          const ph_ntt_direction *direction, const ph_squares *shift, ph_job *job)
{
    const ph_ntt *ntt = run->ntt;
    run->function = function;
    run->pass = pass_at(ntt, index);
    memcpy(run->pass.vectors, run->vectors, sizeof run->vectors);
    run->pass.direction = direction;
    run->pass.shift = shift;
    assert(run->pass.log_rows <= direction->log_twiddle_order &&
           run->pass.log_rows <= PH_NTT_MOST_LOG_ROWS);
    assert(function || run->pass.log_stride == 0);
    assert(ph_mont_are_reduced_var(ntt->field, run->vectors[0], ph_power_of_two(ntt->log_size)));
    const uint64_t rounds = takes_all_vectors(run) ? 1 : run->vector_count;
    return ph_job_run(job, rounds * task_count(ntt, &run->pass), run_columns, run);
}

ph_status ph_ntt_to_reversed(const ph_ntt *ntt, ph_mont_scalar *values,
                             const ph_ntt_direction *direction, ph_job *job)
{
    pass_run run = {ntt, {values}, 1, .blocks = ntt->blocks};
    for (unsigned i = ntt->pass_count; i-- > 0;)
        PH_TRY(run_pass(&run, i, ntt->kernel->split, direction, NULL, job));
    return PH_OK;
}

/* Coefficient j needs the factor shift^j. Each forward pass applies the part of it that belongs to
 * the digit of j which that pass transforms. The widest passes are `first` and `last`. */
static ph_status move_to_coset(pass_run *run, const ph_mont_scalar *shift, pass_function *first,
                               pass_function *last, ph_job *job)
{
    const ph_ntt *ntt = run->ntt;
    const ph_mont_scalar size = ph_mont_from_u64(ntt->field, ph_power_of_two(ntt->log_size));
    const ph_mont_scalar scale = ph_mont_inverse_var(ntt->field, &size);
    const unsigned log_rows = pass_at(ntt, 0).log_rows;
    const unsigned widest = ntt->pass_count - 1;
    ph_squares squares;
    fill_squares(&squares, ntt->field, shift);
    ntt->kernel->make_twiddles(ntt->scales, &scale,
                               &squares.to_the_2_to_the[ntt->log_size - log_rows],
                               ph_power_of_two(log_rows));
    for (unsigned i = widest; i > 0; i--)
        PH_TRY(run_pass(run, i, i < widest ? ntt->kernel->split : first, &ntt->inverse, NULL, job));
    PH_TRY(run_pass(run, 0, NULL, &ntt->inverse, NULL, job));
    for (unsigned i = 1; i <= widest; i++)
        PH_TRY(
            run_pass(run, i, i < widest ? ntt->kernel->merge : last, &ntt->forward, &squares, job));
    return PH_OK;
}

ph_status ph_ntt_shift(const ph_ntt *ntt, ph_mont_scalar *values, const ph_mont_scalar *shift,
                       ph_job *job)
{
    pass_run run = {ntt, {values}, 1, .blocks = ntt->blocks};
    return move_to_coset(&run, shift, ntt->kernel->split, ntt->kernel->merge, job);
}

ph_status ph_ntt_coset_difference(const ph_ntt *ntt, ph_mont_scalar *a, ph_mont_scalar *b,
                                  ph_mont_scalar *spare, const ph_mont_scalar *shift, ph_job *job)
{
    assert(ntt->pass_count > 1);
    ph_buffer blocks;
    PH_TRY(ph_buffer_create(&blocks, ph_job_threads(job), SIDES * block_bytes(ntt), &job->error));
    const ph_ntt_pass widest = pass_at(ntt, ntt->pass_count - 1);
    ph_job_expect(job, SIDES * ph_ntt_shift_steps(ntt) -
                           (uint64_t)2 * (SIDES - 1) * task_count(ntt, &widest));
    pass_run run = {ntt, {a, b, spare}, SIDES, .blocks = blocks.data};
    const ph_status status =
        move_to_coset(&run, shift, ntt->kernel->split_product, ntt->kernel->merge_difference, job);
    ph_buffer_free(&blocks);
    return status;
}

size_t ph_ntt_coset_difference_bytes(const ph_cpu *cpu, unsigned log_size, unsigned threads)
{
    const ph_ntt ntt = describe(cpu, log_size);
    return (size_t)threads * SIDES * block_bytes(&ntt);
}

uint64_t ph_ntt_shift_steps(const ph_ntt *ntt)
{
    uint64_t steps = 0;
    for (unsigned i = 0; i < ntt->pass_count; i++) {
        const ph_ntt_pass pass = pass_at(ntt, i);
        steps += (i == 0 ? 1 : 2) * task_count(ntt, &pass);
    }
    return steps;
}
