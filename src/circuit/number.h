/* Gadgets on field elements. */
#ifndef PH_CIRCUIT_NUMBER_H
#define PH_CIRCUIT_NUMBER_H

#include "circuit/boolean.h"

/* A private wire, from a plain value. */
ph_number ph_new_number(ph_builder *builder, const ph_scalar *plain);

/* Adds a public input that equals `x`. */
void ph_publish_number(ph_builder *builder, const ph_number *x);

void ph_enforce_equal(ph_builder *builder, const ph_number *x, const ph_number *y);
ph_number ph_sum(ph_builder *builder, const ph_number *x, const ph_number *y);
ph_number ph_product(ph_builder *builder, const ph_number *x, const ph_number *y);

/* condition ? x : y */
ph_number ph_pick(ph_builder *builder, ph_boolean condition, const ph_number *x,
                  const ph_number *y);

/* Gives builder->field_bits bits, lowest first, and false for the rest. They spell `x` modulo the
 * prime: nothing stops a prover from spelling x plus the prime instead. */
void ph_unpack(ph_builder *builder, ph_boolean bits[PH_MOST_FIELD_BITS], const ph_number *x);

/* The integer that fewer than builder->field_bits bits spell, lowest first. */
ph_number ph_pack(ph_builder *builder, const ph_boolean *bits, size_t count);

/* Packs any number of bits into as many public inputs as they need. */
void ph_publish_booleans(ph_builder *builder, const ph_boolean *bits, size_t count);

#endif
