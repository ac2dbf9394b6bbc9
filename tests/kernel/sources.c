#include "support/testing.h"

enum { WORDS = 6, MOST = 64 * WORDS };

static const size_t LENGTHS[] = {0, 1, 63, 64, 65, 200, MOST - 1, MOST};

/* Reads all of the source, then slices of it. Nothing may be written past a read's count. */
static void check_reads(ph_scalar_source source, const ph_scalar *expected, size_t length)
{
    assert_int_equal(source.count, length);
    for (int i = 0; i < 100; i++) {
        const size_t first = i == 0 ? 0 : random_below(length + 1);
        const size_t count = i == 0 ? length : random_below(length - first + 1);
        const size_t offset = random_below(first + 1);
        const ph_scalar_source slice = ph_scalars_slice(source, offset, length - offset);
        ph_scalar *out = test_malloc(count * sizeof *out);
        ph_scalars_read(&slice, out, first - offset, count);
        assert_memory_equal(out, expected + first, count * sizeof *out);
        test_free(out);
    }
}

static void wide_values_replace_their_bits(void **state)
{
    (void)state;
    for (size_t round = 0; round < 3 * PH_LENGTH(LENGTHS); round++) {
        uint64_t bits[WORDS];
        uint64_t wide_indices[MOST];
        ph_scalar wide_values[MOST];
        ph_scalar expected[MOST];
        ph_bit_values values = {bits, LENGTHS[round / 3], wide_indices, wide_values, 0};
        random_bytes(bits, sizeof bits);
        for (size_t i = 0; i < values.count; i++) {
            expected[i] = (ph_scalar){{bits[i / 64] >> i % 64 & 1}};
            if (random_below(2) >= round % 3) /* None are wide, or half, or all. */
                continue;
            random_bytes(&expected[i], sizeof expected[i]);
            wide_indices[values.wide_count] = i;
            wide_values[values.wide_count++] = expected[i];
        }
        check_reads(ph_scalars_from_bits(&values), expected, values.count);
    }
}

static void a_density_keeps_the_masked_scalars(void **state)
{
    (void)state;
    ph_scalar all[MOST];
    random_bytes(all, sizeof all);
    for (size_t round = 0; round < 10 * PH_LENGTH(LENGTHS); round++) {
        const size_t length = LENGTHS[round / 10];
        uint64_t runs[WORDS];
        uint64_t mask[WORDS] = {0};
        ph_scalar expected[MOST];
        size_t kept = 0;
        random_runs(runs, WORDS);
        for (size_t i = 0; i < length; i++) {
            if (ph_words_bit(runs, i)) {
                mask[i / 64] |= ph_power_of_two(i % 64);
                expected[kept++] = all[MOST - length + i];
            }
        }
        ph_density density;
        ph_error error;
        assert_ok(ph_density_create(&density, mask, length, &error));
        const ph_masked_values values = {
            ph_scalars_slice(ph_scalars_dense(all, MOST), MOST - length, length), &density};
        check_reads(ph_scalars_masked(&values), expected, kept);
        ph_density_free(&density);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_values_replace_their_bits),
        cmocka_unit_test(a_density_keeps_the_masked_scalars),
    };
    return RUN_ONCE(tests) != 0;
}
