/* circom's operators in every form of element, integer division, and numerals, against GMP. */
#include "circom/witness/element.h"
#include "field/divide.h"
#include "field/numeral.h"
#include "support/testing.h"

#include <gmp.h>

enum { MOST_EDGES = 128, RANDOM_PAIRS = 300 };

/* The last two are for values that fit, and otherwise are the first two again. */
typedef enum { PLAIN, MONTGOMERY, SMALL, SMALL_AND_MONTGOMERY, FORM_COUNT } form;

static void load(mpz_t out, big value)
{
    mpz_init(out);
    mpz_import(out, BIG_WORDS, -1, sizeof value.word[0], 0, 0, value.word);
}

/* This also frees the number. */
static big take(mpz_t number)
{
    big value = BIG(0);
    mpz_export(value.word, NULL, -1, sizeof value.word[0], 0, 0, number);
    mpz_clear(number);
    return value;
}

static big by_gmp(void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), big a, big b)
{
    mpz_t x, y;
    load(x, a);
    load(y, b);
    operation(x, x, y);
    mpz_clear(y);
    return take(x);
}

static bool is_negative(big a, big r)
{
    return big_less(big_shift_down(r, 1), a);
}

static bool is_less(big a, big b, big r)
{
    return is_negative(a, r) != is_negative(b, r) ? is_negative(a, r) : big_less(a, b);
}

static big shifted(big a, big count, bool is_left, big r)
{
    const size_t bits = big_bit_length(r);
    const big distance = is_negative(count, r) ? big_sub(r, count) : count;
    if (!big_less(distance, BIG(bits)))
        return BIG(0);
    if (is_left == is_negative(count, r))
        return big_shift_down(a, distance.word[0]);
    const big kept = mod_reduce(a, big_power_of_two(bits - distance.word[0]));
    return mod_reduce(big_shift_up(kept, distance.word[0]), r);
}

static void find_expected(big expected[PH_OPERATOR_COUNT], big a, big b, big r)
{
    const bool has_a = !big_is_zero(a), has_b = !big_is_zero(b);
    const big all_bits = big_sub(big_power_of_two(big_bit_length(r)), BIG(1));
    const big results[PH_OPERATOR_COUNT] = {
        [PH_ADD] = mod_add(a, b, r),
        [PH_SUB] = mod_sub(a, b, r),
        [PH_MUL] = mod_mul(a, b, r),
        [PH_DIV] = mod_div(a, b, r),
        [PH_POW] = mod_pow(a, b, r),
        [PH_QUOTIENT] = has_b ? by_gmp(mpz_fdiv_q, a, b) : b,
        [PH_REMAINDER] = has_b ? mod_reduce(a, b) : b,
        [PH_SHIFT_LEFT] = shifted(a, b, true, r),
        [PH_SHIFT_RIGHT] = shifted(a, b, false, r),
        [PH_EQUAL] = BIG(big_equal(a, b)),
        [PH_UNEQUAL] = BIG(!big_equal(a, b)),
        [PH_LESS] = BIG(is_less(a, b, r)),
        [PH_GREATER] = BIG(is_less(b, a, r)),
        [PH_AT_MOST] = BIG(!is_less(b, a, r)),
        [PH_AT_LEAST] = BIG(!is_less(a, b, r)),
        [PH_BIT_AND] = by_gmp(mpz_and, a, b),
        [PH_BIT_OR] = mod_reduce(by_gmp(mpz_ior, a, b), r),
        [PH_BIT_XOR] = mod_reduce(by_gmp(mpz_xor, a, b), r),
        [PH_AND] = BIG(has_a && has_b),
        [PH_OR] = BIG(has_a || has_b),
        [PH_NEGATE] = mod_neg(a, r),
        [PH_BIT_NOT] = mod_reduce(big_sub(all_bits, a), r),
        [PH_NOT] = BIG(!has_a),
        [PH_WHEN] = has_a ? b : BIG(0),
        [PH_UNLESS] = has_a ? BIG(0) : b,
    };
    memcpy(expected, results, sizeof results);
}

/* A small element's words are stale, so they are filled with noise. */
static ph_element in_form(big value, form wanted, big r)
{
    const bool has_montgomery = wanted == MONTGOMERY || wanted == SMALL_AND_MONTGOMERY;
    const big limit = BIG(PH_SMALL_LIMIT), distance = big_sub(r, value);
    ph_element element = {.header = PH_WIDE};
    if (wanted >= SMALL && big_less(value, limit))
        ph_set_small(&element, (int64_t)value.word[0]);
    else if (wanted >= SMALL && !big_less(limit, distance))
        ph_set_small(&element, -(int64_t)distance.word[0]);
    const ph_mont_scalar montgomery = big_to_mont(value, r);
    for (size_t i = 0; i < PH_SCALAR_WORDS; i++)
        element.word[i] = has_montgomery          ? montgomery.word[i]
                          : ph_is_small(&element) ? random_word()
                                                  : value.word[i];
    element.header |= has_montgomery ? PH_MONTGOMERY : 0;
    return element;
}

static void assert_holds(const subject *s, ph_element element, big value, ph_operator op)
{
    const ph_scalar_field *field = s->curve->fr;
    ph_element copy = element;
    const ph_scalar expected = big_to_scalar(value), plain = ph_element_plain(field, &copy);
    const ph_mont_scalar montgomery = ph_element_montgomery(field, &element);
    ph_scalar converted;
    field->from_montgomery(&converted, &montgomery);
    if (!ph_scalar_equal(&plain, &expected) || !ph_scalar_equal(&converted, &expected) ||
        ph_is_true(&element) == big_is_zero(value))
        fail_msg("operator %d leaves a wrong value", op);
}

/* The result goes to a third element or to an operand, by the quick path or by the general one. */
static void check_pair(const subject *s, big a, big b)
{
    const big r = s->reference.r;
    big expected[PH_OPERATOR_COUNT];
    find_expected(expected, a, b, r);
    for (unsigned forms = 0; forms < FORM_COUNT * FORM_COUNT; forms++) {
        const ph_element x = in_form(a, forms % FORM_COUNT, r),
                         y = in_form(b, forms / FORM_COUNT, r);
        for (ph_operator op = 0; op < PH_OPERATOR_COUNT; op++) {
            if (op == PH_POW && random_below(FORM_COUNT * FORM_COUNT) > 0)
                continue;
            ph_element places[3] = {x, y, x};
            const size_t to = random_below(3), second = big_equal(a, b) ? random_below(2) : 1;
            if (random_below(4) > 0)
                ph_apply(s->curve->fr, op, &places[to], &places[0], &places[second]);
            else
                PH_OPERATIONS[op](s->curve->fr, &places[to], &places[0], &places[second]);
            assert_holds(s, places[to], expected[op], op);
            const size_t kept = to == 2 ? random_below(2) : 1 - to;
            assert_holds(s, places[kept], kept == 0 ? a : b, op);
        }
    }
}

static size_t list_edges(big edges[MOST_EDGES], big r)
{
    static const size_t POWERS[] = {0, 6, 8, 31, 32, 60, 64, 128, 253};
    size_t count = 0;
    for (size_t i = 0; i < PH_LENGTH(POWERS); i++) {
        const big power = big_power_of_two(POWERS[i]);
        edges[count++] = big_sub(power, BIG(1));
        edges[count++] = power;
        edges[count++] = mod_neg(power, r);
    }
    edges[count++] = mod_neg(BIG(PH_SMALL_LIMIT + 1), r);
    edges[count++] = BIG(253);
    edges[count++] = BIG(254);
    edges[count++] = mod_neg(BIG(253), r);
    edges[count++] = big_shift_down(r, 1);
    edges[count++] = big_add(big_shift_down(r, 1), BIG(1));
    return count;
}

static void operators_match_gmp_on_edge_values(void **state)
{
    const subject *s = *state;
    big edges[MOST_EDGES];
    const size_t count = list_edges(edges, s->reference.r);
    for (size_t i = 0; i < count * count; i++)
        check_pair(s, edges[i / count], edges[i % count]);
}

static big of_any_length(big r)
{
    const big value = big_shift_down(big_awkward_below(r), random_below(256));
    return random_below(4) == 0 ? mod_neg(value, r) : value;
}

static void operators_match_gmp_on_random_values(void **state)
{
    const subject *s = *state;
    for (size_t i = 0; i < RANDOM_PAIRS; i++)
        check_pair(s, of_any_length(s->reference.r), of_any_length(s->reference.r));
}

static void an_index_is_the_low_word_with_its_sign(void **state)
{
    const subject *s = *state;
    const big r = s->reference.r;
    for (unsigned i = 0; i < RANDOM_PAIRS; i++) {
        const big value = of_any_length(r);
        ph_element element = in_form(value, i % FORM_COUNT, r);
        const uint64_t low = is_negative(value, r) ? -big_sub(r, value).word[0] : value.word[0];
        assert_int_equal(ph_element_index(s->curve->fr, &element), (uint32_t)low);
    }
}

static void division_and_shifts_match_gmp(void **state)
{
    (void)state;
    const big limit = big_power_of_two(256);
    for (unsigned i = 0; i < 50000; i++) {
        const big a = big_awkward_below(limit);
        const big b = big_shift_down(big_awkward_below(limit), i % 2 ? random_below(256) : 0);
        const ph_scalar x = big_to_scalar(a), y = big_to_scalar(b);
        const unsigned count = i % 256;
        assert_big_equal(big_from_scalar(ph_scalar_shift_right(&x, count)),
                         big_shift_down(a, count));
        assert_big_equal(big_from_scalar(ph_scalar_shift_left(&x, count)),
                         big_shift_up(mod_reduce(a, big_power_of_two(256 - count)), count));
        if (big_is_zero(b))
            continue;
        ph_scalar quotient, remainder;
        ph_divide_var(&quotient, &remainder, &x, &y);
        assert_big_equal(big_from_scalar(quotient), by_gmp(mpz_fdiv_q, a, b));
        assert_big_equal(big_from_scalar(remainder), mod_reduce(a, b));
    }
}

static void numerals_of_any_size_are_reduced(void **state)
{
    static const struct {
        const char *prefix;
        int base;
    } BASES[] = {{"", 10}, {"0x", 16}, {"0X", -16}, {"0o", 8}, {"0b", 2}};
    const subject *s = *state;
    mpz_t r;
    load(r, s->reference.r);
    for (size_t i = 0; i < 2000; i++) {
        uint64_t words[12];
        char digits[64 * PH_LENGTH(words) + 2], text[sizeof digits + 8];
        mpz_t value;
        random_runs(words, PH_LENGTH(words));
        mpz_init(value);
        mpz_import(value, PH_LENGTH(words), -1, sizeof *words, 0, 0, words);
        mpz_fdiv_q_2exp(value, value, random_below(64 * PH_LENGTH(words) + 1));
        const size_t base = i % PH_LENGTH(BASES), sign = random_below(3);
        const int size =
            gmp_snprintf(text, sizeof text, "%c%s%s\n", " +-"[sign], BASES[base].prefix,
                         mpz_get_str(digits, BASES[base].base, value));
        if (sign == 2)
            mpz_neg(value, value);
        mpz_mod(value, value, r);
        ph_scalar read;
        assert_true(ph_numeral_reduce(&read, s->curve->fr, text, (size_t)size));
        assert_big_equal(big_from_scalar(read), take(value));
    }
    mpz_clear(r);
}

static void other_text_is_not_a_numeral(void **state)
{
    static const char *const TEXTS[] = {"",    " ",   "-",   "+-1", "0x",  "0xg", "0b2",
                                        "0o8", "1.0", "1e3", "1 2", "- 1", "12a", "\x10"};
    const subject *s = *state;
    ph_scalar value;
    for (size_t i = 0; i < PH_LENGTH(TEXTS); i++)
        assert_false(ph_numeral_reduce(&value, s->curve->fr, TEXTS[i], strlen(TEXTS[i])));
    assert_false(ph_numeral_reduce(&value, s->curve->fr, "1\0", 2));
}

int main(void)
{
    const struct CMUnitTest in_a_field[] = {
        cmocka_unit_test(operators_match_gmp_on_edge_values),
        cmocka_unit_test(operators_match_gmp_on_random_values),
        cmocka_unit_test(an_index_is_the_low_word_with_its_sign),
        cmocka_unit_test(numerals_of_any_size_are_reduced),
        cmocka_unit_test(other_text_is_not_a_numeral),
    };
    const struct CMUnitTest on_integers[] = {cmocka_unit_test(division_and_shifts_match_gmp)};
    return RUN_ON(ON_PORTABLE | ON_ADX, in_a_field) + RUN_ONCE(on_integers);
}
