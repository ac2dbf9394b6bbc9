/* Runs under Valgrind, with secrets marked undefined. It then counts an error for each branch or
 * address that depends on one. */
#include "support/testing.h"

#include <valgrind/memcheck.h>

#define MAKE_SECRET(object) (void)VALGRIND_MAKE_MEM_UNDEFINED(&(object), sizeof(object))

static void check_curves(const ph_curve curves[PH_CURVE_COUNT])
{
    const unsigned leaks_before = VALGRIND_COUNT_ERRORS;
    for (const ph_curve *curve = curves; curve < curves + PH_CURVE_COUNT; curve++) {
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
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(portable_code_leaks_nothing),
        cmocka_unit_test(adx_code_leaks_nothing),
        cmocka_unit_test(a_variable_time_function_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
