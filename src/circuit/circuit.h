/* A circuit, and the passes that a builder makes over it. */
#ifndef PH_CIRCUIT_CIRCUIT_H
#define PH_CIRCUIT_CIRCUIT_H

#include "circuit/batch.h"
#include "circuit/builder.h"

/* Makes a circuit repeated: it is then `count` copies of what `build` gives, which share only the
 * constant wire. `build` is used only for one copy's rows, and never with values. Those rows must
 * be short, as short_rows.h defines it. */
typedef struct {
    uint64_t count;    /* Zero if the circuit is not repeated. */
    uint64_t distinct; /* At least 1. Later copies have the same values as the last of these. */
    /* Writes all wires of a batch of copies, on any thread. Evaluation checks no row of a repeated
     * circuit, so this must fail with PH_INVALID if one does not hold. */
    ph_status (*fill)(ph_copy_batch *batch, const void *data, ph_error *error);
} ph_repetition;

typedef struct {
    const ph_scalar_field *field;
    void (*build)(ph_builder *builder, const void *data);
    const void *data;
    bool skips_templates; /* Every block then goes through its gadgets: the slow reference. */
    ph_repetition repetition;
    ph_isa isa; /* The instruction set that evaluates a repeated circuit. */
    ph_circuit_size size;
} ph_circuit;

/* Sets circuit->size, which every other pass needs. */
ph_status ph_circuit_count(ph_circuit *circuit, ph_job *job);

/* The rows, with each side's terms merged, nonzero and in the order of wires. Inputs come before
 * private wires. Borrows the circuit. */
ph_constraint_source ph_circuit_constraints(const ph_circuit *circuit);

/* Visits the rows from `first` up to `end`, of a circuit that is not repeated. It passes over the
 * other rows about as fast as a count does. Threads may do this at once, each with its own job. */
ph_status ph_circuit_visit_rows(const ph_circuit *circuit, uint64_t first, uint64_t end,
                                ph_constraint_visitor *visitor, void *context, ph_job *job);

/* Finds the witness and every row's a, b and c. Returns PH_INVALID if a row does not hold. */
ph_status ph_circuit_evaluate(ph_assignment *assignment, const ph_circuit *circuit, ph_job *job);

/* The wires that appear in A and in B. Every input counts as in A, for its appended row. */
typedef struct {
    ph_buffer masks[2];
    ph_density of[2];
} ph_circuit_density;

ph_status ph_circuit_mark_wires(ph_circuit_density *density, const ph_circuit *circuit,
                                ph_job *job);
void ph_circuit_density_free(ph_circuit_density *density);

#endif
