/* An index of a circuit's constraints, through which many threads can read them at once. */
#ifndef PH_CIRCOM_R1CS_PIECES_H
#define PH_CIRCOM_R1CS_PIECES_H

#include "base/memory.h"
#include "circom/r1cs.h"

/* A piece is at most this much of the file, however large a constraint is. */
enum { PH_R1CS_PIECE_BYTES = 64 << 10, PH_R1CS_PIECE_TERMS = PH_R1CS_PIECE_BYTES / PH_TERM_BYTES };

typedef struct {
    const ph_r1cs *r1cs;
    ph_buffer starts;
    uint64_t count;
    uint64_t term_counts[3]; /* In all of A, B and C. */
} ph_r1cs_pieces;

/* Reads the constraints once, on the job's own thread, and checks their lengths. Their terms are
 * checked when a piece is visited. Borrows `r1cs`. */
ph_status ph_r1cs_pieces_find(ph_r1cs_pieces *pieces, const ph_r1cs *r1cs, ph_job *job);
void ph_r1cs_pieces_free(ph_r1cs_pieces *pieces);

/* The memory of the index, and of a visit on each of the job's threads. */
uint64_t ph_r1cs_pieces_bytes(const ph_r1cs *r1cs, const ph_job *job);

/* Visits one piece, on any thread. A constraint that crosses pieces is given to the visitor in
 * several calls, each with the same row and the next terms. */
ph_status ph_r1cs_visit_piece(const ph_r1cs_pieces *pieces, uint64_t index,
                              ph_constraint_visitor *visitor, void *context, ph_error *error);

/* For a ph_constraint_source. Borrows `pieces`. */
ph_constraint_pieces ph_r1cs_as_pieces(const ph_r1cs_pieces *pieces);

#endif
