/* Sums of three products in Fp2, with nine products in Fp and two reductions.
 *
 * (a + bi)(c + di) is (a + b)c - b(c + d) plus ((a + b)c + a(d - c))i. The operands carry the sums
 * that this needs, because each of them takes part in several products. */
#ifndef PH_FIELD_FP2_DOT_H
#define PH_FIELD_FP2_DOT_H

#include "field/fp2.h"

/* a + bi, and a + b. */
typedef struct {
    fp2 value;
    fp sum;
} fp2_term;

/* For c + di: c, -(c + d) and d - c. */
typedef struct {
    fp real;
    fp negated_sum;
    fp difference;
} fp2_factor;

/* Sets the sum from the value. */
static inline void fp2_term_finish(fp2_term *term)
{
    fp_add(&term->sum, &term->value.real, &term->value.imaginary);
}

PH_OUT_OF_LINE void fp2_factor_init(fp2_factor *factor, const fp2 *a)
{
    fp negated; /* This and the negated sum may be p itself. */
    factor->real = a->real;
    ph_words_sub(negated.word, FP_MODULUS.word, a->real.word, FP_WORDS);
    fp_sub(&factor->negated_sum, &negated, &a->imaginary);
    fp_sub(&factor->difference, &a->imaginary, &a->real);
}

/* fp2_dot multiplies the three factors by the three terms in turn, and adds the products. The
 * result must not alias an operand. */
#if PH_USE_ADX

void FP_SYMBOL(adx_complex_dot)(fp2 *r, const fp2_factor factors[3], const fp2_term *first,
                                const fp2_term *second, const fp2_term *third);

#define fp2_dot FP_SYMBOL(adx_complex_dot)

#else

/* A sum of products, before its reduction. */
typedef struct {
    uint64_t word[2 * FP_WORDS];
} fp_wide;

/* Adds a * multiplier to FP_WORDS + 1 words, and `carry` to the last of them. Returns their carry.
 */
PH_INLINE uint64_t fp_add_row(uint64_t *words, const fp *a, uint64_t multiplier, uint64_t carry)
{
    ph_u128 sum = 0;
    PH_UNROLL
    for (size_t i = 0; i < FP_WORDS; i++) {
        sum = (ph_u128)a->word[i] * multiplier + words[i] + (uint64_t)(sum >> 64);
        words[i] = (uint64_t)sum;
    }
    sum = (sum >> 64) + words[FP_WORDS] + carry;
    words[FP_WORDS] = (uint64_t)sum;
    return (uint64_t)(sum >> 64);
}

PH_OUT_OF_LINE void fp_wide_add_product(fp_wide *restrict total, const fp *a, const fp *b)
{
    uint64_t carry = 0;
    PH_UNROLL
    for (size_t i = 0; i < FP_WORDS; i++)
        carry = fp_add_row(total->word + i, a, b->word[i], carry);
}

/* Divides a total of at most 6p^2 by R. Since 4p < R, the quotient is below 3p. */
PH_OUT_OF_LINE void fp_wide_reduce(fp *r, fp_wide *total)
{
    uint64_t carry = 0;
    PH_UNROLL
    for (size_t i = 0; i < FP_WORDS; i++)
        carry =
            fp_add_row(total->word + i, &FP_MODULUS, total->word[i] * FP_NEGATED_INVERSE, carry);
    fp_reduce_once(r, (const fp *)(total->word + FP_WORDS));
    fp_reduce_once(r, r);
}

PH_OUT_OF_LINE void fp2_dot(fp2 *r, const fp2_factor factors[3], const fp2_term *first,
                            const fp2_term *second, const fp2_term *third)
{
    const fp2_term *const terms[3] = {first, second, third};
    fp_wide real = {{0}};
    for (int k = 0; k < 3; k++)
        fp_wide_add_product(&real, &terms[k]->sum, &factors[k].real);
    fp_wide imaginary = real;
    for (int k = 0; k < 3; k++) {
        fp_wide_add_product(&real, &terms[k]->value.imaginary, &factors[k].negated_sum);
        fp_wide_add_product(&imaginary, &terms[k]->value.real, &factors[k].difference);
    }
    fp_wide_reduce(&r->real, &real);
    fp_wide_reduce(&r->imaginary, &imaginary);
}

#endif

#endif
