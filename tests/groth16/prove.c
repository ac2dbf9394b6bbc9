#include "groth16/entropy.h"
#include "groth16/memory_key.h"

/* Proves with and without c, on a fresh key. */
static void check_convention(subject *s, ph_qap qap)
{
    memory_key key;
    memory_key_set_up(&key, s, qap);
    assert_int_equal(key.parts[PH_PART_H].count, ph_qap_h_count(&qap));
    const circuit c = circuit_with_random_witness(s);
    const ph_proof without_c = unblinded_proof(s->backend, &key, &c, &s->job);
    assert_ok(verify_with(s, &key, &without_c, &c));

    ph_proving_key opened = memory_key_open(&key, s->backend, &s->job);
    const ph_row_source rows = circuit_rows(&c, true);
    ph_proof proof;
    assert_ok(ph_verifying_key_check(&opened.verifying, &s->job));
    assert_ok(ph_groth16_prove(&proof, &opened, circuit_witness(&c), &rows, &s->job));
    assert_ok(verify_with(s, &key, &proof, &c));
    ph_proving_key_free(&opened);
}

static void circom_keys_prove(void **state)
{
    subject *s = *state;
    check_convention(s, ph_qap_circom(s->curve, LOG_DOMAIN));
}

static void bellperson_keys_prove(void **state)
{
    subject *s = *state;
    check_convention(s, ph_qap_bellperson(s->curve, LOG_DOMAIN));
}

static void the_shift_of_the_largest_circom_domain_proves(void **state)
{
    subject *s = *state;
    ph_qap qap = ph_qap_circom(s->curve, LOG_DOMAIN);
    qap.shift = ph_qap_circom(s->curve, s->curve->two_adicity).shift;
    check_convention(s, qap);
}

static void the_unblinded_proof_is_the_portable_one(void **state)
{
    subject *s = *state;
    const memory_key *key = shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    const ph_proof proof = unblinded_proof(s->backend, key, &c, &s->job);
    const ph_proof portable =
        unblinded_proof(&ph_cpu_portable[s->curve->id].backend, key, &c, &s->job);
    assert_memory_equal(&proof, &portable, sizeof proof);
}

enum { MASK_WORDS = (WIRE_COUNT + 63) / 64 };

/* Leaves out the points at infinity, as a bellperson key does. */
static ph_density thin_out(key_array *array, uint64_t mask[MASK_WORDS], ph_error *error)
{
    array->count = 0;
    for (size_t wire = 0; wire < WIRE_COUNT; wire++) {
        if (!ph_is_zero(&array->points[wire], array->point_bytes)) {
            mask[wire / 64] |= ph_power_of_two(wire % 64);
            array->points[array->count++] = array->points[wire];
        }
    }
    assert_in_range(array->count, 1, WIRE_COUNT - 1);
    ph_density density;
    assert_ok(ph_density_create(&density, mask, WIRE_COUNT, error));
    return density;
}

static void bits_and_densities_give_the_same_proof(void **state)
{
    subject *s = *state;
    memory_key key = *shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    const ph_proof expected = unblinded_proof(s->backend, &key, &c, &s->job);

    uint64_t bits[MASK_WORDS] = {0};
    uint64_t wide_wires[WIRE_FIRST_BIT - WIRE_PACKED];
    for (size_t wire = 0; wire < WIRE_COUNT; wire++)
        bits[wire / 64] |= (c.witness[wire].word[0] & 1) << wire % 64;
    for (size_t i = 0; i < PH_LENGTH(wide_wires); i++)
        wide_wires[i] = WIRE_PACKED + i;
    const ph_bit_values witness = {bits, WIRE_COUNT, wide_wires, &c.witness[WIRE_PACKED],
                                   PH_LENGTH(wide_wires)};

    uint64_t masks[2][MASK_WORDS] = {0};
    ph_density in_a = thin_out(&key.parts[PH_PART_A], masks[0], &s->job.error);
    ph_density in_b = thin_out(&key.parts[PH_PART_B_IN_G2], masks[1], &s->job.error);
    ph_proving_key opened = memory_key_open(&key, s->backend, &s->job);
    opened.a_density = &in_a;
    opened.b_density = &in_b;
    const ph_row_source rows = circuit_rows(&c, true);
    const ph_scalar_source source = ph_scalars_from_bits(&witness);
    ph_proof proof;
    assert_ok(ph_groth16_prove_unblinded(&proof, &opened, source, &rows, &s->job));
    assert_memory_equal(&proof, &expected, sizeof proof);
    assert_ok(ph_groth16_prove(&proof, &opened, source, &rows, &s->job));
    ph_proving_key_free(&opened);
    ph_density_free(&in_a);
    ph_density_free(&in_b);
}

static void a_wrong_witness_is_invalid(void **state)
{
    static const struct {
        size_t wire;
        uint64_t first_failing_row;
    } cases[] = {{WIRE_FIRST_STEP, 0}, {WIRE_RESULT, STEP_COUNT - 1}, {WIRE_COUNT - 1, STEP_COUNT}};
    subject *s = *state;
    const memory_key *key = shared_key(s);
    const ph_constraint_source constraints = circuit_constraints();
    assert_int_equal(ph_constraints_log_domain(&constraints), LOG_DOMAIN);
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        circuit c = circuit_with_random_witness(s);
        uint64_t row = 0;
        assert_ok(ph_constraints_check(&row, &constraints, c.field, c.witness, &s->job));
        c.witness[cases[i].wire].word[0] ^= 1;
        assert_int_equal(ph_constraints_check(&row, &constraints, c.field, c.witness, &s->job),
                         PH_INVALID);
        assert_int_equal(row, cases[i].first_failing_row);
        ph_proof proof;
        assert_int_equal(prove_with(&proof, s, key, &c), PH_INVALID);
    }
}

static void an_unreadable_key_or_a_watcher_stops_the_proof(void **state)
{
    subject *s = *state;
    static const ph_key_part parts[] = {PH_PART_A, PH_PART_B_IN_G2, PH_PART_C};
    const memory_key *whole = shared_key(s);
    const circuit c = circuit_with_random_witness(s);
    ph_proof proof;
    for (size_t i = 0; i < PH_LENGTH(parts); i++) {
        memory_key key = *whole;
        ph_proving_key opened = memory_key_open(&key, s->backend, &s->job);
        key.parts[parts[i]].count--; /* As if the file were truncated while it is open. */
        const ph_row_source rows = circuit_rows(&c, false);
        assert_int_equal(ph_groth16_prove(&proof, &opened, circuit_witness(&c), &rows, &s->job),
                         PH_IO_ERROR);
        ph_proving_key_free(&opened);
    }
    use_threads(s, 1);
    unsigned polls_left = UINT32_MAX;
    cancel_after(s, &polls_left);
    assert_ok(prove_with(&proof, s, whole, &c));
    const unsigned polls = UINT32_MAX - polls_left;
    for (unsigned eighths = 0; eighths < 8; eighths++) {
        polls_left = polls * eighths / 8;
        assert_int_equal(prove_with(&proof, s, whole, &c), PH_CANCELLED);
    }
}

int main(void)
{
    const struct CMUnitTest everywhere[] = {
        cmocka_unit_test(circom_keys_prove),
        cmocka_unit_test(bellperson_keys_prove),
        cmocka_unit_test(the_unblinded_proof_is_the_portable_one),
    };
    const struct CMUnitTest once[] = {
        cmocka_unit_test(the_shift_of_the_largest_circom_domain_proves),
        cmocka_unit_test(bits_and_densities_give_the_same_proof),
        cmocka_unit_test(a_wrong_witness_is_invalid),
        cmocka_unit_test(an_unreadable_key_or_a_watcher_stops_the_proof),
    };
    entropy_install();
    return RUN_ON(ON_EVERY_BACKEND, everywhere) + RUN_ON(ON_FASTEST, once) != 0;
}
