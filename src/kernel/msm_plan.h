/* Chooses an MSM's windows, and how threads share them, from the lengths of its scalars. */
#ifndef PH_KERNEL_MSM_PLAN_H
#define PH_KERNEL_MSM_PLAN_H

#include "kernel/windows.h"

/* How many scalars have each length in bits, once folded. */
typedef struct {
    uint64_t of_length[PH_LONGEST_FOLDED + 1];
} ph_length_counts;

/* Each window is cut into slices, which have their own buckets and share out the points. */
typedef struct {
    unsigned window_count; /* Zero if every scalar is zero. */
    ph_window windows[PH_MOST_WINDOWS];
    unsigned slices[PH_MOST_WINDOWS];
    size_t slice_count;
    size_t bucket_count;
} ph_msm_plan;

/* The quickest plan by a model of its cost, within the two limits below. */
void ph_msm_plan_choose(ph_msm_plan *plan, const ph_length_counts *counts, unsigned threads,
                        bool is_lean);

size_t ph_msm_most_slices(unsigned threads);
size_t ph_msm_most_buckets(uint64_t count, unsigned threads, bool is_lean);

#endif
