/* A foreign-function interface has no header, and finds each function in the shared library. */
#include <proofhouse/proofhouse.h>

#include "check.h"

#include <dlfcn.h>

static void find(void *function, void *library, const char *name)
{
    void *address = dlsym(library, name);
    assert_non_null(address);
    memcpy(function, &address, sizeof address);
}

static void inputs_can_be_made_without_the_header(void **state)
{
    (void)state;
    void *library = dlopen(PH_LIBRARY, RTLD_NOW);
    assert_non_null(library);
    proofhouse_input (*file)(const char *);
    proofhouse_input (*bytes)(const char *, const void *, size_t);
    find(&file, library, "proofhouse_file");
    find(&bytes, library, "proofhouse_bytes");
    assert_string_equal(file("a path").name, "a path");
    assert_null(file("a path").bytes);
    const proofhouse_input text = bytes("a name", "text", 4);
    assert_string_equal(text.name, "a name");
    assert_string_equal(text.bytes, "text");
    assert_int_equal(text.size, 4);
    assert_non_null(bytes("not a path", NULL, 0).bytes);
    assert_null(dlsym(library, "ph_schemes"));
    dlclose(library);
}

static void a_generator_is_exported_without_its_internals(void **state)
{
    (void)state;
    void *library = dlopen(PH_LIBRARY, RTLD_NOW);
    assert_non_null(library);
    assert_non_null(dlsym(library, "proofhouse_generator_open"));
    assert_non_null(dlsym(library, "proofhouse_generator_close"));
    assert_non_null(dlsym(library, "proofhouse_calculate_witness"));
    assert_non_null(dlsym(library, "proofhouse_fullprove"));
    assert_null(dlsym(library, "ph_generator_log_to"));
    assert_null(dlsym(library, "ph_check"));
    dlclose(library);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inputs_can_be_made_without_the_header),
        cmocka_unit_test(a_generator_is_exported_without_its_internals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
