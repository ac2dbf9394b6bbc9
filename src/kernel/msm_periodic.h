/* An MSM whose scalars end in a run that repeats, as those of a short WindowPoSt partition do. */
#ifndef PH_KERNEL_MSM_PERIODIC_H
#define PH_KERNEL_MSM_PERIODIC_H

#include "kernel/cpu.h"
#include "kernel/msm_block.h"

/* As ph_msm_merged, but points that the inputs' tails give the same scalar are added up first.
 * Beyond the memory of that, it takes only what the repeats would take as scalars. */
ph_status ph_msm_periodic(const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                          const ph_msm_input *inputs, size_t input_count, ph_job *job);

#endif
