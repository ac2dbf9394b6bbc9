/* Circuits (.r1cs). Constraints are streamed, and checked as they go by. */
#ifndef PH_CIRCOM_R1CS_H
#define PH_CIRCOM_R1CS_H

#include "circom/container.h"
#include "groth16/constraints.h"

typedef struct {
    ph_curve_id curve;
    uint32_t wire_count;
    uint32_t output_count;
    uint32_t public_input_count;
    uint32_t private_input_count;
    uint32_t constraint_count;
    uint64_t label_count;
    bool has_custom_gates;
    ph_section constraints;
    ph_section labels; /* Each wire's signal. Its size is not checked, and it may be empty. */
} ph_r1cs;

/* Reads the header, and borrows the input. */
ph_status ph_r1cs_open(ph_r1cs *r1cs, const ph_input *input, ph_error *error);

/* Borrows `r1cs`. Visiting fails if it has custom gates, which are not rank-1 constraints. */
ph_constraint_source ph_r1cs_constraints(const ph_r1cs *r1cs);

/* The checks and messages that every reader of the constraints shares. */
ph_status ph_r1cs_check_gates(const ph_r1cs *r1cs, ph_error *error);
ph_status ph_r1cs_check_terms(const ph_r1cs *r1cs, uint64_t row, const ph_terms sides[3],
                              ph_error *error);
/* For a section that ends inside `row`, and for one that goes on after the last row. */
ph_status ph_r1cs_fail_short(const ph_r1cs *r1cs, uint64_t row, ph_error *error);
ph_status ph_r1cs_fail_long(const ph_r1cs *r1cs, ph_error *error);

#endif
