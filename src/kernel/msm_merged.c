/* Each worker adds points into a bucket for each repeated scalar, and the workers' buckets are then
 * joined. The sums become one more input of an ordinary MSM, where the others read as zero in the
 * places that were merged. */
#include "kernel/msm_merged.h"

#include "kernel/repeats.h"

#include <assert.h>

enum { SUMS_PER_TASK = 128, MARKS_PER_BLOCK = PH_MSM_BLOCK / 64 };
/* A task ends with a dozen nearly empty batches, so it takes several blocks if that leaves every
 * thread enough tasks. */
enum { MOST_BLOCKS_PER_TASK = 4, TASKS_PER_THREAD = 8 };

typedef struct {
    const ph_affine_kernel *kernel;
    uint64_t count; /* Of scalars. */
    unsigned threads;
    size_t blocks_per_task;
    ph_repeats repeats;
    const ph_msm_input *input; /* The one being gathered. */
    uint64_t *input_marks;     /* Its part of `marks`. */
    ph_buffer sums;            /* A packed point for each repeated scalar. */
    ph_buffer marks;           /* A bit for each scalar, which is set if it repeats. */

    /* For every worker: an adder, the blocks of a task, and a set of buckets. */
    uint8_t *adders;
    uint8_t *blocks;
    ph_buckets buckets;
} merging;

typedef struct {
    const uint64_t *marks;
    ph_scalar_source all;
} unmerged;

static merging describe(const ph_cpu *cpu, ph_group_id group, uint64_t count, const ph_job *job)
{
    const unsigned threads = ph_job_threads(job);
    const uint64_t blocks = count / PH_MSM_BLOCK / TASKS_PER_THREAD / threads;
    return (merging){.kernel = cpu->affine[group],
                     .count = count,
                     .threads = threads,
                     .blocks_per_task = ph_max(1, ph_min(blocks, MOST_BLOCKS_PER_TASK))};
}

static size_t lay_out_workers(merging *m, void *memory)
{
    ph_arena arena = {.base = memory};
    const size_t bucket_count = m->threads * m->repeats.count;
    m->adders = ph_arena_take(&arena, m->threads, ph_adder_bytes(m->kernel));
    m->blocks =
        ph_arena_take(&arena, m->threads * m->blocks_per_task, ph_msm_block_bytes(m->kernel));
    m->buckets.states = ph_arena_take(&arena, bucket_count, sizeof *m->buckets.states);
    m->buckets.points = ph_arena_take(&arena, bucket_count, m->kernel->point_bytes);
    return arena.used;
}

static ph_buckets buckets_of(const merging *m, unsigned worker)
{
    const size_t first = worker * m->repeats.count;
    return (ph_buckets){m->buckets.points + first * m->kernel->point_bytes,
                        m->buckets.states + first};
}

static ph_adder *start_adder(const merging *m, unsigned worker, ph_buckets buckets)
{
    return ph_adder_start(m->adders + worker * ph_adder_bytes(m->kernel), m->kernel, buckets);
}

static bool is_marked(const uint64_t *marks, uint64_t index)
{
    return marks[index / 64] >> index % 64 & 1;
}

/* Marks the scalars that repeat, and replaces each of them by the index of its bucket. */
static bool mark_repeats(const merging *m, uint64_t *marks, ph_msm_block *block, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const int index = ph_repeats_index(&m->repeats, &block->scalars[i]);
        marks[i / 64] |= (uint64_t)(index >= 0) << i % 64;
        block->scalars[i].word[0] = (uint64_t)index;
    }
    return !ph_is_zero(marks, MARKS_PER_BLOCK * sizeof *marks);
}

/* Moves the finite points that are marked to the front, and returns how many they are. */
static size_t keep_marked(const merging *m, const uint64_t *marks, ph_msm_block *block,
                          size_t count)
{
    const size_t point_bytes = m->kernel->packed_bytes;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *point = block->points + i * point_bytes;
        if (is_marked(marks, i) && !ph_is_zero(point, point_bytes)) {
            if (kept < i)
                memcpy(block->points + kept * point_bytes, point, point_bytes);
            block->scalars[kept++].word[0] = block->scalars[i].word[0];
        }
    }
    return kept;
}

static ph_status gather_block(const merging *m, ph_adder *adder, ph_msm_block *block,
                              uint64_t index, ph_error *error)
{
    const ph_msm_input *input = m->input;
    const uint64_t first = index * PH_MSM_BLOCK;
    uint64_t *marks = &m->input_marks[index * MARKS_PER_BLOCK];
    const size_t count = ph_msm_block_read_scalars(block, input, first);
    if (!mark_repeats(m, marks, block, count))
        return PH_OK;
    PH_TRY(ph_read_for_kernel(&input->points, block->points, first, count, error));
    const size_t kept = keep_marked(m, marks, block, count);
    ph_enter_points(m->kernel, block->points, &input->points, block->points, kept);
    for (size_t i = 0; i < kept; i++)
        ph_adder_add(adder, (uint32_t)block->scalars[i].word[0],
                     block->points + i * m->kernel->point_bytes, false);
    return PH_OK;
}

static ph_status gather_blocks(void *context, uint64_t task, unsigned worker, ph_error *error)
{
    const merging *m = context;
    const size_t block_bytes = ph_msm_block_bytes(m->kernel);
    uint8_t *blocks = m->blocks + worker * m->blocks_per_task * block_bytes;
    const uint64_t first = task * m->blocks_per_task;
    const size_t count = ph_min(m->blocks_per_task, ph_msm_blocks_in(m->input) - first);
    ph_adder *adder = start_adder(m, worker, buckets_of(m, worker));
    ph_status status = PH_OK;
    for (size_t i = 0; i < count && status == PH_OK; i++)
        status =
            gather_block(m, adder, (ph_msm_block *)(blocks + i * block_bytes), first + i, error);
    ph_adder_finish(adder);
    return status;
}

static ph_status join_sums(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const merging *m = context;
    const size_t point_bytes = m->kernel->point_bytes;
    const size_t first = index * SUMS_PER_TASK;
    const size_t end = ph_min(first + SUMS_PER_TASK, m->repeats.count);
    ph_adder *adder = start_adder(m, worker, buckets_of(m, 0));
    for (unsigned other = 1; other < m->threads; other++) {
        const ph_buckets theirs = buckets_of(m, other);
        for (size_t i = first; i < end; i++) {
            if (theirs.states[i] != PH_BUCKET_EMPTY)
                ph_adder_add(adder, (uint32_t)i, theirs.points + i * point_bytes, false);
        }
    }
    ph_adder_finish(adder);
    ph_adder_read(adder, (uint8_t *)m->sums.data + first * m->kernel->packed_bytes, first,
                  end - first);
    return PH_OK;
}

static size_t marks_bytes(uint64_t count)
{
    return (count / PH_MSM_BLOCK + PH_MOST_MSM_PARTS) * MARKS_PER_BLOCK * sizeof(uint64_t);
}

static uint64_t *marks_of(const merging *m, const ph_msm_input *inputs, size_t index)
{
    uint64_t *marks = m->marks.data;
    for (size_t i = 0; i < index; i++)
        marks += ph_msm_blocks_in(&inputs[i]) * MARKS_PER_BLOCK;
    return marks;
}

static ph_status find_sums(merging *m, const ph_msm_input *inputs, size_t input_count, ph_job *job)
{
    PH_TRY(ph_buffer_create(&m->marks, marks_bytes(m->count), 1, &job->error));
    PH_TRY(ph_buffer_create(&m->sums, m->repeats.count, m->kernel->packed_bytes, &job->error));
    PH_TRY(ph_scratch_take(&job->scratch, lay_out_workers(m, NULL), &job->error));
    lay_out_workers(m, job->scratch.buffer.data);
    memset(m->buckets.states, PH_BUCKET_EMPTY,
           m->threads * m->repeats.count * sizeof *m->buckets.states);
    for (size_t i = 0; i < input_count; i++) {
        m->input = &inputs[i];
        m->input_marks = marks_of(m, inputs, i);
        PH_TRY(ph_job_run(job, ph_divide_up(ph_msm_blocks_in(m->input), m->blocks_per_task),
                          gather_blocks, m));
    }
    return ph_job_run(job, ph_divide_up(m->repeats.count, SUMS_PER_TASK), join_sums, m);
}

static ph_status read_sums(const void *data, void *out, uint64_t first, size_t count,
                           ph_error *error)
{
    (void)error;
    const merging *m = data;
    const size_t point_bytes = m->kernel->packed_bytes;
    memcpy(out, (const uint8_t *)m->sums.data + first * point_bytes, count * point_bytes);
    return PH_OK;
}

static void read_unmerged(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const unmerged *scalars = data;
    ph_scalars_read(&scalars->all, out, first, count);
    for (size_t i = 0; i < count; i++) {
        if (is_marked(scalars->marks, first + i))
            out[i] = (ph_scalar){{0}};
    }
}

static ph_status merge_and_sum(merging *m, const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                               const ph_msm_input *inputs, size_t input_count, ph_job *job)
{
    const ph_status status = find_sums(m, inputs, input_count, job);
    ph_scratch_release(&job->scratch);
    PH_TRY(status);

    unmerged rests[PH_MOST_MSM_PARTS];
    ph_msm_input merged[PH_MOST_MSM_PARTS + 1];
    for (size_t i = 0; i < input_count; i++) {
        rests[i] = (unmerged){marks_of(m, inputs, i), inputs[i].scalars};
        merged[i] = (ph_msm_input){
            inputs[i].points,
            {.read = read_unmerged, .data = &rests[i], .count = inputs[i].scalars.count}};
    }
    merged[input_count] = (ph_msm_input){{read_sums, m, m->repeats.count, NULL},
                                         ph_scalars_dense(m->repeats.values, m->repeats.count)};
    return ph_msm(cpu, sum, group, merged, input_count + 1, job);
}

ph_status ph_msm_merged(const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                        const ph_msm_input *inputs, size_t input_count, ph_job *job)
{
    assert(input_count <= PH_MOST_MSM_PARTS);
    uint64_t count = 0;
    for (size_t i = 0; i < input_count; i++)
        count += inputs[i].scalars.count;
    merging m = describe(cpu, group, count, job);
    const ph_scalar *modulus = &cpu->backend.curve->fr->modulus;
    ph_status status = job->is_lean
                           ? PH_OK
                           : ph_repeats_find(&m.repeats, inputs, input_count, modulus, &job->error);
    if (status == PH_OK)
        status = m.repeats.count > 0 ? merge_and_sum(&m, cpu, sum, group, inputs, input_count, job)
                                     : ph_msm(cpu, sum, group, inputs, input_count, job);
    ph_buffer_free(&m.sums);
    ph_buffer_free(&m.marks);
    ph_repeats_free(&m.repeats);
    return status;
}

size_t ph_msm_merged_bytes(const ph_cpu *cpu, ph_group_id group, uint64_t count, const ph_job *job)
{
    const size_t unmerged_bytes = ph_msm_bytes(cpu, group, count, job);
    if (job->is_lean)
        return unmerged_bytes;
    merging m = describe(cpu, group, count, job);
    m.repeats.count = ph_repeats_most(count);
    /* The sums are one more input, which may end in one more partial block. */
    const size_t merged_bytes =
        ph_msm_bytes(cpu, group, count + m.repeats.count + PH_MSM_BLOCK, job);
    return ph_buffer_footprint(ph_repeats_bytes(count)) + ph_buffer_footprint(marks_bytes(count)) +
           ph_buffer_footprint(m.repeats.count * m.kernel->packed_bytes) +
           ph_max(lay_out_workers(&m, NULL), ph_max(unmerged_bytes, merged_bytes));
}
