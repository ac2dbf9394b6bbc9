/* Runs under Valgrind, with secrets marked undefined. It then counts an error for each branch or
 * address that depends on one. */
#include "groth16/blind.h"
#include "groth16/declassify.h"
#include "support/testing.h"

#include <sodium.h>
#include <valgrind/memcheck.h>

#define MAKE_SECRET(object) (void)VALGRIND_MAKE_MEM_UNDEFINED(&(object), sizeof(object))

static bool are_draws_secret;

/* The linker sends the product's calls of ph_declassify here. */
void declassify(void *bytes, size_t size) __asm__("__wrap_ph_declassify");
void declassify(void *bytes, size_t size)
{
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

static void check_curves(const ph_curve curves[PH_CURVE_COUNT])
{
    const unsigned leaks_before = VALGRIND_COUNT_ERRORS;
    for (const ph_curve *curve = curves; curve < curves + PH_CURVE_COUNT; curve++) {
        check_arithmetic(curve);
        check_blinding(curve);
    }
    assert_int_equal(VALGRIND_COUNT_ERRORS, leaks_before);
}

static void portable_code_leaks_nothing(void **state)
{
    (void)state;
    check_curves(ph_curves_portable);
}

/* Valgrind hides ADX from CPUID, but runs it wherever it has BMI2. */
static void adx_code_leaks_nothing(void **state)
{
    (void)state;
#ifdef __x86_64__
    if (__builtin_cpu_supports("bmi2")) {
        check_curves(ph_curves_adx);
        return;
    }
#endif
    print_message("This needs an x86-64 processor with BMI2.\n");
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
        cmocka_unit_test(a_variable_time_function_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
