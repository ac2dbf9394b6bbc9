#include "base/status.h"
#include "base/text.h"
#include "check.h"

#include <errno.h>

static void counts_are_grouped_in_threes(void **state)
{
    (void)state;
    assert_string_equal(PH_COUNT(0), "0");
    assert_string_equal(PH_COUNT(999), "999");
    assert_string_equal(PH_COUNT(1000), "1,000");
    assert_string_equal(PH_COUNT(123456), "123,456");
    assert_string_equal(PH_COUNT(UINT64_MAX), "18,446,744,073,709,551,615");
}

static void sizes_take_the_unit_that_keeps_them_below_1024(void **state)
{
    (void)state;
    assert_string_equal(ph_format_bytes(1).text, "1 byte");
    assert_string_equal(ph_format_bytes(1023).text, "1023 bytes");
    assert_string_equal(ph_format_bytes(1024).text, "1.0 KiB");
    assert_string_equal(ph_format_bytes(1048524).text, "1023.9 KiB");
    assert_string_equal(ph_format_bytes(1048525).text, "1.0 MiB");
    assert_string_equal(ph_format_bytes(1572864).text, "1.5 MiB");
    assert_string_equal(ph_format_bytes(UINT32_MAX).text, "4.0 GiB");
    assert_string_equal(ph_format_bytes(UINT64_MAX).text, "16.0 EiB");
}

static void messages_lose_control_characters_and_keep_other_text(void **state)
{
    (void)state;
    ph_error error;
    ph_error_set(&error, "%s", "a\n\033\x7f \xc2\x9b \xc2\xa3 \xc3\x9b");
    assert_string_equal(error.message, "a??\? ?? \xc2\xa3 \xc3\x9b");
}

static void a_prefix_goes_in_front(void **state)
{
    (void)state;
    ph_error error;
    ph_error_set_system(&error, ENOENT, "open", "100%s");
    ph_error_prefix(&error, "step %d: ", 2);
    assert_string_equal(error.message, "step 2: cannot open 100%s: No such file or directory");
}

static void a_long_message_loses_its_middle_between_characters(void **state)
{
    (void)state;
    char name[3 * 1000 + 1] = "";
    for (size_t i = 0; i < sizeof name - 1; i++)
        name[i] = "\xe2\x82\xac"[i % 3];
    for (int padding = 1; padding <= 3; padding++) {
        ph_error error;
        ph_error_set(&error, "%*s%s%*s", padding, "<", name, padding, ">");
        assert_contains(error.message, "<\xe2");
        assert_contains(error.message, "\xac...\xe2");
        ph_error_prefix(&error, "first ");
        assert_memory_equal(error.message, "first ", 6);
        assert_string_equal(strchr(error.message, '\0') - 1, ">");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_grouped_in_threes),
        cmocka_unit_test(sizes_take_the_unit_that_keeps_them_below_1024),
        cmocka_unit_test(messages_lose_control_characters_and_keep_other_text),
        cmocka_unit_test(a_prefix_goes_in_front),
        cmocka_unit_test(a_long_message_loses_its_middle_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
