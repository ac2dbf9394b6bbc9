/* Unsigned integers of a few 64-bit words, lowest first. Outputs may alias inputs. */
#ifndef PH_FIELD_WORDS_H
#define PH_FIELD_WORDS_H

#include "field/instance.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(PH_USE_ADX) && PH_USE_ADX
#include <immintrin.h>
#endif

__extension__ typedef unsigned __int128 ph_u128;
__extension__ typedef __int128 ph_i128;

enum { PH_MOST_WORDS = 6 };

/* Returns the carry. Constant time. */
PH_INLINE uint64_t ph_words_add(uint64_t *sum, const uint64_t *a, const uint64_t *b, size_t count)
{
    unsigned char carry = 0;
    PH_UNROLL
    for (size_t i = 0; i < count; i++) {
#if defined(PH_USE_ADX) && PH_USE_ADX
        unsigned long long word;
        carry = _addcarry_u64(carry, a[i], b[i], &word);
#else
        const ph_u128 word = (ph_u128)a[i] + b[i] + carry;
        carry = (unsigned char)(word >> 64);
#endif
        sum[i] = (uint64_t)word;
    }
    return carry;
}

/* Returns the borrow. Constant time. */
PH_INLINE uint64_t ph_words_sub(uint64_t *difference, const uint64_t *a, const uint64_t *b,
                                size_t count)
{
    unsigned char borrow = 0;
    PH_UNROLL
    for (size_t i = 0; i < count; i++) {
#if defined(PH_USE_ADX) && PH_USE_ADX
        unsigned long long word;
        borrow = _subborrow_u64(borrow, a[i], b[i], &word);
#else
        const ph_u128 word = (ph_u128)a[i] - b[i] - borrow;
        borrow = (unsigned char)(word >> 64) & 1;
#endif
        difference[i] = (uint64_t)word;
    }
    return borrow;
}

/* Hides a value from the optimiser and fixes where it is computed. That keeps a mask from becoming
 * a branch, and a logical operation from landing in the middle of a carry chain. */
PH_INLINE uint64_t ph_opaque(uint64_t value)
{
    __asm__ volatile("" : "+r"(value));
    return value;
}

/* All ones for 1 and zero for 0. */
PH_INLINE uint64_t ph_mask(uint64_t bit)
{
    return ph_opaque(-bit);
}

/* Copies `source` if `mask` is all ones, and does nothing if it is zero. Constant time. */
PH_INLINE void ph_words_copy_if(uint64_t *target, const uint64_t *source, uint64_t mask,
                                size_t count)
{
    PH_UNROLL
    for (size_t i = 0; i < count; i++)
        target[i] ^= (target[i] ^ source[i]) & mask;
}

/* Constant time. */
PH_INLINE bool ph_words_equal(const uint64_t *a, const uint64_t *b, size_t count)
{
    uint64_t difference = 0;
    PH_UNROLL
    for (size_t i = 0; i < count; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

PH_INLINE bool ph_words_less_var(const uint64_t *a, const uint64_t *b, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        if (a[i] != b[i])
            return a[i] < b[i];
    }
    return false;
}

PH_INLINE bool ph_words_bit(const uint64_t *words, size_t position)
{
    return words[position / 64] >> position % 64 & 1;
}

/* The `width` bits from `position` up, for width < 64. Bits past the last word are zero. */
PH_INLINE uint64_t ph_words_bits(const uint64_t *words, size_t count, size_t position,
                                 unsigned width)
{
    const size_t word = position / 64;
    const unsigned shift = position % 64;
    const uint64_t low = word < count ? words[word] >> shift : 0;
    const uint64_t high = word + 1 < count ? words[word + 1] << 1 << (63 - shift) : 0;
    return (low | high) & ((UINT64_C(1) << width) - 1);
}

#endif
