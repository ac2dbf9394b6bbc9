/* The sums of several witnesses over one set of points, in one pass over those, on the CPU. */
#ifndef PH_KERNEL_MSM_SHARED_H
#define PH_KERNEL_MSM_SHARED_H

#include "kernel/cpu.h"

/* As the back end's `msm_shared` and `msm_shared_bytes`. */
ph_status ph_msm_shared(const ph_cpu *cpu, ph_point *sums, const ph_shared_input *input,
                        ph_job *job);
size_t ph_msm_shared_bytes(const ph_cpu *cpu, const ph_points *points, ph_shared_size size,
                           const ph_job *job);

#endif
