/* The template's prime field, one element at a time.
 *
 * Elements are below p, in Montgomery form with R = 2^(64 * FP_WORDS). Outputs may alias inputs.
 * Functions take constant time unless their names end in _var. */
#ifndef PH_FIELD_FP_H
#define PH_FIELD_FP_H

#include PH_FIELD_HEADER
#include "field/instance.h"
#include "field/inverse.h"
#include "field/words.h"

typedef struct {
    uint64_t word[FP_WORDS];
} fp;

static const fp FP_ZERO = {{0}};
static const fp FP_ONE = FP_ONE_INIT;
static const fp FP_MODULUS = FP_MODULUS_INIT;

static inline bool fp_equal(const fp *a, const fp *b)
{
    return ph_words_equal(a->word, b->word, FP_WORDS);
}

static inline bool fp_is_zero(const fp *a)
{
    return fp_equal(a, &FP_ZERO);
}

/* Accepts any words. */
static inline bool fp_is_reduced_var(const fp *a)
{
    return ph_words_less_var(a->word, FP_MODULUS.word, FP_WORDS);
}

static inline void fp_copy_if(fp *target, const fp *source, uint64_t mask)
{
    ph_words_copy_if(target->word, source->word, mask, FP_WORDS);
}

/* Sets r to a - b, plus p if that is negative. */
PH_INLINE void fp_sub(fp *r, const fp *a, const fp *b)
{
    fp difference;
    fp correction;
    const uint64_t mask = ph_mask(ph_words_sub(difference.word, a->word, b->word, FP_WORDS));
    PH_UNROLL
    for (size_t i = 0; i < FP_WORDS; i++)
        correction.word[i] = ph_opaque(FP_MODULUS.word[i] & mask);
    ph_words_add(r->word, difference.word, correction.word, FP_WORDS);
}

/* Subtracts p unless the value is smaller, so a value below 2p ends up reduced. */
PH_INLINE void fp_reduce_once(fp *r, const fp *a)
{
    fp_sub(r, a, &FP_MODULUS);
}

PH_INLINE void fp_add(fp *r, const fp *a, const fp *b)
{
    fp sum;
    ph_words_add(sum.word, a->word, b->word, FP_WORDS);
    fp_reduce_once(r, &sum);
}

static inline void fp_neg(fp *r, const fp *a)
{
    fp_sub(r, &FP_ZERO, a);
}

/* Sets r to k * a + b, for k < 16 and b <= p. The top words give a quotient that is at most one too
 * small, so the remainder is below 2p, and the words that overflow can be dropped. */
PH_INLINE void fp_mul_small_add(fp *r, uint64_t k, const fp *a, const fp *b)
{
    enum { TOP = FP_WORDS - 1, SHIFT = 8 };
    const uint64_t reciprocal = UINT64_MAX / ((FP_MODULUS.word[TOP] >> SHIFT) + 1);
    const uint64_t top = k * (a->word[TOP] >> SHIFT) + (b->word[TOP] >> SHIFT);
    const uint64_t quotient = (uint64_t)((ph_u128)top * reciprocal >> 64);
    fp remainder;
    ph_u128 sum = quotient; /* -p is ~p + 1. */
    PH_UNROLL
    for (size_t i = 0; i < FP_WORDS; i++) {
        sum += (ph_u128)k * a->word[i] + (ph_u128)quotient * ~FP_MODULUS.word[i] + b->word[i];
        remainder.word[i] = (uint64_t)sum;
        sum >>= 64;
    }
    fp_reduce_once(r, &remainder);
}

/* If 4p < R, as in both base fields, fp_mul also accepts factors below 2p. */
#if PH_USE_ADX

void FP_SYMBOL(adx_mul)(fp *r, const fp *a, const fp *b);

static inline void fp_mul(fp *r, const fp *a, const fp *b)
{
    FP_SYMBOL(adx_mul)(r, a, b);
}

#else

/* The reference product. The running total stays below a + p, so it needs no extra word. */
static __attribute__((noinline, unused)) void fp_mul(fp *r, const fp *a, const fp *b)
{
    fp total = FP_ZERO;
    PH_UNROLL
    for (size_t i = 0; i < FP_WORDS; i++) {
        ph_u128 product = (ph_u128)a->word[0] * b->word[i] + total.word[0];
        const uint64_t multiple = (uint64_t)product * FP_NEGATED_INVERSE;
        ph_u128 reduced = (ph_u128)multiple * FP_MODULUS.word[0] + (uint64_t)product;
        PH_UNROLL
        for (size_t j = 1; j < FP_WORDS; j++) {
            product = (ph_u128)a->word[j] * b->word[i] + total.word[j] + (uint64_t)(product >> 64);
            reduced = (ph_u128)multiple * FP_MODULUS.word[j] + (uint64_t)product +
                      (uint64_t)(reduced >> 64);
            total.word[j - 1] = (uint64_t)reduced;
        }
        total.word[FP_WORDS - 1] = (uint64_t)(product >> 64) + (uint64_t)(reduced >> 64);
    }
    fp_reduce_once(r, &total);
}

#endif

static inline void fp_sqr(fp *r, const fp *a)
{
    fp_mul(r, a, a);
}

static inline void fp_to_montgomery(fp *r, const fp *plain)
{
    static const fp radix = FP_RADIX_INIT;
    fp_mul(r, &radix, plain);
}

static inline void fp_from_montgomery(fp *plain, const fp *a)
{
    static const fp plain_one = {{1}};
    fp_mul(plain, a, &plain_one);
}

/* Time depends on the exponent, which has `bits` bits, and not on the base. */
static inline void fp_pow(fp *r, const fp *base, const uint64_t *exponent, size_t bits)
{
    enum { WIDTH = 4 };
    fp powers[1 << WIDTH] = {FP_ONE, *base};
    size_t known = 2;
    fp power = FP_ONE;
    for (size_t end = bits; end > 0;) {
        const unsigned width = (unsigned)((end - 1) % WIDTH) + 1;
        for (unsigned i = 0; i < width && end < bits; i++)
            fp_sqr(&power, &power);
        end -= width;
        const uint64_t digit = ph_words_bits(exponent, (bits + 63) / 64, end, width);
        for (; known <= digit; known++)
            fp_mul(&powers[known], &powers[known - 1], base);
        if (digit != 0)
            fp_mul(&power, &power, &powers[digit]);
    }
    *r = power;
}

/* Zero gives zero. */
static inline void fp_invert(fp *r, const fp *a)
{
    fp exponent = {{2}};
    ph_words_sub(exponent.word, FP_MODULUS.word, exponent.word, FP_WORDS);
    fp_pow(r, a, exponent.word, FP_BITS);
}

/* Zero gives zero. */
static inline void fp_invert_var(fp *r, const fp *a)
{
    static const fp radix_squared = FP_RADIX_SQUARED_INIT;
    fp inverse;
    ph_invert_var(inverse.word, a->word, FP_MODULUS.word, FP_WORDS, FP_NEGATED_INVERSE);
    fp_mul(r, &inverse, &radix_squared);
}

/* Inverts `count` >= 1 nonzero values with one inversion. The arrays must not overlap. */
static inline void fp_invert_many_var(fp *inverses, const fp *values, size_t count)
{
    inverses[0] = values[0];
    for (size_t i = 1; i < count; i++)
        fp_mul(&inverses[i], &inverses[i - 1], &values[i]);
    fp remaining;
    fp_invert_var(&remaining, &inverses[count - 1]);
    for (size_t i = count - 1; i > 0; i--) {
        fp_mul(&inverses[i], &remaining, &inverses[i - 1]);
        fp_mul(&remaining, &remaining, &values[i]);
    }
    inverses[0] = remaining;
}

#endif
