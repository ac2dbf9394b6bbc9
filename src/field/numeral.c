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

/* Multiplies by `scale` and adds `digits`. Returns false on overflow. */
static bool append_digits(uint64_t *words, size_t count, uint64_t scale, uint64_t digits)
{
    ph_u128 carry = digits;
    for (size_t i = 0; i < count; i++) {
        carry += (ph_u128)words[i] * scale;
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
    for (text = digits; digit_value(*text) < base;) {
        uint64_t run = 0, scale = 1;
        for (; digit_value(*text) < base && scale <= UINT64_MAX / 16; text++, scale *= base)
            run = run * base + digit_value(*text);
        fits = fits && append_digits(words, count, scale, run);
    }
    if (text == digits || text[strspn(text, BLANKS)] != '\0')
        return PH_NUMERAL_MALFORMED;
    return fits ? PH_NUMERAL_OK : PH_NUMERAL_OUT_OF_RANGE;
}

static bool is_blank(char character)
{
    return character && strchr(BLANKS, character);
}

/* Consumes a prefix such as 0x, if there is one. */
static unsigned take_base(const char **text, const char *end)
{
    const int letter = end - *text > 2 && **text == '0' ? (*text)[1] | 0x20 : 0;
    const unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    *text += base == 10 ? 0 : 2;
    return base;
}

bool ph_numeral_reduce(ph_scalar *value, const ph_scalar_field *field, const char *text,
                       size_t size)
{
    const char *end = text + size;
    while (text < end && is_blank(*text))
        text++;
    while (text < end && is_blank(end[-1]))
        end--;
    const bool is_negative = text < end && *text == '-';
    text += text < end && (*text == '-' || *text == '+');
    const unsigned base = take_base(&text, end);
    *value = (ph_scalar){{0}};
    if (text == end)
        return false;
    while (text < end) {
        uint64_t digits = 0, scale = 1;
        for (; text < end && scale <= UINT64_MAX / 16; text++, scale *= base) {
            if (digit_value(*text) >= base)
                return false;
            digits = digits * base + digit_value(*text);
        }
        if (!ph_scalar_is_zero(value)) {
            const ph_mont_scalar factor = ph_mont_from_u64(field, scale);
            field->mixed_mul(value, value, &factor);
        }
        field->add(value, value, &(ph_scalar){{digits}});
    }
    if (is_negative)
        field->sub(value, &(ph_scalar){{0}}, value);
    return true;
}

/* Divides by 10^19, and returns the remainder. */
static uint64_t take_digits(uint64_t *words, size_t count)
{
    const uint64_t divisor = 10000000000000000000U;
    ph_u128 remainder = 0;
    for (size_t i = count; i-- > 0;) {
        const ph_u128 dividend = remainder << 64 | words[i];
        words[i] = (uint64_t)(dividend / divisor);
        remainder = dividend - (ph_u128)words[i] * divisor;
    }
    return (uint64_t)remainder;
}

ph_numeral ph_numeral_print(const uint64_t *words, size_t count)
{
    uint64_t rest[PH_MOST_WORDS] = {0};
    memcpy(rest, words, count * sizeof *words);
    ph_numeral numeral = {{0}};
    size_t first = sizeof numeral.text - 1;
    for (bool is_last = false; !is_last;) {
        uint64_t digits = take_digits(rest, count);
        is_last = ph_is_zero(rest, sizeof rest);
        for (unsigned i = 0; is_last ? i == 0 || digits > 0 : i < 19; i++, digits /= 10)
            numeral.text[--first] = (char)('0' + digits % 10);
    }
    memmove(numeral.text, numeral.text + first, sizeof numeral.text - first);
    return numeral;
}
