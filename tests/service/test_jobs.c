/* What needs many partitions or many results, which no key that is quick to prove can give. */
#include "jobs/jobs_private.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    ph_runner runner;
    unsigned ends;
    ph_state state;
    ph_jobs jobs;
    ph_runner_events events;
} fixture;

static const ph_times ONE_SECOND = {.in = {[PH_PROVING] = 1}};

static void count_end(ph_runner *runner, const char *id)
{
    (void)id;
    ((fixture *)runner)->ends++;
}

static int set_up(void **state)
{
    fixture *f = *state = calloc(1, sizeof *f);
    ph_error error;
    f->runner.end = count_end;
    f->jobs =
        (ph_jobs){.state = &f->state, .lock = PTHREAD_MUTEX_INITIALIZER, .runner = &f->runner};
    f->events = ph_jobs_events(&f->jobs);
    return (int)ph_store_open(&f->jobs.store, NULL, &error);
}

static int tear_down(void **state)
{
    ph_store_close(&((fixture *)*state)->jobs.store);
    free(*state);
    return 0;
}

static ph_job_record add_job(fixture *f, unsigned partitions)
{
    ph_job_record record = {.scheme = &ph_porep_scheme, .partitions = partitions};
    ph_error error;
    ph_new_id(record.id);
    assert_int_equal(ph_store_insert(&f->jobs.store, &record, &error), PH_OK);
    return record;
}

static ph_job_record find(fixture *f, const char *id)
{
    ph_job_record record;
    ph_error error;
    assert_int_equal(ph_store_find(&f->jobs.store, &record, id, &error), PH_OK);
    return record;
}

static void prove(fixture *f, const char *id, unsigned partition, const char *text)
{
    const ph_proved proved = {(uint8_t *)text, strlen(text), "[]"};
    assert_true(f->events.proved(f->events.user, id, partition, &proved, &ONE_SECOND));
}

static void the_first_result_of_each_partition_wins(void **state)
{
    fixture *f = *state;
    const ph_job_record job = add_job(f, 3);
    prove(f, job.id, 2, "third");
    prove(f, job.id, 2, "a repeat");
    prove(f, job.id, 3, "out of range");
    prove(f, "unknown", 0, "a stranger");
    prove(f, job.id, 0, "first");
    assert_int_equal(find(f, job.id).missing, 2);
    assert_int_equal(f->ends, 0);
    prove(f, job.id, 1, "second");
    assert_true(f->events.failed(f->events.user, job.id, "too late", &ONE_SECOND));

    const ph_job_record done = find(f, job.id);
    assert_int_equal(done.state, PH_JOB_DONE);
    assert_true(done.times.in[PH_PROVING] == 3);
    assert_int_equal(f->ends, 1);
    ph_proved parts[PH_MOST_PARTITIONS] = {0};
    ph_error error;
    assert_int_equal(ph_store_read_parts(&f->jobs.store, parts, &done, &error), PH_OK);
    const char *const expected[] = {"first", "second", "third"};
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(parts[i].proof_size, strlen(expected[i]));
        assert_memory_equal(parts[i].proof, expected[i], parts[i].proof_size);
        ph_proved_free(&parts[i]);
    }
}

static void a_restart_redoes_only_what_is_missing_unless_the_key_changed(void **state)
{
    fixture *f = *state;
    const ph_job_record job = add_job(f, PH_MOST_PARTITIONS);
    ph_error error;
    prove(f, job.id, 31, "last");
    assert_int_equal(ph_store_requeue(&f->jobs.store, true, &error), PH_OK);
    assert_int_equal(find(f, job.id).missing, 0x7fffffff);
    assert_int_equal(find(f, job.id).interruptions, 1);
    prove(f, job.id, 0, "progress clears its name");
    assert_int_equal(find(f, job.id).interruptions, 0);
    assert_int_equal(ph_store_change_key(&f->jobs.store, &job, &error), PH_OK);
    assert_int_equal(find(f, job.id).missing, 0xffffffff);
}

static void results_in_memory_are_bounded_and_the_oldest_go_first(void **state)
{
    enum { COUNT = 40, RESULT_BYTES = 50000, LIMIT = 500000 };
    static char large[RESULT_BYTES + 1];
    static ph_job_record jobs[COUNT];
    fixture *f = *state;
    memset(large, 'x', RESULT_BYTES);
    f->jobs.result_bytes = LIMIT;
    const ph_job_record live = add_job(f, 1);
    for (size_t i = 0; i < COUNT; i++) {
        jobs[i] = add_job(f, 1);
        prove(f, jobs[i].id, 0, large);
    }
    size_t kept = 0;
    for (size_t i = 0; i < COUNT; i++) {
        const bool is_kept = find(f, jobs[i].id).id[0];
        assert_true(is_kept || kept == 0);
        kept += is_kept;
    }
    assert_in_range(kept, LIMIT / RESULT_BYTES / 2, LIMIT / RESULT_BYTES);
    assert_true(ph_jobs_is_live(&f->jobs, live.id));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_first_result_of_each_partition_wins),
        TEST(a_restart_redoes_only_what_is_missing_unless_the_key_changed),
        TEST(results_in_memory_are_bounded_and_the_oldest_go_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
