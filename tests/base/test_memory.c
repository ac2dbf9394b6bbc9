#include "base/integer.h"
#include "base/limit.h"
#include "base/memory.h"
#include "check.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* On both sides of the smallest mapping, and of a huge page. */
static const size_t SIZES[] = {8, 4096, (512 << 10) - 8, 512 << 10, 2 << 20, (2 << 20) + 8};

static ph_error error;

static void buffers_are_zeroed_and_aligned(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2 * PH_LENGTH(SIZES); i++) {
        ph_buffer buffer;
        assert_int_equal(ph_buffer_create(&buffer, SIZES[i / 2] / 8, 8, &error), PH_OK);
        assert_int_equal(buffer.size, SIZES[i / 2]);
        assert_int_equal((uintptr_t)buffer.data % PH_CACHE_LINE, 0);
        assert_true(ph_is_zero(buffer.data, buffer.size));
        memset(buffer.data, 0xff, buffer.size);
        ph_buffer_free(&buffer);
        assert_null(buffer.data);
    }
}

static void a_buffer_of_no_items_still_has_an_address(void **state)
{
    (void)state;
    ph_buffer buffer;
    assert_int_equal(ph_buffer_create(&buffer, 0, 32, &error), PH_OK);
    assert_non_null(buffer.data);
    ph_buffer_free(&buffer);
    ph_buffer_free(&buffer);
}

static void growing_keeps_the_contents(void **state)
{
    (void)state;
    ph_buffer buffer = {0};
    for (size_t i = 0; i < PH_LENGTH(SIZES); i++) {
        assert_int_equal(ph_buffer_reserve(&buffer, SIZES[i], &error), PH_OK);
        uint8_t *bytes = buffer.data;
        bytes[SIZES[i] - 1] = (uint8_t)(i + 1);
        for (size_t j = 0; j <= i; j++)
            assert_int_equal(bytes[SIZES[j] - 1], j + 1);
    }
    const ph_buffer before = buffer;
    assert_int_equal(ph_buffer_reserve(&buffer, SIZE_MAX, &error), PH_NO_MEMORY);
    assert_memory_equal(&buffer, &before, sizeof buffer);
    ph_buffer_free(&buffer);
}

static void a_size_that_overflows_is_refused(void **state)
{
    (void)state;
    ph_buffer buffer;
    assert_int_equal(ph_buffer_create(&buffer, ph_power_of_two(59) + 1, 32, &error), PH_NO_MEMORY);
    assert_contains(error.message, "out of memory");
    assert_null(buffer.data);
}

static void an_arena_measures_what_it_would_lay_out(void **state)
{
    (void)state;
    uint8_t memory[3 * PH_CACHE_LINE];
    ph_arena measuring = {0};
    ph_arena real = {memory, 0};
    assert_null(ph_arena_take(&measuring, 9, 8));
    assert_null(ph_arena_take(&measuring, 1, 1));
    assert_int_equal(measuring.used, sizeof memory);
    assert_ptr_equal(ph_arena_take(&real, 9, 8), memory);
    assert_ptr_equal(ph_arena_take(&real, 1, 1), memory + 2 * PH_CACHE_LINE);
    assert_int_equal(real.used, measuring.used);
}

static void a_small_programs_own_memory_ignores_how_much_of_its_files_is_mapped_in(void **state)
{
    (void)state;
#ifdef PH_SANITIZED
    print_message("skipped: a sanitizer's libraries make this a large program\n");
    skip();
#endif
    enum { SIZE = 1 << 20 };
    FILE *file = tmpfile();
    assert_int_equal(ftruncate(fileno(file), SIZE), 0);
    const uint64_t before = ph_own_bytes(1);
    void *bytes = mmap(NULL, SIZE, PROT_READ, MAP_SHARED | MAP_POPULATE, fileno(file), 0);
    assert_ptr_not_equal(bytes, MAP_FAILED);
    assert_in_range(ph_own_bytes(1), before - SIZE / 2, before + SIZE / 2);
    munmap(bytes, SIZE);
    fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_are_zeroed_and_aligned),
        cmocka_unit_test(a_buffer_of_no_items_still_has_an_address),
        cmocka_unit_test(growing_keeps_the_contents),
        cmocka_unit_test(a_size_that_overflows_is_refused),
        cmocka_unit_test(an_arena_measures_what_it_would_lay_out),
        cmocka_unit_test(a_small_programs_own_memory_ignores_how_much_of_its_files_is_mapped_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
