/* Rows in a form that finds a, b and c from a witness with no product.
 *
 * A side is short if it is a constant, plus one wire, minus another, any of which may be missing.
 * A row is short if all its sides are, or if it says A * 1 = C and C is short: a then equals c
 * wherever the row holds, so A's terms are not kept. Poseidon and Merkle paths have only such rows.
 */
#ifndef PH_CIRCUIT_SHORT_ROWS_H
#define PH_CIRCUIT_SHORT_ROWS_H

#include "base/memory.h"
#include "groth16/constraints.h"

/* All zero when empty. */
typedef struct {
    const ph_scalar_field *field;
    uint64_t count;
    ph_buffer sides; /* Every A, then every B, then every C. */
    ph_buffer constants;
    uint32_t constant_count;
} ph_short_rows;

/* The most resident memory that so many take. */
uint64_t ph_short_rows_bytes(uint64_t count);

/* Fails with PH_BAD_ARGUMENT if a row is not short. */
ph_status ph_short_rows_record(ph_short_rows *rows, const ph_constraint_source *source,
                               const ph_scalar_field *field, ph_job *job);
void ph_short_rows_free(ph_short_rows *rows);

/* Gives side 0, 1 or 2 of `count` rows from `first`. The wires and the results are plain. */
void ph_short_rows_evaluate(ph_scalar *values, const ph_short_rows *rows, size_t side,
                            const ph_scalar *wires, uint64_t first, size_t count);

#endif
