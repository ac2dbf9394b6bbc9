#include "groth16/entropy.h"
#include "groth16/memory_key.h"

#include <stdio.h>

typedef struct {
    const char *name;
    ph_group_id group;
    ph_point *point;
} target;

typedef struct {
    ph_point point;
    const char *fault;
} damage;

enum { MOST_DAMAGES = 3 };

/* Versions of a valid point that its group's check refuses. Returns how many. */
static size_t damage_point(damage out[MOST_DAMAGES], const subject *s, target valid)
{
    const reference_group group = reference_group_of(s->curve->id, valid.group);
    const ph_point torsion = reference_torsion(&group);
    out[0] = (damage){*valid.point, "is not on the curve"};
    out[0].point.word[0] ^= 1;
    out[1] = (damage){*valid.point, "has a coordinate outside the field"};
    big_to_words(out[1].point.word, group.words,
                 big_add(big_from_words(valid.point->word, group.words), group.p));
    out[2] = (damage){reference_add(&group, *valid.point, torsion),
                      "is not in the prime-order subgroup"};
    return ph_is_zero(&torsion, sizeof torsion) ? 2 : 3;
}

static void assert_blames(const subject *s, const char *name, const char *fault)
{
    char expected[128];
    snprintf(expected, sizeof expected, "%s %s", name, fault);
    assert_string_equal(s->job.error.message, expected);
}

static void a_changed_proof_is_invalid(void **state)
{
    subject *s = *state;
    const memory_key *key = shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    ph_proof proof;
    assert_ok(prove_with(&proof, s, key, &c));
    const target targets[] = {
        {"point A", PH_G1, &proof.a}, {"point B", PH_G2, &proof.b}, {"point C", PH_G1, &proof.c}};
    for (const target *t = targets; t < targets + PH_LENGTH(targets); t++) {
        const ph_point valid = *t->point;
        damage damages[MOST_DAMAGES];
        for (size_t i = damage_point(damages, s, *t); i-- > 0;) {
            *t->point = damages[i].point;
            assert_int_equal(verify_with(s, key, &proof, &c), PH_INVALID);
            assert_blames(s, t->name, damages[i].fault);
        }
        const ph_point others[] = {POINT_AT_INFINITY, ph_generator(s->curve->group[t->group])};
        for (size_t i = 0; i < PH_LENGTH(others); i++) {
            *t->point = others[i];
            assert_int_equal(verify_with(s, key, &proof, &c), PH_INVALID);
            assert_mentions(s->job.error, "pairing equation");
        }
        *t->point = valid;
    }
    assert_ok(verify_with(s, key, &proof, &c));
}

static void every_public_value_matters(void **state)
{
    subject *s = *state;
    const memory_key *key = shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    ph_proof proof;
    assert_ok(prove_with(&proof, s, key, &c));
    for (size_t wire = 1; wire <= PUBLIC_COUNT; wire++) {
        circuit claimed = c;
        claimed.witness[wire].word[0] ^= 1;
        assert_int_equal(verify_with(s, key, &proof, &claimed), PH_INVALID);
    }
}

/* With alpha, beta, gamma, delta and B as the generators, and input point i as (i + 1) times G1's,
 * the equation is a = 1 + sum + c in logarithms. The counts lie on both sides of each limit of the
 * direct sum, and the threads divide the pairs in each possible way. */
static void any_number_of_public_values_verifies_on_any_threads(void **state)
{
    static const struct {
        size_t count;
        bool are_bits;
    } cases[] = {{0, false}, {1, false}, {17, false}, {60, false}, {512, true}, {513, true}};
    static ph_scalar values[513];
    subject *s = *state;
    const big r = s->reference.r;
    const ph_point g1 = s->reference.generator;
    const ph_point g2 = ph_generator(s->curve->group[PH_G2]);
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        const size_t count = cases[i].count;
        ph_verifying_key key = {.backend = s->backend,
                                .alpha = g1,
                                .beta = g2,
                                .gamma = g2,
                                .delta = g2,
                                .public_count = count};
        assert_ok(ph_buffer_create(&key.inputs, count + 1, s->group->point_bytes, &s->job.error));
        ph_point point = POINT_AT_INFINITY;
        big sum = BIG(1);
        for (size_t k = 0; k <= count; k++) {
            point = reference_add(&s->reference, point, g1);
            memcpy((uint8_t *)key.inputs.data + k * s->group->point_bytes, &point,
                   s->group->point_bytes);
        }
        for (size_t k = 0; k < count; k++) {
            const big value = big_uniform_below(cases[i].are_bits ? BIG(2) : r);
            values[k] = big_to_scalar(value);
            sum = mod_add(sum, mod_mul(value, BIG(k + 2), r), r);
        }
        const ph_proof proof = {reference_multiple(&s->reference, big_add(sum, BIG(2))), g2, g1};
        const ph_scalar_source source = ph_scalars_dense(values, count);
        assert_int_equal(ph_groth16_verify(&key, &proof, source, &s->job), PH_INVALID);
        assert_ok(ph_verifying_key_prepare(&key, &s->job));
        for (unsigned threads = 1; threads <= 5; threads++) {
            use_threads(s, threads);
            assert_ok(ph_groth16_verify(&key, &proof, source, &s->job));
            if (count == 0)
                continue;
            values[count - 1].word[0] ^= 1;
            assert_int_equal(ph_groth16_verify(&key, &proof, source, &s->job), PH_INVALID);
            values[count - 1].word[0] ^= 1;
        }
        ph_verifying_key_free(&key);
    }
}

/* Every pair then contributes one, so only e(alpha, beta) stands in the way. */
static void a_proof_of_infinities_is_invalid_even_before_the_key_is_prepared(void **state)
{
    subject *s = *state;
    const ph_point g2 = ph_generator(s->curve->group[PH_G2]);
    ph_verifying_key key = {.backend = s->backend,
                            .alpha = s->reference.generator,
                            .beta = g2,
                            .gamma = g2,
                            .delta = g2};
    assert_ok(ph_buffer_create(&key.inputs, 1, s->group->point_bytes, &s->job.error));
    const ph_proof proof = {POINT_AT_INFINITY, POINT_AT_INFINITY, POINT_AT_INFINITY};
    const ph_scalar_source none = ph_scalars_dense(NULL, 0);
    assert_int_equal(ph_groth16_verify(&key, &proof, none, &s->job), PH_INVALID);
    assert_ok(ph_verifying_key_prepare(&key, &s->job));
    assert_int_equal(ph_groth16_verify(&key, &proof, none, &s->job), PH_INVALID);
    ph_verifying_key_free(&key);
}

static ph_status check_key(subject *s, const memory_key *key)
{
    ph_proving_key opened = memory_key_open(key, s->backend, &s->job);
    const ph_status status = ph_verifying_key_prepare(&opened.verifying, &s->job);
    ph_proving_key_free(&opened);
    return status;
}

static void a_damaged_verifying_key_is_refused(void **state)
{
    enum { FIXED_POINTS = 4 };
    subject *s = *state;
    memory_key key = *shared_key(s);
    ph_point *inputs = key.parts[PH_PART_INPUTS].points;
    const target targets[] = {
        {"alpha", PH_G1, &key.constants.alpha_g1}, {"beta", PH_G2, &key.constants.beta_g2},
        {"gamma", PH_G2, &key.constants.gamma_g2}, {"delta", PH_G2, &key.constants.delta_g2},
        {"IC point 0", PH_G1, &inputs[0]},         {"IC point 2", PH_G1, &inputs[PUBLIC_COUNT]},
    };
    for (const target *t = targets; t < targets + PH_LENGTH(targets); t++) {
        const ph_point valid = *t->point;
        damage damages[MOST_DAMAGES];
        for (size_t i = damage_point(damages, s, *t); i-- > 0;) {
            *t->point = damages[i].point;
            assert_int_equal(check_key(s, &key), PH_BAD_INPUT);
            assert_blames(s, t->name, damages[i].fault);
        }
        *t->point = POINT_AT_INFINITY;
        assert_int_equal(check_key(s, &key), t < targets + FIXED_POINTS ? PH_BAD_INPUT : PH_OK);
        *t->point = valid;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_proof_is_invalid),
        cmocka_unit_test(every_public_value_matters),
        cmocka_unit_test(any_number_of_public_values_verifies_on_any_threads),
        cmocka_unit_test(a_proof_of_infinities_is_invalid_even_before_the_key_is_prepared),
        cmocka_unit_test(a_damaged_verifying_key_is_refused),
    };
    entropy_install();
    return RUN_ON(ON_FASTEST, tests) != 0;
}
