/* A rank-1 constraint system, read in order or in parallel. */
#ifndef PH_GROTH16_CONSTRAINTS_H
#define PH_GROTH16_CONSTRAINTS_H

#include "base/job.h"
#include "field/scalar.h"

/* One constraint, sides[0] * sides[1] = sides[2]. Wires are in range, and coefficients plain and
 * reduced. The terms last only for the call. */
typedef ph_status ph_constraint_visitor(void *context, uint64_t row, const ph_terms sides[3],
                                        ph_error *error);

/* The constraints, cut into consecutive pieces that threads can visit at the same time. A
 * constraint's terms may be spread over several calls of the visitor, and over several pieces. */
typedef struct ph_constraint_pieces ph_constraint_pieces;
struct ph_constraint_pieces {
    uint64_t count;
    ph_status (*visit)(const ph_constraint_pieces *pieces, uint64_t index,
                       ph_constraint_visitor *visitor, void *context, ph_job *job);
    const void *data;
};

typedef struct {
    uint64_t wire_count;
    uint64_t public_count;
    uint64_t constraint_count;
    /* Visits every constraint on the job's own thread, stopping at the first failure. */
    ph_status (*visit)(const void *data, ph_constraint_visitor *visitor, void *context,
                       ph_job *job);
    const void *data;
    ph_constraint_pieces pieces; /* Optional. Without them, the whole source is one piece. */
} ph_constraint_source;

uint64_t ph_constraints_piece_count(const ph_constraint_source *source);

/* Visits one piece in order. Call it from a task of ph_job_run_parts, with that task's job. */
ph_status ph_constraints_visit_piece(const ph_constraint_source *source, uint64_t index,
                                     ph_constraint_visitor *visitor, void *context, ph_job *job);

/* The domain holds the constraints, then one row for the constant and each public wire. */
unsigned ph_constraints_log_domain(const ph_constraint_source *source);

/* Returns PH_INVALID, and sets `failed_row`, at the first constraint that a plain witness breaks.
 */
ph_status ph_constraints_check(uint64_t *failed_row, const ph_constraint_source *source,
                               const ph_scalar_field *field, const ph_scalar *witness, ph_job *job);

#endif
