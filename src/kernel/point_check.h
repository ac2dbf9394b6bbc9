/* Checks many points, on all of a job's threads. */
#ifndef PH_KERNEL_POINT_CHECK_H
#define PH_KERNEL_POINT_CHECK_H

#include "kernel/cpu.h"

typedef enum { PH_ON_CURVE, PH_IN_SUBGROUP } ph_point_demand;

/* Infinity meets both demands. At the first point that does not, this returns PH_INVALID with the
 * message "has a point, number N, that ...", in front of which the caller names the array. */
ph_status ph_check_points(const ph_cpu *cpu, ph_group_id group, const ph_point_source *points,
                          ph_point_demand demand, ph_job *job);

size_t ph_check_points_bytes(const ph_cpu *cpu, ph_group_id group, const ph_job *job);

/* The check for the curve alone, on this thread, for packed points numbered from `first`. */
ph_status ph_check_on_curve(const ph_group *group, const void *points, uint64_t first, size_t count,
                            ph_error *error);

#endif
