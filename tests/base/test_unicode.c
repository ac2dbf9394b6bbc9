#include "base/unicode.h"
#include "check.h"

#define BYTES(literal) literal, sizeof(literal) - 1

/* "a", the euro sign, and U+1F600, which takes a surrogate pair in UTF-16. */
#define UTF8 "a\xe2\x82\xac\xf0\x9f\x98\x80"
#define UTF16LE "a\0\xac\x20\x3d\xd8\x00\xde"
#define UTF16BE "\0a\x20\xac\xd8\x3d\xde\x00"

static ph_input input_of(const char *bytes, size_t size)
{
    ph_input input;
    ph_error error;
    assert_int_equal(ph_input_borrow(&input, "notes.txt", bytes, size, &error), PH_OK);
    return input;
}

static void expect_text(const char *bytes, size_t size, const char *expected)
{
    ph_input input = input_of(bytes, size);
    ph_error error;
    ph_buffer whole;
    size_t length;
    assert_int_equal(ph_read_whole_text(&whole, &length, &input, &error), PH_OK);
    assert_int_equal(length, strlen(expected));
    assert_string_equal(whole.data, expected);
    ph_buffer_free(&whole);

    ph_text_input text;
    assert_int_equal(ph_text_open(&text, &input, &error), PH_OK);
    assert_int_equal(text.size, length);
    for (size_t i = 0; i < length; i++) {
        char byte;
        assert_int_equal(ph_text_read(&text, &byte, i, 1, &error), PH_OK);
        assert_int_equal(byte, expected[i]);
    }
    ph_text_close(&text);
    ph_input_close(&input);
}

static void every_encoding_gives_the_same_text(void **state)
{
    (void)state;
    expect_text(BYTES(UTF8), UTF8);
    expect_text(BYTES("\xef\xbb\xbf" UTF8), UTF8);
    expect_text(BYTES(UTF16LE), UTF8);
    expect_text(BYTES("\xff\xfe" UTF16LE), UTF8);
    expect_text(BYTES(UTF16BE), UTF8);
    expect_text(BYTES("\xfe\xff" UTF16BE), UTF8);
}

static void short_files_are_read(void **state)
{
    (void)state;
    expect_text(BYTES(""), "");
    expect_text(BYTES("7"), "7");
    expect_text(BYTES("\xff\xfe"), "");
    expect_text(BYTES("\xef\xbb\xbf"), "");
}

static void utf8_is_not_copied(void **state)
{
    (void)state;
    ph_input input = input_of(BYTES("\xef\xbb\xbf" UTF8));
    ph_text_input text;
    ph_error error;
    assert_int_equal(ph_text_open(&text, &input, &error), PH_OK);
    assert_null(text.converted.data);
    ph_text_close(&text);
    ph_input_close(&input);
}

static void expect_refusal(const char *bytes, size_t size, const char *message)
{
    ph_input input = input_of(bytes, size);
    ph_error error;
    ph_buffer whole;
    size_t length;
    assert_int_equal(ph_read_whole_text(&whole, &length, &input, &error), PH_BAD_INPUT);
    assert_contains(error.message, message);
    assert_null(whole.data);
    ph_input_close(&input);
}

static void invalid_utf16_is_reported(void **state)
{
    (void)state;
    expect_refusal(BYTES(UTF16LE "\n"), "notes.txt looks like UTF-16LE text, but stops being so "
                                        "after 8 bytes");
    expect_refusal(BYTES("\0a\xd8\x3d\0a"), "UTF-16BE text, but stops being so after 2 bytes");
}

static void a_byte_may_become_three(void **state)
{
    (void)state;
    ph_buffer text;
    ph_error error;
    size_t size = 2;
    assert_int_equal(ph_buffer_create(&text, size, 1, &error), PH_OK);
    memset(text.data, 0x80, size);
    assert_int_equal(ph_convert_to_utf8(&text, &size, "WINDOWS-1252", "prices", &error), PH_OK);
    assert_string_equal(text.data, "\xe2\x82\xac\xe2\x82\xac");
    ph_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(short_files_are_read),
        cmocka_unit_test(utf8_is_not_copied),
        cmocka_unit_test(invalid_utf16_is_reported),
        cmocka_unit_test(a_byte_may_become_three),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
