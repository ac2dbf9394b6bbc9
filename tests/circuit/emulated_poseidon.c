/* The IFMA Poseidon on any x86-64, with its instructions emulated and its bounds checked. */
#include "circuit/batch.h"
#include "support/testing.h"

extern const ph_poseidon_kernel ph_poseidon_kernel_bls12_381_emulated;

enum { COPIES = 7, WIRES = 8 + 311 + 505 };

static void hash_both_arities(ph_scalar wires[COPIES][WIRES], const ph_poseidon_kernel *kernel)
{
    ph_batch_hasher hasher;
    ph_error error;
    assert_ok(ph_batch_hasher_create(&hasher, kernel, &error));
    ph_copy_batch batch = {.count = COPIES, .next_private = 8, .hasher = &hasher};
    for (size_t k = 0; k < COPIES; k++)
        batch.copies[k] = wires[k];
    const uint32_t inputs[] = {0, 1, 2, 3, 4, 5, 6, 7};
    ph_batch_poseidon(&batch, inputs, 2);
    assert_int_equal(ph_batch_poseidon(&batch, inputs, 8), WIRES - 1);
    ph_batch_hasher_free(&hasher);
}

static void its_wires_and_conversions_are_the_portable_ones(void **state)
{
    static ph_scalar wires[2][COPIES][WIRES];
    static ph_mont_scalar converted[2][WIRES];
    const subject *s = *state;
    for (size_t i = 0; i < (size_t)COPIES * 8; i++)
        wires[0][i / 8][i % 8] = wires[1][i / 8][i % 8] =
            big_to_scalar(big_awkward_below(s->reference.r));
    const ph_poseidon_kernel *const kernels[] = {&ph_poseidon_kernel_bls12_381_emulated,
                                                 ph_poseidon_kernel_for(PH_ISA_PORTABLE)};
    for (size_t i = 0; i < 2; i++) {
        hash_both_arities(wires[i], kernels[i]);
        kernels[i]->to_montgomery(converted[i], wires[i][0], WIRES - 1);
    }
    assert_memory_equal(wires[0], wires[1], sizeof wires[0]);
    assert_memory_equal(converted[0], converted[1], sizeof converted[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_wires_and_conversions_are_the_portable_ones),
    };
    return RUN_ON(ON_PORTABLE | ON_BLS12_381, tests) != 0;
}
