/* The passes over a repeated circuit. Each runs the gadgets for one copy
 * only. A copy's size is known, so every other copy is the same at a known offset. */
#ifndef PH_CIRCUIT_REPEATED_H
#define PH_CIRCUIT_REPEATED_H

#include "circuit/circuit.h"

/* One copy's terms, side after side, with its wires numbered as in that copy alone. */
typedef struct {
    ph_buffer terms;
    ph_buffer lengths;
    uint64_t term_count;
} ph_recorded_copy;

ph_status ph_repeated_record(ph_recorded_copy *recorded, const ph_circuit *circuit, ph_job *job);
void ph_recorded_copy_free(ph_recorded_copy *recorded);

/* Visits the rows of one copy, on any thread. */
ph_status ph_repeated_visit_copy(const ph_recorded_copy *recorded, const ph_circuit *circuit,
                                 uint64_t copy, ph_constraint_visitor *visitor, void *context,
                                 ph_error *error);

/* Visits every copy, in order. */
ph_status ph_repeated_visit(const ph_circuit *circuit, ph_constraint_visitor *visitor,
                            void *context, ph_job *job);

/* Marks the wires of A and of B in two masks, which start as zeros and have a spare word. */
ph_status ph_repeated_mark_wires(uint64_t *const masks[2], const ph_circuit *circuit, ph_job *job);

/* Fills batches of copies in parallel. If several fail, the first one's error is returned. */
ph_status ph_repeated_evaluate(ph_assignment *assignment, const ph_circuit *circuit, ph_job *job);

#endif
