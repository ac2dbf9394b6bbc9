/* Modular inversion in variable time, several times quicker than a Fermat power. */
#ifndef PH_FIELD_INVERSE_H
#define PH_FIELD_INVERSE_H

#include <stddef.h>
#include <stdint.h>

/* Sets `inverse` to 1/value modulo an odd prime of `words` words (4 or 6), or to zero if the value
 * is zero. `negated_inverse` is -1/modulus modulo 2^64. Terminates on any value. */
void ph_invert_var(uint64_t *inverse, const uint64_t *value, const uint64_t *modulus, size_t words,
                   uint64_t negated_inverse);

#endif
