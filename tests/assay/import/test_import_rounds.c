/* The importer as a suite uses it: once for each round, on one process's output. */
#include "assay/import/import.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

static const as_plan SUITE = {.suite = true, .rows = AS_ROWS_UNSTATED};

static void a_side_can_stand_for_both_arms(void **state)
{
    (void)state;
    static const char *const paths[] = {REAL "/criterion", REAL "/criterion.txt", REAL "/go.txt",
                                        REAL "/pytest.json"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        as_side side = {.plan = &SUITE};
        as_record record = {0};
        ph_error error;
        json_t *options = json_object();
        assert_int_equal(as_import_path(&side, paths[i], 1, &error), PH_OK);
        assert_int_equal(as_import_cases(&record, (as_side[]){side, side}, options, &error), PH_OK);
        assert_int_equal(record.case_count, side.count);
        assert_int_equal(json_array_size(record.cases->doubts), 0);
        assert_int_equal(json_array_size(record.cases->deviations), 0);
        json_decref(options);
        as_record_free(&record);
        as_side_free(&side);
    }
}

static void assert_refused(const char *path, double written_since, const char *words)
{
    as_side side = {.plan = &SUITE};
    ph_error error;
    assert_int_equal(as_import_path(&side, path, written_since, &error), PH_BAD_INPUT);
    assert_non_null(strstr(error.message, words));
    as_side_free(&side);
}

static void earlier_rounds_are_not_read_again(void **state)
{
    (void)state;
    assert_refused(REAL "/criterion", (double)time(NULL) + 86400, "from this run");
}

static void a_summary_points_to_the_suite_file(void **state)
{
    (void)state;
    assert_refused(REAL "/pytest.txt", 0,
                   "--benchmark-json out.json, and add --suite-file out.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_side_can_stand_for_both_arms),
        cmocka_unit_test(earlier_rounds_are_not_read_again),
        cmocka_unit_test(a_summary_points_to_the_suite_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
