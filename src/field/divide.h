/* Shifts and division of scalars as 256-bit integers, with no modulus. Time depends on the values.
 */
#ifndef PH_FIELD_DIVIDE_H
#define PH_FIELD_DIVIDE_H

#include "field/scalar.h"

/* `count` is below 256. Bits that leave the 256 are dropped. */
ph_scalar ph_scalar_shift_left(const ph_scalar *value, unsigned count);
ph_scalar ph_scalar_shift_right(const ph_scalar *value, unsigned count);

/* `divisor` is not zero, and the outputs do not alias the inputs. */
void ph_divide_var(ph_scalar *quotient, ph_scalar *remainder, const ph_scalar *dividend,
                   const ph_scalar *divisor);

#endif
