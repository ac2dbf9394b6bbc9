/* An MSM on the copies of copies.h. */
#ifndef PH_KERNEL_MSM_COPIED_H
#define PH_KERNEL_MSM_COPIED_H

#include "kernel/copies.h"

typedef struct {
    const ph_copies *copies;
    ph_scalar_source scalars; /* As many as there are points. */
} ph_copied_input;

/* As ph_msm, for inputs whose copies have one shape. */
ph_status ph_msm_copied(const ph_cpu *cpu, ph_point *sum, ph_group_id group,
                        const ph_copied_input *inputs, size_t input_count, ph_job *job);
size_t ph_msm_copied_bytes(const ph_cpu *cpu, ph_group_id group, ph_copies_shape shape,
                           const ph_job *job);

#endif
