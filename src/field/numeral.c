#include "field/numeral.h"

#include "base/integer.h"
#include "field/words.h"

#define BLANKS " \t\r\n"

/* 16 for anything but a hexadecimal digit. */
static unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return (unsigned)(character - '0');
    const int letter = character | 0x20;
    return letter >= 'a' && letter <= 'f' ? (unsigned)(letter - 'a' + 10) : 16;
}

/* Returns false on overflow. */
static bool append_digit(uint64_t *words, size_t count, unsigned base, unsigned digit)
{
    ph_u128 carry = digit;
    for (size_t i = 0; i < count; i++) {
        carry += (ph_u128)words[i] * base;
        words[i] = (uint64_t)carry;
        carry >>= 64;
    }
    return carry == 0;
}

ph_numeral_result ph_numeral_parse(uint64_t *words, size_t count, const char *text)
{
    memset(words, 0, count * sizeof *words);
    text += strspn(text, BLANKS);
    const bool is_negative = *text == '-';
    text += is_negative;
    const unsigned base = text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 16 : 10;
    const char *digits = base == 16 ? text + 2 : text;
    bool fits = !is_negative;
    for (text = digits; digit_value(*text) < base; text++)
        fits = fits && append_digit(words, count, base, digit_value(*text));
    if (text == digits || text[strspn(text, BLANKS)] != '\0')
        return PH_NUMERAL_MALFORMED;
    return fits ? PH_NUMERAL_OK : PH_NUMERAL_OUT_OF_RANGE;
}

/* Divides by ten, and returns the remainder. */
static unsigned take_digit(uint64_t *words, size_t count)
{
    ph_u128 remainder = 0;
    for (size_t i = count; i-- > 0;) {
        const ph_u128 dividend = remainder << 64 | words[i];
        words[i] = (uint64_t)(dividend / 10);
        remainder = dividend - (ph_u128)words[i] * 10;
    }
    return (unsigned)remainder;
}

ph_numeral ph_numeral_print(const uint64_t *words, size_t count)
{
    uint64_t rest[PH_MOST_WORDS] = {0};
    memcpy(rest, words, count * sizeof *words);
    ph_numeral numeral = {{0}};
    size_t first = sizeof numeral.text - 1;
    do
        numeral.text[--first] = (char)('0' + take_digit(rest, count));
    while (!ph_is_zero(rest, sizeof rest));
    memmove(numeral.text, numeral.text + first, sizeof numeral.text - first);
    return numeral;
}
