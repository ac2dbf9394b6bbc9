/* Textbook affine arithmetic over GMP. It shares no code or constant with the product. */
#ifndef PH_TESTS_REFERENCE_H
#define PH_TESTS_REFERENCE_H

#include "curve/curve.h"
#include "support/big.h"

/* In Fp[i]/(i^2 + 1). G1 uses the real parts only. */
typedef struct {
    big real;
    big imaginary;
} big2;

big2 big2_add(big2 a, big2 b, big p);
big2 big2_sub(big2 a, big2 b, big p);
big2 big2_mul(big2 a, big2 b, big p);
big2 big2_div(big2 a, big2 b, big p);

/* y^2 = x^3 + b over p, with a subgroup of order r. Points are in the product's packed form. */
typedef struct {
    big p;
    big r;
    big2 b;
    size_t words; /* In p. */
    size_t degree;
    big radix;
    big radix_inverse;
    ph_point generator; /* The product's. */
} reference_group;

reference_group reference_group_of(ph_curve_id curve, ph_group_id group);

ph_point reference_add(const reference_group *group, ph_point a, ph_point b);
ph_point reference_negate(const reference_group *group, ph_point a);
ph_point reference_multiply(const reference_group *group, ph_point a, big factor);
ph_point reference_multiple(const reference_group *group, big logarithm);
bool reference_is_on_curve(const reference_group *group, ph_point a);

/* A random point of the curve whose order divides the cofactor: infinity if that is 1. */
ph_point reference_torsion(const reference_group *group);

#define POINT_AT_INFINITY ((ph_point){{0}})
#define assert_point_equal(a, b) assert_memory_equal((a).word, (b).word, sizeof(ph_point))

#endif
