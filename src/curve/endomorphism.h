/* Gallant, Lambert and Vanstone's split: in the subgroup, kP = k1 P + k2 rotate(P), where k1 and k2
 * are half as long as k. generators/endomorphism.py finds the constants and checks the bound. */
#ifndef PH_CURVE_ENDOMORPHISM_H
#define PH_CURVE_ENDOMORPHISM_H

#include "curve/affine.h"
#include "curve/curve.h"

/* The root is in Montgomery form, so the product keeps the form of x. */
static inline void rotate(void *rotated, const void *point)
{
    static const fp cube_root = GROUP_CONSTANT(CUBE_ROOT);
    PH_UNROLL
    for (size_t i = 0; i < AFFINE_PARTS / 2; i++)
        fp_mul((fp *)rotated + i, (const fp *)point + i, &cube_root);
    ((affine *)rotated)->y = ((const affine *)point)->y;
}

/* scalar * ratio / 2^256, rounded, modulo 2^128. */
PH_INLINE ph_u128 scaled_product(const ph_scalar *scalar, const uint64_t ratio[3])
{
    uint64_t product[PH_SCALAR_WORDS + 3] = {[PH_SCALAR_WORDS - 1] = UINT64_C(1) << 63};
    PH_UNROLL
    for (size_t i = 0; i < 3; i++) {
        ph_u128 column = 0;
        PH_UNROLL
        for (size_t j = 0; j < PH_SCALAR_WORDS; j++) {
            column =
                (ph_u128)ratio[i] * scalar->word[j] + product[i + j] + (uint64_t)(column >> 64);
            product[i + j] = (uint64_t)column;
        }
        product[i + PH_SCALAR_WORDS] = (uint64_t)(column >> 64);
    }
    return (ph_u128)product[PH_SCALAR_WORDS + 1] << 64 | product[PH_SCALAR_WORDS];
}

/* Subtracts from (k, 0) the nearest pair that stands for zero. The rest is short, so only its low
 * 128 bits need to be computed. */
static inline void split_scalar(ph_half_scalar halves[2], const ph_scalar *scalar)
{
    static const struct {
        uint64_t ratio[3];
        uint64_t pair[2][2];
    } basis[2] = CURVE_SPLIT_BASIS_INIT;
    ph_u128 rest[2] = {(ph_u128)scalar->word[1] << 64 | scalar->word[0], 0};
    PH_UNROLL
    for (size_t k = 0; k < 2; k++) {
        const ph_u128 multiple = scaled_product(scalar, basis[k].ratio);
        for (size_t i = 0; i < 2; i++)
            rest[i] -= multiple * ((ph_u128)basis[k].pair[i][1] << 64 | basis[k].pair[i][0]);
    }
    for (size_t i = 0; i < 2; i++) {
        const ph_u128 sign = -(rest[i] >> 127);
        const ph_u128 magnitude = (rest[i] ^ sign) - sign;
        halves[i] = (ph_half_scalar){{(uint64_t)magnitude, (uint64_t)(magnitude >> 64)}, sign != 0};
    }
}

#endif
