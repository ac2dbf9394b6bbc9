/* Checks an assignment against the circuit's terms, trusting no shortcut of evaluation. */
#ifndef PH_CIRCUIT_CHECK_H
#define PH_CIRCUIT_CHECK_H

#include "circuit/circuit.h"

/* Returns PH_INVALID, naming the row, unless each row's terms, summed over the witness, give the
 * stored a, b and c, and a * b = c. */
ph_status ph_circuit_check(const ph_circuit *circuit, const ph_assignment *assignment, ph_job *job);

#endif
