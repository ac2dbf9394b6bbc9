/* A first pass measures the scalars, for the plan. Then, in each round, every team of slices
 * adds one chunk of points to its buckets, while the next chunk is loaded by tasks that are small
 * enough to fill idle threads. The last round also sums the buckets, unless they are so many that
 * this would be a long task, which a job could not pause in. */
#include "kernel/msm.h"

#include <assert.h>

/* The most buckets of one run that a task folds at a time. */
enum { FOLDED_PER_TASK = 1 << 13 };
/* The slices of a team take turns to add this many points, so that a batch has some from each. */
enum { POINTS_PER_TURN = 128 };

typedef struct {
    unsigned window;
    unsigned index; /* Among the window's slices. */
    size_t first_bucket;
} slice;

typedef struct {
    const ph_msm_input *inputs;
    size_t input_count;
    ph_msm_loader loader;
    unsigned threads;
    uint64_t block_count;
    uint64_t stride; /* The first pass measures one block in so many. */
    uint64_t round;  /* Loads this chunk, and adds the one before. */
    size_t half;     /* The size of the halves that are folded next, in the widest window. */

    /* For each worker, an adder or a block to load through. */
    uint8_t *worker_memory;
    ph_length_counts *worker_counts;

    uint8_t *blocks; /* Two chunks. */
    slice *slices;
    ph_point *slice_sums;
    unsigned *slice_shifts;
    ph_buckets buckets;
} msm;

/* A round fetches a window's buckets from memory once, however many points it adds to them. So a
 * large MSM, which has many buckets, takes longer chunks. */
static uint64_t blocks_per_chunk(const msm *m)
{
    enum { FEWEST_ROUNDS = 16, LONG_CHUNK = 64 };
    const uint64_t for_threads = (2 + (uint64_t)m->threads) * (m->loader.is_lean ? 2 : 4);
    if (m->loader.is_lean || m->block_count < FEWEST_ROUNDS)
        return for_threads;
    const uint64_t for_buckets = ph_min(m->block_count / FEWEST_ROUNDS, LONG_CHUNK);
    return ph_max(for_threads, for_buckets);
}

static uint64_t chunk_count(const msm *m)
{
    assert(blocks_per_chunk(m) > 0);
    return ph_divide_up(m->block_count, blocks_per_chunk(m));
}

static uint64_t blocks_in_chunk(const msm *m, uint64_t chunk)
{
    const uint64_t before = chunk * blocks_per_chunk(m);
    return before < m->block_count ? ph_min(blocks_per_chunk(m), m->block_count - before) : 0;
}

static ph_msm_block *block_at(const msm *m, uint64_t chunk, uint64_t index)
{
    assert(index < blocks_in_chunk(m, chunk));
    const uint64_t place = chunk % 2 * blocks_per_chunk(m) + index;
    return (ph_msm_block *)(m->blocks + place * ph_msm_block_bytes(m->loader.kernel));
}

static size_t worker_bytes(const msm *m)
{
    return ph_max(ph_adder_bytes(m->loader.kernel), ph_msm_block_bytes(m->loader.kernel));
}

static void *memory_of(const msm *m, unsigned worker)
{
    return m->worker_memory + worker * worker_bytes(m);
}

static size_t lay_out(msm *m, void *memory, size_t slice_count, size_t bucket_count)
{
    const ph_affine_kernel *kernel = m->loader.kernel;
    const uint64_t blocks = ph_min(2 * blocks_per_chunk(m), m->block_count);
    ph_arena arena = {.base = memory};
    m->worker_counts = ph_arena_take(&arena, m->threads, sizeof *m->worker_counts);
    m->worker_memory = ph_arena_take(&arena, m->threads, worker_bytes(m));
    m->blocks = ph_arena_take(&arena, slice_count > 0 ? blocks : 0, ph_msm_block_bytes(kernel));
    m->slices = ph_arena_take(&arena, slice_count, sizeof *m->slices);
    m->slice_sums = ph_arena_take(&arena, slice_count, sizeof *m->slice_sums);
    m->slice_shifts = ph_arena_take(&arena, slice_count, sizeof *m->slice_shifts);
    m->buckets.states = ph_arena_take(&arena, bucket_count, sizeof *m->buckets.states);
    m->buckets.points = ph_arena_take(&arena, bucket_count, kernel->point_bytes);
    return arena.used;
}

/* With no slices, this gives only the workers their memory. What they held before is lost. */
static ph_status take_memory(msm *m, size_t slice_count, size_t bucket_count, ph_job *job)
{
    PH_TRY(
        ph_scratch_take(&job->scratch, lay_out(m, NULL, slice_count, bucket_count), &job->error));
    lay_out(m, job->scratch.buffer.data, slice_count, bucket_count);
    return PH_OK;
}

static void assign_slices(msm *m)
{
    const ph_msm_plan *plan = &m->loader.plan;
    size_t next = 0;
    size_t count = 0;
    for (unsigned window = 0; window < plan->window_count; window++) {
        const size_t bucket_count = ph_window_buckets(plan->windows[window]);
        for (unsigned index = 0; index < plan->slices[window]; index++, count++) {
            m->slices[count] = (slice){window, index, next};
            m->slice_shifts[count] = plan->windows[window].position;
            next += bucket_count;
        }
    }
    assert(count == plan->slice_count && next == plan->bucket_count);
}

/* Finds the input that a block belongs to, and its first point there. */
static const ph_msm_input *locate(const msm *m, uint64_t block, uint64_t *first)
{
    assert(block < m->block_count);
    const size_t span = ph_msm_block_span(&m->loader.plan);
    const ph_msm_input *input = m->inputs;
    for (; block >= ph_divide_up(input->scalars.count, span); input++)
        block -= ph_divide_up(input->scalars.count, span);
    *first = block * span;
    return input;
}

static void count_blocks(msm *m)
{
    m->block_count = 0;
    for (size_t i = 0; i < m->input_count; i++) {
        assert(m->inputs[i].scalars.count == m->inputs[i].points.count);
        m->block_count +=
            ph_divide_up(m->inputs[i].scalars.count, ph_msm_block_span(&m->loader.plan));
    }
}

static ph_status measure_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const msm *m = context;
    uint64_t first = 0;
    const ph_msm_input *input = locate(m, index * m->stride + index % m->stride, &first);
    ph_msm_block_measure(&m->worker_counts[worker], input, first, m->loader.modulus,
                         memory_of(m, worker));
    return PH_OK;
}

/* Counts the scalars by length into `worker_counts[0]`. With a stride above 1 it scales up a
 * sample, and the total is then at most the true number of scalars. */
static ph_status measure(msm *m, uint64_t stride, ph_job *job)
{
    m->stride = stride;
    memset(m->worker_counts, 0, m->threads * sizeof *m->worker_counts);
    PH_TRY(ph_job_run(job, stride > 1 ? (m->block_count - m->input_count) / stride : m->block_count,
                      measure_block, m));
    ph_length_counts *total = &m->worker_counts[0];
    for (size_t i = 0; i < PH_LENGTH(total->of_length); i++) {
        for (unsigned worker = 1; worker < m->threads; worker++)
            total->of_length[i] += m->worker_counts[worker].of_length[i];
        total->of_length[i] *= stride;
    }
    return PH_OK;
}

/* The windows must cover the longest scalar. A sample will do if it has one of the greatest length
 * that any can have. */
static ph_status make_plan(msm *m, ph_job *job)
{
    enum { NARROWEST_STRIDE = 4, WIDEST_STRIDE = 16, FEWEST_SAMPLES = 16 };
    count_blocks(m);
    PH_TRY(take_memory(m, 0, 0, job));
    const uint64_t stride = ph_min(m->block_count / FEWEST_SAMPLES, WIDEST_STRIDE);
    const bool samples = stride >= NARROWEST_STRIDE;
    if (samples)
        PH_TRY(measure(m, stride, job));
    const unsigned greatest = ph_scalar_bit_length_var(m->loader.modulus) - 1;
    if (!samples || m->worker_counts->of_length[greatest] == 0)
        PH_TRY(measure(m, 1, job));
    ph_msm_loader_plan(&m->loader, m->worker_counts, m->threads);
    count_blocks(m);
    return PH_OK;
}

static ph_adder *start_adder(const msm *m, unsigned worker)
{
    return ph_adder_start(memory_of(m, worker), m->loader.kernel, m->buckets);
}

static void fold_slice(const msm *m, ph_adder *adder, const slice *part, size_t half, size_t first,
                       size_t count)
{
    const size_t size = ph_window_buckets(m->loader.plan.windows[part->window]);
    if (half < size)
        ph_adder_fold(adder, part->first_bucket, size, half, first, count);
}

/* Gives each slice the sum of (k + 1) * bucket[k]. Halves above `m->half` are folded already. */
static void sum_buckets(const msm *m, ph_adder *adder, size_t team)
{
    const ph_msm_plan *plan = &m->loader.plan;
    const size_t end = ph_team_start(plan, team + 1);
    for (size_t half = m->half; half > 0; half /= 2) {
        for (size_t i = ph_team_start(plan, team); i < end; i++)
            fold_slice(m, adder, &m->slices[i], half, 0, half);
        ph_adder_finish(adder);
    }
    for (size_t i = ph_team_start(plan, team); i < end; i++)
        ph_adder_weigh(adder, &m->slice_sums[i], m->loader.group, m->slices[i].first_bucket,
                       plan->windows[m->slices[i].window].width);
}

static void add_chunk(const msm *m, size_t team, uint64_t chunk, unsigned worker)
{
    const ph_msm_plan *plan = &m->loader.plan;
    const slice *parts = &m->slices[ph_team_start(plan, team)];
    const size_t part_count = ph_team_start(plan, team + 1) - ph_team_start(plan, team);
    const bool sums = chunk + 1 == chunk_count(m) && m->half <= FOLDED_PER_TASK;
    const size_t step = part_count > 1 ? POINTS_PER_TURN : PH_MSM_BLOCK;
    for (const slice *part = parts; chunk == 0 && part < parts + part_count; part++)
        memset(&m->buckets.states[part->first_bucket], PH_BUCKET_EMPTY,
               ph_window_buckets(plan->windows[part->window]) * sizeof *m->buckets.states);
    ph_adder *adder = start_adder(m, worker);
    for (uint64_t i = 0; i < blocks_in_chunk(m, chunk); i++) {
        for (size_t first = 0; first < PH_MSM_BLOCK; first += step) {
            for (const slice *part = parts; part < parts + part_count; part++) {
                if (i % plan->slices[part->window] == part->index)
                    ph_msm_block_add(adder, part->first_bucket, block_at(m, chunk, i), plan,
                                     part->window, first, first + step);
            }
        }
    }
    ph_adder_finish(adder);
    if (sums)
        sum_buckets(m, adder, team);
}

static size_t teams_in_round(const msm *m)
{
    return m->round > 0 ? m->loader.plan.team_count : 0;
}

static ph_status run_round_task(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    const msm *m = context;
    if (index < teams_in_round(m)) {
        add_chunk(m, index, m->round - 1, worker);
        return PH_OK;
    }
    index -= teams_in_round(m);
    uint64_t first = 0;
    const ph_msm_input *input = locate(m, m->round * blocks_per_chunk(m) + index, &first);
    return ph_msm_block_load(block_at(m, m->round, index), &m->loader, input, first,
                             memory_of(m, worker), error);
}

static ph_status fold_piece(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    const msm *m = context;
    const size_t pieces = m->half / FOLDED_PER_TASK;
    ph_adder *adder = start_adder(m, worker);
    fold_slice(m, adder, &m->slices[index / pieces], m->half, index % pieces * FOLDED_PER_TASK,
               FOLDED_PER_TASK);
    ph_adder_finish(adder);
    return PH_OK;
}

static ph_status sum_team(void *context, uint64_t team, unsigned worker, ph_error *error)
{
    (void)error;
    sum_buckets(context, start_adder(context, worker), team);
    return PH_OK;
}

static ph_status sum_in_pieces(msm *m, ph_job *job)
{
    const size_t slices = m->loader.plan.slice_count;
    for (; m->half > FOLDED_PER_TASK; m->half /= 2)
        PH_TRY(ph_job_run(job, slices * (m->half / FOLDED_PER_TASK), fold_piece, m));
    return ph_job_run(job, m->loader.plan.team_count, sum_team, m);
}

static ph_status run_rounds(msm *m, ph_point *sum, ph_job *job)
{
    const ph_msm_plan *plan = &m->loader.plan;
    if (plan->slice_count == 0) { /* Every scalar is zero. */
        *sum = (ph_point){{0}};
        return PH_OK;
    }
    PH_TRY(take_memory(m, plan->slice_count, plan->bucket_count, job));
    assign_slices(m);
    for (unsigned window = 0; window < plan->window_count; window++)
        m->half = ph_max(m->half, ph_window_buckets(plan->windows[window]) / 2);

    ph_job_expect(job, m->block_count + chunk_count(m) * plan->team_count);
    for (m->round = 0; m->round <= chunk_count(m); m->round++)
        PH_TRY(
            ph_job_run(job, teams_in_round(m) + blocks_in_chunk(m, m->round), run_round_task, m));
    if (m->half > FOLDED_PER_TASK)
        PH_TRY(sum_in_pieces(m, job));
    m->loader.group->shifted_sum_var(sum, m->slice_sums, m->slice_shifts, plan->slice_count);
    return PH_OK;
}

ph_status ph_msm(const ph_cpu *cpu, ph_point *sum, ph_group_id group, const ph_msm_input *inputs,
                 size_t input_count, ph_job *job)
{
    const ph_curve *curve = cpu->backend.curve;
    msm m = {
        .inputs = inputs,
        .input_count = input_count,
        .loader = {.kernel = cpu->affine[group],
                   .group = curve->group[group],
                   .modulus = &curve->fr->modulus,
                   .is_lean = job->is_lean},
        .threads = ph_job_threads(job),
    };

    ph_status status = make_plan(&m, job);
    if (status == PH_OK)
        status = run_rounds(&m, sum, job);
    ph_scratch_release(&job->scratch);
    return status;
}

size_t ph_msm_bytes(const ph_cpu *cpu, ph_group_id group, uint64_t count, const ph_job *job)
{
    const unsigned threads = ph_job_threads(job);
    msm m = {
        .loader = {.kernel = cpu->affine[group], .is_lean = job->is_lean},
        .threads = threads,
        .block_count = count / (job->is_lean ? PH_MSM_BLOCK : PH_MSM_BLOCK / 2) + PH_MOST_MSM_PARTS,
    };
    const ph_msm_setting setting = {threads, m.loader.kernel->point_bytes, job->is_lean};
    return lay_out(&m, NULL, ph_msm_most_slices(threads), ph_msm_most_buckets(count, setting));
}
