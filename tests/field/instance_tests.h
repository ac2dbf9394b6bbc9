/* What each copy of a test template exports. It is only data, so that no instruction that the
 * processor lacks runs before main has checked. */
#ifndef PH_TESTS_INSTANCE_TESTS_H
#define PH_TESTS_INSTANCE_TESTS_H

#include "support/testing.h"

typedef struct {
    const char *backend;
    const char *title;
    test_table table;
} instance_tests;

#endif
