/* The IFMA kernels on any x86-64, with their instructions emulated and their bounds checked. */
#include "backend/cpu_self_test.h"
#include "kernel/known_points.h"
#include "kernel/msm.h"
#include "kernel/ntt.h"
#include "kernel/polynomial.h"

#define DECLARE(curve)                                                                             \
    extern const ph_ntt_kernel ph_ntt_kernel_##curve##_emulated;                                   \
    extern const ph_affine_kernel ph_affine_kernel_##curve##_g1_emulated,                          \
        ph_affine_kernel_##curve##_g2_emulated;                                                    \
    extern const ph_jacobian_kernel ph_jacobian_kernel_##curve##_g1_emulated,                      \
        ph_jacobian_kernel_##curve##_g2_emulated
#define IN_BOTH_GROUPS(kind, curve)                                                                \
    {&ph_##kind##_kernel_##curve##_g1_emulated, &ph_##kind##_kernel_##curve##_g2_emulated}
#define CPU(curve, id)                                                                             \
    {ph_cpu_portable[id].backend, &ph_ntt_kernel_##curve##_emulated,                               \
     IN_BOTH_GROUPS(affine, curve), IN_BOTH_GROUPS(jacobian, curve)}

DECLARE(bn254);
DECLARE(bls12_381);

enum { POINTS = 150 };

static ph_status read_known(const void *data, void *out, uint64_t first, size_t count,
                            ph_error *error)
{
    (void)error;
    const subject *s = data;
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)out + i * s->group->point_bytes, &known_points(s)[(first + i) % 50].point,
               s->group->point_bytes);
    return PH_OK;
}

static void an_msm_with_equal_and_opposite_points_matches_gmp(void **state)
{
    subject *s = *state;
    const big r = s->reference.r;
    ph_scalar scalars[POINTS];
    big logarithm = BIG(0);
    for (size_t i = 0; i < POINTS; i++) {
        const big scalar = i % 25 == 7 ? big_awkward_below(r) : BIG(random_below(20));
        scalars[i] = big_to_scalar(scalar);
        logarithm = mod_add(logarithm, mod_mul(scalar, known_points(s)[i % 50].logarithm, r), r);
    }
    ph_point sum;
    const ph_msm_input input = {{read_known, s, POINTS, NULL}, ph_scalars_dense(scalars, POINTS)};
    assert_ok(ph_msm(s->cpu, &sum, s->group_id, &input, 1, &s->job));
    assert_point_equal(sum, reference_multiple(&s->reference, logarithm));
}

static void scaling_rotating_and_subgroup_checks_are_the_portable_ones(void **state)
{
    enum { COUNT = 7 };
    const subject *s = *state;
    const ph_cpu *cpus[2] = {s->cpu, &ph_cpu_portable[s->curve->id]};
    ph_odd_halves scalar;
    random_bytes(&scalar, sizeof scalar);
    const ph_point torsion = reference_torsion(&s->reference);
    ph_point points[2][COUNT];
    for (size_t k = 0; k < 2; k++) {
        const ph_jacobian_kernel *kernel = cpus[k]->jacobian[s->group_id];
        const ph_affine_kernel *affine = cpus[k]->affine[s->group_id];
        void *addresses[COUNT];
        for (size_t i = 0; i < COUNT; i++)
            addresses[i] = memcpy(&points[k][i], &known_points(s)[2 + i].point, sizeof(ph_point));
        ph_buffer scratch;
        assert_ok(ph_buffer_create(&scratch, kernel->scratch_bytes, 1, &(ph_error){0}));
        kernel->scale(addresses, COUNT, &scalar, scratch.data);
        ph_kernel_point entered[2];
        affine->enter(&entered[0], &points[k][0], 1);
        affine->rotate(&entered[1], &entered[0], 1);
        affine->leave(&points[k][0], &entered[1], 1);
        points[k][5] = reference_add(&s->reference, points[k][5], torsion);
        assert_int_equal(
            kernel->find_outside_subgroup((const void *const *)addresses, COUNT, scratch.data),
            ph_point_is_infinity_var(s->group, &torsion) ? COUNT : 5);
        ph_buffer_free(&scratch);
    }
    assert_memory_equal(points[0], points[1], sizeof points[0]);
}

enum { BLOCK_VALUES = 8 << PH_NTT_MOST_LOG_ROWS };

/* Runs the first columns of each kind of pass, at the most rows, where the bounds are tightest. */
static void run_tallest_block(subject *s, const ph_cpu *cpu, ph_mont_scalar *values)
{
    const ph_qap qap = ph_qap_bellperson(s->curve, 2 * PH_NTT_MOST_LOG_ROWS);
    ph_ntt ntt;
    assert_ok(ph_ntt_create(&ntt, cpu, qap.log_size, &qap.root, &s->job));
    const ph_ntt_turn turn = {&ntt.forward, ntt.scales};
    ntt.kernel->make_twiddles(ntt.scales, &qap.shift, &qap.root, 1 << PH_NTT_MOST_LOG_ROWS);
    ph_ntt_pass pass = {{values, values + BLOCK_VALUES, values + (size_t)2 * BLOCK_VALUES},
                        PH_NTT_MOST_LOG_ROWS + 3,
                        PH_NTT_MOST_LOG_ROWS,
                        3,
                        &ntt.inverse,
                        &ntt.forward.root};
    ph_buffer blocks;
    assert_ok(ph_buffer_create(&blocks, ph_ntt_coset_difference_bytes(cpu, qap.log_size, 1), 1,
                               &s->job.error));
    for (uint64_t column = 0; column < 8; column += ntt.kernel->lanes) {
        ntt.kernel->split(&pass, column, ntt.blocks);
        ntt.kernel->merge(&pass, column, ntt.blocks);
        ntt.kernel->split_product(&pass, column, blocks.data);
        ntt.kernel->merge_difference(&pass, column, blocks.data);
    }
    ph_buffer_free(&blocks);
    pass.log_stride = 0;
    for (uint64_t column = 0; column < 8; column += ntt.kernel->lanes)
        ntt.kernel->turn(&pass, &turn, column, ntt.blocks);
    ph_ntt_free(&ntt);
}

static void the_tallest_block_is_the_portable_one(void **state)
{
    enum { COUNT = 3 * BLOCK_VALUES };
    static ph_mont_scalar values[2][COUNT];
    subject *s = *state;
    fill_vector(s, values[0], COUNT);
    memcpy(values[1], values[0], sizeof values[0]);
    run_tallest_block(s, s->cpu, values[0]);
    run_tallest_block(s, &ph_cpu_portable[s->curve->id], values[1]);
    /* The third vector is left with a scale that depends on the back end. */
    assert_memory_equal(values[0], values[1], (size_t)2 * BLOCK_VALUES * sizeof(ph_mont_scalar));
}

static void the_self_test_passes_and_can_fail(void **state)
{
    const subject *s = *state;
    const ph_cpu *other_curve = &ph_cpu_portable[!s->curve->id];
    assert_true(ph_cpu_self_test(s->cpu));
    ph_cpu faulty = *s->cpu;
    faulty.ntt = other_curve->ntt;
    assert_false(ph_cpu_self_test(&faulty));
    faulty = *s->cpu;
    faulty.affine[PH_G1] = other_curve->affine[PH_G1];
    assert_false(ph_cpu_self_test(&faulty));
}

int main(void)
{
    const ph_cpu cpus[] = {CPU(bn254, PH_BN254), CPU(bls12_381, PH_BLS12_381)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_msm_with_equal_and_opposite_points_matches_gmp),
        cmocka_unit_test(scaling_rotating_and_subgroup_checks_are_the_portable_ones),
        cmocka_unit_test(the_tallest_block_is_the_portable_one),
        cmocka_unit_test(the_self_test_passes_and_can_fail),
    };
    return run_on_cpus("emulated ifma", cpus, (test_table){tests, PH_LENGTH(tests)}) != 0;
}
