/* Multi-scalar multiplication on the CPU: Pippenger's buckets, fed a chunk of points at a time. */
#ifndef PH_KERNEL_MSM_H
#define PH_KERNEL_MSM_H

#include "kernel/cpu.h"
#include "kernel/msm_block.h"

/* Sets `sum` to the sum of scalars[i] * points[i] over all inputs. Points may be infinity or
 * repeat. One outside the subgroup may give a wrong sum. Time depends on the scalars. It works in
 * the job's scratch memory. */
ph_status ph_msm(const ph_cpu *cpu, ph_point *sum, ph_group_id group, const ph_msm_input *inputs,
                 size_t input_count, ph_job *job);

/* The most that ph_msm allocates for `count` points, in up to PH_MOST_MSM_PARTS inputs. */
size_t ph_msm_bytes(const ph_cpu *cpu, ph_group_id group, uint64_t count, const ph_job *job);

#endif
