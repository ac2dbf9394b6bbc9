/* An empty working directory for each test, and the files in it. */
#ifndef PH_TESTS_BASE_FOLDER_H
#define PH_TESTS_BASE_FOLDER_H

#include "check.h"

int folder_enter(void **state);
int folder_leave(void **state);

#define folder_test(test) cmocka_unit_test_setup_teardown(test, folder_enter, folder_leave)

/* Both create any folders that `path` needs. */
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* The whole file and a terminator, to free(). `size` may be null. */
char *read_file(const char *path, size_t *size);

void assert_file_holds(const char *path, const char *text);

/* Hidden entries count, but not "." and "..". */
size_t count_entries(const char *path);

#endif
