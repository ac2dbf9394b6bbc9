/* Every kernel, on small inputs, for test_oclgrind.py to run under Oclgrind. The argument `small`
 * or `short` runs only a small MSM, and with `short` its buffers are too small. */
#include "gpu/operations.h"

static void quotients(void **state)
{
    assert_true(quotients_agree(*state, (quotient_recipe){6, PH_H_COEFFICIENTS, 50, 7, false}));
    assert_true(quotients_agree(*state, (quotient_recipe){4, PH_H_COSET_VALUES, 0, 0, false}));
}

static void transforms_of_two_passes(void **state)
{
    assert_true(quotients_agree(*state, (quotient_recipe){9, PH_H_COSET_VALUES, 0, 0, true}));
}

static void an_msm_of_two_chunks(void **state)
{
    assert_true(
        sums_agree(*state, (sum_recipe){300, 0, varied_points, 20, .has_few_digits = true}));
}

static void a_shared_pass(void **state)
{
    assert_true(sums_agree(*state, (sum_recipe){300, 2, often_infinity, 60, 8, .is_plain = true,
                                                .has_few_digits = true}));
}

static void a_small_msm(void **state)
{
    sums_agree(*state, (sum_recipe){8, 0, varied_points, .has_few_digits = true});
}

static int count_unused_kernels(void)
{
    int count = 0;
    for (ph_kernel_id id = 0; id < PH_KERNEL_COUNT; id++) {
        if (!rig_has_launched(id)) {
            print_message("No test launched %s.\n", PH_KERNELS[id].name);
            count++;
        }
    }
    return count;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest small[] = {cmocka_unit_test(a_small_msm)};
    const struct CMUnitTest in_g1[] = {cmocka_unit_test(quotients),
                                       cmocka_unit_test(transforms_of_two_passes),
                                       cmocka_unit_test(an_msm_of_two_chunks)};
    const struct CMUnitTest in_both[] = {cmocka_unit_test(a_shared_pass)};
    if (!rig_can_run())
        return 1;
    if (argc > 1) {
        rig.missing_bytes = strcmp(argv[1], "short") == 0 ? sizeof(ph_scalar) : 0;
        return RUN_ON(ON_FASTEST | ON_BN254, small) != 0;
    }
    const int failures = RUN_ON(ON_FASTEST | ON_BN254, in_g1) +
                         RUN_ON(ON_FASTEST | ON_BLS12_381 | ON_BOTH_GROUPS, in_both);
    return failures + count_unused_kernels() != 0;
}
