/* The stacked-DRG circuit of one partition, equal to rust-fil-proofs' row for row. */
#ifndef PH_FILECOIN_POREP_CIRCUIT_H
#define PH_FILECOIN_POREP_CIRCUIT_H

#include "filecoin/common/kind.h"
#include "filecoin/porep/phase1.h"

/* Public inputs, without the constant. */
enum {
    PH_INPUTS_PER_CHALLENGE = PH_PARENTS + 4,
    PH_MOST_POREP_INPUTS = 3 + 18 * PH_INPUTS_PER_CHALLENGE
};

/* Without a phase-1 output the circuit is blank: good for every pass but evaluation. */
typedef struct {
    const ph_sector *sector;
    const ph_phase1 *phase1;
    unsigned partition;
} ph_porep;

/* Borrows `porep`, which may move to another partition between passes. `field` is BLS12-381's.
 * Evaluation fails with PH_INVALID at the first path or label that is wrong, and names it. */
ph_circuit ph_porep_circuit(const ph_porep *porep, const ph_scalar_field *field);

static inline size_t ph_porep_input_count(const ph_sector *sector)
{
    return 3 + (size_t)sector->challenges * PH_INPUTS_PER_CHALLENGE;
}

/* The plain public inputs, with the indices that the phase-1 output gives. */
void ph_porep_inputs(ph_scalar *inputs, const ph_phase1 *phase1, unsigned partition);

/* The same two, for ph_porep_kind. */
ph_circuit ph_porep_partition_circuit(const ph_partition *partition, const ph_scalar_field *field);
void ph_porep_partition_inputs(ph_scalar *inputs, const ph_partition *partition);

#endif
