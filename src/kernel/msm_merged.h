/* An MSM that first adds up the points that share a wide scalar, and so multiplies them once.
 * Circuits that pad a Merkle path or a message to a fixed length repeat most of their witness. */
#ifndef PH_KERNEL_MSM_MERGED_H
#define PH_KERNEL_MSM_MERGED_H

#include "kernel/msm.h"

/* As ph_msm and ph_msm_bytes. A lean job merges nothing. */
ph_status ph_msm_merged(const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                        const ph_msm_input *inputs, size_t input_count, ph_job *job);
size_t ph_msm_merged_bytes(const ph_cpu *cpu, ph_group_id group, uint64_t count, const ph_job *job);

#endif
