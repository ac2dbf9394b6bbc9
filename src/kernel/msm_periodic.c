/* The tail's points are folded into a few runs, each of which is the sum of many. The input is then
 * cut short after that many runs. There are several so that every thread has buckets of its own. */
#include "kernel/msm_periodic.h"

#include "kernel/msm_merged.h"

#include <assert.h>

enum {
    COLUMN = PH_BATCH_CAPACITY, /* A task adds this part of some runs, a batch for each run. */
    RUNS_PER_TASK = 32,
    TASKS_PER_THREAD = 4,
};

typedef struct {
    const ph_affine_kernel *kernel;
    const ph_group *group;
    ph_point_source source;
    ph_repeating_tail tail;
    uint64_t first; /* The tail's first point. */
    uint64_t kept_runs;
    uint64_t round;
    ph_buffer sums; /* For the kept runs, in the form that the source gives the kernels. */

    ph_buckets buckets; /* For the kept runs too. */
    uint8_t *adders;    /* These two have one part for each worker. */
    uint8_t *blocks;
} folding;

static size_t lay_out(folding *f, void *memory, unsigned threads)
{
    ph_arena arena = {.base = memory};
    const uint64_t bucket_count = f->kept_runs * f->tail.length;
    f->buckets.states = ph_arena_take(&arena, bucket_count, sizeof *f->buckets.states);
    f->buckets.points = ph_arena_take(&arena, bucket_count, f->kernel->point_bytes);
    f->adders = ph_arena_take(&arena, threads, ph_adder_bytes(f->kernel));
    f->blocks = ph_arena_take(&arena, threads, COLUMN * f->kernel->point_bytes);
    return arena.used;
}

static uint64_t columns(const folding *f)
{
    return ph_divide_up(f->tail.length, COLUMN);
}

static uint64_t rounds(const folding *f)
{
    return ph_divide_up(f->tail.runs, f->kept_runs * RUNS_PER_TASK);
}

static void store_sums(const folding *f, const ph_adder *adder, uint64_t place, size_t count)
{
    const size_t size = f->kernel->packed_bytes;
    uint8_t *sums = (uint8_t *)f->sums.data + place * size;
    ph_adder_read(adder, sums, 0, count);
    ph_point point = {{0}};
    for (size_t i = 0; i < count && f->source.read_plain; i++) {
        memcpy(&point, sums + i * size, size);
        f->group->to_plain(&point, &point);
        memcpy(sums + i * size, &point, size);
    }
}

/* Run i of the tail goes to the kept run i % kept_runs. */
static ph_status fold_column(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    const folding *f = context;
    const size_t size = f->kernel->point_bytes;
    const uint64_t kept_run = index / columns(f), offset = index % columns(f) * COLUMN;
    const uint64_t place = kept_run * f->tail.length + offset;
    const size_t count = ph_min(COLUMN, f->tail.length - offset);
    uint8_t *block = f->blocks + worker * size * COLUMN;
    ph_adder *adder =
        ph_adder_start(f->adders + worker * ph_adder_bytes(f->kernel), f->kernel,
                       (ph_buckets){f->buckets.points + place * size, f->buckets.states + place});
    const uint64_t per_round = f->kept_runs * RUNS_PER_TASK;
    const uint64_t end = ph_min((f->round + 1) * per_round, f->tail.runs);
    for (uint64_t run = f->round * per_round + kept_run; run < end; run += f->kept_runs) {
        PH_TRY(ph_read_for_kernel(&f->source, block, f->first + run * f->tail.length + offset,
                                  count, error));
        ph_enter_points(f->kernel, block, &f->source, block, count);
        for (size_t i = 0; i < count; i++) {
            if (!ph_is_zero(block + i * size, size))
                ph_adder_add(adder, (uint32_t)i, block + i * size, false);
        }
        ph_adder_finish(adder);
    }
    if (f->round + 1 == rounds(f))
        store_sums(f, adder, place, count);
    return PH_OK;
}

static ph_status read_folded(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    const folding *f = data;
    const size_t before = ph_min(count, f->first - ph_min(f->first, first));
    if (before < count)
        memcpy((uint8_t *)out + before * f->kernel->packed_bytes,
               (const uint8_t *)f->sums.data +
                   (first + before - f->first) * f->kernel->packed_bytes,
               (count - before) * f->kernel->packed_bytes);
    return before > 0 ? ph_read_for_kernel(&f->source, out, first, before, error) : PH_OK;
}

/* Leaves the input as it is if its tail is too short to be worth the memory. Otherwise the input
 * then borrows `f`, whose sums the caller frees. */
static ph_status fold(folding *f, ph_msm_input *input, ph_job *job)
{
    const unsigned threads = ph_job_threads(job);
    f->source = input->points;
    f->tail = input->scalars.tail;
    if (f->tail.length == 0)
        return PH_OK;
    f->first = f->source.count - f->tail.runs * f->tail.length;
    const size_t bytes_per_point =
        f->kernel->point_bytes + f->kernel->packed_bytes + sizeof(uint16_t);
    f->kept_runs = ph_min(ph_divide_up((uint64_t)TASKS_PER_THREAD * threads, columns(f)),
                          (f->tail.runs - 1) * sizeof(ph_scalar) / bytes_per_point);
    if (f->kept_runs == 0)
        return PH_OK;
    const uint64_t kept = f->kept_runs * f->tail.length, tasks = f->kept_runs * columns(f);
    ph_scratch_free(&job->scratch); /* The stated memory has no room for both. */
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&f->sums, kept, f->kernel->packed_bytes, &job->error));
    PH_TRY(ph_buffer_create(&memory, lay_out(f, NULL, threads), 1, &job->error));
    lay_out(f, memory.data, threads);
    ph_job_expect(job, rounds(f) * tasks);
    ph_status status = PH_OK;
    for (f->round = 0; f->round < rounds(f) && status == PH_OK; f->round++)
        status = ph_job_run(job, tasks, fold_column, f);
    ph_buffer_free(&memory);
    input->points = (ph_point_source){.read = f->source.read_plain ? NULL : read_folded,
                                      .data = f,
                                      .count = f->first + kept,
                                      .read_plain = f->source.read_plain ? read_folded : NULL};
    input->scalars = ph_scalars_slice(input->scalars, 0, f->first + kept);
    return status;
}

ph_status ph_msm_periodic(const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                          const ph_msm_input *inputs, size_t input_count, ph_job *job)
{
    assert(input_count <= PH_MOST_MSM_PARTS);
    folding foldings[PH_MOST_MSM_PARTS];
    ph_msm_input folded[PH_MOST_MSM_PARTS] = {0};
    ph_status status = PH_OK;
    for (size_t i = 0; i < input_count; i++) {
        foldings[i] =
            (folding){.kernel = cpu->affine[group], .group = cpu->backend.curve->group[group]};
        folded[i] = inputs[i];
        if (status == PH_OK)
            status = fold(&foldings[i], &folded[i], job);
    }
    if (status == PH_OK)
        status = ph_msm_merged(cpu, sum, group, folded, input_count, job);
    for (size_t i = 0; i < input_count; i++)
        ph_buffer_free(&foldings[i].sums);
    return status;
}
