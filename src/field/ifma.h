/* The AVX-512 instructions that lanes_ifma.h needs beyond C's operators. Tests put plain C in the
 * place of this header, for processors without them. */
#ifndef PH_FIELD_IFMA_H
#define PH_FIELD_IFMA_H

#include <immintrin.h>

/* Adds the low or the high 52 bits of the product of the low 52 bits of a and of b. */
PH_INLINE limbs add_low(limbs sum, limbs a, limbs b)
{
    return (limbs)_mm512_madd52lo_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

PH_INLINE limbs add_high(limbs sum, limbs a, limbs b)
{
    return (limbs)_mm512_madd52hi_epu64((__m512i)sum, (__m512i)a, (__m512i)b);
}

/* Lane k takes lane order[k] of the sixteen. */
PH_INLINE limbs permute(limbs first, limbs second, limbs order)
{
    return (limbs)_mm512_permutex2var_epi64((__m512i)first, (__m512i)order, (__m512i)second);
}

/* The even lanes of both, or the odd ones, in turn. */
PH_INLINE limbs interleave_even(limbs a, limbs b)
{
    return (limbs)_mm512_unpacklo_epi64((__m512i)a, (__m512i)b);
}

PH_INLINE limbs interleave_odd(limbs a, limbs b)
{
    return (limbs)_mm512_unpackhi_epi64((__m512i)a, (__m512i)b);
}

PH_INLINE limbs blend_lanes(limbs target, limbs source, unsigned lanes)
{
    return (limbs)_mm512_mask_blend_epi64((__mmask8)lanes, (__m512i)target, (__m512i)source);
}

PH_INLINE unsigned lanes_below(limbs a, limbs bound)
{
    return _mm512_cmplt_epu64_mask((__m512i)a, (__m512i)bound);
}

/* Four words from each of two places. */
PH_INLINE limbs load_halves(const uint64_t *low, const uint64_t *high)
{
    const __m512i lower = _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *)low));
    return (limbs)_mm512_inserti64x4(lower, _mm256_loadu_si256((const __m256i *)high), 1);
}

PH_INLINE void store_halves(uint64_t *low, uint64_t *high, limbs words)
{
    _mm256_storeu_si256((__m256i *)low, _mm512_castsi512_si256((__m512i)words));
    _mm256_storeu_si256((__m256i *)high, _mm512_extracti64x4_epi64((__m512i)words, 1));
}

#endif
