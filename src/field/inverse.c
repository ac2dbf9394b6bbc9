/* The division steps of Bernstein and Yang, "Fast constant-time gcd computation and modular
 * inversion" (2019), 62 at a time and stopping as soon as the gcd is known.
 *
 * From f = p and g = x, the steps drive g to 0 and f to +-1, while d and e keep d*x = f and
 * e*x = g modulo p. */
#include "field/inverse.h"

#include "base/integer.h"
#include "field/words.h"

enum { STEPS = 62, MOST_DIGITS = PH_MOST_WORDS + 1 };
#define DIGIT_MASK ((INT64_C(1) << STEPS) - 1)

/* Base 2^62. Only the highest digit has a sign. */
typedef struct {
    int64_t digit[MOST_DIGITS];
} number;

/* Stands for (of_f * f + of_g * g) / 2^62. The two magnitudes add up to at most 2^62. */
typedef struct {
    int64_t of_f;
    int64_t of_g;
} mix;

/* Runs 62 steps on the low digits alone, which decide them. Returns the new delta. */
static int find_mixes(mix *next_f, mix *next_g, int delta, uint64_t f, uint64_t g)
{
    mix for_f = {1, 0};
    mix for_g = {0, 1};
    for (int remaining = STEPS;;) {
        const int halvings = __builtin_ctzll(g | UINT64_C(1) << remaining);
        g >>= halvings;
        for_f = (mix){for_f.of_f * (INT64_C(1) << halvings), for_f.of_g * (INT64_C(1) << halvings)};
        delta += halvings;
        remaining -= halvings;
        if (remaining == 0)
            break;
        if (delta > 0) {
            const uint64_t old_f = f;
            const mix old_mix = for_f;
            f = g;
            g = -old_f;
            for_f = for_g;
            for_g = (mix){-old_mix.of_f, -old_mix.of_g};
            delta = -delta;
        }
        /* No swap can come for 1 - delta steps, so one multiple of f serves them all.
         * For odd f, (3f xor 2) is its inverse modulo 2^5. */
        const uint64_t bits = ph_min(ph_min((uint64_t)(1 - delta), (uint64_t)remaining), 5);
        const int64_t multiple = (int64_t)(-g * (3 * f ^ 2) & ((UINT64_C(1) << bits) - 1));
        g += (uint64_t)multiple * f;
        for_g = (mix){for_g.of_f + multiple * for_f.of_f, for_g.of_g + multiple * for_f.of_g};
    }
    *next_f = for_f;
    *next_g = for_g;
    return delta;
}

/* (by.of_f * a + by.of_g * b + multiple * modulus) / 2^62, where the division is exact. */
PH_INLINE number apply(mix by, const number *a, const number *b, int64_t multiple,
                       const number *modulus, size_t digits)
{
    number result = {{0}};
    ph_i128 sum = 0;
    PH_UNROLL
    for (size_t i = 0; i < digits; i++) {
        sum += (ph_i128)by.of_f * a->digit[i] + (ph_i128)by.of_g * b->digit[i] +
               (ph_i128)multiple * modulus->digit[i];
        if (i > 0)
            result.digit[i - 1] = (int64_t)sum & DIGIT_MASK;
        sum >>= STEPS;
    }
    result.digit[digits - 1] = (int64_t)sum;
    return result;
}

/* The same modulo p. The multiple is the one nearest zero, so a call adds at most p/2 in size. */
PH_INLINE number apply_modulo(mix by, const number *a, const number *b, const number *modulus,
                              uint64_t negated_inverse, size_t digits)
{
    const uint64_t low =
        (uint64_t)by.of_f * (uint64_t)a->digit[0] + (uint64_t)by.of_g * (uint64_t)b->digit[0];
    const int64_t multiple = (int64_t)(low * negated_inverse << 2) >> 2;
    return apply(by, a, b, multiple, modulus, digits);
}

/* Sets x to sign * x + multiple * modulus, for sign and multiple in {-1, 0, 1}. */
static void adjust(number *x, int sign, int multiple, const number *modulus, size_t digits)
{
    int64_t sum = 0;
    for (size_t i = 0; i < digits; i++) {
        sum += sign * x->digit[i] + multiple * modulus->digit[i];
        x->digit[i] = i + 1 < digits ? sum & DIGIT_MASK : sum;
        sum >>= STEPS;
    }
}

PH_INLINE number to_digits(const uint64_t *value, size_t words)
{
    number result = {{0}};
    PH_UNROLL
    for (size_t i = 0; i <= words; i++)
        result.digit[i] = (int64_t)ph_words_bits(value, words, i * STEPS, STEPS);
    return result;
}

PH_INLINE void invert(uint64_t *inverse, const uint64_t *value, const uint64_t *modulus_words,
                      size_t words, uint64_t negated_inverse)
{
    const size_t digits = words + 1;
    const number modulus = to_digits(modulus_words, words);
    number f = modulus;
    number g = to_digits(value, words);
    number d = {{0}};
    number e = {{1}};
    for (int delta = 1; !ph_is_zero(g.digit, digits * sizeof g.digit[0]);) {
        mix next_f;
        mix next_g;
        delta = find_mixes(&next_f, &next_g, delta, (uint64_t)f.digit[0], (uint64_t)g.digit[0]);
        const number new_f = apply(next_f, &f, &g, 0, &modulus, digits);
        g = apply(next_g, &f, &g, 0, &modulus, digits);
        f = new_f;
        const number new_d = apply_modulo(next_f, &d, &e, &modulus, negated_inverse, digits);
        e = apply_modulo(next_g, &d, &e, &modulus, negated_inverse, digits);
        d = new_d;
    }
    adjust(&d, f.digit[words] < 0 ? -1 : 1, 0, &modulus, digits);
    while (d.digit[words] >= 0)
        adjust(&d, 1, -1, &modulus, digits);
    while (d.digit[words] < 0)
        adjust(&d, 1, 1, &modulus, digits);
    for (size_t i = 0; i < words; i++)
        inverse[i] = (uint64_t)d.digit[i] >> 2 * i | (uint64_t)d.digit[i + 1] << (STEPS - 2 * i);
}

void ph_invert_var(uint64_t *inverse, const uint64_t *value, const uint64_t *modulus, size_t words,
                   uint64_t negated_inverse)
{
    if (words == 4)
        invert(inverse, value, modulus, 4, negated_inverse);
    else
        invert(inverse, value, modulus, PH_MOST_WORDS, negated_inverse);
}
