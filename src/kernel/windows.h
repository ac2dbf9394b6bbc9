/* Scalars as signed digits, in windows of nearly equal width. */
#ifndef PH_KERNEL_WINDOWS_H
#define PH_KERNEL_WINDOWS_H

#include "field/scalar.h"

enum {
    PH_LONGEST_FOLDED = 254, /* Bits in (r - 1)/2, on the larger curve. */
    PH_MOST_WINDOWS = 128,
    PH_WIDEST_WINDOW = 22,
};

/* Its digits run from -2^(width - 1) to 2^(width - 1), so it needs 2^(width - 1) buckets. */
typedef struct {
    unsigned position;
    unsigned width;
} ph_window;

/* Window `index` of `count` that cover scalars of `length` bits, and one more bit for the carry. */
static inline ph_window ph_window_at(unsigned index, unsigned count, unsigned length)
{
    const unsigned position = index * (length + 1) / count;
    return (ph_window){position, (index + 1) * (length + 1) / count - position};
}

static inline size_t ph_window_buckets(ph_window window)
{
    return ph_power_of_two(window.width) / 2;
}

/* Replaces a scalar above r/2 by r minus it, and returns whether it did. That saves a bit, and
 * makes -1 as cheap as 1. No processor could predict which wide scalars those are, so a mask makes
 * the choice. */
static inline bool ph_fold_scalar(ph_scalar *scalar, const ph_scalar *modulus)
{
    enum { TOP = PH_SCALAR_WORDS - 1 };
    if (scalar->word[TOP] == 0)
        return false;
    ph_scalar negated;
    ph_words_sub(negated.word, modulus->word, scalar->word, PH_SCALAR_WORDS);
    bool is_above = negated.word[TOP] < scalar->word[TOP];
    if (negated.word[TOP] == scalar->word[TOP])
        is_above = ph_words_less_var(negated.word, scalar->word, TOP);
    ph_words_copy_if(scalar->word, negated.word, ph_mask(is_above), PH_SCALAR_WORDS);
    return is_above;
}

/* Twice a folded scalar, so that every window has a bit below it. Inverting all those bits negates
 * every digit. */
static inline ph_scalar ph_prepare_digits(const ph_scalar *folded, bool negate)
{
    const uint64_t inversion = ph_mask(negate);
    ph_scalar doubled;
    PH_UNROLL
    for (size_t i = 0; i < PH_SCALAR_WORDS; i++)
        doubled.word[i] =
            (folded->word[i] << 1 | (i > 0 ? folded->word[i - 1] >> 63 : 0)) ^ inversion;
    return doubled;
}

/* Booth's recoding, which needs no carry from other windows. The digit is zero in every window
 * whose position exceeds the scalar's length. */
static inline int32_t ph_digit(const ph_scalar *prepared, ph_window window)
{
    const size_t byte = ph_min(window.position / 8, sizeof *prepared - sizeof(uint64_t));
    const uint64_t word = ph_load_u64((const uint8_t *)prepared + byte);
    const uint64_t at_top = word << (63 - window.width - (window.position - 8 * byte));
    return (int32_t)((((int64_t)at_top >> (63 - window.width)) + 1) >> 1);
}

#endif
