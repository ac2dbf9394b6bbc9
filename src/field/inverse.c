/* Inversion by the division steps of Bernstein and Yang, "Fast constant-time gcd computation and
 * modular inversion" (2019). One step takes (delta, f, g), with f odd, to
 *
 *     (1 - delta, g, (g - f) / 2)             if delta > 0 and g is odd,
 *     (1 + delta, f, (g + (g mod 2) f) / 2)   otherwise.
 *
 * From (1, p, x), the steps drive g to 0 and f to +-1, while d and e keep d*x = f and e*x = g
 * modulo p. The low n bits of f and g decide the next n steps. So a round finds 60 steps from the
 * lowest digits, six at a time from a table, and applies them to the whole numbers as one matrix.
 *
 * The work on the whole numbers follows libsecp256k1's modinv64: signed digits that are narrower
 * than a word, dividing d and e in each round by adding a multiple of p, and stopping as soon as g
 * is zero. */
#include "field/inverse.h"

#include "base/integer.h"
#include "field/words.h"
#include "generated/divsteps.h"

enum { STEPS = 60, SPARE_BITS = 64 - STEPS, MOST_DIGITS = PH_MOST_WORDS + 1 };
#define DIGIT_MASK ((INT64_C(1) << STEPS) - 1)

/* Base 2^60. Only the highest digit has a sign. */
typedef struct {
    int64_t digit[MOST_DIGITS];
} number;

/* A row of the matrix for n steps: the new f or g is (of_f * f + of_g * g) / 2^n. The two
 * magnitudes add up to at most 2^n. */
typedef struct {
    int64_t of_f;
    int64_t of_g;
} row;

typedef struct {
    row f;
    row g;
} matrix;

/* What JUMP_STEPS steps do: their matrix, and delta becomes delta_sign * delta + delta_offset. */
typedef struct {
    _Alignas(8) int8_t f_of_f;
    int8_t f_of_g;
    int8_t g_of_f;
    int8_t g_of_g;
    int8_t delta_sign;
    int8_t delta_offset;
} jump;

/* Indexed by delta and by g / f. generators/divsteps.py derives it from the recurrence. */
static const jump JUMPS[2 * JUMP_DELTA_BOUND + 1][1 << JUMP_STEPS] = JUMPS_INIT;

_Static_assert(JUMP_STEPS <= 6 && STEPS / 2 % JUMP_STEPS == 0, "see find_jump and take_half_round");

/* An odd square is 1 modulo 8, so (1 - f^2)^2 is 0 modulo 64, and f * (2 - f^2) is 1 / f. */
PH_INLINE const jump *find_jump(int64_t delta, uint64_t f, uint64_t g)
{
    const uint64_t ratio = g * f * (2 - f * f) % ph_power_of_two(JUMP_STEPS);
    const int64_t capped = delta < JUMP_DELTA_BOUND ? delta : JUMP_DELTA_BOUND;
    const int64_t clamped = capped > -JUMP_DELTA_BOUND ? capped : -JUMP_DELTA_BOUND;
    return &JUMPS[clamped + JUMP_DELTA_BOUND][ratio];
}

PH_INLINE row row_times(row a, matrix b)
{
    return (row){a.of_f * b.f.of_f + a.of_g * b.g.of_f, a.of_f * b.f.of_g + a.of_g * b.g.of_g};
}

/* Each jump loses some top bits of the word, which the round's later jumps do not need. */
PH_INLINE uint64_t jump_word(row by, uint64_t f, uint64_t g)
{
    return ((uint64_t)by.of_f * f + (uint64_t)by.of_g * g) >> JUMP_STEPS;
}

/* The entries for 30 steps fit 32 bits. So a row is packed as of_f + 2^32 * of_g, and one product
 * serves both entries. */
#define PACKED_OF_G (INT64_C(1) << 32)

PH_INLINE row unpack(int64_t packed)
{
    const int64_t of_f = (int32_t)packed;
    return (row){of_f, (packed - of_f) >> 32};
}

/* Takes 30 steps on the low words of f and g, and returns their matrix. */
PH_INLINE matrix take_half_round(int64_t *delta, uint64_t *f, uint64_t *g)
{
    int64_t f_row = 1;
    int64_t g_row = PACKED_OF_G;
    PH_UNROLL
    for (unsigned done = 0; done < STEPS / 2; done += JUMP_STEPS) {
        const jump *by = find_jump(*delta, *f, *g);
        const uint64_t next_f = jump_word((row){by->f_of_f, by->f_of_g}, *f, *g);
        *g = jump_word((row){by->g_of_f, by->g_of_g}, *f, *g);
        *f = next_f;
        const int64_t next_f_row = by->f_of_f * f_row + by->f_of_g * g_row;
        g_row = by->g_of_f * f_row + by->g_of_g * g_row;
        f_row = next_f_row;
        *delta = by->delta_sign * *delta + by->delta_offset;
    }
    return (matrix){unpack(f_row), unpack(g_row)};
}

/* The matrix of the next 60 steps, from the lowest digits of f and g. */
static matrix take_round(int64_t *delta, uint64_t f, uint64_t g)
{
    const matrix first = take_half_round(delta, &f, &g);
    const matrix second = take_half_round(delta, &f, &g);
    return (matrix){row_times(second.f, first), row_times(second.g, first)};
}

/* (by.of_f * a + by.of_g * b + multiple * modulus) / 2^60, where the division is exact. */
PH_INLINE number apply(row by, const number *a, const number *b, int64_t multiple,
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
PH_INLINE number apply_modulo(row by, const number *a, const number *b, const number *modulus,
                              uint64_t negated_inverse, size_t digits)
{
    const uint64_t low =
        (uint64_t)by.of_f * (uint64_t)a->digit[0] + (uint64_t)by.of_g * (uint64_t)b->digit[0];
    const int64_t multiple = (int64_t)(low * negated_inverse << SPARE_BITS) >> SPARE_BITS;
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
    for (int64_t delta = 1; !ph_is_zero(g.digit, digits * sizeof g.digit[0]);) {
        const matrix by = take_round(&delta, (uint64_t)f.digit[0], (uint64_t)g.digit[0]);
        const number new_f = apply(by.f, &f, &g, 0, &modulus, digits);
        g = apply(by.g, &f, &g, 0, &modulus, digits);
        f = new_f;
        const number new_d = apply_modulo(by.f, &d, &e, &modulus, negated_inverse, digits);
        e = apply_modulo(by.g, &d, &e, &modulus, negated_inverse, digits);
        d = new_d;
    }
    adjust(&d, f.digit[words] < 0 ? -1 : 1, 0, &modulus, digits);
    while (d.digit[words] >= 0)
        adjust(&d, 1, -1, &modulus, digits);
    while (d.digit[words] < 0)
        adjust(&d, 1, 1, &modulus, digits);
    for (size_t i = 0; i < words; i++)
        inverse[i] = (uint64_t)d.digit[i] >> SPARE_BITS * i | (uint64_t)d.digit[i + 1]
                                                                  << (STEPS - SPARE_BITS * i);
}

void ph_invert_var(uint64_t *inverse, const uint64_t *value, const uint64_t *modulus, size_t words,
                   uint64_t negated_inverse)
{
    if (words == 4)
        invert(inverse, value, modulus, 4, negated_inverse);
    else
        invert(inverse, value, modulus, PH_MOST_WORDS, negated_inverse);
}
