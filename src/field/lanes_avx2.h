/* Four lanes in AVX2 and FMA, for lanes.h: 6 limbs of 43 bits, or 8 of 48. Limbs are signed
 * integers, held in doubles, and the lane radix is 1. The products come from generators/avx2.py,
 * which explains them. They need the default rounding mode, as C's own library does. */
#ifndef PH_FIELD_LANES_AVX2_H
#define PH_FIELD_LANES_AVX2_H

#include "base/integer.h"
#include "field/fp.h"

#include <assert.h>
#include <immintrin.h>

#ifdef __FAST_MATH__
#error "These functions depend on how each floating-point operation rounds."
#endif

#define FV_LANES 4
#define FV_BUTTERFLY_WEIGHT 1
#define FV_TOP (FV_LIMBS - 1)
#define FV_LIMB_RADIX ((double)(UINT64_C(1) << FV_LIMB_BITS))
/* The sum of this and a small number is an integer, which is in the low bits of the double. */
#define FV_ROUNDER 0x1.8p52
#define FV_ROUNDER_BITS UINT64_C(0x4338000000000000)

/* One limb of each element, and 64 bits of each. */
typedef double limbs __attribute__((vector_size(32)));
typedef uint64_t lane_words __attribute__((vector_size(32)));

/* In a tight vector, all but the top limb are at most half the limb radix in magnitude. */
typedef struct {
    limbs limb[FV_LIMBS];
#ifndef NDEBUG
    unsigned weight;
#endif
} fv;

typedef struct {
    double limb[FV_LIMBS];
} fv_element;

/* Entry i is the plain constant times 2^(FV_LIMB_BITS * i), modulo p. */
typedef struct {
    double limb[FV_LIMBS][FV_LIMBS]; /* limb[j][i] is limb j of entry i. */
    double over_p[FV_LIMBS];
} fv_factor;

typedef struct {
    limbs limb[FV_LIMBS][FV_LIMBS];
    limbs over_p[FV_LIMBS];
} fv_factors;

void FP_SYMBOL(avx2_mul)(fv *r, const fv *a, const fv *b);
void FP_SYMBOL(avx2_sqr)(fv *r, const fv *a);
void FP_SYMBOL(avx2_mul_add)(fv *r, const fv *a, const fv *b, const fv *c);
void FP_SYMBOL(avx2_sqr_add)(fv *r, const fv *a, const fv *c);
void FP_SYMBOL(avx2_mul_sum_add)(fv *r, const fv *a, const fv *b, const fv *c, const fv *d,
                                 const fv *e);
void FP_SYMBOL(avx2_sqr_sum)(fv *r, const fv *a, const fv *b);
void FP_SYMBOL(avx2_butterfly)(fv *low, fv *high, const fv_factor *factor);
void FP_SYMBOL(avx2_mul_factor)(fv *r, const fv *a, const fv_factor *factor);
void FP_SYMBOL(avx2_mul_factors)(fv *r, const fv *a, const fv_factors *factors);

/* Release builds know no weights, and compute none. */
PH_INLINE unsigned fv_weight(const fv *a)
{
#ifdef NDEBUG
    (void)a;
    return 1;
#else
    return a->weight;
#endif
}

PH_INLINE void fv_set_weight(fv *r, unsigned weight)
{
#ifdef NDEBUG
    (void)r, (void)weight;
#else
    assert(weight <= FV_BUDGET);
    r->weight = weight;
#endif
}

PH_INLINE void fv_copy(fv *r, const fv *a)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = a->limb[i];
    fv_set_weight(r, fv_weight(a));
}

PH_INLINE limbs splat(double value)
{
    return (limbs){value, value, value, value};
}

PH_INLINE limbs multiply_and_add(limbs a, limbs b, limbs c)
{
    return _mm256_fmadd_pd(a, b, c);
}

/* Word w of element k goes to lane k of words[w], and back. `count` is even. */
PH_INLINE void load_words(limbs *words, const void *const sources[FV_LANES], size_t count)
{
    PH_UNROLL
    for (size_t w = 0; w < count; w += 2) {
        const double *const *from = (const double *const *)sources;
        const limbs even_lanes = _mm256_loadu2_m128d(from[2] + w, from[0] + w);
        const limbs odd_lanes = _mm256_loadu2_m128d(from[3] + w, from[1] + w);
        words[w] = _mm256_unpacklo_pd(even_lanes, odd_lanes);
        words[w + 1] = _mm256_unpackhi_pd(even_lanes, odd_lanes);
    }
}

PH_INLINE void store_words(void *const targets[FV_LANES], const limbs *words, size_t count)
{
    PH_UNROLL
    for (size_t w = 0; w < count; w += 2) {
        double *const *to = (double *const *)targets;
        const limbs even_lanes = _mm256_unpacklo_pd(words[w], words[w + 1]);
        const limbs odd_lanes = _mm256_unpackhi_pd(words[w], words[w + 1]);
        _mm256_storeu2_m128d(to[2] + w, to[0] + w, even_lanes);
        _mm256_storeu2_m128d(to[3] + w, to[1] + w, odd_lanes);
    }
}

PH_INLINE void fv_gather_elements(fv *r, const fv_element *const sources[FV_LANES])
{
    load_words(r->limb, (const void *const *)sources, FV_LIMBS);
    fv_set_weight(r, 1);
}

PH_INLINE void fv_scatter_elements(fv_element *const targets[FV_LANES], const fv *a)
{
    assert(fv_weight(a) == 1);
    store_words((void *const *)targets, a->limb, FV_LIMBS);
}

PH_INLINE void fv_element_negate_if(fv_element *r, const fv_element *a, bool negate)
{
    const __m128d sign = _mm_castsi128_pd(_mm_set1_epi64x((int64_t)((uint64_t)negate << 63)));
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i += 2)
        _mm_storeu_pd(&r->limb[i], _mm_xor_pd(_mm_loadu_pd(&a->limb[i]), sign));
}

/* Booth's recoding: a limb is its bits as a signed number, plus the bit below them. */
PH_INLINE void fv_gather(fv *r, const fp *const sources[FV_LANES])
{
    const uint64_t sign = UINT64_C(1) << FV_LIMB_BITS;
    limbs words[FP_WORDS];
    load_words(words, (const void *const *)sources, FP_WORDS);
    PH_UNROLL
    for (int i = 0; i < FV_LIMBS; i++) {
        const int below = i * FV_LIMB_BITS - 1;
        const int w = below / 64;
        lane_words bits = i == 0 ? (lane_words)words[0] << 1 : (lane_words)words[w] >> below % 64;
        if (below % 64 + FV_LIMB_BITS >= 64 && w + 1 < FP_WORDS)
            bits |= (lane_words)words[w + 1] << (64 - below % 64);
        bits = (((bits & (2 * sign - 1)) ^ sign) + (2 * FV_ROUNDER_BITS + 1 - sign)) >> 1;
        r->limb[i] = (limbs)bits - FV_ROUNDER;
    }
    fv_set_weight(r, 1);
}

PH_INLINE limbs limb_less_multiple(const fv *a, size_t index, limbs quotient)
{
    static const limbs modulus[FV_LIMBS] = FV_MODULUS_INIT;
    return _mm256_fnmadd_pd(quotient, modulus[index], a->limb[index]);
}

/* The quotient errs on the low side, so a value just above a multiple of p comes out above p.
 * Those are rare, apart from small values, and are reduced one at a time. */
PH_INLINE void fv_scatter(fp *const targets[FV_LANES], const fv *a)
{
    const limbs quotient =
        _mm256_floor_pd(multiply_and_add(a->limb[FV_TOP], splat(FV_RECIPROCAL), splat(-0x1p-30)));
    /* The rounder's bits carry into each next limb too, which takes them off again. */
    const double later_rounder = FV_ROUNDER - (double)(FV_ROUNDER_BITS >> FV_LIMB_BITS);
    lane_words words[FP_WORDS] = {{0}};
    lane_words carry = {0};
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const limbs limb = limb_less_multiple(a, i, quotient) + (i ? later_rounder : FV_ROUNDER);
        const lane_words column = (lane_words)limb + carry;
        const lane_words bits = column & ((UINT64_C(1) << FV_LIMB_BITS) - 1);
        const size_t w = i * FV_LIMB_BITS / 64;
        const size_t shift = i * FV_LIMB_BITS % 64;
        carry = column >> FV_LIMB_BITS;
        words[w] |= bits << shift;
        if (shift + FV_LIMB_BITS > 64 && w + 1 < FP_WORDS)
            words[w + 1] |= bits >> (64 - shift);
    }
    store_words((void *const *)targets, (const limbs *)words, FP_WORDS);
    const lane_words below_p = words[FP_WORDS - 1] - FP_MODULUS.word[FP_WORDS - 1];
    if (__builtin_expect(_mm256_movemask_pd((__m256d)below_p) != 0xf, 0)) {
        for (size_t lane = 0; lane < FV_LANES; lane++)
            fp_reduce_once(targets[lane], targets[lane]);
    }
}

PH_INLINE void fv_scatter_sum(fp *const targets[FV_LANES], const fv *a)
{
    fv_scatter(targets, a);
}

/* The sign bit of each lane is its bit of `lanes`. */
PH_INLINE lane_words lanes_as_signs(unsigned lanes)
{
    return ((lane_words){0} + lanes) << (lane_words){63, 62, 61, 60};
}

PH_INLINE void fv_copy_lanes(fv *target, const fv *source, unsigned lanes)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        target->limb[i] =
            _mm256_blendv_pd(target->limb[i], source->limb[i], (limbs)lanes_as_signs(lanes));
    fv_set_weight(target, (unsigned)ph_max(fv_weight(target), fv_weight(source)));
}

PH_INLINE void fv_negate_lanes(fv *a, unsigned lanes)
{
    const lane_words signs = lanes_as_signs(lanes) & (UINT64_C(1) << 63);
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        a->limb[i] = (limbs)((lane_words)a->limb[i] ^ signs);
}

PH_INLINE void fv_add(fv *r, const fv *a, const fv *b)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = a->limb[i] + b->limb[i];
    fv_set_weight(r, fv_weight(a) + fv_weight(b));
}

PH_INLINE void fv_sub(fv *r, const fv *a, const fv *b)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = a->limb[i] - b->limb[i];
    fv_set_weight(r, fv_weight(a) + fv_weight(b));
}

PH_INLINE void fv_neg(fv *r, const fv *a)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = -a->limb[i];
    fv_set_weight(r, fv_weight(a));
}

PH_INLINE limbs nearest_quotient(const fv *a)
{
    return multiply_and_add(a->limb[FV_TOP], splat(FV_RECIPROCAL), splat(FV_ROUNDER)) - FV_ROUNDER;
}

PH_INLINE void fv_reduce(fv *r, const fv *a)
{
    const limbs quotient = nearest_quotient(a);
    limbs column = limb_less_multiple(a, 0, quotient);
    PH_UNROLL
    for (size_t i = 0; i < FV_TOP; i++) {
        const limbs carry =
            multiply_and_add(column, splat(1 / FV_LIMB_RADIX), splat(FV_ROUNDER)) - FV_ROUNDER;
        r->limb[i] = multiply_and_add(carry, splat(-FV_LIMB_RADIX), column);
        column = limb_less_multiple(a, i + 1, quotient) + carry;
    }
    r->limb[FV_TOP] = column;
    fv_set_weight(r, 1);
}

/* The top limb of a multiple of p differs from that multiple of p's own only by the carries. */
PH_INLINE unsigned fv_suspect_zero(const fv *a)
{
    const limbs rest = limb_less_multiple(a, FV_TOP, nearest_quotient(a));
    return (unsigned)_mm256_movemask_pd(multiply_and_add(rest, rest, splat(-64 * 64)));
}

PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b)
{
    assert(fv_weight(a) * fv_weight(b) <= FV_BUDGET);
    static const fv zero;
    if (FV_LIMBS > 6) /* One more routine this long would overflow the micro-op cache. */
        FP_SYMBOL(avx2_mul_add)(r, a, b, &zero);
    else
        FP_SYMBOL(avx2_mul)(r, a, b);
    fv_set_weight(r, 1);
}

PH_INLINE void fv_sqr(fv *r, const fv *a)
{
    assert(fv_weight(a) * fv_weight(a) <= FV_BUDGET);
    FP_SYMBOL(avx2_sqr)(r, a);
    fv_set_weight(r, 1);
}

PH_INLINE void fv_mul_add(fv *r, const fv *a, const fv *b, const fv *c)
{
    assert(fv_weight(a) * fv_weight(b) <= FV_BUDGET && fv_weight(c) <= 4);
    FP_SYMBOL(avx2_mul_add)(r, a, b, c);
    fv_set_weight(r, 1);
}

PH_INLINE void fv_sqr_add(fv *r, const fv *a, const fv *c)
{
    assert(fv_weight(a) * fv_weight(a) <= FV_BUDGET && fv_weight(c) <= 4);
    FP_SYMBOL(avx2_sqr_add)(r, a, c);
    fv_set_weight(r, 1);
}

PH_INLINE void fv_complex_mul_add(fv r[2], const fv a[2], const fv b[2], const fv c[2])
{
    assert(fv_weight(&a[0]) <= 2 && fv_weight(&a[1]) <= 2);
    assert(fv_weight(&b[0]) == 1 && fv_weight(&b[1]) == 1);
    assert(fv_weight(&c[0]) <= 1 && fv_weight(&c[1]) <= 1 && r != a && r != b);
    fv negated;
    fv_neg(&negated, &b[1]);
    FP_SYMBOL(avx2_mul_sum_add)(&r[1], &a[0], &b[1], &a[1], &b[0], &c[1]);
    FP_SYMBOL(avx2_mul_sum_add)(&r[0], &a[0], &b[0], &a[1], &negated, &c[0]);
    fv_set_weight(&r[0], 1);
    fv_set_weight(&r[1], 1);
}

PH_INLINE void fv_complex_mul(fv *r_real, fv *r_imaginary, const fv *a_real, const fv *a_imaginary,
                              const fv *b_real, const fv *b_imaginary)
{
    assert(fv_weight(a_real) <= 2 && fv_weight(a_imaginary) <= 2);
    assert(fv_weight(b_real) == 1 && fv_weight(b_imaginary) == 1);
    static const fv zero;
    fv real;
    fv_neg(&real, b_imaginary);
    FP_SYMBOL(avx2_mul_sum_add)(&real, a_real, b_real, a_imaginary, &real, &zero);
    FP_SYMBOL(avx2_mul_sum_add)(r_imaginary, a_real, b_imaginary, a_imaginary, b_real, &zero);
    fv_copy(r_real, &real);
    fv_set_weight(r_real, 1);
    fv_set_weight(r_imaginary, 1);
}

PH_INLINE void fv_complex_norm(fv *r, const fv *a_real, const fv *a_imaginary)
{
    assert(fv_weight(a_real) <= 2 && fv_weight(a_imaginary) <= 2);
    if (FV_BUDGET >= 2 * 2 + 2 * 2) {
        FP_SYMBOL(avx2_sqr_sum)(r, a_real, a_imaginary);
    } else {
        fv x;
        fv y;
        fv_reduce(&x, a_real);
        fv_reduce(&y, a_imaginary);
        FP_SYMBOL(avx2_sqr_sum)(r, &x, &y);
    }
    fv_set_weight(r, 1);
}

PH_INLINE void fv_mul_factor(fv *r, const fv *a, const fv_factor *factor)
{
    assert(fv_weight(a) <= FV_FACTOR_BUDGET);
    FP_SYMBOL(avx2_mul_factor)(r, a, factor);
    fv_set_weight(r, 1);
}

PH_INLINE void fv_butterfly(fv *low, fv *high, const fv_factor *factor)
{
    assert(fv_weight(high) <= FV_FACTOR_BUDGET);
    FP_SYMBOL(avx2_butterfly)(low, high, factor);
    fv_set_weight(low, fv_weight(low) + 1);
    fv_set_weight(high, fv_weight(low));
}

PH_INLINE void fv_enter(fv *r, const fv *a)
{
    static const fv_factor inverse_radix = FV_ENTER_INIT;
    fv_mul_factor(r, a, &inverse_radix);
}

PH_INLINE void fv_enter_plain(fv *r, const fv *a)
{
    fv_copy(r, a);
}

PH_INLINE void fv_leave(fv *r, const fv *a)
{
    static const fv_factor radix = FV_LEAVE_INIT;
    fv_mul_factor(r, a, &radix);
}

PH_INLINE limbs divide_by_p(const fv *a)
{
    return multiply_and_add(a->limb[FV_TOP - 1], splat(1 / FV_LIMB_RADIX), a->limb[FV_TOP]) *
           FV_RECIPROCAL;
}

static inline void fv_factor_init(fv_factor *factor, const fp *constant)
{
    static const fp limb_radix = FV_LIMB_RADIX_INIT;
    fp entries[FV_LIMBS];
    fp_from_montgomery(&entries[0], constant);
    for (size_t i = 1; i < FV_LIMBS; i++)
        fp_mul(&entries[i], &entries[i - 1], &limb_radix);
    for (size_t last = FV_LANES; last < FV_LIMBS + FV_LANES; last += FV_LANES) {
        const size_t first = ph_min(last, FV_LIMBS) - FV_LANES;
        const fp *four = &entries[first];
        fv lanes;
        fv_gather(&lanes, (const fp *[]){four, four + 1, four + 2, four + 3});
        for (size_t j = 0; j < FV_LIMBS; j++)
            _mm256_storeu_pd(&factor->limb[j][first], lanes.limb[j]);
        _mm256_storeu_pd(&factor->over_p[first], divide_by_p(&lanes));
    }
}

static inline void fv_factors_init(fv_factors *factors, const fv *constants)
{
    static const fv_factor limb_radix = FV_LIMB_RADIX_FACTOR_INIT;
    fv entry;
    fv_copy(&entry, constants);
    for (size_t i = 0; i < FV_LIMBS; i++) {
        if (i > 0)
            fv_mul_factor(&entry, &entry, &limb_radix);
        for (size_t j = 0; j < FV_LIMBS; j++)
            factors->limb[j][i] = entry.limb[j];
        factors->over_p[i] = divide_by_p(&entry);
    }
}

PH_INLINE void fv_mul_factors(fv *a, const fv_factors *factors)
{
    assert(fv_weight(a) == 1);
    FP_SYMBOL(avx2_mul_factors)(a, a, factors);
}

#endif
