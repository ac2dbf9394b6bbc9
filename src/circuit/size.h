/* How large a circuit is. */
#ifndef PH_CIRCUIT_SIZE_H
#define PH_CIRCUIT_SIZE_H

#include <stdint.h>

typedef struct {
    uint64_t inputs; /* The constant one, and the public wires. */
    uint64_t private_wires;
    uint64_t rows; /* Without the row that Groth16 appends for each input. */
    uint64_t wide_wires;
    uint64_t wide_rows;
    uint64_t copies; /* Of a repeated circuit, and otherwise zero. */
} ph_circuit_size;

static inline uint64_t ph_wire_count(const ph_circuit_size *size)
{
    return size->inputs + size->private_wires;
}

static inline ph_circuit_size ph_size_of_copies(const ph_circuit_size *one, uint64_t copies)
{
    return (ph_circuit_size){
        1 + (one->inputs - 1) * copies,     one->private_wires * copies, one->rows * copies,
        1 + (one->wide_wires - 1) * copies, one->wide_rows * copies,     copies};
}

/* The inverse of that, for a repeated circuit. */
static inline ph_circuit_size ph_size_of_one_copy(const ph_circuit_size *all)
{
    return (ph_circuit_size){.inputs = 1 + (all->inputs - 1) / all->copies,
                             .private_wires = all->private_wires / all->copies,
                             .rows = all->rows / all->copies,
                             .wide_wires = 1 + (all->wide_wires - 1) / all->copies,
                             .wide_rows = all->wide_rows / all->copies};
}

#endif
