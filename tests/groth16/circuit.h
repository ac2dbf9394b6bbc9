/* A small circuit with a witness. It packs bits into the first public value, and takes that through
 * x <- x * (x + i) to the second. Some wires appear in neither A nor B. */
#ifndef PH_TESTS_CIRCUIT_H
#define PH_TESTS_CIRCUIT_H

#include "groth16/constraints.h"
#include "groth16/prove.h"
#include "support/testing.h"

enum { BIT_COUNT = 70, STEP_COUNT = 4, PUBLIC_COUNT = 2 };

enum {
    WIRE_ONE,
    WIRE_PACKED,
    WIRE_RESULT,
    WIRE_FIRST_STEP,
    WIRE_FIRST_BIT = WIRE_FIRST_STEP + STEP_COUNT - 1,
    WIRE_COUNT = WIRE_FIRST_BIT + BIT_COUNT,
};

/* The steps come first, then the packing, then a check of every other bit. */
enum { CONSTRAINT_COUNT = STEP_COUNT + 1 + BIT_COUNT / 2, LOG_DOMAIN = 6 };

typedef struct {
    const ph_scalar_field *field;
    ph_scalar witness[WIRE_COUNT];
} circuit;

circuit circuit_with_random_witness(const subject *s);
ph_constraint_source circuit_constraints(void);
ph_row_source circuit_rows(const circuit *c, bool has_c);

static inline ph_scalar_source circuit_witness(const circuit *c)
{
    return ph_scalars_dense(c->witness, WIRE_COUNT);
}

static inline ph_scalar_source circuit_public_values(const circuit *c)
{
    return ph_scalars_dense(&c->witness[WIRE_PACKED], PUBLIC_COUNT);
}

#endif
