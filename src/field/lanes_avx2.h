/* Four lanes in AVX2, for lanes.h: 9 limbs of 29 bits, or 14 of 28. vpmuludq reads 32 bits, so
 * operands need no carrying. The products themselves come from generators/avx2.py. */
#ifndef PH_FIELD_LANES_AVX2_H
#define PH_FIELD_LANES_AVX2_H

#define FV_LANES 4
#define FV_FACTOR_LIMB uint32_t
#define FV_LARGEST_LIMB (1U << (32 - FV_LIMB_BITS))

#include "field/lanes_limbs.h"

#include <immintrin.h>

void FP_SYMBOL(avx2_mul)(fv *r, const fv *a, const fv *b);
void FP_SYMBOL(avx2_sqr)(fv *r, const fv *a);
void FP_SYMBOL(avx2_mul_sum)(fv *r, const fv *a, const fv *b, const fv *c, const fv *d);
void FP_SYMBOL(avx2_sqr_sum)(fv *r, const fv *a, const fv *b);
void FP_SYMBOL(avx2_mul_factor)(fv *r, const fv *a, const fv_factor *factor);

PH_INLINE __m256i load_word_pairs(const fp *low, const fp *high, size_t word)
{
    return _mm256_loadu2_m128i((const __m128i *)&high->word[word],
                               (const __m128i *)&low->word[word]);
}

PH_INLINE void load_words(limbs words[FP_WORDS], const fp *const sources[FV_LANES])
{
    PH_UNROLL
    for (size_t w = 0; w < FP_WORDS; w += 2) {
        const __m256i even_lanes = load_word_pairs(sources[0], sources[2], w);
        const __m256i odd_lanes = load_word_pairs(sources[1], sources[3], w);
        words[w] = (limbs)_mm256_unpacklo_epi64(even_lanes, odd_lanes);
        words[w + 1] = (limbs)_mm256_unpackhi_epi64(even_lanes, odd_lanes);
    }
}

PH_INLINE void store_word_pairs(fp *low, fp *high, int word, __m256i pairs)
{
    _mm256_storeu2_m128i((__m128i *)&high->word[word], (__m128i *)&low->word[word], pairs);
}

PH_INLINE void store_words(fp *const targets[FV_LANES], const limbs words[FP_WORDS])
{
    PH_UNROLL
    for (int w = 0; w < FP_WORDS; w += 2) {
        const __m256i low = (__m256i)words[w];
        const __m256i high = (__m256i)words[w + 1];
        store_word_pairs(targets[0], targets[2], w, _mm256_unpacklo_epi64(low, high));
        store_word_pairs(targets[1], targets[3], w, _mm256_unpackhi_epi64(low, high));
    }
}

PH_INLINE limbs blend_by_sign(limbs target, limbs source, limbs choice)
{
    return (limbs)_mm256_blendv_pd((__m256d)target, (__m256d)source, (__m256d)choice);
}

PH_INLINE limbs blend_lanes(limbs target, limbs source, unsigned lanes)
{
    return blend_by_sign(target, source, ((limbs){0} + lanes) << (limbs){63, 62, 61, 60});
}

PH_INLINE limbs blend_where_odd(limbs target, limbs source, limbs choice)
{
    return blend_by_sign(target, source, choice << 63);
}

PH_INLINE limbs multiply_halves(limbs a, limbs b)
{
    return (limbs)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

/* The top limb gives a quotient that is at most one too small. Adding that many complements and
 * dropping the overflow subtracts that many p. */
PH_INLINE void fv_reduce(fv *r, const fv *a)
{
    const limbs quotient =
        multiply_halves(a->limb[FV_TOP], fv_constants()->reciprocal) >> FV_RECIPROCAL_SHIFT;
    limbs columns[FV_LIMBS];
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        columns[i] = a->limb[i] + multiply_halves(quotient, fv_constants()->complement[i]);
    carry_out(r->limb, columns);
    fv_set_bounds(r, FV_TIGHT);
}

/* If the value is k * p, its lowest limb divided by p, modulo the limb radix, is the small k. */
PH_INLINE unsigned fv_suspect_zero(const fv *a)
{
    assert(a->bounds.value <= 8);
    const limbs multiple = limb_low(multiply_halves(a->limb[0], fv_constants()->inverse));
    return (unsigned)_mm256_movemask_pd((__m256d)(multiple - 9));
}

PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b)
{
    const fv_cost cost = fv_cost_of(a, b, FV_NO_COST);
    FP_SYMBOL(avx2_mul)(r, a, b);
    fv_set_product_bounds(r, cost);
}

PH_INLINE void fv_sqr(fv *r, const fv *a)
{
    const fv_cost cost = fv_cost_of(a, a, FV_NO_COST);
    FP_SYMBOL(avx2_sqr)(r, a);
    fv_set_product_bounds(r, cost);
}

/* a * b + c * d, under one reduction. */
PH_INLINE void fv_mul_sum(fv *r, const fv *a, const fv *b, const fv *c, const fv *d)
{
    const fv_cost cost = fv_cost_of(a, b, fv_cost_of(c, d, FV_NO_COST));
    FP_SYMBOL(avx2_mul_sum)(r, a, b, c, d);
    fv_set_product_bounds(r, cost);
}

PH_INLINE void fv_complex_mul(fv *r_real, fv *r_imaginary, const fv *a_real, const fv *a_imaginary,
                              const fv *b_real, const fv *b_imaginary)
{
    fv x;
    fv y;
    fv negated;
    fv real;
    fv_carry(&x, a_real);
    fv_carry(&y, a_imaginary);
    fv_neg(&negated, b_imaginary);
    fv_mul_sum(&real, &x, b_real, &y, &negated);
    fv_mul_sum(r_imaginary, &x, b_imaginary, &y, b_real);
    *r_real = real;
}

PH_INLINE void fv_complex_norm(fv *r, const fv *a_real, const fv *a_imaginary)
{
    fv x;
    fv y;
    fv_carry(&x, a_real);
    fv_carry(&y, a_imaginary);
    FP_SYMBOL(avx2_sqr_sum)(r, &x, &y);
    fv_set_product_bounds(r, fv_cost_of(&x, &x, fv_cost_of(&y, &y, FV_NO_COST)));
}

PH_INLINE void fv_mul_factor(fv *r, const fv *a, const fv_factor *factor)
{
    assert(a->bounds.limb <= FV_LIMB_BUDGET);
    FP_SYMBOL(avx2_mul_factor)(r, a, factor);
    fv_set_bounds(r, FV_TIGHT);
}

#endif
