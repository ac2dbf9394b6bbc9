/* What differs between the arms: how a counted circuit becomes a, b and c. */
#ifndef STORY_ARM_H
#define STORY_ARM_H

#include "circuit/circuit.h"

/* Field elements throughout, as bellperson leaves them. Rows are in Montgomery form. */
typedef struct {
    ph_buffer witness;
    ph_buffer rows[3];
} dense_values;

/* Leaves the rows in `dense`, or else in `compact`. */
ph_status arm_synthesize(dense_values *dense, ph_assignment *compact, ph_circuit *circuit,
                         ph_job *job);

/* There is room for the appended rows too. */
static inline ph_status dense_values_create(dense_values *dense, const ph_circuit_size *size,
                                            ph_error *error)
{
    for (size_t i = 0; i < 3; i++)
        PH_TRY(
            ph_buffer_create(&dense->rows[i], size->rows + size->inputs, sizeof(ph_scalar), error));
    return ph_buffer_create(&dense->witness, ph_wire_count(size), sizeof(ph_scalar), error);
}

#endif
