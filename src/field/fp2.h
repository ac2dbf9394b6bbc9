/* Fp[i]/(i^2 + 1), with the conventions of fp.h. */
#ifndef PH_FIELD_FP2_H
#define PH_FIELD_FP2_H

#include "field/fp.h"

/* Large enough that a call costs less than the copies of it would. */
#define PH_OUT_OF_LINE static __attribute__((noinline, unused))

typedef struct {
    fp real;
    fp imaginary;
} fp2;

static const fp2 FP2_ONE = {FP_ONE_INIT, {{0}}};

static inline bool fp2_equal(const fp2 *a, const fp2 *b)
{
    return (int)fp_equal(&a->real, &b->real) & (int)fp_equal(&a->imaginary, &b->imaginary);
}

static inline bool fp2_is_zero(const fp2 *a)
{
    return (int)fp_is_zero(&a->real) & (int)fp_is_zero(&a->imaginary);
}

static inline bool fp2_is_reduced_var(const fp2 *a)
{
    return fp_is_reduced_var(&a->real) && fp_is_reduced_var(&a->imaginary);
}

static inline void fp2_copy_if(fp2 *target, const fp2 *source, uint64_t mask)
{
    fp_copy_if(&target->real, &source->real, mask);
    fp_copy_if(&target->imaginary, &source->imaginary, mask);
}

#if PH_USE_ADX

void FP_SYMBOL(adx_complex_add)(fp2 *r, const fp2 *a, const fp2 *b);
void FP_SYMBOL(adx_complex_sub)(fp2 *r, const fp2 *a, const fp2 *b);
void FP_SYMBOL(adx_complex_mul)(fp2 *r, const fp2 *a, const fp2 *b);

#define fp2_add FP_SYMBOL(adx_complex_add)
#define fp2_sub FP_SYMBOL(adx_complex_sub)
#define fp2_mul FP_SYMBOL(adx_complex_mul)

#else

PH_OUT_OF_LINE void fp2_add(fp2 *r, const fp2 *a, const fp2 *b)
{
    fp_add(&r->real, &a->real, &b->real);
    fp_add(&r->imaginary, &a->imaginary, &b->imaginary);
}

PH_OUT_OF_LINE void fp2_sub(fp2 *r, const fp2 *a, const fp2 *b)
{
    fp_sub(&r->real, &a->real, &b->real);
    fp_sub(&r->imaginary, &a->imaginary, &b->imaginary);
}

/* Karatsuba's three products. The sums are below 2p. */
PH_OUT_OF_LINE void fp2_mul(fp2 *r, const fp2 *a, const fp2 *b)
{
    fp reals;
    fp imaginaries;
    fp sum_a;
    fp sum_b;
    ph_words_add(sum_a.word, a->real.word, a->imaginary.word, FP_WORDS);
    ph_words_add(sum_b.word, b->real.word, b->imaginary.word, FP_WORDS);
    fp_mul(&reals, &a->real, &b->real);
    fp_mul(&imaginaries, &a->imaginary, &b->imaginary);
    fp_mul(&sum_a, &sum_a, &sum_b);
    fp_sub(&r->real, &reals, &imaginaries);
    fp_sub(&sum_a, &sum_a, &reals);
    fp_sub(&r->imaginary, &sum_a, &imaginaries);
}

#endif

static inline void fp2_neg(fp2 *r, const fp2 *a)
{
    fp_neg(&r->real, &a->real);
    fp_neg(&r->imaginary, &a->imaginary);
}

static inline void fp2_conjugate(fp2 *r, const fp2 *a)
{
    r->real = a->real;
    fp_neg(&r->imaginary, &a->imaginary);
}

static inline void fp2_scale(fp2 *r, const fp2 *a, const fp *factor)
{
    fp_mul(&r->real, &a->real, factor);
    fp_mul(&r->imaginary, &a->imaginary, factor);
}

/* The factors are below 2p. */
PH_OUT_OF_LINE void fp2_sqr(fp2 *r, const fp2 *a)
{
    fp sum;
    fp difference;
    fp twice_real;
    ph_words_add(twice_real.word, a->real.word, a->real.word, FP_WORDS);
    ph_words_add(sum.word, a->real.word, a->imaginary.word, FP_WORDS);
    ph_words_add(difference.word, a->real.word, FP_MODULUS.word, FP_WORDS);
    ph_words_sub(difference.word, difference.word, a->imaginary.word, FP_WORDS);
    fp_mul(&r->imaginary, &twice_real, &a->imaginary);
    fp_mul(&r->real, &sum, &difference);
}

/* 1/a is its conjugate over its norm. */
static inline void fp2_invert_with(fp2 *r, const fp2 *a, void (*invert)(fp *, const fp *))
{
    fp norm;
    fp square;
    fp_sqr(&norm, &a->real);
    fp_sqr(&square, &a->imaginary);
    fp_add(&norm, &norm, &square);
    invert(&norm, &norm);
    fp2_conjugate(r, a);
    fp2_scale(r, r, &norm);
}

static inline void fp2_invert(fp2 *r, const fp2 *a)
{
    fp2_invert_with(r, a, fp_invert);
}

static inline void fp2_invert_var(fp2 *r, const fp2 *a)
{
    fp2_invert_with(r, a, fp_invert_var);
}

#endif
