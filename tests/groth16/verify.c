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

static ph_status check_key(subject *s, const memory_key *key)
{
    ph_proving_key opened = memory_key_open(key, s->backend, &s->job);
    const ph_status status = ph_verifying_key_check(&opened.verifying, &s->job);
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
        cmocka_unit_test(a_damaged_verifying_key_is_refused),
    };
    entropy_install();
    return RUN_ON(ON_FASTEST, tests) != 0;
}
