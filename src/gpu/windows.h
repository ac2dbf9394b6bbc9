/* Pippenger's method on a device: one table of buckets for each window of the scalars. */
#ifndef PH_GPU_WINDOWS_H
#define PH_GPU_WINDOWS_H

#include "gpu/buckets.h"

/* The cheapest windows for `count` scalars whose buckets fit in a quarter of the budget. */
ph_table_shape ph_choose_windows(const ph_device_limits *limits, const ph_group *group,
                                 uint64_t count);

/* Sorts the digits of `count` plain scalars, from number `first` of the buffer. */
ph_sorted_step ph_sort_digits(ph_device_adder *adder, const ph_bucket_tables *windows,
                              ph_device_buffer scalars, uint64_t first, uint64_t count);

/* Waits for the sum of all that the windows were given, and adds it to `sum`. */
void ph_add_up_windows(ph_pipeline *pipeline, ph_point *sum, const ph_bucket_tables *windows,
                       const ph_group *group);

#endif
