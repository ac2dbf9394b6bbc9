#include "field/numeral.h"
#include "support/testing.h"

#include <gmp.h>

static ph_numeral printed_by_gmp(const char *format, big value)
{
    ph_numeral numeral;
    gmp_snprintf(numeral.text, sizeof numeral.text, format, value.word, (mp_size_t)BIG_WORDS);
    return numeral;
}

static void assert_parses(const char *text, size_t count, big expected)
{
    big value = BIG(0);
    assert_int_equal(ph_numeral_parse(value.word, count, text), PH_NUMERAL_OK);
    assert_big_equal(value, expected);
}

static void assert_refused(const char *text, size_t count, ph_numeral_result why)
{
    uint64_t words[PH_MOST_WORDS];
    assert_int_equal(ph_numeral_parse(words, count, text), why);
}

static void numerals_match_gmp(void **state)
{
    (void)state;
    for (size_t i = 0; i < 3000; i++) {
        const size_t count = 1 + i % PH_MOST_WORDS;
        const big value = big_awkward_below(big_power_of_two(64 * count));
        const ph_numeral decimal = printed_by_gmp("%Nd", value);
        const ph_numeral printed = ph_numeral_print(value.word, count);
        const ph_numeral hexadecimal = printed_by_gmp(i % 5 ? "0x%Nx" : "0X%NX", value);
        assert_string_equal(printed.text, decimal.text);
        assert_parses(decimal.text, count, value);
        assert_parses(hexadecimal.text, count, value);
    }
}

static void blanks_and_leading_zeros_are_ignored(void **state)
{
    (void)state;
    assert_parses(" \t42\r\n", 1, BIG(42));
    assert_parses("010", 1, BIG(10));
    assert_parses("0x000000000000000000000000aF", 1, BIG(175));
}

static void negative_and_overlong_values_are_out_of_range(void **state)
{
    (void)state;
    assert_refused("-1", 4, PH_NUMERAL_OUT_OF_RANGE);
    assert_refused("0x1000000000000000000", 1, PH_NUMERAL_OUT_OF_RANGE);
    for (size_t count = 1; count <= PH_MOST_WORDS; count++) {
        const ph_numeral limit = printed_by_gmp("%Nd", big_power_of_two(64 * count));
        assert_refused(limit.text, count, PH_NUMERAL_OUT_OF_RANGE);
    }
}

static void anything_else_is_malformed(void **state)
{
    (void)state;
    static const char *const texts[] = {"",    " ",   "-",  "0x",  "+1",  "1 2", "1.0", "1e3",
                                        "12a", "0xg", "x1", "--1", "0x@", "0x`", "1/",  "\xb1"};
    for (size_t i = 0; i < PH_LENGTH(texts); i++)
        assert_refused(texts[i], 4, PH_NUMERAL_MALFORMED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numerals_match_gmp),
        cmocka_unit_test(blanks_and_leading_zeros_are_ignored),
        cmocka_unit_test(negative_and_overlong_values_are_out_of_range),
        cmocka_unit_test(anything_else_is_malformed),
    };
    return RUN_ONCE(tests) != 0;
}
