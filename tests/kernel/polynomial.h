/* Evaluates polynomials at one point, without any transform. Two that agree at a random point are
 * equal, so one evaluation checks a whole vector.
 *
 * Points and roots are in Montgomery form, and results are in the form of the vector. For speed
 * this uses ph_scalar_field, which has its own tests against GMP. */
#ifndef PH_TESTS_POLYNOMIAL_H
#define PH_TESTS_POLYNOMIAL_H

#include "support/testing.h"

/* Both fail the test on an element that is not reduced. */
big evaluate_coefficients(const subject *s, const ph_scalar *coefficients, size_t count,
                          ph_scalar point);
/* Element i is the value at shift * root^i. */
big evaluate_values(const subject *s, const ph_scalar *values, const ph_qap *qap, ph_scalar shift,
                    ph_scalar point);

ph_scalar random_scalar(const subject *s);
/* Mixes awkward and uniform elements. */
void fill_vector(const subject *s, ph_scalar *values, size_t count);
big from_montgomery(const subject *s, big value);

#endif
