#include "circuit/evaluation.h"
#include "circuit/gadget_circuits.h"
#include "circuit/merkle.h"
#include "circuit/poseidon.h"
#include "circuit/sha256.h"

#include <sodium.h>

static void every_gadget_has_the_rows_of_the_rust_one(void **state)
{
    subject *s = *state;
    for (const gadget_circuit *gadget = gadget_circuits; gadget->name; gadget++) {
        const ph_circuit circuit = counted(s, gadget->build, &gadget->size);
        const ph_constraint_source source = ph_circuit_constraints(&circuit);
        ph_digest digest;
        assert_ok(ph_constraints_digest(&digest, &source, &s->job));
        assert_string_equal(digest.hex, gadget->digest);
    }
}

static void every_gadget_satisfies_its_own_rows(void **state)
{
    subject *s = *state;
    for (const gadget_circuit *gadget = gadget_circuits; gadget->name; gadget++) {
        const bool needs_bls = strncmp(gadget->name, "poseidon", 8) == 0;
        if (strncmp(gadget->name, "merkle", 6) == 0 || (needs_bls && s->curve->id != PH_BLS12_381))
            continue;
        const ph_circuit circuit = counted(s, gadget->build, &gadget->size);
        ph_assignment assignment = checked_assignment(s, &circuit);
        ph_assignment_free(&assignment);
    }
}

static void compare_truth_tables(ph_builder *builder, const void *data)
{
    (void)data;
    for (size_t kinds = 0; kinds < 64 * 32; kinds++) {
        const ph_boolean x = boolean_of_kind(builder, kinds);
        const ph_boolean y = boolean_of_kind(builder, kinds / 4);
        const ph_boolean z = boolean_of_kind(builder, kinds / 16);
        assert_int_equal(ph_xor(builder, x, y).value, x.value != y.value);
        assert_int_equal(ph_and(builder, x, y).value, x.value && y.value);
        assert_int_equal(ph_choice(builder, x, y, z).value, x.value ? y.value : z.value);
        assert_int_equal(ph_majority(builder, x, y, z).value, x.value + y.value + z.value > 1);
    }
}

static void booleans_of_every_kind_follow_their_truth_tables(void **state)
{
    const ph_circuit circuit = counted(*state, compare_truth_tables, NULL);
    ph_assignment assignment = checked_assignment(*state, &circuit);
    ph_assignment_free(&assignment);
}

static void compare_sha256(ph_builder *builder, const void *data)
{
    const size_t size = *(const size_t *)data;
    uint8_t bytes[128] = {0};
    ph_boolean message[8 * sizeof bytes];
    for (size_t i = 0; i < 8 * size; i++) {
        message[i] = boolean_of_kind(builder, size % 2 ? 2 : i / 3);
        bytes[i / 8] |= (uint8_t)(message[i].value << (7 - i % 8));
    }
    ph_boolean digest[PH_SHA256_BITS];
    uint8_t expected[crypto_hash_sha256_BYTES];
    ph_sha256(builder, digest, message, 8 * size);
    crypto_hash_sha256(expected, bytes, size);
    for (size_t i = 0; i < PH_SHA256_BITS && ph_has_values(builder); i++)
        assert_int_equal(digest[i].value, expected[i / 8] >> (7 - i % 8) & 1);
}

static void sha256_agrees_with_libsodium_around_each_block_boundary(void **state)
{
    static const size_t sizes[] = {0, 1, 55, 56, 64, 119, 120};
    for (size_t i = 0; i < PH_LENGTH(sizes); i++) {
        const ph_circuit circuit = counted(*state, compare_sha256, &sizes[i]);
        ph_assignment assignment = checked_assignment(*state, &circuit);
        ph_assignment_free(&assignment);
    }
}

static void compare_insertions(ph_builder *builder, const void *data)
{
    const unsigned bit_count = *(const unsigned *)data;
    const uint64_t arity = ph_power_of_two(bit_count);
    for (uint64_t place = 0; place < arity; place++) {
        ph_number given[PH_MOST_ARITY];
        ph_number children[PH_MOST_ARITY];
        ph_boolean bits[3];
        for (uint64_t i = 0; i < arity; i++)
            given[i] = ph_new_number(builder, &(ph_scalar){{i + 1}});
        ph_new_booleans(builder, bits, &place, bit_count);
        ph_insert(builder, children, &given[0], bits, bit_count, &given[1]);
        for (size_t i = 0; i < arity; i++)
            assert_memory_equal(&children[i].value, &given[i == place ? 0 : i + (i < place)].value,
                                sizeof(ph_scalar));
    }
}

static void insertion_reaches_every_place(void **state)
{
    for (unsigned bit_count = 1; bit_count <= 3; bit_count += 2) {
        const ph_circuit circuit = counted(*state, compare_insertions, &bit_count);
        ph_assignment assignment = checked_assignment(*state, &circuit);
        ph_assignment_free(&assignment);
    }
}

static void hash_three(ph_builder *builder, const void *data)
{
    const ph_number x = ph_new_number(builder, &(ph_scalar){{1}});
    ph_poseidon(builder, (ph_number[]){x, x, x}, *(const size_t *)data);
}

static void poseidon_refuses_other_counts_and_fields(void **state)
{
    subject *s = *state;
    const size_t count = s->curve->id == PH_BLS12_381 ? 3 : 2;
    ph_circuit circuit = {.field = s->curve->fr, .build = hash_three, .data = &count};
    assert_int_equal(ph_circuit_count(&circuit, &s->job), PH_BAD_ARGUMENT);
    assert_mentions(s->job.error, "2, 8 or 11 scalars of BLS12-381");
}

int main(void)
{
    const struct CMUnitTest on_either_curve[] = {
        cmocka_unit_test(every_gadget_satisfies_its_own_rows),
        cmocka_unit_test(booleans_of_every_kind_follow_their_truth_tables),
        cmocka_unit_test(sha256_agrees_with_libsodium_around_each_block_boundary),
        cmocka_unit_test(insertion_reaches_every_place),
        cmocka_unit_test(poseidon_refuses_other_counts_and_fields),
    };
    const struct CMUnitTest on_filecoins[] = {
        cmocka_unit_test(every_gadget_has_the_rows_of_the_rust_one),
    };
    return RUN_ON(ON_FASTEST, on_either_curve) + RUN_ON(ON_FASTEST | ON_BLS12_381, on_filecoins) !=
           0;
}
