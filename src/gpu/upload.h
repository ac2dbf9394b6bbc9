/* Uploads from the prover's sources, which the job's threads read in parallel. */
#ifndef PH_GPU_UPLOAD_H
#define PH_GPU_UPLOAD_H

#include "gpu/pipeline.h"

/* Like ph_scalar_source, for values in Montgomery form. */
typedef struct {
    void (*read)(const void *data, ph_mont_scalar *out, uint64_t first, size_t count);
    const void *data;
    uint64_t count;
} ph_mont_source;

void ph_upload_mont(ph_pipeline *pipeline, ph_device_buffer memory, ph_mont_source values);
void ph_upload_scalars(ph_pipeline *pipeline, ph_device_buffer memory, ph_scalar_source scalars);
/* The points end up in Montgomery form. If the source has them plain, the device converts them. */
void ph_upload_points(ph_pipeline *pipeline, ph_device_buffer memory, const ph_points *set,
                      uint64_t first, uint64_t count);
void ph_upload_bytes(ph_pipeline *pipeline, ph_device_buffer memory, const void *bytes,
                     size_t size);
/* Uploads some rows of a, b or c to their places in the vector. The source must be able to seek. */
void ph_upload_rows(ph_pipeline *pipeline, ph_device_buffer vector, const ph_row_source *rows,
                    size_t side, uint64_t first, uint64_t count);

#endif
