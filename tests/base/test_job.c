#include "base/job.h"
#include "check.h"

#include <stdio.h>

enum { TASKS = 1000, NEVER = TASKS + 1 };

typedef struct {
    ph_job job;
    uint64_t first_failure;
    atomic_uint tasks_run;
    unsigned polls_left;
    double fraction;
    char phases[32];
} trial;

static ph_status work(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    trial *t = context;
    t->tasks_run++;
    return index < t->first_failure ? PH_OK
                                    : ph_fail(error, PH_BAD_INPUT, "task %u", (unsigned)index);
}

static void on_phase(void *user, const char *name, bool is_starting)
{
    trial *t = user;
    const size_t used = strlen(t->phases);
    snprintf(t->phases + used, sizeof t->phases - used, "%c%s", is_starting ? '+' : '-', name);
}

static bool on_progress(void *user, double fraction)
{
    trial *t = user;
    t->fraction = fraction;
    return --t->polls_left > 0;
}

static void start(trial *t, unsigned threads)
{
    *t = (trial){.job.watcher = {on_phase, on_progress, t, NULL},
                 .first_failure = NEVER,
                 .polls_left = UINT32_MAX};
    assert_int_equal(ph_pool_create(&t->job.pool, threads, &t->job.error), PH_OK);
}

static void the_lowest_failing_task_gives_the_error_and_the_rest_are_skipped(void **state)
{
    (void)state;
    trial t;
    start(&t, 4);
    t.first_failure = 321;
    for (int round = 0; round < 200; round++) {
        t.tasks_run = 0;
        assert_int_equal(ph_job_run(&t.job, TASKS, work, &t), PH_BAD_INPUT);
        assert_string_equal(t.job.error.message, "task 321");
        assert_in_range(t.tasks_run, 322, 321 + 4);
    }
    ph_pool_destroy(t.job.pool);
}

static void cancelling_stops_between_tasks_and_spares_the_next_run(void **state)
{
    (void)state;
    trial t;
    start(&t, 1);
    t.polls_left = 10;
    assert_int_equal(ph_job_run(&t.job, TASKS, work, &t), PH_CANCELLED);
    assert_int_equal(t.tasks_run, 10);
    t.polls_left = UINT32_MAX;
    assert_int_equal(ph_job_run(&t.job, TASKS, work, &t), PH_OK);
    assert_int_equal(t.tasks_run, 10 + TASKS);
    ph_pool_destroy(t.job.pool);
}

static void a_run_polls_even_if_the_caller_gets_no_task(void **state)
{
    (void)state;
    trial t;
    start(&t, 4);
    t.polls_left = 1;
    assert_int_equal(ph_job_run(&t.job, 0, work, &t), PH_CANCELLED);
    ph_pool_destroy(t.job.pool);
}

static void progress_is_of_the_phase_and_stops_at_one(void **state)
{
    (void)state;
    trial t;
    start(&t, 2);
    ph_job_phase(&t.job, "a");
    ph_job_expect(&t.job, 8);
    assert_true(ph_job_run(&t.job, 2, work, &t) == PH_OK && t.fraction == 0.25);
    assert_true(ph_job_advance(&t.job, 100) == PH_OK && t.fraction == 1);
    ph_job_phase(&t.job, "b");
    assert_true(ph_job_poll(&t.job) == PH_OK && t.fraction == 0);
    ph_job_phase(&t.job, NULL);
    ph_job_phase(&t.job, NULL);
    assert_string_equal(t.phases, "+a-a+b-b");
    ph_pool_destroy(t.job.pool);
}

static ph_status advance_twice(void *context, uint64_t index, unsigned worker, ph_job *part)
{
    ph_job_expect(part, 2);
    PH_TRY(ph_job_advance(part, 1));
    PH_TRY(work(context, index, worker, &part->error));
    return ph_job_advance(part, 1);
}

static void parts_report_progress_and_failure_to_their_job(void **state)
{
    (void)state;
    trial t;
    start(&t, 1);
    assert_true(ph_job_run_parts(&t.job, 4, advance_twice, &t) == PH_OK && t.fraction == 1);
    t.first_failure = 1;
    assert_int_equal(ph_job_run_parts(&t.job, 4, advance_twice, &t), PH_BAD_INPUT);
    assert_string_equal(t.job.error.message, "task 1");
    assert_true(t.fraction > 0.37 && t.fraction < 0.38);
    ph_pool_destroy(t.job.pool);
}

static ph_status poll_until_cancelled(void *context, uint64_t index, unsigned worker, ph_job *part)
{
    (void)context, (void)index, (void)worker;
    for (;;)
        PH_TRY(ph_job_poll(part));
}

static void cancelling_reaches_the_parts_on_other_threads(void **state)
{
    (void)state;
    trial t;
    start(&t, 4);
    t.polls_left = 1000000;
    assert_int_equal(ph_job_run_parts(&t.job, 4, poll_until_cancelled, NULL), PH_CANCELLED);
    ph_pool_destroy(t.job.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lowest_failing_task_gives_the_error_and_the_rest_are_skipped),
        cmocka_unit_test(cancelling_stops_between_tasks_and_spares_the_next_run),
        cmocka_unit_test(a_run_polls_even_if_the_caller_gets_no_task),
        cmocka_unit_test(progress_is_of_the_phase_and_stops_at_one),
        cmocka_unit_test(parts_report_progress_and_failure_to_their_job),
        cmocka_unit_test(cancelling_reaches_the_parts_on_other_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
