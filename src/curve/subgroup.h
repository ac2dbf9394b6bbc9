/* Whether a point of the curve is in the subgroup of order r.
 *
 * Each test compares an endomorphism with a multiplication by the curve's seed z, which has a
 * quarter of the bits of r. generators/subgroups.py proves, in every build, that these equations
 * hold for no other point. */
#ifndef PH_CURVE_SUBGROUP_H
#define PH_CURVE_SUBGROUP_H

#include "curve/jacobian.h"

/* Multiplies by |z|. The seed is positive for BN254 and negative for BLS12-381. */
static inline jacobian times_seed_var(const jacobian *p)
{
    static const int8_t digits[] = CURVE_SEED_DIGITS_INIT;
    jacobian multiples[CURVE_SEED_LARGEST_DIGIT / 2 + 1];
    jacobian_odd_multiples_var(multiples, p, CURVE_SEED_LARGEST_DIGIT);
    jacobian product = multiples[digits[0] / 2];
    for (size_t i = 1; i < sizeof digits; i++) {
        jacobian_double(&product);
        jacobian_add_digit_var(&product, multiples, digits[i]);
    }
    return product;
}

#if PH_GROUP == 2
static inline void jacobian_psi(jacobian *p)
{
    apply_psi(&p->x, &p->y);
    fp2_conjugate(&p->z, &p->z);
}
#endif

static inline bool is_in_subgroup_var(const affine *point)
{
#if CURVE_IS_BN && PH_GROUP == 1
    (void)point; /* The curve has prime order. */
    return true;
#else
    jacobian p = jacobian_from_affine_var(point);
    jacobian sum = times_seed_var(&p);
#if CURVE_IS_BN
    /* P + zP + psi(zP) + psi^2(zP) - 2 psi^3(zP) = 0 */
    jacobian image = sum;
    for (int i = 0; i < 2; i++) {
        jacobian_psi(&image);
        jacobian_add_var(&sum, &image, 1);
    }
    jacobian_psi(&image);
    jacobian_double(&image);
    jacobian_add_var(&sum, &image, -1);
#elif PH_GROUP == 2
    /* psi(P) - zP = 0 */
    jacobian_psi(&p);
#else
    /* phi(P) + z^2 P = 0, where phi multiplies x by a cube root of unity. */
    static const fp cube_root = G1_CUBE_ROOT_INIT;
    sum = times_seed_var(&sum);
    fp_mul(&p.x, &p.x, &cube_root);
#endif
    jacobian_add_var(&sum, &p, 1);
    return jacobian_is_infinity(&sum);
#endif
}

#endif
