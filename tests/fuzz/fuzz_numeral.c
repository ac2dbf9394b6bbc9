/* Numerals mean what they mean to GMP, when read and when printed. */
#include "field/numeral.h"
#include "field/words.h"
#include "target.h"

#include <gmp.h>
#include <stdlib.h>
#include <string.h>

static void compare_with_gmp(const char *text, size_t count)
{
    uint64_t words[PH_MOST_WORDS];
    const ph_numeral_result result = ph_numeral_parse(words, count, text);
    if (result == PH_NUMERAL_MALFORMED) {
        REQUIRE(!*text || text[strspn(text, "0123456789")] != '\0');
        return;
    }
    mpz_t expected;
    REQUIRE(mpz_init_set_str(expected, text, strpbrk(text, "xX") ? 0 : 10) == 0);
    const bool fits = !strchr(text, '-') && mpz_sizeinbase(expected, 2) <= 64 * count;
    REQUIRE(fits == (result == PH_NUMERAL_OK));
    ph_numeral printed;
    if (fits)
        REQUIRE(strcmp(ph_numeral_print(words, count).text,
                       mpz_get_str(printed.text, 10, expected)) == 0);
    mpz_clear(expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    for (size_t count = 1; count <= PH_MOST_WORDS; count++)
        compare_with_gmp(text, count);
    free(text);
    return 0;
}
