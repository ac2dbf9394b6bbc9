/* A circuit's values: the witness, and each row's a, b and c.
 *
 * Nearly every wire is a bit and nearly every side of a row is -1, 0, 1 or 2, so those take one bit
 * and two. The rest are "wide", and go in side tables. A repeated circuit's values are stored in
 * another form, which dense.h describes, behind the same functions. */
#ifndef PH_CIRCUIT_ASSIGNMENT_H
#define PH_CIRCUIT_ASSIGNMENT_H

#include "circuit/dense.h"
#include "circuit/size.h"
#include "groth16/prove.h"

#include <assert.h>

/* All zero when empty. */
typedef struct {
    const ph_scalar_field *field;
    ph_circuit_size size;
    ph_bit_values witness;
    ph_buffer bits;
    ph_buffer wide_indices;
    ph_buffer wide_values;
    ph_buffer groups;
    ph_buffer wide_rows;
    ph_dense_values dense; /* In place of the six members above, if `size` has copies. */
} ph_assignment;

/* The resident memory of one. */
uint64_t ph_assignment_bytes(const ph_circuit_size *size);

/* For a circuit that is not repeated. */
ph_status ph_assignment_create(ph_assignment *assignment, const ph_scalar_field *field,
                               const ph_circuit_size *size, ph_error *error);
void ph_assignment_free(ph_assignment *assignment);

/* For a circuit that is not repeated: frees all but the witness, which then takes so many bytes. */
void ph_assignment_drop_rows(ph_assignment *assignment);
uint64_t ph_assignment_wire_bytes(const ph_circuit_size *size);

/* Sets the bits from `first` up. Bits are appended in order, and the array has a spare word. */
static inline void ph_append_bits(uint64_t *words, uint64_t first, uint64_t bits)
{
    assert(words[first / 64] >> first % 64 == 0);
    words[first / 64] |= bits << first % 64;
    words[first / 64 + 1] = bits >> 1 >> (63 - first % 64);
}

/* The same, for rows. */
PH_INLINE void ph_append_rows(ph_row_group *groups, uint64_t first, const ph_row_group *rows)
{
    ph_row_group *group = &groups[first / PH_GROUP_ROWS];
    const unsigned shift = first % PH_GROUP_ROWS;
    PH_UNROLL
    for (size_t i = 0; i < 3; i++) {
        group[0].side[i].low |= rows->side[i].low << shift;
        group[0].side[i].high |= rows->side[i].high << shift;
        group[1].side[i].low = rows->side[i].low >> 1 >> (63 - shift);
        group[1].side[i].high = rows->side[i].high >> 1 >> (63 - shift);
    }
}

/* Expands `count` rows, from `first`. A side may be null. */
void ph_assignment_read_rows(const ph_assignment *assignment, ph_mont_scalar *const sides[3],
                             uint64_t first, size_t count);

/* These borrow the assignment. The rows include the appended ones. */
ph_row_source ph_assignment_rows(const ph_assignment *assignment);
ph_scalar_source ph_assignment_witness(const ph_assignment *assignment);

#endif
