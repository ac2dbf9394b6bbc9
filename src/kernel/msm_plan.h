/* Chooses an MSM's windows, and how threads share them, from the lengths of its scalars. */
#ifndef PH_KERNEL_MSM_PLAN_H
#define PH_KERNEL_MSM_PLAN_H

#include "curve/curve.h"
#include "kernel/windows.h"

/* In batched additions. A bucket takes two to sum, and saves one on its first point. */
#define PH_BUCKET_COST 1.6

/* How many scalars have each length in bits, once folded. */
typedef struct {
    uint64_t of_length[PH_LONGEST_FOLDED + 1];
} ph_length_counts;

/* What a plan depends on, beside the scalars. */
typedef struct {
    unsigned threads;
    size_t point_bytes; /* Of a bucket. */
    bool is_lean;
} ph_msm_setting;

/* Each window is cut into slices, which have their own buckets and share out the points. A team is
 * a run of slices that one thread works on. Small ones do better together: their points collide
 * less, and their buckets are summed in the same batches. */
typedef struct {
    /* Whether a scalar longer than PH_HALF_BITS becomes two halves, by the group's split_scalar.
     * The additions are as many, but half as many windows have buckets to sum. */
    bool splits;
    unsigned window_count; /* Zero if every scalar is zero. */
    ph_window windows[PH_MOST_WINDOWS];
    unsigned slices[PH_MOST_WINDOWS];
    size_t slice_count;
    size_t bucket_count;
    size_t team_count;
    uint8_t team_ends[PH_MOST_WINDOWS]; /* Only if there are fewer teams than slices. */
} ph_msm_plan;

/* The first slice of a team, or for the team after the last, the count of slices. */
static inline size_t ph_team_start(const ph_msm_plan *plan, size_t team)
{
    return team == 0 || plan->team_count == plan->slice_count ? team : plan->team_ends[team - 1];
}

/* The quickest plan by a model of its cost, within the two limits below. */
void ph_msm_plan_choose(ph_msm_plan *plan, const ph_length_counts *counts, ph_msm_setting setting);

/* That model's cost for so many full-width scalars, in one thread's additions. */
double ph_msm_dense_cost(uint64_t count, ph_msm_setting setting);

size_t ph_msm_most_slices(unsigned threads);
size_t ph_msm_most_buckets(uint64_t count, ph_msm_setting setting);

#endif
