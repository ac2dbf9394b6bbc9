/* Finds the highest rate that a service sustains: doubling or halving, then bisecting to 5%. */
#ifndef AS_LOAD_SEARCH_H
#define AS_LOAD_SEARCH_H

#include "assay/load/summary.h"

/* Start from all zeros. */
typedef struct {
    double highest_passed;
    double lowest_failed;         /* Zero until one fails. */
    bool is_limited_by_generator; /* The lowest failure may be this side's. */
} as_search;

/* A search ends on a grid of rates, on which two servers that hardly differ could be a whole step
 * apart in every round. A first rate drawn for each round and arm turns that error into noise. */
double as_draw_first_rate(double rate, uint64_t seed, as_arm_id arm);

/* The percentile, or where there are too few replies for that, the maximum. */
double as_target_latency(const as_load_summary *summary, as_latency_target target);

/* Why a step was not sustained within the target, or null if it was. */
const char *as_find_shortfall(const as_schedule *schedule, const as_load_summary *summary,
                              const as_service_plan *plan);

/* Takes a step's result, and returns the next rate to try, or zero when the search is over. */
double as_search_next(as_search *search, const as_schedule *schedule,
                      const as_load_summary *summary, const as_service_plan *plan);

#endif
