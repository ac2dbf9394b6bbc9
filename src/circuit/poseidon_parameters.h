/* Poseidon's constants, as generators/poseidon.py lays them out. */
#ifndef PH_CIRCUIT_POSEIDON_PARAMETERS_H
#define PH_CIRCUIT_POSEIDON_PARAMETERS_H

#include "field/scalar.h"

enum { PH_HALF_FULL_ROUNDS = 4, PH_MOST_PARTIAL_ROUNDS = 57 };

/* Its terms are `count` consecutive outputs, where output 0 stands for the constant wire. */
typedef struct {
    uint16_t first_output;
    uint16_t count;
    uint16_t first_coefficient;
} ph_linear_form;

/* Matrices are by rows. */
typedef struct {
    size_t width;
    size_t partial_rounds;
    ph_mont_scalar tag_output; /* The first S-box has a constant input, and so no rows. */
    /* The keys before the first round's S-boxes, then one after each S-box but the last round's. */
    const ph_mont_scalar *keys;
    const ph_mont_scalar *mix;
    const ph_mont_scalar *mix_before_partial;
    /* For each partial round, the first row and the rest of the column. */
    const ph_mont_scalar *sparse;
    const ph_linear_form *forms;
    const ph_scalar *coefficients;
} ph_poseidon_parameters;

/* Null unless there are 2, 8 or 11 inputs. */
const ph_poseidon_parameters *ph_poseidon_parameters_for(size_t input_count);

#endif
