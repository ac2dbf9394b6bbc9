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
    assert_ok(ph_verifying_key_prepare(&opened.verifying, &s->job));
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

typedef struct {
    circuit c;
    uint64_t bits[MASK_WORDS];
    uint64_t wide_wires[WIRE_FIRST_BIT - WIRE_PACKED];
} compact_circuit;

static ph_bit_values compact_random_witness(compact_circuit *compact, const subject *s)
{
    *compact = (compact_circuit){.c = circuit_with_random_witness(s)};
    for (size_t wire = 0; wire < WIRE_COUNT; wire++)
        compact->bits[wire / 64] |= (compact->c.witness[wire].word[0] & 1) << wire % 64;
    for (size_t i = 0; i < PH_LENGTH(compact->wide_wires); i++)
        compact->wide_wires[i] = WIRE_PACKED + i;
    return (ph_bit_values){compact->bits, WIRE_COUNT, compact->wide_wires,
                           &compact->c.witness[WIRE_PACKED], PH_LENGTH(compact->wide_wires)};
}

/* With the same random numbers, two proofs are equal only if their unblinded ones are. */
static ph_proof seeded_proof(subject *s, const ph_proving_key *key, const ph_wire_sums *sums,
                             ph_scalar_source witness, const circuit *c)
{
    const ph_row_source rows = circuit_rows(c, true);
    ph_proof proof;
    random_restart();
    assert_ok(ph_groth16_prove_from_sums(&proof, key, sums, witness, &rows, &s->job));
    return proof;
}

static void bits_densities_and_shared_sums_give_the_same_proofs(void **state)
{
    enum { COUNT = 17 };
    subject *s = *state;
    memory_key thin = *shared_key(s);
    uint64_t masks[2][MASK_WORDS] = {0};
    ph_density in_a = thin_out(&thin.parts[PH_PART_A], masks[0], &s->job.error);
    ph_density in_b = thin_out(&thin.parts[PH_PART_B_IN_G2], masks[1], &s->job.error);
    ph_proving_key whole = memory_key_open(shared_key(s), s->backend, &s->job);
    ph_proving_key opened = memory_key_open(&thin, s->backend, &s->job);
    opened.a_density = &in_a;
    opened.b_density = &in_b;

    compact_circuit circuits[COUNT];
    ph_bit_values witnesses[COUNT];
    ph_wire_sums sums[COUNT];
    for (size_t k = 0; k < COUNT; k++)
        witnesses[k] = compact_random_witness(&circuits[k], s);
    assert_ok(ph_groth16_sum_wires(sums, &opened, witnesses, COUNT, &s->job));
    for (size_t k = 0; k < COUNT; k++) {
        const circuit *c = &circuits[k].c;
        const ph_scalar_source bits = ph_scalars_from_bits(&witnesses[k]);
        const ph_proof expected = seeded_proof(s, &whole, NULL, circuit_witness(c), c);
        const ph_proof alone = seeded_proof(s, &opened, NULL, k % 2 ? bits : circuit_witness(c), c);
        assert_null(s->job.scratch.vector.data);
        s->job.keeps_scratch = k % 3 > 0;
        const ph_proof shared = seeded_proof(s, &opened, &sums[k], bits, c);
        assert_int_equal(s->job.scratch.vector.data != NULL, s->job.keeps_scratch);
        const ph_proof again = seeded_proof(s, &opened, &sums[k], bits, c);
        assert_memory_equal(&again, &expected, sizeof expected);
        assert_memory_equal(&alone, &expected, sizeof expected);
        assert_memory_equal(&shared, &expected, sizeof expected);
    }
    const ph_row_source rows = circuit_rows(&circuits[0].c, true);
    assert_int_equal(ph_groth16_prove_from_sums(&(ph_proof){0}, &opened, &sums[1],
                                                circuit_witness(&circuits[0].c), &rows, &s->job),
                     PH_INVALID);
    ph_scratch_free(&s->job.scratch);
    s->job.keeps_scratch = false;
    ph_proving_key_free(&whole);
    ph_proving_key_free(&opened);
    ph_density_free(&in_a);
    ph_density_free(&in_b);
}

/* As a pool of devices does when the first results fail their check. */
static ph_status dispatch_twice(const ph_backend *backend, const ph_workload *workload, ph_job *job)
{
    assert_ok(workload->run(backend, workload->context, job));
    assert_int_equal(ph_workload_check(workload, job), PH_INVALID);
    assert_ok(workload->run(backend, workload->context, job));
    return ph_workload_check(workload, job);
}

static void a_second_run_does_not_trust_the_shared_sums(void **state)
{
    subject *s = *state;
    ph_cpu cpu = *s->cpu;
    ph_backend_ops ops = *cpu.backend.ops;
    ph_proving_key opened = memory_key_open(shared_key(s), &cpu.backend, &s->job);
    ops.dispatch = dispatch_twice;
    cpu.backend.ops = &ops;
    const circuit c = circuit_with_random_witness(s);
    const ph_wire_sums wrong = {.c = ph_generator(s->group)};
    seeded_proof(s, &opened, &wrong, circuit_witness(&c), &c);
    ph_proving_key_free(&opened);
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
        cmocka_unit_test(bits_densities_and_shared_sums_give_the_same_proofs),
        cmocka_unit_test(a_second_run_does_not_trust_the_shared_sums),
        cmocka_unit_test(a_wrong_witness_is_invalid),
        cmocka_unit_test(an_unreadable_key_or_a_watcher_stops_the_proof),
    };
    entropy_install();
    return RUN_ON(ON_EVERY_BACKEND, everywhere) + RUN_ON(ON_FASTEST, once) != 0;
}
