/* Uploads a range of the shared pass's wires in compact form, and says which points they have. */
#ifndef PH_GPU_WIRE_RECORDS_H
#define PH_GPU_WIRE_RECORDS_H

#include "gpu/pipeline.h"

/* Wires from `first` up to `end`, whose points are all in the chunk that starts at `first_point`.
 */
typedef struct {
    const ph_shared_input *input;
    uint64_t first;
    uint64_t end;
    uint64_t first_point;
} ph_wire_range;

/* How many of the wires before this one have points. It may be the count of all wires. */
uint64_t ph_points_before(const ph_shared_input *input, uint64_t wire);

static inline size_t ph_record_bytes(const ph_shared_input *input)
{
    return (PH_RECORD_BITS + input->witness_count) * sizeof(uint32_t);
}

static inline uint64_t ph_record_count(const ph_wire_range *range)
{
    return ph_divide_up(range->end, PH_RECORD_WIRES) - range->first / PH_RECORD_WIRES;
}

/* The records that shapes.h describes. A wire's bits are zero if it is wide, has no point or is
 * outside the range. */
void ph_upload_records(ph_pipeline *pipeline, ph_device_buffer memory, const ph_wire_range *range);

/* For each of the range's wide wires, the 32-bit index of its point in the chunk. A wire that has
 * no point gets index zero. */
void ph_upload_wide_indices(ph_pipeline *pipeline, ph_device_buffer memory,
                            const ph_wire_range *range);

/* The values of `count` wide wires of one witness, from wide wire number `first`. A wire that has
 * no point gets the value zero. */
void ph_upload_wide_values(ph_pipeline *pipeline, ph_device_buffer memory,
                           const ph_shared_input *input, size_t witness, size_t first,
                           size_t count);

#endif
