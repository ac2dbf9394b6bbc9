/* A repeated circuit's values. Each wire takes a whole scalar. Rows take no memory for each copy:
 * one copy's are recorded, and a, b and c are found from the wires when they are asked for. */
#ifndef PH_CIRCUIT_DENSE_H
#define PH_CIRCUIT_DENSE_H

#include "circuit/poseidon_kernel.h"
#include "circuit/short_rows.h"
#include "circuit/size.h"

/* All zero when empty. */
typedef struct {
    ph_circuit_size size;
    ph_circuit_size one; /* Of one copy alone. */
    uint64_t distinct;   /* Later copies are not stored, and read as the last of these. */
    ph_buffer wires;     /* Plain, copy by copy, each numbered as in one copy alone. */
    ph_short_rows rows;
    const ph_poseidon_kernel *kernel;
} ph_dense_values;

/* The most resident memory that they take, also while they are being found. */
uint64_t ph_dense_bytes(const ph_circuit_size *size);
void ph_dense_free(ph_dense_values *values);

static inline ph_scalar *ph_dense_copy(const ph_dense_values *values, uint64_t copy)
{
    return (ph_scalar *)values->wires.data +
           ph_min(copy, values->distinct - 1) * ph_wire_count(&values->one);
}

/* Takes the wire's number in the whole circuit. */
const ph_scalar *ph_dense_wire(const ph_dense_values *values, uint64_t wire);

/* Borrows the values. */
ph_scalar_source ph_dense_witness(const ph_dense_values *values);

/* Finds `count` rows, from `first`. A side may be null. */
void ph_dense_read_rows(const ph_dense_values *values, ph_mont_scalar *const sides[3],
                        uint64_t first, size_t count);

#endif
