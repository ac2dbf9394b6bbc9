/* A circuit's rows, in pieces that threads can visit at the same time. */
#ifndef PH_CIRCUIT_PIECES_H
#define PH_CIRCUIT_PIECES_H

#include "circuit/repeated.h"

typedef struct {
    const ph_circuit *circuit;
    ph_recorded_copy copy; /* Empty unless the circuit is repeated. */
} ph_circuit_pieces;

/* Borrows the circuit. */
ph_status ph_circuit_pieces_create(ph_circuit_pieces *pieces, const ph_circuit *circuit,
                                   ph_job *job);
void ph_circuit_pieces_free(ph_circuit_pieces *pieces);

/* For a ph_constraint_source: a piece for each copy of a repeated circuit, and otherwise one for
 * each of the job's threads. Borrows `pieces`. */
ph_constraint_pieces ph_circuit_as_pieces(const ph_circuit_pieces *pieces, const ph_job *job);

/* What the visits take on all of the job's threads, for any of Filecoin's circuits. */
uint64_t ph_circuit_visit_bytes(const ph_circuit *circuit, const ph_job *job);

#endif
