/* Passes over a circuit that tests expect to succeed. */
#ifndef PH_TESTS_EVALUATION_H
#define PH_TESTS_EVALUATION_H

#include "circuit/check.h"
#include "circuit/digest.h"
#include "support/testing.h"

ph_circuit counted(subject *s, void (*build)(ph_builder *, const void *), const void *data);

/* Evaluates the circuit, and checks the result against its terms. The caller frees it. */
ph_assignment checked_assignment(subject *s, const ph_circuit *circuit);

/* The circuit's pieces for `threads` threads, one after another, give exactly its rows. */
void assert_pieces_give_the_rows(subject *s, const ph_circuit *circuit, unsigned threads);

/* BLAKE2s of each row's a, b and c and then of the witness, as `filecoin-oracle values` gives. */
ph_digest digest_of_values(const ph_assignment *assignment);

#endif
