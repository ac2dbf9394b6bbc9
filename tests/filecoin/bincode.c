/* The bincode reader and writer. The tests of each kind of proof read what Rust wrote. */
#include "filecoin/common/bincode.h"

#include "support/testing.h"

static const ph_tree_kind KINDS[] = {PH_SHA256_TREE, PH_POSEIDON_TREE};

static ph_scalar random_value(void)
{
    return (ph_scalar){{random_word(), random_word(), random_word(), random_word() >> 2}};
}

static ph_merkle_proof random_proof(ph_tree tree)
{
    ph_merkle_proof proof = {random_value(), random_value(),
                             .path.index = random_below(ph_power_of_two(tree.index_bits))};
    const unsigned count = tree.kind == PH_SHA256_TREE
                               ? tree.index_bits
                               : tree.index_bits / 3 * 7 + tree.index_bits % 3;
    for (unsigned i = 0; i < count; i++)
        proof.path.siblings[i] = random_value();
    return proof;
}

static ph_bincode_writer written(const ph_merkle_proof *proof, const ph_sector *sector,
                                 ph_tree_kind kind)
{
    static ph_error error;
    ph_bincode_writer writer = {.error = &error};
    ph_bincode_write_merkle_proof(&writer, proof, sector, kind);
    assert_ok(writer.status);
    return writer;
}

static ph_status read_proof(ph_merkle_proof *proof, const void *bytes, size_t size,
                            const ph_sector *sector, ph_tree_kind kind, ph_error *error)
{
    ph_bincode_reader reader = {.bytes = bytes, .size = size, .error = error};
    ph_bincode_read_merkle_proof(proof, &reader, sector, kind, "the path");
    assert_true(reader.offset <= size);
    return ph_bincode_read_end(&reader);
}

static void every_tree_reads_back_and_refuses_every_shorter_text(void **state)
{
    (void)state;
    for (size_t i = 0; i < PH_SECTOR_COUNT * PH_LENGTH(KINDS); i++) {
        const ph_sector *sector = &ph_sectors[i / 2];
        const ph_tree_kind kind = KINDS[i % 2];
        const ph_merkle_proof proof = random_proof(ph_sector_tree(sector, kind));
        ph_bincode_writer text = written(&proof, sector, kind);
        ph_merkle_proof found = {0};
        ph_error error;
        assert_ok(read_proof(&found, text.buffer.data, text.size, sector, kind, &error));
        assert_memory_equal(&found, &proof, sizeof proof);
        for (size_t size = 0; size < text.size; size++) {
            assert_int_equal(read_proof(&found, text.buffer.data, size, sector, kind, &error),
                             PH_BAD_INPUT);
            assert_mentions(error, "is cut short");
        }
        ph_buffer_free(&text.buffer);
    }
}

static void a_proof_of_another_size_is_refused(void **state)
{
    (void)state;
    for (const ph_sector *own = ph_sectors; own < ph_sectors + PH_SECTOR_COUNT; own++) {
        ph_merkle_proof proof = random_proof(ph_sector_tree(own, PH_POSEIDON_TREE));
        ph_bincode_writer text = written(&proof, own, PH_POSEIDON_TREE);
        for (const ph_sector *other = ph_sectors; other < ph_sectors + PH_SECTOR_COUNT; other++) {
            ph_error error;
            assert_int_equal(
                read_proof(&proof, text.buffer.data, text.size, other, PH_POSEIDON_TREE, &error),
                other == own ? PH_OK : PH_BAD_INPUT);
        }
        ph_buffer_free(&text.buffer);
    }
}

/* The offsets are those of a 64 GiB tree R: nine base levels of 240 bytes, then two lists. */
static void each_fault_is_named_with_its_offset(void **state)
{
    (void)state;
    static const struct {
        size_t offset;
        uint8_t byte;
        const char *message;
    } CASES[] = {
        {0, 1, "the variant, at byte 0, is not 2, as it is in a 64GiB sector"},
        {4, 10, "the list of levels, at byte 4, has 10 items, and should have 9"},
        {11, 1, "the list of levels, at byte 4, has too many items, and should have 9"},
        {12, 1, "the list of siblings, at byte 12, has 1 item, and should have 7"},
        {83, 0x74, "a sibling, at byte 52, is out of range"},
        {244, 8, "a position, at byte 244, is not below 8"},
        {2172, 2, "the list of levels, at byte 2,172, has 2 items, and should have 1"},
        {2468, 2, "a position, at byte 2,468, is not below 2"},
        {2507, 0xff, "the root, at byte 2,476, is out of range"},
        {2539, 0xff, "the leaf, at byte 2,508, is out of range"},
    };
    const ph_sector *sector = &ph_sectors[4];
    const ph_merkle_proof proof = random_proof(ph_sector_tree(sector, PH_POSEIDON_TREE));
    for (size_t i = 0; i < PH_LENGTH(CASES); i++) {
        ph_bincode_writer text = written(&proof, sector, PH_POSEIDON_TREE);
        ((uint8_t *)text.buffer.data)[CASES[i].offset] = CASES[i].byte;
        ph_merkle_proof found;
        ph_error error;
        assert_int_equal(
            read_proof(&found, text.buffer.data, text.size, sector, PH_POSEIDON_TREE, &error),
            PH_BAD_INPUT);
        assert_memory_equal(error.message, "the path: ", 10);
        assert_mentions(error, CASES[i].message);
        ph_buffer_free(&text.buffer);
    }
}

static void the_first_failure_sticks_and_bytes_left_over_are_one(void **state)
{
    (void)state;
    static const uint8_t bytes[] = {1, 2, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0};
    ph_error error;
    ph_bincode_reader reader = {.bytes = bytes, .size = sizeof bytes, .error = &error};
    assert_int_equal(ph_bincode_read_u64(&reader, "first"), 0x201);
    assert_int_equal(ph_bincode_read_end(&reader), PH_BAD_INPUT);
    assert_int_equal(ph_bincode_read_u64(&reader, "second"), 0);
    ph_merkle_proof proof;
    ph_bincode_read_merkle_proof(&proof, &reader, ph_sectors, PH_SHA256_TREE, "third");
    assert_string_equal(error.message, "the proof has 16 bytes, and should end after 8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tree_reads_back_and_refuses_every_shorter_text),
        cmocka_unit_test(a_proof_of_another_size_is_refused),
        cmocka_unit_test(each_fault_is_named_with_its_offset),
        cmocka_unit_test(the_first_failure_sticks_and_bytes_left_over_are_one),
    };
    return RUN_ONCE(tests) != 0;
}
