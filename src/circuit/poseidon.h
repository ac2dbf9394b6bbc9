/* Filecoin's Poseidon, over the scalars of BLS12-381, for 2, 8 or 11 inputs. */
#ifndef PH_CIRCUIT_POSEIDON_H
#define PH_CIRCUIT_POSEIDON_H

#include "circuit/number.h"

enum { PH_MOST_POSEIDON_INPUTS = 11 };

/* Fails the builder on any other field or count. */
ph_number ph_poseidon(ph_builder *builder, const ph_number *inputs, size_t count);

/* The hash alone, of plain values. The field and the count must be right. */
ph_scalar ph_poseidon_value(const ph_scalar_field *field, const ph_scalar *inputs, size_t count);

/* The same for two inputs under the tag 2^40, from which SnapDeals draws its randomness. */
ph_number ph_poseidon_randomness(ph_builder *builder, const ph_number inputs[2]);
ph_scalar ph_poseidon_randomness_value(const ph_scalar_field *field, const ph_scalar inputs[2]);

#endif
