#include "support/testing.h"

#include "backend/select.h"

#include <stdio.h>

enum { MOST_TESTS = 32 };

void use_threads(subject *s, unsigned threads)
{
    ph_pool_destroy(s->job.pool);
    s->job = (ph_job){0};
    assert_ok(ph_pool_create(&s->job.pool, threads, &s->job.error));
}

static bool count_down(void *user, double fraction)
{
    (void)fraction;
    unsigned *polls_left = user;
    if (*polls_left == 0)
        return false;
    --*polls_left;
    return true;
}

ph_watcher cancelling_watcher(unsigned *polls_left)
{
    return (ph_watcher){.progress = count_down, .user = polls_left};
}

void cancel_after(subject *s, unsigned *polls_left)
{
    s->job.watcher = cancelling_watcher(polls_left);
}

static int set_up(void **state)
{
    random_restart();
    if (*state)
        use_threads(*state, 2);
    return 0;
}

static int tear_down(void **state)
{
    subject *s = *state;
    if (s) {
        ph_pool_destroy(s->job.pool);
        s->job.pool = NULL;
    }
    return 0;
}

static int run_table(const char *title, test_table table, subject *s)
{
    struct CMUnitTest tests[MOST_TESTS];
    if (table.count > MOST_TESTS)
        return 1;
    for (size_t i = 0; i < table.count; i++)
        tests[i] = (struct CMUnitTest){table.tests[i].name, table.tests[i].test_func, set_up,
                                       tear_down, s};
    print_message("%s\n", title);
    return _cmocka_run_group_tests(title, tests, table.count, NULL, NULL);
}

static bool select_or_skip(ph_backend_choice *choice, const char *backend, test_table table)
{
    ph_error reason;
    const ph_backend_request device = {.name = backend, .device_budget = 1 << 20};
    if ((ph_driver_named(backend) ? ph_backend_open(choice, &device, &reason)
                                  : ph_backend_select(choice, backend, &reason)) == PH_OK)
        return true;
    print_message("[  SKIPPED ] %zu test(s): %s\n", table.count, reason.message);
    return false;
}

int run_requiring(const char *backend, const char *title, test_table table)
{
    ph_backend_choice choice;
    return select_or_skip(&choice, backend, table) ? run_table(title, table, NULL) : 0;
}

static int run_on_group(const char *name, const ph_backend *backend, ph_group_id group,
                        test_table table)
{
    const ph_curve *curve = backend->curve;
    subject s = {.cpu = (const ph_cpu *)backend,
                 .backend = backend,
                 .curve = curve,
                 .group_id = group,
                 .group = curve->group[group],
                 .reference = reference_group_of(curve->id, group)};
    char title[64];
    snprintf(title, sizeof title, "%s G%d, %s", curve->name, (int)group + 1, name);
    return run_table(title, table, &s);
}

int run_on_cpus(const char *name, const ph_cpu cpus[PH_CURVE_COUNT], test_table table)
{
    int failures = 0;
    for (size_t i = 0; i < (size_t)PH_CURVE_COUNT * PH_GROUP_COUNT; i++)
        failures += run_on_group(name, &cpus[i / PH_GROUP_COUNT].backend,
                                 (ph_group_id)(i % PH_GROUP_COUNT), table);
    return failures;
}

int run_on(unsigned where, test_table table)
{
    static const char *const backends[] = {"portable", "adx", "avx2", "auto", "opencl", "ifma"};
    const ph_group_id last_group = where & ON_BOTH_GROUPS ? PH_G2 : PH_G1;
    int failures = 0;
    for (size_t i = 0; i < PH_LENGTH(backends); i++) {
        ph_backend_choice choice;
        if (!(where >> i & 1) || !select_or_skip(&choice, backends[i], table))
            continue;
        const size_t last_curve = where & ON_BN254 ? PH_BN254 : PH_BLS12_381;
        for (size_t curve = where & ON_BLS12_381 ? PH_BLS12_381 : 0; curve <= last_curve; curve++) {
            for (ph_group_id group = PH_G1; group <= last_group; group++)
                failures += run_on_group(choice.name, choice.on_curve[curve], group, table);
        }
        ph_backend_close(&choice);
    }
    return failures;
}
