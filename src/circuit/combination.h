/* Rows, built by adding terms to their sides in place. Nothing is allocated for a term or a row. */
#ifndef PH_CIRCUIT_COMBINATION_H
#define PH_CIRCUIT_COMBINATION_H

#include "circuit/builder.h"

/* Adds 2^power times the Boolean, for a power below the field's bits. */
void ph_add_boolean(ph_builder *builder, ph_side side, ph_boolean term, unsigned power);
void ph_subtract_boolean(ph_builder *builder, ph_side side, ph_boolean term);

void ph_add_number(ph_builder *builder, ph_side side, const ph_number *term);
void ph_subtract_number(ph_builder *builder, ph_side side, const ph_number *term);

void ph_add_constant(ph_builder *builder, ph_side side, const ph_mont_scalar *constant);
void ph_subtract_constant(ph_builder *builder, ph_side side, const ph_mont_scalar *constant);

/* Terms and their sum, for a gadget that has a quicker way to the sum. */
typedef struct {
    const uint32_t *wires;
    const ph_scalar *coefficients;
    size_t count;
    const ph_mont_scalar *sum;
} ph_known_terms;

void ph_add_known(ph_builder *builder, ph_side side, const ph_known_terms *terms);

/* Makes the row A * PH_B = C from the two sides named, and empties all three. */
void ph_enforce_sides(ph_builder *builder, ph_side a, ph_side c);

static inline void ph_enforce(ph_builder *builder)
{
    ph_enforce_sides(builder, PH_A, PH_C);
}

#endif
