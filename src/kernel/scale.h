/* Multiplies many points by one secret scalar. */
#ifndef PH_KERNEL_SCALE_H
#define PH_KERNEL_SCALE_H

#include "kernel/cpu.h"

/* Writes `secret` times each point. The points are public, and in the subgroup. Time does not
 * depend on the secret, and no trace of it stays in memory. The sink has no `encode`. */
ph_status ph_scale_points(const ph_cpu *cpu, const ph_point_sink *sink, ph_group_id group,
                          const ph_point_source *points, const ph_scalar *secret, ph_job *job);

size_t ph_scale_points_bytes(const ph_cpu *cpu, ph_group_id group, const ph_job *job);

#endif
