#include "kernel/copies.h"

#include "kernel/msm_plan.h"

#include <math.h>

/* Copies must save this much of the work, to be worth their memory. */
#define LEAST_SAVING 0.08

enum { NARROWEST = 8, SCALAR_BITS = PH_LONGEST_FOLDED + 1 };

typedef struct {
    ph_batch batch;
    void *scratch;
    ph_copies *copies[PH_MOST_POINT_SETS];
} workspace;

static const ph_affine_kernel *kernel_of(const ph_points *set)
{
    return ((const ph_cpu *)set->backend)->affine[set->group];
}

static workspace *lay_out(const ph_copies_plan *plan, ph_arena *arena)
{
    workspace *space = ph_arena_take(arena, 1, sizeof *space);
    size_t scratch_bytes = 0;
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        const ph_points *set = plan->sets[i];
        if (!set)
            continue;
        ph_copies *copies = ph_arena_take(arena, 1, sizeof *copies);
        bool *is_finite = ph_arena_take(arena, set->source.count, sizeof *is_finite);
        uint8_t *points = ph_arena_take(arena, set->source.count * plan->shape.copy_count,
                                        kernel_of(set)->point_bytes);
        scratch_bytes = ph_max(scratch_bytes, kernel_of(set)->scratch_bytes);
        if (space)
            *(space->copies[i] = copies) = (ph_copies){plan->shape, is_finite, points};
    }
    void *scratch = ph_arena_take(arena, 1, scratch_bytes);
    if (space)
        space->scratch = scratch;
    return space;
}

typedef struct {
    double cost;
    size_t most_buckets;
} ordinary_msm;

/* The time that the plan saves, in one thread's additions. A point's size stands for its cost.
 * Copies are used only where their buckets fit in the memory that an ordinary MSM states. */
static double saving(const ph_copies_plan *plan, const ordinary_msm usual[PH_MOST_POINT_SETS],
                     unsigned threads)
{
    const size_t buckets = ph_copies_buckets(plan->shape);
    const uint64_t windows = ph_divide_up(SCALAR_BITS, plan->shape.width);
    double saved = 0;
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        if (!plan->sets[i])
            continue;
        if (threads * buckets > usual[i].most_buckets)
            return 0;
        /* Each thread fills its own buckets, and then sums its share of all of them. */
        const double cost = (double)(plan->sets[i]->source.count * windows + buckets) / threads +
                            (PH_BUCKET_COST - 1) * (double)buckets;
        saved += (usual[i].cost * (1 - LEAST_SAVING) - cost) *
                 (double)kernel_of(plan->sets[i])->point_bytes;
    }
    return saved;
}

ph_copies_plan ph_copies_choose(ph_points *const sets[PH_MOST_POINT_SETS], unsigned threads,
                                uint64_t most_bytes)
{
    ph_copies_plan plan = {0};
    ordinary_msm usual[PH_MOST_POINT_SETS] = {0};
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        if (!sets[i] || !sets[i]->has_dense_scalars)
            continue;
        plan.sets[i] = sets[i];
        const uint64_t count = sets[i]->source.count;
        const ph_msm_setting setting = {threads, kernel_of(sets[i])->point_bytes, false};
        usual[i] =
            (ordinary_msm){ph_msm_dense_cost(count, setting), ph_msm_most_buckets(count, setting)};
    }
    ph_copies_plan best = {0};
    double most_saved = 0;
    for (unsigned width = NARROWEST; width <= PH_WIDEST_WINDOW; width++) {
        const unsigned windows = (unsigned)ph_divide_up(SCALAR_BITS, width);
        for (unsigned tables = 1; tables < windows; tables++) {
            ph_arena arena = {0};
            plan.shape = (ph_copies_shape){width, tables, (unsigned)ph_divide_up(windows, tables)};
            lay_out(&plan, &arena);
            plan.bytes = arena.used;
            const double saved = saving(&plan, usual, threads);
            if (saved > most_saved && ph_buffer_footprint(plan.bytes) <= most_bytes) {
                best = plan;
                most_saved = saved;
            }
        }
    }
    return best;
}

/* Makes every copy of `count` points from `first`. Each is read into the place of its copy 0. */
static ph_status copy_block(workspace *space, const ph_copies *copies, const ph_points *set,
                            uint64_t first, size_t count, ph_job *job)
{
    const ph_affine_kernel *kernel = kernel_of(set);
    const size_t size = kernel->point_bytes;
    uint8_t *points = copies->points + first * size;
    PH_TRY(ph_read_for_kernel(&set->source, points, first, count, &job->error));
    for (size_t i = 0; i < count; i++)
        copies->is_finite[first + i] =
            !ph_is_zero(points + i * kernel->packed_bytes, kernel->packed_bytes);
    ph_enter_points(kernel, points, &set->source, points, count);

    ph_batch *batch = &space->batch;
    for (unsigned copy = 1; copy < copies->shape.copy_count; copy++) {
        points = memcpy(points + set->source.count * size, points, count * size);
        batch->count = 0;
        for (size_t i = 0; i < count; i++) {
            batch->addend[batch->count] = batch->sum[batch->count] = points + i * size;
            batch->count += copies->is_finite[first + i];
        }
        for (unsigned bit = 0;
             batch->count > 0 && bit < copies->shape.width * copies->shape.table_count; bit++) {
            kernel->add(batch, NULL, space->scratch);
            PH_TRY(ph_job_poll(job));
        }
    }
    return PH_OK;
}

ph_status ph_copies_make(const ph_copies_plan *plan, void *memory, ph_job *job)
{
    workspace *space = lay_out(plan, &(ph_arena){.base = memory});
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        const uint64_t count = plan->sets[i] ? plan->sets[i]->source.count : 0;
        for (uint64_t first = 0; first < count; first += PH_BATCH_CAPACITY)
            PH_TRY(copy_block(space, space->copies[i], plan->sets[i], first,
                              ph_min(PH_BATCH_CAPACITY, count - first), job));
    }
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        if (plan->sets[i])
            plan->sets[i]->copies = space->copies[i];
    }
    return PH_OK;
}

void ph_copies_detach(ph_points *const sets[PH_MOST_POINT_SETS])
{
    for (size_t i = 0; i < PH_MOST_POINT_SETS; i++) {
        if (sets[i])
            sets[i]->copies = NULL;
    }
}
