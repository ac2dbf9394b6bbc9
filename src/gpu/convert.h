/* Uploads from the prover's sources, which the job's threads read in parallel. */
#ifndef PH_GPU_CONVERT_H
#define PH_GPU_CONVERT_H

#include "gpu/flow.h"

/* Like ph_scalar_source, for values in Montgomery form. */
typedef struct {
    void (*read)(const void *data, ph_mont_scalar *out, uint64_t first, size_t count);
    const void *data;
    uint64_t count;
} ph_mont_source;

void ph_upload_mont(ph_flow *flow, ph_device_buffer memory, ph_mont_source values);
void ph_upload_scalars(ph_flow *flow, ph_device_buffer memory, ph_scalar_source scalars,
                       ph_fence after);
void ph_upload_points(ph_flow *flow, ph_device_buffer memory, const ph_points *set, uint64_t first,
                      uint64_t count, ph_fence after);
/* One side of a source that can seek. */
void ph_upload_rows(ph_flow *flow, ph_device_buffer memory, const ph_row_source *rows, size_t side,
                    uint64_t count);

/* For memory that no command has used yet. */
#define PH_AT_ONCE ((ph_fence){PH_KERNEL, 0})

#endif
