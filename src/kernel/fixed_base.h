/* Many multiples of a group's generator, from a table, in batched additions. */
#ifndef PH_KERNEL_FIXED_BASE_H
#define PH_KERNEL_FIXED_BASE_H

#include "kernel/cpu.h"

/* Writes to the sink while later points are being found. Time depends on the scalars. */
ph_status ph_fixed_base(const ph_cpu *cpu, const ph_point_sink *sink, ph_group_id group,
                        const ph_scalar_source *scalars, ph_job *job);

size_t ph_fixed_base_bytes(const ph_cpu *cpu, ph_group_id group, uint64_t count, const ph_job *job);

#endif
