/* The roots and shifts are those that snarkjs and bellperson build into their keys. */
#include "kernel/polynomial.h"

static void circom_roots_are_those_of_snarkjs(void **state)
{
    static const char *const largest_roots[PH_CURVE_COUNT] = {
        "0x2a3c09f0a58a7e8500e0a7eb8ef62abc402d111e41112ed49bd61b6e725b19f0",
        "0x0212d79e5b416b6f0fd56dc8d168d6c0c4024ff270b3e0941b788f500b912f1f",
    };
    const subject *s = *state;
    big root = big_from_text(largest_roots[s->curve->id]);
    big shift = BIG(25);
    for (unsigned log_size = s->curve->two_adicity + 1; log_size-- > 0;) {
        const ph_qap qap = ph_qap_circom(s->curve, log_size);
        assert_big_equal(value_of(s, qap.root), root);
        assert_big_equal(value_of(s, qap.shift), shift);
        assert_int_equal(ph_qap_h_count(&qap), ph_power_of_two(log_size));
        shift = root;
        root = mod_mul(root, root, s->reference.r);
    }
    assert_big_equal(shift, BIG(1));
}

static void bellperson_roots_are_powers_of_seven(void **state)
{
    const subject *s = *state;
    const big r = s->reference.r;
    for (unsigned log_size = 0; log_size <= s->curve->two_adicity; log_size++) {
        const ph_qap qap = ph_qap_bellperson(s->curve, log_size);
        const big root = value_of(s, qap.root);
        assert_big_equal(root, mod_pow(BIG(7), big_shift_down(big_sub(r, BIG(1)), log_size), r));
        assert_big_equal(value_of(s, qap.shift), BIG(7));
        assert_int_equal(ph_qap_h_count(&qap), ph_power_of_two(log_size) - 1);
        if (log_size == 32) { /* The first and last digits of the constant in blstrs. */
            assert_int_equal(root.word[3] >> 32, 0x16a2a19e);
            assert_int_equal((uint32_t)root.word[0], 0x439f0d2b);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(circom_roots_are_those_of_snarkjs),
        cmocka_unit_test(bellperson_roots_are_powers_of_seven),
    };
    return RUN_ON(ON_PORTABLE, tests) != 0;
}
