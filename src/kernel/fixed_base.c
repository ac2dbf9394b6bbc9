/* The table holds every positive digit times the generator, for each window. Each result is then a
 * bucket, which takes one table entry a window. */
#include "kernel/fixed_base.h"

#include "base/ordered.h"
#include "kernel/adder.h"
#include "kernel/windows.h"

enum { BLOCK = PH_BATCH_CAPACITY };
enum { FEWEST_WINDOWS = 16, LEAN_TABLE_BYTES = 15 << 20 };

typedef struct {
    const ph_group *group;
    const ph_affine_kernel *kernel;
    const ph_scalar *modulus;
    ph_scalar_source scalars;
    unsigned threads;
    unsigned window_count;
    size_t table_stride; /* Entries a window. */
    const ph_point_sink *sink;

    ph_buckets table;
    ph_buckets sums; /* A block for each worker. */
    uint8_t *adders;
    ph_scalar *worker_scalars;
} multiplier;

static size_t table_stride(unsigned window_count)
{
    return ph_power_of_two((unsigned)ph_divide_up(PH_LONGEST_FOLDED + 1, window_count) - 1);
}

/* A table entry costs one addition, and so does each window of each scalar. */
static unsigned choose_window_count(uint64_t count, size_t point_bytes, bool is_lean)
{
    unsigned best = FEWEST_WINDOWS;
    while (is_lean && best * table_stride(best) * point_bytes > LEAN_TABLE_BYTES)
        best++;
    for (unsigned windows = best; windows <= PH_MOST_WINDOWS / 2; windows++) {
        if (windows * (count + table_stride(windows)) < best * (count + table_stride(best)))
            best = windows;
    }
    return best;
}

static multiplier describe(const ph_cpu *cpu, ph_group_id group, ph_scalar_source scalars,
                           const ph_job *job)
{
    const unsigned window_count =
        choose_window_count(scalars.count, cpu->affine[group]->point_bytes, job->is_lean);
    return (multiplier){
        .group = cpu->backend.curve->group[group],
        .kernel = cpu->affine[group],
        .modulus = &cpu->backend.curve->fr->modulus,
        .scalars = scalars,
        .threads = ph_job_threads(job),
        .window_count = window_count,
        .table_stride = table_stride(window_count),
    };
}

static ph_buckets take_buckets(const multiplier *m, ph_arena *arena, size_t count)
{
    uint8_t *points = ph_arena_take(arena, count, m->kernel->point_bytes);
    return (ph_buckets){points, ph_arena_take(arena, count, sizeof(uint16_t))};
}

static size_t lay_out(multiplier *m, void *memory)
{
    ph_arena arena = {.base = memory};
    m->table = take_buckets(m, &arena, m->window_count * m->table_stride);
    m->sums = take_buckets(m, &arena, (size_t)m->threads * BLOCK);
    m->adders = ph_arena_take(&arena, m->threads, ph_adder_bytes(m->kernel));
    m->worker_scalars = ph_arena_take(&arena, m->threads, BLOCK * sizeof(ph_scalar));
    return arena.used;
}

static ph_adder *start_adder(const multiplier *m, unsigned worker, ph_buckets all, size_t first)
{
    const ph_buckets part = {all.points + first * m->kernel->point_bytes, all.states + first};
    return ph_adder_start(m->adders + worker * ph_adder_bytes(m->kernel), m->kernel, part);
}

/* Entry k is k + 1 times the first, so each round doubles the entries known. */
static ph_status fill_window(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const multiplier *m = context;
    const ph_window window = ph_window_at((unsigned)index, m->window_count, PH_LONGEST_FOLDED);
    ph_adder *adder = start_adder(m, worker, m->table, index * m->table_stride);
    ph_point base = ph_generator(m->group);
    m->group->shifted_sum_var(&base, &base, &window.position, 1);
    ph_kernel_point entered;
    m->kernel->enter(&entered, &base, 1);
    ph_adder_add(adder, 0, &entered, false);
    for (uint32_t known = 1; known < ph_window_buckets(window); known *= 2) {
        for (uint32_t k = 0; k < known; k++) {
            ph_adder_add(adder, known + k, ph_adder_bucket(adder, k), false);
            ph_adder_add(adder, known + k, ph_adder_bucket(adder, known - 1), false);
        }
        ph_adder_finish(adder);
    }
    return PH_OK;
}

static void add_window(const multiplier *m, ph_adder *adder, unsigned index,
                       const ph_scalar *prepared, size_t count)
{
    const ph_window window = ph_window_at(index, m->window_count, PH_LONGEST_FOLDED);
    for (uint32_t i = 0; i < count; i++) {
        const int32_t digit = ph_digit(&prepared[i], window);
        if (digit == 0)
            continue;
        const size_t entry = index * m->table_stride + (size_t)__builtin_abs(digit) - 1;
        ph_adder_add(adder, i, m->table.points + entry * m->kernel->point_bytes, digit < 0);
    }
}

static ph_status multiply_block(void *context, void *points, size_t *kept, uint64_t index,
                                unsigned worker, ph_error *error)
{
    (void)error;
    const multiplier *m = context;
    const size_t count = ph_min(BLOCK, m->scalars.count - index * BLOCK);
    ph_scalar *scalars = m->worker_scalars + (size_t)worker * BLOCK;
    ph_scalars_read(&m->scalars, scalars, index * BLOCK, count);
    for (size_t i = 0; i < count; i++) {
        const bool is_folded = ph_fold_scalar(&scalars[i], m->modulus);
        scalars[i] = ph_prepare_digits(&scalars[i], is_folded);
    }
    ph_adder *adder = start_adder(m, worker, m->sums, (size_t)worker * BLOCK);
    memset(adder->buckets.states, PH_BUCKET_EMPTY, count * sizeof *adder->buckets.states);
    for (unsigned window = 0; window < m->window_count; window++)
        add_window(m, adder, window, scalars, count);
    ph_adder_finish(adder);
    ph_adder_read(adder, points, 0, count);
    *kept = m->sink->encode ? m->sink->encode(m->sink->data, points, index * BLOCK, count) : count;
    return PH_OK;
}

static ph_status write_block(void *context, const void *points, size_t count, ph_error *error)
{
    const multiplier *m = context;
    return m->sink->write(m->sink->data, points, count, error);
}

static ph_ordered_work blocks_of(multiplier *m)
{
    return (ph_ordered_work){ph_divide_up(m->scalars.count, BLOCK),
                             ph_min(m->scalars.count, BLOCK) * m->kernel->packed_bytes,
                             multiply_block, write_block, m};
}

static ph_status multiply_all(multiplier *m, ph_job *job)
{
    const ph_ordered_work blocks = blocks_of(m);
    ph_job_expect(job, m->window_count + blocks.count);
    PH_TRY(ph_job_run(job, m->window_count, fill_window, m));
    return ph_run_ordered(&blocks, job);
}

ph_status ph_fixed_base(const ph_cpu *cpu, const ph_point_sink *sink, ph_group_id group,
                        const ph_scalar_source *scalars, ph_job *job)
{
    multiplier m = describe(cpu, group, *scalars, job);
    m.sink = sink;
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, lay_out(&m, NULL), 1, &job->error));
    lay_out(&m, memory.data);
    const ph_status status = multiply_all(&m, job);
    ph_buffer_free(&memory);
    return status;
}

size_t ph_fixed_base_bytes(const ph_cpu *cpu, ph_group_id group, uint64_t count, const ph_job *job)
{
    multiplier m = describe(cpu, group, (ph_scalar_source){.count = count}, job);
    const ph_ordered_work blocks = blocks_of(&m);
    return lay_out(&m, NULL) + ph_ordered_bytes(blocks.count, blocks.block_bytes, job);
}
