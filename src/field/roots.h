/* Square roots in Fp and Fp2, for p = 3 modulo 4, as both base fields are. Each function gives some
 * root and returns true, or returns false if there is none. */
#ifndef PH_FIELD_ROOTS_H
#define PH_FIELD_ROOTS_H

#include "field/fp2.h"

/* a^((p + 1)/4) */
static inline bool fp_sqrt_var(fp *root, const fp *a)
{
    fp exponent = {{1}};
    ph_words_add(exponent.word, exponent.word, FP_MODULUS.word, FP_WORDS);
    for (size_t i = 0; i < FP_WORDS; i++)
        exponent.word[i] =
            exponent.word[i] >> 2 | (i + 1 < FP_WORDS ? exponent.word[i + 1] << 62 : 0);
    const fp given = *a;
    fp square;
    fp_pow(root, &given, exponent.word, FP_BITS);
    fp_sqr(&square, root);
    return fp_equal(&square, &given);
}

/* With n^2 the norm of a, (a + n)^2 = a * 2(a.real + n). The second factor is in Fp, so it is a
 * square or i^2 times one. It is zero only for a real `a`, and then the other n serves. */
static inline bool fp2_sqrt_var(fp2 *root, const fp2 *a)
{
    fp2 norm;
    fp2_conjugate(&norm, a);
    fp2_mul(&norm, &norm, a);
    if (!fp_sqrt_var(&norm.real, &norm.real))
        return false;
    fp2 sum;
    fp2_add(&sum, a, &norm);
    if (fp_is_zero(&sum.real))
        fp2_sub(&sum, a, &norm);
    fp factor;
    fp2 divisor = {FP_ZERO, FP_ZERO};
    fp_add(&factor, &sum.real, &sum.real);
    if (!fp_sqrt_var(&divisor.real, &factor))
        divisor = (fp2){FP_ZERO, divisor.real};
    fp2_invert_var(&divisor, &divisor);
    fp2_mul(root, &sum, &divisor);
    return true;
}

#endif
