/* The wires of ph_poseidon for several hashes at once, one in each vector lane. */
#ifndef PH_CIRCUIT_POSEIDON_KERNEL_H
#define PH_CIRCUIT_POSEIDON_KERNEL_H

#include "circuit/poseidon_parameters.h"
#include "kernel/backend.h"

enum { PH_MOST_KERNEL_INPUTS = 8, PH_POSEIDON_TABLE_BYTES = 448 << 10 };

/* For the scalars of BLS12-381. */
typedef struct {
    /* Puts the constants of a hash of up to PH_MOST_KERNEL_INPUTS in the lanes' form. `table` has
     * PH_POSEIDON_TABLE_BYTES, and starts on a cache line. */
    void (*prepare)(void *table, const ph_poseidon_parameters *of);
    /* Each of `count` copies is an array of plain wires. Hashes the wires that `inputs` lists, and
     * writes the gadget's wires from `first` on. Returns the last of them, which is the hash. */
    uint32_t (*hash)(ph_scalar *const *copies, size_t count, uint32_t first, const uint32_t *inputs,
                     const void *table);
    /* Converts many values in the same lanes. The arrays are apart. */
    void (*to_montgomery)(ph_mont_scalar *out, const ph_scalar *plain, size_t count);
} ph_poseidon_kernel;

const ph_poseidon_kernel *ph_poseidon_kernel_for(ph_isa isa);

#endif
