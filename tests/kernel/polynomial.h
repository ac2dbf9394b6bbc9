/* Evaluates polynomials at one point, without any transform. Two that agree at a random point are
 * equal, so one evaluation checks a whole vector.
 *
 * For speed this uses ph_scalar_field, which has its own tests against GMP. */
#ifndef PH_TESTS_POLYNOMIAL_H
#define PH_TESTS_POLYNOMIAL_H

#include "support/testing.h"

/* Both fail the test on an element that is not reduced. */
big evaluate_coefficients(const subject *s, const ph_mont_scalar *coefficients, size_t count,
                          ph_mont_scalar point);
/* Element i is the value at shift * root^i. */
big evaluate_values(const subject *s, const ph_mont_scalar *values, const ph_qap *qap,
                    ph_mont_scalar shift, ph_mont_scalar point);

ph_mont_scalar random_scalar(const subject *s);
/* Mixes awkward and uniform elements. */
void fill_vector(const subject *s, ph_mont_scalar *values, size_t count);
big value_of(const subject *s, ph_mont_scalar scalar);

#endif
