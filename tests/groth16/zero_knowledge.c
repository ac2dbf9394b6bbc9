/* What zero knowledge rests on, even under a key made to leak the witness. */
#include "groth16/entropy.h"
#include "groth16/memory_key.h"
#include "groth16/random.h"

static void draws_out_of_range_are_rejected_not_reduced(void **state)
{
    subject *s = *state;
    const big r = s->reference.r;
    const big spare_bit = big_power_of_two(255);
    const big largest = big_sub(r, BIG(1));
    const big all_ones = big_sub(big_power_of_two(256), BIG(1));
    const big draws[] = {BIG(0),    r,      big_add(r, BIG(1)),        all_ones, largest,
                         spare_bit, BIG(1), big_add(spare_bit, BIG(9))};
    const big expected[] = {largest, BIG(1), BIG(9)};
    ph_scalar drawn[PH_LENGTH(expected)];
    entropy_script(draws, PH_LENGTH(draws));
    assert_ok(ph_random_scalars(s->curve->fr, drawn, PH_LENGTH(drawn), &s->job.error));
    assert_int_equal(entropy_unused_draws(), 0);
    for (size_t i = 0; i < PH_LENGTH(drawn); i++)
        assert_big_equal(big_from_scalar(drawn[i]), expected[i]);
}

/* (A/t, t(B + u delta), C + uA) */
static ph_proof blind(const subject *s, ph_proof secret, ph_point delta, big t, big u)
{
    const reference_group g1 = reference_group_of(s->curve->id, PH_G1);
    const reference_group g2 = reference_group_of(s->curve->id, PH_G2);
    const ph_point moved_b = reference_add(&g2, secret.b, reference_multiply(&g2, delta, u));
    return (ph_proof){reference_multiply(&g1, secret.a, mod_div(BIG(1), t, g1.r)),
                      reference_multiply(&g2, moved_b, t),
                      reference_add(&g1, secret.c, reference_multiply(&g1, secret.a, u))};
}

static void each_proof_is_blinded_by_two_fresh_draws(void **state)
{
    subject *s = *state;
    const big r = s->reference.r;
    const memory_key *key = shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    const ph_proof secret = unblinded_proof(s->backend, key, &c, &s->job);
    for (int i = 0; i < 2; i++) {
        const big t = big_uniform_below(r);
        const big u = big_uniform_below(r);
        const big draws[] = {BIG(0), big_add(r, BIG(2)), t, BIG(0), big_add(r, BIG(2)), u};
        const ph_proof expected = blind(s, secret, key->constants.delta_g2, t, u);
        ph_proof proof;
        entropy_script(draws, PH_LENGTH(draws));
        assert_ok(prove_with(&proof, s, key, &c));
        assert_int_equal(entropy_unused_draws(), 0);
        assert_memory_equal(&proof, &expected, sizeof proof);
    }
}

static void two_proofs_share_no_point(void **state)
{
    subject *s = *state;
    const memory_key *key = shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    ph_proof first;
    ph_proof second;
    assert_ok(prove_with(&first, s, key, &c));
    assert_ok(prove_with(&second, s, key, &c));
    assert_memory_not_equal(&first.a, &second.a, sizeof(ph_point));
    assert_memory_not_equal(&first.b, &second.b, sizeof(ph_point));
    assert_memory_not_equal(&first.c, &second.c, sizeof(ph_point));
}

static void assert_refused(subject *s, const memory_key *key, const circuit *c, ph_status status,
                           const char *reason)
{
    ph_proof proof;
    assert_int_equal(prove_with(&proof, s, key, c), status);
    assert_mentions(s->job.error, reason);
}

/* Loading a key refuses this too, but the prover does not count on that. */
static void delta_at_infinity_is_refused(void **state)
{
    subject *s = *state;
    memory_key key = *shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    key.constants.delta_g2 = POINT_AT_INFINITY;
    assert_refused(s, &key, &c, PH_UNSAFE_KEY, "delta");
}

/* Adds to the first point of a part. The witness has a 1 there in A and B, and no 0 in C. */
static void doctor(const subject *s, memory_key *key, ph_key_part part, ph_point addend)
{
    const reference_group group = reference_group_of(s->curve->id, ph_key_part_group(part));
    key->parts[part].points[0] = reference_add(&group, key->parts[part].points[0], addend);
}

static void an_unblinded_a_at_infinity_is_refused(void **state)
{
    subject *s = *state;
    memory_key key = *shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    const ph_proof secret = unblinded_proof(s->backend, &key, &c, &s->job);
    doctor(s, &key, PH_PART_A, reference_negate(&s->reference, secret.a));
    assert_refused(s, &key, &c, PH_UNSAFE_KEY, "point A infinity");
}

static void a_point_off_the_curve_releases_no_proof(void **state)
{
    static const ph_key_part parts[] = {PH_PART_A, PH_PART_B_IN_G2, PH_PART_C, PH_PART_H};
    subject *s = *state;
    for (size_t i = 0; i < PH_LENGTH(parts); i++) {
        memory_key key = *shared_key(s);
        const circuit c = circuit_with_random_witness(s);
        key.parts[parts[i]].points[0].word[0] ^= 1;
        assert_refused(s, &key, &c, PH_INVALID, "a point is not on the curve");
    }
}

/* In G1 the pairing does not see the torsion, so only the subgroup check stops such a proof. */
static void a_point_outside_the_subgroup_releases_no_proof(void **state)
{
    static const ph_key_part parts[] = {PH_PART_A, PH_PART_B_IN_G2, PH_PART_C, PH_PART_H};
    subject *s = *state;
    for (size_t i = 0; i < PH_LENGTH(parts); i++) {
        const ph_group_id id = ph_key_part_group(parts[i]);
        if (s->curve->id == PH_BN254 && id == PH_G1)
            continue;
        const reference_group group = reference_group_of(s->curve->id, id);
        memory_key key = *shared_key(s);
        const circuit c = circuit_with_random_witness(s);
        doctor(s, &key, parts[i], reference_torsion(&group));
        assert_refused(s, &key, &c, PH_INVALID, "not in the prime-order subgroup");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_out_of_range_are_rejected_not_reduced),
        cmocka_unit_test(each_proof_is_blinded_by_two_fresh_draws),
        cmocka_unit_test(two_proofs_share_no_point),
        cmocka_unit_test(delta_at_infinity_is_refused),
        cmocka_unit_test(an_unblinded_a_at_infinity_is_refused),
        cmocka_unit_test(a_point_off_the_curve_releases_no_proof),
        cmocka_unit_test(a_point_outside_the_subgroup_releases_no_proof),
    };
    entropy_install();
    return RUN_ON(ON_FASTEST, tests) != 0;
}
