/* Gadgets on bits. Constants fold, so a gadget may add no row.
 *
 * The rows, their order and the side that each factor takes are bellperson's, here and in the other
 * gadgets: a key fits only the circuit that it was made for. */
#ifndef PH_CIRCUIT_BOOLEAN_H
#define PH_CIRCUIT_BOOLEAN_H

#include "circuit/combination.h"

static inline ph_boolean ph_constant(bool value)
{
    return (ph_boolean){PH_WIRE_ONE, !value, value};
}

static inline bool ph_is_constant(ph_boolean x)
{
    return x.wire == PH_WIRE_ONE;
}

static inline ph_boolean ph_not(ph_boolean x)
{
    return (ph_boolean){x.wire, !x.is_negated, !x.value};
}

/* A private wire, constrained to be 0 or 1. */
ph_boolean ph_new_boolean(ph_builder *builder, bool value);

/* The same for each of the low `count` bits of `words`, lowest first. */
void ph_new_booleans(ph_builder *builder, ph_boolean *out, const uint64_t *words, size_t count);

ph_boolean ph_xor(ph_builder *builder, ph_boolean x, ph_boolean y);
ph_boolean ph_and(ph_builder *builder, ph_boolean x, ph_boolean y);

/* x ? y : z */
ph_boolean ph_choice(ph_builder *builder, ph_boolean x, ph_boolean y, ph_boolean z);
ph_boolean ph_majority(ph_builder *builder, ph_boolean x, ph_boolean y, ph_boolean z);

/* Adds the integer that the bits spell, lowest first, times 2^power. */
void ph_add_booleans(ph_builder *builder, ph_side side, const ph_boolean *bits, size_t count,
                     unsigned power);

/* Makes the row left * 1 = right, and empties both sides. */
void ph_enforce_equal_sides(ph_builder *builder, ph_side left, ph_side right);

#endif
