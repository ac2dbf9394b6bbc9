/* The passes over a repeated circuit, which circuit.c calls. Each runs the gadgets for one copy
 * only. A copy's size is known, so every other copy is the same at a known offset. */
#ifndef PH_CIRCUIT_REPEATED_H
#define PH_CIRCUIT_REPEATED_H

#include "circuit/circuit.h"

/* Visits the rows of the copies from `first` up to `end`. */
ph_status ph_repeated_visit(const ph_circuit *circuit, uint64_t first, uint64_t end,
                            ph_constraint_visitor *visitor, void *context, ph_job *job);

/* Marks the wires of A and of B in two masks, which start as zeros and have a spare word. */
ph_status ph_repeated_mark_wires(uint64_t *const masks[2], const ph_circuit *circuit, ph_job *job);

/* Fills batches of copies in parallel. If several fail, the first one's error is returned. */
ph_status ph_repeated_evaluate(ph_assignment *assignment, const ph_circuit *circuit, ph_job *job);

#endif
