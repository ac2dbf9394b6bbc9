/* Four lanes in AVX2, for lanes.h.
 *
 * An element is FV_LIMBS limbs of FV_LIMB_BITS bits (9 x 29 or 14 x 28), each in a 64-bit lane, and
 * the lane radix is 2^(FV_LIMBS * FV_LIMB_BITS). vpmuludq reads 32 bits, so the spare ones let sums
 * skip carries. The products themselves come from generators/avx2.py. */
#ifndef PH_FIELD_LANES_AVX2_H
#define PH_FIELD_LANES_AVX2_H

#include "field/fp.h"

#include <assert.h>
#include <immintrin.h>

#define FV_LANES 4
#define FV_TOP (FV_LIMBS - 1)

typedef struct {
    unsigned value;
    unsigned limb;
} fv_bounds;

#define FV_TIGHT ((fv_bounds){2, 1})

typedef struct {
    __m256i limb[FV_LIMBS];
#ifndef NDEBUG
    fv_bounds bounds;
#endif
} fv;

#ifdef NDEBUG
#define FV_CONSTANT_BOUNDS
#else
#define FV_CONSTANT_BOUNDS .bounds = {1, 1}
#endif

/* limb[j][i] is limb j of the plain constant times 2^(FV_LIMB_BITS * (i + 2)), modulo p. */
typedef struct {
    uint32_t limb[FV_LIMBS][FV_LIMBS];
} fv_factor;

void FP_SYMBOL(avx2_mul)(fv *r, const fv *a, const fv *b);
void FP_SYMBOL(avx2_sqr)(fv *r, const fv *a);
void FP_SYMBOL(avx2_mul_sum)(fv *r, const fv *a, const fv *b, const fv *c, const fv *d);
void FP_SYMBOL(avx2_sqr_sum)(fv *r, const fv *a, const fv *b);
void FP_SYMBOL(avx2_mul_factor)(fv *r, const fv *a, const fv_factor *factor);

typedef struct {
    __m256i mask;
    __m256i inverse;              /* Of p, modulo the limb radix. */
    __m256i reciprocal;           /* Of p's top limb, rounded down. */
    __m256i bias[FV_LIMBS];       /* 3p, with large limbs. */
    __m256i complement[FV_LIMBS]; /* The lane radix minus p. */
} fv_constant_table;

/* The address is hidden, or compilers would rebuild each constant from a scalar at every use. */
PH_INLINE const fv_constant_table *fv_constants(void)
{
    static const fv_constant_table table = {FV_MASK_INIT, FV_INVERSE_INIT, FV_RECIPROCAL_INIT,
                                            FV_BIAS_INIT, FV_COMPLEMENT_INIT};
    const fv_constant_table *address = &table;
    __asm__("" : "+r"(address));
    return address;
}

/* Release builds know no bounds, and compute none. */
PH_INLINE fv_bounds fv_bounds_of(const fv *a)
{
#ifdef NDEBUG
    (void)a;
    return FV_TIGHT;
#else
    return a->bounds;
#endif
}

PH_INLINE void fv_set_bounds(fv *r, fv_bounds bounds)
{
#ifdef NDEBUG
    (void)r, (void)bounds;
#else
    assert(bounds.value <= FV_VALUE_BUDGET && bounds.limb <= 1U << (32 - FV_LIMB_BITS));
    r->bounds = bounds;
#endif
}

#define FV_IS_TIGHT(a) ((a)->bounds.value <= 2 && (a)->bounds.limb == 1)
#define FV_COST(a, b, bound) ((a)->bounds.bound * (b)->bounds.bound)
#define FV_PRODUCTS_FIT(a, b, c, d)                                                                \
    (FV_COST(a, b, value) + FV_COST(c, d, value) <= FV_VALUE_BUDGET &&                             \
     FV_COST(a, b, limb) + FV_COST(c, d, limb) <= FV_LIMB_BUDGET)
#define FV_PRODUCT_FITS(a, b)                                                                      \
    (FV_COST(a, b, value) <= FV_VALUE_BUDGET && FV_COST(a, b, limb) <= FV_LIMB_BUDGET)

PH_INLINE __m256i limb_splat(uint32_t value)
{
    return _mm256_set1_epi64x(value);
}

PH_INLINE __m256i limb_low(__m256i column)
{
    return _mm256_and_si256(column, fv_constants()->mask);
}

PH_INLINE __m256i limb_excess(__m256i column)
{
    return _mm256_srli_epi64(column, FV_LIMB_BITS);
}

PH_INLINE __m256i load_word_pairs(const fp *low, const fp *high, size_t word)
{
    return _mm256_loadu2_m128i((const __m128i *)&high->word[word],
                               (const __m128i *)&low->word[word]);
}

PH_INLINE void fv_gather(fv *r, const fp *const sources[FV_LANES])
{
    __m256i words[FP_WORDS];
    PH_UNROLL
    for (size_t w = 0; w < FP_WORDS; w += 2) {
        const __m256i even_lanes = load_word_pairs(sources[0], sources[2], w);
        const __m256i odd_lanes = load_word_pairs(sources[1], sources[3], w);
        words[w] = _mm256_unpacklo_epi64(even_lanes, odd_lanes);
        words[w + 1] = _mm256_unpackhi_epi64(even_lanes, odd_lanes);
    }
    PH_UNROLL
    for (int i = 0; i < FV_LIMBS; i++) {
        const int w = i * FV_LIMB_BITS / 64;
        const int shift = i * FV_LIMB_BITS % 64;
        __m256i limb = _mm256_srli_epi64(words[w], shift);
        if (shift + FV_LIMB_BITS > 64 && w + 1 < FP_WORDS)
            limb = _mm256_or_si256(limb, _mm256_slli_epi64(words[w + 1], 64 - shift));
        r->limb[i] = i == FV_TOP ? limb : limb_low(limb);
    }
    fv_set_bounds(r, FV_TIGHT);
}

PH_INLINE __m256i packed_word(const fv *a, int w)
{
    __m256i word = _mm256_setzero_si256();
    PH_UNROLL
    for (int i = 0; i < FV_LIMBS; i++) {
        const int shift = i * FV_LIMB_BITS - 64 * w;
        if (shift >= 0 && shift < 64)
            word = _mm256_or_si256(word, _mm256_slli_epi64(a->limb[i], shift));
        else if (shift < 0 && shift > -FV_LIMB_BITS)
            word = _mm256_or_si256(word, _mm256_srli_epi64(a->limb[i], -shift));
    }
    return word;
}

PH_INLINE void store_word_pairs(fp *low, fp *high, int word, __m256i pairs)
{
    _mm256_storeu2_m128i((__m128i *)&high->word[word], (__m128i *)&low->word[word], pairs);
}

PH_INLINE void fv_scatter(fp *const targets[FV_LANES], const fv *a)
{
    assert(FV_IS_TIGHT(a));
    PH_UNROLL
    for (int w = 0; w < FP_WORDS; w += 2) {
        const __m256i low = packed_word(a, w);
        const __m256i high = packed_word(a, w + 1);
        store_word_pairs(targets[0], targets[2], w, _mm256_unpacklo_epi64(low, high));
        store_word_pairs(targets[1], targets[3], w, _mm256_unpackhi_epi64(low, high));
    }
}

/* Takes `source` in the lanes where `choice` has its sign bit set. */
PH_INLINE __m256i limb_blend(__m256i target, __m256i source, __m256i choice)
{
    return _mm256_castpd_si256(_mm256_blendv_pd(
        _mm256_castsi256_pd(target), _mm256_castsi256_pd(source), _mm256_castsi256_pd(choice)));
}

PH_INLINE void fv_copy_lanes(fv *target, const fv *source, unsigned lanes)
{
    const fv_bounds x = fv_bounds_of(target);
    const fv_bounds y = fv_bounds_of(source);
    const __m256i choice = _mm256_sllv_epi64(limb_splat(lanes), _mm256_set_epi64x(60, 61, 62, 63));
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        target->limb[i] = limb_blend(target->limb[i], source->limb[i], choice);
    fv_set_bounds(target, (fv_bounds){x.value > y.value ? x.value : y.value,
                                      x.limb > y.limb ? x.limb : y.limb});
}

PH_INLINE void fv_add(fv *r, const fv *a, const fv *b)
{
    const fv_bounds x = fv_bounds_of(a);
    const fv_bounds y = fv_bounds_of(b);
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = _mm256_add_epi64(a->limb[i], b->limb[i]);
    fv_set_bounds(r, (fv_bounds){x.value + y.value, x.limb + y.limb});
}

PH_INLINE void fv_neg(fv *r, const fv *a)
{
    assert(FV_IS_TIGHT(a));
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = _mm256_sub_epi64(fv_constants()->bias[i], a->limb[i]);
    fv_set_bounds(r, (fv_bounds){3, 2});
}

PH_INLINE void fv_sub(fv *r, const fv *a, const fv *b)
{
    fv negated;
    fv_neg(&negated, b);
    fv_add(r, a, &negated);
}

PH_INLINE void fv_carry(fv *r, const fv *a)
{
    const fv_bounds x = fv_bounds_of(a);
    __m256i column = a->limb[0];
    PH_UNROLL
    for (size_t i = 0; i < FV_TOP; i++) {
        r->limb[i] = limb_low(column);
        column = _mm256_add_epi64(a->limb[i + 1], limb_excess(column));
    }
    r->limb[FV_TOP] = column;
    fv_set_bounds(r, (fv_bounds){x.value, 1});
}

/* The top limb gives a quotient that is at most one too small. Adding that many complements and
 * dropping the overflow subtracts that many p. */
PH_INLINE void fv_reduce(fv *r, const fv *a)
{
    const __m256i quotient = _mm256_srli_epi64(
        _mm256_mul_epu32(a->limb[FV_TOP], fv_constants()->reciprocal), FV_RECIPROCAL_SHIFT);
    __m256i carry = _mm256_setzero_si256();
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const __m256i sum =
            _mm256_add_epi64(a->limb[i], _mm256_mul_epu32(quotient, fv_constants()->complement[i]));
        const __m256i column = _mm256_add_epi64(sum, carry);
        r->limb[i] = limb_low(column);
        carry = limb_excess(column);
    }
    fv_set_bounds(r, FV_TIGHT);
}

/* Adding the complement overflows exactly in the lanes that are at least p. */
PH_INLINE void fv_normalize(fv *r, const fv *a)
{
    assert(FV_IS_TIGHT(a));
    __m256i less_p[FV_LIMBS];
    __m256i carry = _mm256_setzero_si256();
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const __m256i sum = _mm256_add_epi64(a->limb[i], fv_constants()->complement[i]);
        const __m256i column = _mm256_add_epi64(sum, carry);
        less_p[i] = limb_low(column);
        carry = limb_excess(column);
    }
    const __m256i overflowed = _mm256_slli_epi64(carry, 63);
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = limb_blend(a->limb[i], less_p[i], overflowed);
    fv_set_bounds(r, (fv_bounds){1, 1});
}

/* If the value is k * p, its lowest limb divided by p, modulo the limb radix, is the small k. */
PH_INLINE unsigned fv_suspect_zero(const fv *a)
{
    assert(a->bounds.value <= 8);
    const __m256i multiple = limb_low(_mm256_mul_epu32(a->limb[0], fv_constants()->inverse));
    const __m256i is_small = _mm256_sub_epi64(multiple, limb_splat(9));
    return (unsigned)_mm256_movemask_pd(_mm256_castsi256_pd(is_small));
}

PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b)
{
    assert(FV_PRODUCT_FITS(a, b));
    FP_SYMBOL(avx2_mul)(r, a, b);
    fv_set_bounds(r, FV_TIGHT);
}

PH_INLINE void fv_sqr(fv *r, const fv *a)
{
    assert(FV_PRODUCT_FITS(a, a));
    FP_SYMBOL(avx2_sqr)(r, a);
    fv_set_bounds(r, FV_TIGHT);
}

PH_INLINE void fv_enter(fv *r, const fv *a)
{
    static const fv radix_ratio = {.limb = FV_ENTER_INIT, FV_CONSTANT_BOUNDS};
    fv_mul(r, a, &radix_ratio);
}

PH_INLINE void fv_leave(fv *r, const fv *a)
{
    static const fv radix_ratio = {.limb = FV_LEAVE_INIT, FV_CONSTANT_BOUNDS};
    fv_mul(r, a, &radix_ratio);
}

/* a * b + c * d, under one reduction. */
PH_INLINE void fv_mul_sum(fv *r, const fv *a, const fv *b, const fv *c, const fv *d)
{
    assert(FV_PRODUCTS_FIT(a, b, c, d));
    FP_SYMBOL(avx2_mul_sum)(r, a, b, c, d);
    fv_set_bounds(r, FV_TIGHT);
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
    assert(FV_PRODUCTS_FIT(&x, &x, &y, &y));
    FP_SYMBOL(avx2_sqr_sum)(r, &x, &y);
    fv_set_bounds(r, FV_TIGHT);
}

static inline void fv_factor_init(fv_factor *factor, const fp *constant)
{
    static const fp limb_radix = FV_LIMB_RADIX_INIT;
    static const fp plain_limb_radix_squared = {{UINT64_C(1) << 2 * FV_LIMB_BITS}};
    fp entry;
    fp_mul(&entry, constant, &plain_limb_radix_squared);
    for (size_t i = 0; i < FV_LIMBS; i++) {
        PH_UNROLL
        for (size_t j = 0; j < FV_LIMBS; j++)
            factor->limb[j][i] =
                (uint32_t)ph_words_bits(entry.word, FP_WORDS, j * FV_LIMB_BITS, FV_LIMB_BITS);
        fp_mul(&entry, &entry, &limb_radix);
    }
}

PH_INLINE void fv_mul_factor(fv *r, const fv *a, const fv_factor *factor)
{
    assert(a->bounds.limb <= FV_LIMB_BUDGET);
    FP_SYMBOL(avx2_mul_factor)(r, a, factor);
    fv_set_bounds(r, FV_TIGHT);
}

#endif
