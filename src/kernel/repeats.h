/* The wide scalars that an MSM's input has many times over, as found in a sample of it. */
#ifndef PH_KERNEL_REPEATS_H
#define PH_KERNEL_REPEATS_H

#include "kernel/msm_block.h"

typedef struct {
    ph_scalar *values;
    size_t count;    /* Zero if the sample has too few repeats to be worth merging. */
    uint16_t *slots; /* A hash table of indices into `values`, plus one. */
    size_t slot_count;
    ph_buffer memory;
} ph_repeats;

ph_status ph_repeats_find(ph_repeats *repeats, const ph_msm_input *inputs, size_t input_count,
                          const ph_scalar *modulus, ph_error *error);
void ph_repeats_free(ph_repeats *repeats);

/* Whether at least half of a sample is wide scalars that do not repeat. */
ph_status ph_find_density(bool *is_dense, const ph_msm_input *input, const ph_scalar *modulus,
                          ph_error *error);

/* The index of a scalar in `values`, or -1. It takes a bounded time, whatever the scalars. */
int ph_repeats_index(const ph_repeats *repeats, const ph_scalar *scalar);

/* The most values, and the memory, for inputs of `total` scalars. */
size_t ph_repeats_most(uint64_t total);
size_t ph_repeats_bytes(uint64_t total);

#endif
