#include "base/json.h"
#include "check.h"

#include <errno.h>
#include <stdlib.h>

static size_t allocations_left;

static void *allocate_until_spent(size_t size)
{
    if (allocations_left == 0) {
        errno = ENOMEM;
        return NULL;
    }
    allocations_left--;
    return malloc(size);
}

static ph_status read_then_print(char **text, const ph_input *input, ph_error *error)
{
    json_t *document = NULL;
    PH_TRY(ph_json_read(&document, input, error));
    return ph_json_print(text, document, error);
}

static void running_out_of_memory_is_not_blamed_on_the_file(void **state)
{
    (void)state;
    static const char original[] = "{\n \"a\": [\n  \"1\",\n  2\n ]\n}\n";
    ph_input input;
    ph_error error;
    assert_int_equal(ph_input_borrow(&input, "file", original, sizeof original - 1, &error), PH_OK);
    json_set_alloc_funcs(allocate_until_spent, free);
    char *text = NULL;
    for (size_t budget = 0; !text; budget++) {
        allocations_left = budget;
        const ph_status status = read_then_print(&text, &input, &error);
        assert_int_equal(status, text ? PH_OK : PH_NO_MEMORY);
    }
    assert_string_equal(text, original);
    free(text);
    ph_input_close(&input);
}

static void expect_text(const char *text, const char *expected)
{
    json_t *string = ph_json_text(text);
    assert_string_equal(json_string_value(string), expected);
    json_decref(string);
}

static void only_invalid_text_gets_question_marks(void **state)
{
    (void)state;
    expect_text("caf\xc3\xa9.zkey", "caf\xc3\xa9.zkey");
    expect_text("caf\xe9.zkey", "caf?.zkey");
    assert_null(ph_json_text(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_invalid_text_gets_question_marks),
        cmocka_unit_test(running_out_of_memory_is_not_blamed_on_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
