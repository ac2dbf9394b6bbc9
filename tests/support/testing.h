/* cmocka, and running a table of tests on each back end, curve and group. */
#ifndef PH_TESTS_TESTING_H
#define PH_TESTS_TESTING_H

#include "kernel/cpu.h"
#include "support/random.h"
#include "support/reference.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* What a failed call must leave of its output. */
#define assert_zeroed(object) assert_true(ph_is_zero(&(object), sizeof(object)))
#define assert_ok(status) assert_int_equal((status), PH_OK)
#define assert_mentions(error, text)                                                               \
    assert_string_equal(strstr((error).message, (text)) ? (text) : (error).message, (text))

/* What a test finds in its state. */
typedef struct {
    const ph_cpu *cpu;
    const ph_backend *backend;
    const ph_curve *curve;
    ph_group_id group_id;
    const ph_group *group;
    reference_group reference;
    ph_job job; /* On two threads, at first. */
} subject;

void use_threads(subject *s, unsigned threads);

/* Cancels the subject's job once its watcher has been asked `polls_left` times. */
void cancel_after(subject *s, unsigned *polls_left);
ph_watcher cancelling_watcher(unsigned *polls_left);

enum {
    ON_PORTABLE = 1,
    ON_ADX = 2,
    ON_AVX2 = 4,
    ON_FASTEST = 8,
    ON_OPENCL = 16, /* Within 1 MiB, so in chunks. */
    ON_IFMA = 32,
    ON_BOTH_GROUPS = 256, /* Otherwise only G1. */
    ON_BLS12_381 = 512,   /* Otherwise both curves. */
    ON_BN254 = 1024,
    ON_EVERY_BACKEND = ON_PORTABLE | ON_ADX | ON_AVX2 | ON_IFMA,
};

typedef struct {
    const struct CMUnitTest *tests;
    size_t count;
} test_table;

/* Both return the number of failures, and skip the tests of a back end that cannot run here. */

/* Runs the tests for each back end, curve and group in `where`. */
#define RUN_ON(where, tests) run_on((where), (test_table){(tests), PH_LENGTH(tests)})
int run_on(unsigned where, test_table table);

/* Runs them for a back end that is in no table, on both curves and groups. */
int run_on_cpus(const char *name, const ph_cpu cpus[PH_CURVE_COUNT], test_table table);

/* Runs tests that need no subject, but may use the instructions of `backend`. */
#define RUN_ONCE(tests) run_requiring("portable", __FILE__, (test_table){(tests), PH_LENGTH(tests)})
int run_requiring(const char *backend, const char *title, test_table table);

#endif
