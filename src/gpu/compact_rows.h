/* Uploads a source's compact rows, and expands them on the device. */
#ifndef PH_GPU_COMPACT_ROWS_H
#define PH_GPU_COMPACT_ROWS_H

#include "gpu/pipeline.h"

/* Fills the whole of the vectors a, b and c. It allocates in the pipeline. */
void ph_expand_compact_rows(ph_pipeline *pipeline, const ph_device_buffer vectors[3],
                            const ph_row_source *rows);

/* The most memory that this allocates, for a domain of `size` rows. */
uint64_t ph_compact_rows_bytes(const ph_device_limits *limits, uint64_t size);

#endif
