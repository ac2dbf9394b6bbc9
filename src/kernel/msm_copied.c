/* Each worker adds blocks of points into tables of its own. Then each piece of a table is joined
 * with the other workers' and summed, in one short task. */
#include "kernel/msm_copied.h"

#include "kernel/adder.h"
#include "kernel/windows.h"

enum { BLOCK = 256, NARROWEST_PIECE = 4, WIDEST_PIECE = 13 };

typedef struct {
    ph_scalar scalars[BLOCK];
    int32_t digits[BLOCK];
} block;

typedef struct {
    ph_point weighted; /* Of (k + 1) times the piece's bucket k. */
    ph_point plain;
} piece_sums;

typedef struct {
    const ph_affine_kernel *kernel;
    const ph_group *group;
    const ph_scalar *modulus;
    ph_copies_shape shape;
    unsigned threads;
    unsigned piece_width; /* A piece has as many buckets as a window of this width. */
    const ph_copied_input *inputs;

    uint8_t *adder_memory; /* These four have a part for each worker. */
    ph_adder **adders;
    block *blocks;
    ph_buckets buckets;
    piece_sums *sums;
    ph_point *terms; /* Two for each table. */
    unsigned *shifts;
} msm;

/* Every thread gets a piece, unless the pieces would be tiny. */
static unsigned choose_piece_width(ph_copies_shape shape, unsigned threads)
{
    const unsigned width = ph_bit_length(ph_copies_buckets(shape) / threads);
    return (unsigned)ph_min(ph_max(width, NARROWEST_PIECE), ph_min(shape.width, WIDEST_PIECE));
}

static msm describe(const ph_cpu *cpu, ph_group_id group, ph_copies_shape shape, const ph_job *job)
{
    return (msm){.kernel = cpu->affine[group],
                 .group = cpu->backend.curve->group[group],
                 .modulus = &cpu->backend.curve->fr->modulus,
                 .shape = shape,
                 .threads = ph_job_threads(job),
                 .piece_width = choose_piece_width(shape, ph_job_threads(job))};
}

static size_t piece_size(const msm *m)
{
    return ph_power_of_two(m->piece_width - 1);
}

static size_t piece_count(const msm *m)
{
    return ph_copies_buckets(m->shape) / piece_size(m);
}

static size_t lay_out(msm *m, void *memory)
{
    ph_arena arena = {.base = memory};
    const size_t buckets = m->threads * ph_copies_buckets(m->shape);
    const size_t terms = (size_t)2 * m->shape.table_count;
    m->adder_memory = ph_arena_take(&arena, m->threads, ph_adder_bytes(m->kernel));
    m->adders = ph_arena_take(&arena, m->threads, sizeof(ph_adder *));
    m->blocks = ph_arena_take(&arena, m->threads, sizeof *m->blocks);
    m->sums = ph_arena_take(&arena, piece_count(m), sizeof *m->sums);
    m->terms = ph_arena_take(&arena, terms, sizeof *m->terms);
    m->shifts = ph_arena_take(&arena, terms, sizeof *m->shifts);
    m->buckets.states = ph_arena_take(&arena, buckets, sizeof *m->buckets.states);
    m->buckets.points = ph_arena_take(&arena, buckets, m->kernel->point_bytes);
    return arena.used;
}

static uint64_t blocks_in(const ph_copied_input *input)
{
    return ph_divide_up(input->scalars.count, BLOCK);
}

/* The worker's batch stays unfinished, for its next block to fill. */
static ph_status add_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const msm *m = context;
    const ph_copied_input *input = m->inputs;
    for (; index >= blocks_in(input); input++)
        index -= blocks_in(input);
    const uint64_t first = index * BLOCK;
    const size_t count = ph_min(BLOCK, input->scalars.count - first);
    block *own = &m->blocks[worker];
    ph_scalars_read(&input->scalars, own->scalars, first, count);
    for (size_t i = 0; i < count; i++) {
        ph_scalar scalar = input->copies->is_finite[first + i] ? own->scalars[i] : (ph_scalar){{0}};
        const bool is_folded = ph_fold_scalar(&scalar, m->modulus);
        own->scalars[i] = ph_prepare_digits(&scalar, is_folded);
    }
    const ph_copies_shape shape = m->shape;
    const size_t table_size = ph_copies_buckets(shape) / shape.table_count;
    for (unsigned k = 0, position = 0; position <= PH_LONGEST_FOLDED;
         k++, position += shape.width) {
        const ph_window window = {position,
                                  (unsigned)ph_min(shape.width, PH_LONGEST_FOLDED + 1 - position)};
        for (size_t i = 0; i < count; i++)
            own->digits[i] = ph_digit(&own->scalars[i], window);
        const size_t table = worker * shape.table_count + k % shape.table_count;
        const uint64_t place = k / shape.table_count * input->scalars.count + first;
        ph_adder_add_digits(m->adders[worker], table * table_size,
                            input->copies->points + place * m->kernel->point_bytes, own->digits,
                            count);
    }
    return PH_OK;
}

static ph_status finish_adder(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    ph_adder_finish(((const msm *)context)->adders[index]);
    return PH_OK;
}

static ph_status sum_piece(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const msm *m = context;
    ph_adder *adder = m->adders[worker];
    const size_t size = piece_size(m);
    const size_t first = index * size;
    for (unsigned other = 1; other < m->threads; other++) {
        for (size_t i = first; i < first + size; i++) {
            const size_t theirs = i + other * ph_copies_buckets(m->shape);
            if (m->buckets.states[theirs] != PH_BUCKET_EMPTY)
                ph_adder_add(adder, (uint32_t)i, ph_adder_bucket(adder, theirs), false);
        }
    }
    ph_adder_finish(adder);
    for (size_t half = size / 2; half > 0; half /= 2) {
        ph_adder_fold(adder, first, size, half, 0, half);
        ph_adder_finish(adder);
    }
    m->sums[index] = (piece_sums){0};
    ph_adder_weigh(adder, &m->sums[index].weighted, m->group, first, m->piece_width);
    ph_adder_read(adder, &m->sums[index].plain, first, 1);
    return PH_OK;
}

/* Each piece was summed as if it came first in its table. So piece i still needs its plain sum,
 * times i, times the size of a piece. */
static ph_status sum_table(void *context, uint64_t table, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const msm *m = context;
    const size_t count = piece_count(m) / m->shape.table_count;
    const piece_sums *sums = &m->sums[table * count];
    ph_point *weighted = &m->terms[2 * table];
    ph_point *more = weighted + 1;
    ph_point above = {{0}};
    *weighted = sums[0].weighted;
    *more = above;
    for (size_t i = count - 1; i > 0; i--) {
        ph_point_add_var(m->group, weighted, weighted, &sums[i].weighted);
        ph_point_add_var(m->group, &above, &above, &sums[i].plain);
        ph_point_add_var(m->group, more, more, &above);
    }
    explicit_bzero(&above, sizeof above);
    m->shifts[2 * table] = (unsigned)table * m->shape.width;
    m->shifts[2 * table + 1] = m->shifts[2 * table] + m->piece_width - 1;
    return PH_OK;
}

static ph_status add_and_sum(msm *m, ph_point *sum, size_t input_count, ph_job *job)
{
    const size_t tables = m->shape.table_count;
    uint64_t blocks = 0;
    for (size_t i = 0; i < input_count; i++) {
        assert(memcmp(&m->inputs[i].copies->shape, &m->shape, sizeof m->shape) == 0);
        blocks += blocks_in(&m->inputs[i]);
    }
    memset(m->buckets.states, PH_BUCKET_EMPTY,
           m->threads * ph_copies_buckets(m->shape) * sizeof *m->buckets.states);
    for (unsigned i = 0; i < m->threads; i++)
        m->adders[i] =
            ph_adder_start(m->adder_memory + i * ph_adder_bytes(m->kernel), m->kernel, m->buckets);
    ph_job_expect(job, blocks + m->threads + piece_count(m) + tables);
    PH_TRY(ph_job_run(job, blocks, add_block, m));
    PH_TRY(ph_job_run(job, m->threads, finish_adder, m));
    PH_TRY(ph_job_run(job, piece_count(m), sum_piece, m));
    PH_TRY(ph_job_run(job, tables, sum_table, m));
    m->group->shifted_sum_var(sum, m->terms, m->shifts, 2 * tables);
    return PH_OK;
}

ph_status ph_msm_copied(const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                        const ph_copied_input *inputs, size_t input_count, ph_job *job)
{
    msm m = describe(cpu, group, inputs->copies->shape, job);
    m.inputs = inputs;
    PH_TRY(ph_scratch_take(&job->scratch, lay_out(&m, NULL), &job->error));
    lay_out(&m, job->scratch.buffer.data);
    const ph_status status = add_and_sum(&m, sum, input_count, job);
    ph_scratch_release(&job->scratch);
    return status;
}

size_t ph_msm_copied_bytes(const ph_cpu *cpu, ph_group_id group, ph_copies_shape shape,
                           const ph_job *job)
{
    msm m = describe(cpu, group, shape, job);
    return lay_out(&m, NULL);
}
