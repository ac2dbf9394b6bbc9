#include "field/divide.h"

enum { WORDS = PH_SCALAR_WORDS };

ph_scalar ph_scalar_shift_left(const ph_scalar *value, unsigned count)
{
    const size_t words = count / 64;
    const unsigned bits = count % 64;
    ph_scalar result = {{0}};
    for (size_t i = words; i < WORDS; i++) {
        const uint64_t below = i > words ? value->word[i - words - 1] : 0;
        result.word[i] = value->word[i - words] << bits | below >> 1 >> (63 - bits);
    }
    return result;
}

ph_scalar ph_scalar_shift_right(const ph_scalar *value, unsigned count)
{
    const size_t words = count / 64;
    const unsigned bits = count % 64;
    ph_scalar result = {{0}};
    for (size_t i = words; i < WORDS; i++) {
        const uint64_t above = i + 1 < WORDS ? value->word[i + 1] : 0;
        result.word[i - words] = value->word[i] >> bits | above << 1 << (63 - bits);
    }
    return result;
}

/* Subtracts the largest multiple of `divisor` from the `count` + 1 words of `part`, and returns it.
 * The divisor's top bit is set, so an estimate from the top words is at most 2 too large (Knuth,
 * The Art of Computer Programming, section 4.3.1). */
static uint64_t take_digit(uint64_t *part, const uint64_t *divisor, size_t count)
{
    const uint64_t top = divisor[count - 1];
    // NOLINTBEGIN(clang-analyzer-core.DivideZero): it divides only if `top` exceeds another word.
    uint64_t digit = part[count] >= top
                         ? UINT64_MAX
                         : (uint64_t)(((ph_u128)part[count] << 64 | part[count - 1]) / top);
    // NOLINTEND(clang-analyzer-core.DivideZero)
    uint64_t borrow = 0;
    for (size_t i = 0; i < count; i++) {
        const ph_u128 product = (ph_u128)digit * divisor[i] + borrow;
        borrow = (uint64_t)(product >> 64) + (part[i] < (uint64_t)product);
        part[i] -= (uint64_t)product;
    }
    for (part[count] -= borrow; part[count] != 0; digit--)
        part[count] += ph_words_add(part, part, divisor, count);
    return digit;
}

void ph_divide_var(ph_scalar *quotient, ph_scalar *remainder, const ph_scalar *dividend,
                   const ph_scalar *divisor)
{
    const unsigned length = ph_scalar_bit_length_var(divisor), shift = -length % 64;
    const size_t count = (length + shift) / 64;
    const ph_scalar shifted = ph_scalar_shift_left(divisor, shift);
    uint64_t rest[WORDS + 1];
    memcpy(rest, ph_scalar_shift_left(dividend, shift).word, sizeof(ph_scalar));
    rest[WORDS] = dividend->word[WORDS - 1] >> 1 >> (63 - shift);
    *quotient = (ph_scalar){{0}};
    for (size_t i = WORDS - count + 1; i-- > 0;)
        quotient->word[i] = take_digit(rest + i, shifted.word, count);
    memcpy(remainder->word, rest, sizeof *remainder);
    *remainder = ph_scalar_shift_right(remainder, shift);
}
