/* In each round, every table takes its windows of one chunk of scalars. Rounds and pieces of the
 * final sums are short, so that a job can pause between them. */
#include "kernel/msm_copied.h"

#include "kernel/adder.h"
#include "kernel/windows.h"

enum { BLOCK = 512, CHUNK = 32 * BLOCK, FOLDED_PER_TASK = 1 << 13 };

typedef struct {
    ph_scalar scalars[BLOCK];
    int32_t digits[BLOCK];
} block;

typedef struct {
    const ph_affine_kernel *kernel;
    const ph_group *group;
    const ph_scalar *modulus;
    ph_copies_shape shape;
    size_t table_size;
    const ph_copied_input *input; /* These two say what the round adds. */
    uint64_t first;
    size_t half; /* The size of the halves that are folded next. */

    uint8_t *adders; /* One of each for every worker. */
    block *blocks;
    ph_buckets buckets;
    ph_point *table_sums;
    unsigned *shifts;
} msm;

static msm describe(const ph_cpu *cpu, ph_group_id group, ph_copies_shape shape)
{
    return (msm){.kernel = cpu->affine[group],
                 .group = cpu->backend.curve->group[group],
                 .modulus = &cpu->backend.curve->fr->modulus,
                 .shape = shape,
                 .table_size = ph_power_of_two(shape.width - 1)};
}

static size_t lay_out(msm *m, void *memory, unsigned threads)
{
    ph_arena arena = {.base = memory};
    const size_t tables = m->shape.table_count;
    m->adders = ph_arena_take(&arena, threads, ph_adder_bytes(m->kernel));
    m->blocks = ph_arena_take(&arena, threads, sizeof *m->blocks);
    m->table_sums = ph_arena_take(&arena, tables, sizeof *m->table_sums);
    m->shifts = ph_arena_take(&arena, tables, sizeof *m->shifts);
    m->buckets.states = ph_arena_take(&arena, tables * m->table_size, sizeof *m->buckets.states);
    m->buckets.points = ph_arena_take(&arena, tables * m->table_size, m->kernel->point_bytes);
    return arena.used;
}

static ph_adder *start_adder(const msm *m, unsigned worker)
{
    return ph_adder_start(m->adders + worker * ph_adder_bytes(m->kernel), m->kernel, m->buckets);
}

static void add_block(const msm *m, ph_adder *adder, block *own, unsigned table, uint64_t first,
                      size_t count)
{
    const ph_copies *copies = m->input->copies;
    ph_scalars_read(&m->input->scalars, own->scalars, first, count);
    for (size_t i = 0; i < count; i++) {
        ph_scalar scalar = copies->is_finite[first + i] ? own->scalars[i] : (ph_scalar){{0}};
        const bool is_folded = ph_fold_scalar(&scalar, m->modulus);
        own->scalars[i] = ph_prepare_digits(&scalar, is_folded);
    }
    for (unsigned copy = 0; copy < m->shape.copy_count; copy++) {
        const unsigned position = (copy * m->shape.table_count + table) * m->shape.width;
        if (position > PH_LONGEST_FOLDED)
            break;
        const ph_window window = {
            position, (unsigned)ph_min(m->shape.width, PH_LONGEST_FOLDED + 1 - position)};
        for (size_t i = 0; i < count; i++)
            own->digits[i] = ph_digit(&own->scalars[i], window);
        const uint64_t place = copy * m->input->scalars.count + first;
        ph_adder_add_digits(adder, table * m->table_size,
                            copies->points + place * m->kernel->point_bytes, own->digits, count);
    }
}

static ph_status add_chunk(void *context, uint64_t table, unsigned worker, ph_error *error)
{
    (void)error;
    const msm *m = context;
    const uint64_t end = ph_min(m->first + CHUNK, m->input->scalars.count);
    ph_adder *adder = start_adder(m, worker);
    for (uint64_t first = m->first; first < end; first += BLOCK)
        add_block(m, adder, &m->blocks[worker], (unsigned)table, first, ph_min(BLOCK, end - first));
    ph_adder_finish(adder);
    return PH_OK;
}

static ph_status fold_piece(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const msm *m = context;
    const size_t pieces = m->half / FOLDED_PER_TASK;
    ph_adder *adder = start_adder(m, worker);
    ph_adder_fold(adder, index / pieces * m->table_size, m->table_size, m->half,
                  index % pieces * FOLDED_PER_TASK, FOLDED_PER_TASK);
    ph_adder_finish(adder);
    return PH_OK;
}

static ph_status sum_table(void *context, uint64_t table, unsigned worker, ph_error *error)
{
    (void)error;
    const msm *m = context;
    ph_adder *adder = start_adder(m, worker);
    for (size_t half = m->half; half > 0; half /= 2) {
        ph_adder_fold(adder, table * m->table_size, m->table_size, half, 0, half);
        ph_adder_finish(adder);
    }
    ph_adder_weigh(adder, &m->table_sums[table], m->group, table * m->table_size, m->shape.width);
    m->shifts[table] = (unsigned)table * m->shape.width;
    return PH_OK;
}

static ph_status add_and_sum(msm *m, ph_point *sum, const ph_copied_input *inputs,
                             size_t input_count, ph_job *job)
{
    const size_t tables = m->shape.table_count;
    uint64_t rounds = 1 + m->table_size / FOLDED_PER_TASK;
    for (size_t i = 0; i < input_count; i++)
        rounds += ph_divide_up(inputs[i].scalars.count, CHUNK);
    ph_job_expect(job, rounds * tables);
    for (m->input = inputs; m->input < inputs + input_count; m->input++) {
        assert(memcmp(&m->input->copies->shape, &m->shape, sizeof m->shape) == 0);
        for (m->first = 0; m->first < m->input->scalars.count; m->first += CHUNK)
            PH_TRY(ph_job_run(job, tables, add_chunk, m));
    }
    for (m->half = m->table_size / 2; m->half > FOLDED_PER_TASK; m->half /= 2)
        PH_TRY(ph_job_run(job, tables * (m->half / FOLDED_PER_TASK), fold_piece, m));
    PH_TRY(ph_job_run(job, tables, sum_table, m));
    m->group->shifted_sum_var(sum, m->table_sums, m->shifts, tables);
    return PH_OK;
}

ph_status ph_msm_copied(const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                        const ph_copied_input *inputs, size_t input_count, ph_job *job)
{
    msm m = describe(cpu, group, inputs->copies->shape);
    PH_TRY(ph_scratch_take(&job->scratch, lay_out(&m, NULL, ph_job_threads(job)), &job->error));
    lay_out(&m, job->scratch.buffer.data, ph_job_threads(job));
    memset(m.buckets.states, PH_BUCKET_EMPTY,
           m.shape.table_count * m.table_size * sizeof *m.buckets.states);
    const ph_status status = add_and_sum(&m, sum, inputs, input_count, job);
    ph_scratch_release(&job->scratch);
    return status;
}

size_t ph_msm_copied_bytes(const ph_cpu *cpu, ph_group_id group, ph_copies_shape shape,
                           const ph_job *job)
{
    msm m = describe(cpu, group, shape);
    return lay_out(&m, NULL, ph_job_threads(job));
}
