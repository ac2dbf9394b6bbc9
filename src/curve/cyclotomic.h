/* Squaring in the cyclotomic subgroup of Fp12, whose order is p^4 - p^2 + 1. */
#ifndef PH_CURVE_CYCLOTOMIC_H
#define PH_CURVE_CYCLOTOMIC_H

#include "curve/tower.h"

/* Recovering a compressed element costs about as much as this many squarings save. */
enum { SHORTEST_COMPRESSED_RUN = 8 };

/* Squares the element of Fp4 that is a's coefficient of w^k plus w^3 times that of w^(k + 3). */
static inline void fp4_sqr(fp2 *r_low, fp2 *r_high, const fp12 *a, int k)
{
    fp2 low_squared;
    fp2 high_squared;
    fp2_add(r_high, FP12_AT(a, k), FP12_AT(a, k + 3));
    fp2_sqr(&high_squared, FP12_AT(a, k + 3));
    fp2_sqr(&low_squared, FP12_AT(a, k));
    fp2_sqr(r_high, r_high);
    fp2_mul_xi(r_low, &high_squared);
    fp2_sub(r_high, r_high, &low_squared);
    fp2_add(r_low, r_low, &low_squared);
    fp2_sub(r_high, r_high, &high_squared);
}

/* Granger and Scott's squaring. With a = A + Bw + Cw^2 over Fp4, it is
 * 3(A^2 + C^2 w^4 + B^2 w^2) minus twice the conjugate of a. The new B and C do not depend on A,
 * so a compressed squaring leaves A out. */
PH_INLINE void cyclotomic_sqr(fp12 *a, bool is_compressed)
{
    static const int order[] = {2, 5, 4, 1, 0, 3};
    const int count = is_compressed ? 4 : 6;
    fp2 squares[6];
    fp4_sqr(&squares[0], &squares[1], a, 1);
    fp4_sqr(&squares[2], &squares[3], a, 2);
    if (!is_compressed)
        fp4_sqr(&squares[4], &squares[5], a, 0);
    fp2_mul_xi(&squares[3], &squares[3]);
    /* In three passes, so that neighbouring sums do not wait for each other. */
    PH_UNROLL
    for (int i = 0; i < count; i++)
        (i % 2 ? fp2_add : fp2_sub)(FP12_AT(a, order[i]), &squares[i], FP12_AT(a, order[i]));
    PH_UNROLL
    for (int i = 0; i < count; i++)
        fp2_add(FP12_AT(a, order[i]), FP12_AT(a, order[i]), FP12_AT(a, order[i]));
    PH_UNROLL
    for (int i = 0; i < count; i++)
        fp2_add(FP12_AT(a, order[i]), FP12_AT(a, order[i]), &squares[i]);
}

/* Finds A from B and C, after Karabina. With a_k for the coefficient of w^k, and a_1 not zero,
 *
 *     a_3 = (xi a_5^2 + 3 a_2^2 - 2 a_4) / 4 a_1,   a_0 = xi (2 a_3^2 + a_1 a_5 - 3 a_2 a_4) + 1.
 */
static inline void cyclotomic_recover_var(fp12 *a)
{
    fp2 sum;
    fp2 term;
    fp2_sqr(&term, FP12_AT(a, 2));
    fp2_sub(&sum, &term, FP12_AT(a, 4));
    fp2_add(&sum, &sum, &sum);
    fp2_add(&sum, &sum, &term);
    fp2_sqr(&term, FP12_AT(a, 5));
    fp2_mul_xi(&term, &term);
    fp2_add(&sum, &sum, &term);
    fp2_add(&term, FP12_AT(a, 1), FP12_AT(a, 1));
    fp2_add(&term, &term, &term);
    fp2_invert_var(&term, &term);
    fp2_mul(FP12_AT(a, 3), &sum, &term);

    fp2_mul(&term, FP12_AT(a, 2), FP12_AT(a, 4));
    fp2_sqr(&sum, FP12_AT(a, 3));
    fp2_sub(&sum, &sum, &term);
    fp2_add(&sum, &sum, &sum);
    fp2_sub(&sum, &sum, &term);
    fp2_mul(&term, FP12_AT(a, 1), FP12_AT(a, 5));
    fp2_add(&sum, &sum, &term);
    fp2_mul_xi(&sum, &sum);
    fp2_add(FP12_AT(a, 0), &sum, &FP2_ONE);
}

/* Raises `a` to the power 2^times. */
PH_OUT_OF_LINE void cyclotomic_sqr_var(fp12 *a, size_t times)
{
    if (times >= SHORTEST_COMPRESSED_RUN) {
        fp12 compressed = *a;
        for (size_t i = 0; i < times; i++)
            cyclotomic_sqr(&compressed, true);
        if (!fp2_is_zero(FP12_AT(&compressed, 1))) {
            cyclotomic_recover_var(&compressed);
            *a = compressed;
            return;
        }
    }
    for (size_t i = 0; i < times; i++)
        cyclotomic_sqr(a, false);
}

#endif
