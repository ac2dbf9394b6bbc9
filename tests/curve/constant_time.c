/* Runs under Valgrind, with secrets marked undefined. It then counts an error for each branch or
 * address that depends on one. */
#include "base/declassify.h"
#include "circom/ceremony/contribute.h"
#include "groth16/blind.h"
#include "support/testing.h"

#include <sodium.h>
#include <valgrind/memcheck.h>

#define MAKE_SECRET(object) (void)VALGRIND_MAKE_MEM_UNDEFINED(&(object), sizeof(object))

static bool are_draws_secret;
static size_t declassified_bytes; /* Those that depended on a secret. */

/* The linker sends the product's calls of ph_declassify here. */
void declassify(void *bytes, size_t size) __asm__("__wrap_ph_declassify");
void declassify(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t undefined_bits = 0;
        (void)VALGRIND_GET_VBITS((uint8_t *)bytes + i, &undefined_bits, 1);
        declassified_bytes += undefined_bits != 0;
    }
    (void)VALGRIND_MAKE_MEM_DEFINED(bytes, size);
}

static void draw(void *bytes, size_t size)
{
    random_bytes(bytes, size);
    if (are_draws_secret)
        (void)VALGRIND_MAKE_MEM_UNDEFINED(bytes, size);
}

static bool is_secret(const ph_point *point)
{
    uint64_t undefined_bits = 0;
    assert_int_equal(VALGRIND_GET_VBITS(point, &undefined_bits, sizeof undefined_bits), 1);
    return undefined_bits != 0;
}

/* The proof and the random scalars take turns as the secret. Each must reach the result, which
 * shows that Valgrind followed it all the way. */
static void check_blinding(const ph_curve *curve)
{
    const ph_point in_g1 = ph_generator(curve->group[PH_G1]);
    const ph_point in_g2 = ph_generator(curve->group[PH_G2]);
    const ph_verifying_key key = {.backend = &(ph_backend){.curve = curve}, .delta = in_g2};
    ph_job job = {0};
    assert_ok(ph_pool_create(&job.pool, 1, &job.error));
    for (int turn = 0; turn < 2; turn++) {
        ph_proof unblinded = {in_g1, in_g2, in_g1};
        ph_proof blinded;
        are_draws_secret = turn == 1;
        if (!are_draws_secret)
            MAKE_SECRET(unblinded);
        assert_ok(ph_groth16_blind(&blinded, &unblinded, &key, &job));
        assert_true(is_secret(&blinded.b));
        assert_true(is_secret(&blinded.c));
    }
    ph_pool_destroy(job.pool);
}

static void check_arithmetic(const ph_curve *curve)
{
    ph_scalar scalars[PH_MOST_COMBINED] = {{{3}}, {{5}}};
    MAKE_SECRET(scalars);
    ph_scalar plain;
    ph_mont_scalar mont[2];
    curve->fr->add(&plain, &scalars[0], &scalars[1]);
    curve->fr->sub(&plain, &plain, &scalars[0]);
    curve->fr->to_montgomery(&mont[0], &plain);
    curve->fr->mixed_mul(&plain, &plain, &mont[0]);
    curve->fr->mont_add(&mont[1], &mont[0], &mont[0]);
    curve->fr->mont_sub(&mont[1], &mont[1], &mont[0]);
    curve->fr->mont_mul(&mont[1], &mont[1], &mont[0]);
    curve->fr->invert(&mont[1], &mont[1]);
    curve->fr->from_montgomery(&plain, &mont[1]);
    for (size_t id = 0; id < PH_GROUP_COUNT; id++) {
        ph_point points[PH_MOST_COMBINED] = {ph_generator(curve->group[id])};
        MAKE_SECRET(points);
        curve->group[id]->combine(points, points, scalars, PH_MOST_COMBINED);
    }
}

/* Contributes to a key whose points are all generators. Valgrind also counts an error if a byte
 * that is still secret reaches the output. */
static void check_contribution(const ph_cpu *cpu)
{
    enum { DOMAIN = 8 };
    const ph_curve *curve = cpu->backend.curve;
    const ph_point g1 = ph_generator(curve->group[PH_G1]);
    const ph_point g2 = ph_generator(curve->group[PH_G2]);
    const size_t size = curve->group[PH_G1]->point_bytes;
    uint8_t bytes[(DOMAIN + 2) * sizeof(ph_point)];
    for (size_t i = 0; i < DOMAIN; i++)
        memcpy(bytes + i * size, &g1, size);
    memcpy(bytes + DOMAIN * size, &g2, sizeof g2);

    ph_job job = {0};
    ph_input input;
    assert_ok(ph_pool_create(&job.pool, 1, &job.error));
    assert_ok(ph_input_borrow(&input, "key", bytes, sizeof bytes, &job.error));
    ph_zkey_file key = {&input,
                        {curve->id, .wire_count = 1, .domain_size = DOMAIN},
                        {g1, g1, g2, g2, g1, g2},
                        .history = {&input, .size = PH_ZKEY_EMPTY_HISTORY_BYTES}};
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++) {
        const ph_group_id group = ph_key_part_group(part);
        const size_t point_bytes = curve->group[group]->point_bytes;
        const ph_section section = {&input, .offset = group == PH_G2 ? DOMAIN * size : 0,
                                    .size = ph_zkey_part_count(&key.shape, part) * point_bytes};
        key.parts[part] = (ph_point_section){section, group, point_bytes};
    }
    ph_output output;
    ph_receipt receipt;
    are_draws_secret = true;
    declassified_bytes = 0;
    assert_ok(ph_output_open(&output, "/dev/null", true, &job.error));
    assert_ok(ph_contribute(&output, &receipt,
                            &(ph_contribution){&key, .history = &(ph_key_history){.count = 0}}, cpu,
                            &job));
    /* The record and the deltas alone are fewer bytes, so Valgrind followed the secret into H. */
    assert_true(declassified_bytes >= (DOMAIN + 4) * size);
    ph_output_close(&output);
    ph_input_close(&input);
    ph_pool_destroy(job.pool);
}

static void check_curves(const ph_cpu cpus[PH_CURVE_COUNT])
{
    const unsigned leaks_before = VALGRIND_COUNT_ERRORS;
    for (const ph_cpu *cpu = cpus; cpu < cpus + PH_CURVE_COUNT; cpu++) {
        check_arithmetic(cpu->backend.curve);
        check_blinding(cpu->backend.curve);
        check_contribution(cpu);
    }
    assert_int_equal(VALGRIND_COUNT_ERRORS, leaks_before);
}

static void portable_code_leaks_nothing(void **state)
{
    (void)state;
    check_curves(ph_cpu_portable);
}

/* Valgrind hides ADX from CPUID, but runs it wherever it has BMI2. */
static void adx_code_leaks_nothing(void **state)
{
    (void)state;
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2")) {
        check_curves(ph_cpu_adx);
        return;
    }
#endif
    print_message("This needs an x86-64 processor with BMI2.\n");
    skip();
}

/* Valgrind cannot run AVX-512, so the IFMA lanes go unchecked. */
static void avx2_code_leaks_nothing(void **state)
{
    (void)state;
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2") && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma")) {
        check_curves(ph_cpu_avx2);
        return;
    }
#endif
    print_message("This needs an x86-64 processor with BMI2, AVX2 and FMA.\n");
    skip();
}

/* The control. Valgrind's reports during this test are expected. */
static void a_variable_time_function_is_caught(void **state)
{
    (void)state;
    const unsigned leaks_before = VALGRIND_COUNT_ERRORS;
    ph_point point = ph_generator(ph_curves_portable[PH_BN254].group[PH_G1]);
    MAKE_SECRET(point);
    ph_curves_portable[PH_BN254].group[PH_G1]->check_curve_var(&point);
    assert_int_not_equal(VALGRIND_COUNT_ERRORS, leaks_before);
}

int main(void)
{
    static randombytes_implementation generator = {.buf = draw};
    randombytes_set_implementation(&generator);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_code_leaks_nothing),
        cmocka_unit_test(adx_code_leaks_nothing),
        cmocka_unit_test(avx2_code_leaks_nothing),
        cmocka_unit_test(a_variable_time_function_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
