/* The jobs' handling of a runner's events, with a runner that does nothing by itself. */
#include "base/check.h"
#include "jobs/internal.h"

#include <stdlib.h>
#include <string.h>

enum { MANY_PARTITIONS = 126 };

typedef struct {
    ph_runner runner;
    unsigned ends;
    ph_state state;
    ph_tally scheme_tally;
    ph_jobs jobs;
    ph_runner_events events;
} fixture;

static const ph_times ONE_SECOND = {.in = {[PH_PROVING] = 1}};

/* Joins the parts' proofs, and refuses one that is "bad". */
static ph_status concatenate(ph_result *result, const void *key, const ph_statement *statement,
                             const ph_result *parts, unsigned count, ph_job *job)
{
    (void)key, (void)statement;
    static uint8_t joined[1 << 16];
    size_t size = 0;
    for (unsigned k = 0; k < count; size += parts[k++].proof_size) {
        if (strcmp((const char *)parts[k].proof, "bad") == 0)
            return ph_fail(&job->error, PH_IO_ERROR, "part %u is bad", k);
        memcpy(joined + size, parts[k].proof, parts[k].proof_size);
    }
    return ph_result_copy(result, &(ph_result){joined, size, "[]"}, &job->error);
}

static const ph_scheme SCHEME = {.name = "joined", .combine = concatenate};
static const ph_scheme *const SCHEMES[] = {&SCHEME, NULL};
static const ph_host HOST = {.schemes = SCHEMES};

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
    f->jobs = (ph_jobs){.host = &HOST,
                        .scheme_tallies = &f->scheme_tally,
                        .state = &f->state,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .runner = &f->runner};
    f->events = ph_jobs_events(&f->jobs);
    return (int)ph_store_open(&f->jobs.store, NULL, SCHEMES, &error);
}

static int tear_down(void **state)
{
    ph_store_close(&((fixture *)*state)->jobs.store);
    free(*state);
    return 0;
}

static ph_job_record add_job(fixture *f, unsigned partitions)
{
    ph_job_record record = {.scheme = &SCHEME, .partitions = partitions};
    ph_error error;
    ph_new_id(record.id);
    assert_int_equal(ph_store_insert(&f->jobs.store, &record, &error), PH_OK);
    return record;
}

static ph_job_record find(fixture *f, const char *id)
{
    ph_job_record record;
    ph_error error;
    assert_int_equal(ph_jobs_find(&f->jobs, &record, id, &error), PH_OK);
    return record;
}

static void prove(fixture *f, const char *id, unsigned partition, const char *text)
{
    const ph_result result = {(uint8_t *)text, strlen(text), "[]"};
    assert_true(f->events.proved(f->events.user, id, partition, &result, &ONE_SECOND));
}

static void the_first_result_of_each_partition_is_kept(void **state)
{
    fixture *f = *state;
    const ph_job_record job = add_job(f, 3);
    prove(f, job.id, 2, "third");
    prove(f, job.id, 2, "a repeat");
    prove(f, job.id, 3, "out of range");
    prove(f, "unknown", 0, "for no job");
    prove(f, job.id, 0, "first");
    assert_int_equal(find(f, job.id).proved, 2);
    assert_int_equal(f->ends, 0);
    prove(f, job.id, 1, "second");
    assert_true(f->events.failed(f->events.user, job.id, PH_INVALID, "too late", &ONE_SECOND));

    ph_job_record done;
    ph_open_result result;
    ph_error error;
    assert_int_equal(ph_jobs_fetch(&f->jobs, &done, &result, job.id, &error), PH_OK);
    assert_int_equal(done.state, PH_JOB_DONE);
    assert_int_equal(done.fault, PH_NO_FAULT);
    assert_true(done.times.in[PH_PROVING] == 3);
    assert_int_equal(f->ends, 1);
    assert_string_equal((const char *)result.proof, "firstsecondthird");
    ph_result_close(&result);
}

static void parts_that_do_not_combine_fail_their_job(void **state)
{
    fixture *f = *state;
    const ph_job_record job = add_job(f, 2);
    prove(f, job.id, 1, "bad");
    prove(f, job.id, 0, "good");
    const ph_job_record failed = find(f, job.id);
    assert_int_equal(failed.state, PH_JOB_FAILED);
    assert_int_equal(failed.fault, PH_MACHINE_FAULT);
    assert_string_equal(failed.failure.message, "part 1 is bad");
    assert_int_equal(f->ends, 1);
}

static unsigned count_proved(fixture *f, const char *id, bool is_proved[MANY_PARTITIONS])
{
    ph_error error;
    memset(is_proved, 0, MANY_PARTITIONS);
    assert_int_equal(ph_store_list_proved(&f->jobs.store, is_proved, MANY_PARTITIONS, id, &error),
                     PH_OK);
    unsigned count = 0;
    for (unsigned k = 0; k < MANY_PARTITIONS; k++)
        count += is_proved[k];
    assert_int_equal(find(f, id).proved, count);
    return count;
}

static void a_restart_redoes_only_what_is_missing_unless_the_key_changed(void **state)
{
    fixture *f = *state;
    const ph_job_record job = add_job(f, MANY_PARTITIONS);
    bool is_proved[MANY_PARTITIONS];
    ph_error error;
    prove(f, job.id, MANY_PARTITIONS - 1, "last");
    ph_requeue requeue = {.is_proving_remote = true, .has_crashed = true};
    assert_int_equal(ph_store_requeue(&f->jobs.store, requeue, &error), PH_OK);
    assert_int_equal(find(f, job.id).crashes, 0);
    requeue.is_proving_remote = false;
    assert_int_equal(ph_store_requeue(&f->jobs.store, requeue, &error), PH_OK);
    assert_int_equal(find(f, job.id).crashes, 1);
    assert_int_equal(count_proved(f, job.id, is_proved), 1);
    assert_true(is_proved[MANY_PARTITIONS - 1]);
    prove(f, job.id, 0, "a result resets the count of crashes");
    assert_int_equal(find(f, job.id).crashes, 0);
    assert_int_equal(ph_store_change_key(&f->jobs.store, &job, &error), PH_OK);
    assert_int_equal(count_proved(f, job.id, is_proved), 0);
}

static void a_failure_that_cannot_be_stored_is_stored_later(void **state)
{
    fixture *f = *state;
    const ph_job_record job = add_job(f, 1);
    ph_error error;
    assert_int_equal(ph_sql_script(f->jobs.store.database, "PRAGMA query_only = ON", &error),
                     PH_OK);
    ph_jobs_fail(&f->jobs, job.id, PH_BAD_KEY, &(ph_error){"its key is gone"});
    ph_jobs_retry_failures(&f->jobs);
    assert_true(ph_jobs_is_live(&f->jobs, job.id));
    assert_int_equal(ph_sql_script(f->jobs.store.database, "PRAGMA query_only = OFF", &error),
                     PH_OK);
    ph_jobs_retry_failures(&f->jobs);
    assert_int_equal(find(f, job.id).fault, PH_KEY_FAULT);
    assert_string_equal(find(f, job.id).failure.message, "its key is gone");
    assert_true(LIST_EMPTY(&f->jobs.unstored_failures));
}

static void a_result_that_is_being_read_outlasts_its_lifetime_and_a_trim(void **state)
{
    fixture *f = *state;
    const ph_job_record job = add_job(f, 1), later = add_job(f, 1);
    ph_job_record done;
    ph_open_result result;
    ph_error error;
    char text[3] = "";
    prove(f, job.id, 0, "first");
    assert_int_equal(ph_jobs_fetch(&f->jobs, &done, &result, job.id, &error), PH_OK);
    f->jobs.settings = (ph_jobs_settings){.result_bytes = 1, .result_lifetime = -1};
    prove(f, later.id, 0, "second");
    ph_jobs_maintain_store(&f->jobs);
    assert_int_equal(ph_result_read_public(&result, text, 0, 2, &error), PH_OK);
    assert_string_equal(text, "[]");
    ph_result_close(&result);
    ph_jobs_maintain_store(&f->jobs);
    assert_string_equal(find(f, job.id).id, "");
}

static void count_wake(void *count)
{
    ++*(unsigned *)count;
}

static void a_wait_is_woken_once_by_its_own_job_or_by_a_stop(void **state)
{
    fixture *f = *state;
    const ph_job_record first = add_job(f, 1), second = add_job(f, 1);
    unsigned wakes[3] = {0};
    ph_job_wait waits[] = {{.id = first.id, .wake = count_wake, .user = &wakes[0]},
                           {.id = second.id, .wake = count_wake, .user = &wakes[1]},
                           {.id = "unknown", .wake = count_wake, .user = &wakes[2]}};
    ph_error error;
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(ph_jobs_begin_wait(&f->jobs, &waits[i], &error), PH_OK);
    assert_memory_equal(wakes, ((unsigned[]){0, 0, 1}), sizeof wakes);
    prove(f, first.id, 0, "done");
    assert_memory_equal(wakes, ((unsigned[]){1, 0, 1}), sizeof wakes);
    ph_jobs_interrupt_waits(&f->jobs);
    assert_memory_equal(wakes, ((unsigned[]){1, 1, 1}), sizeof wakes);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(ph_jobs_end_wait(&f->jobs, &waits[i], &error),
                         i == 1 ? PH_STOPPING : PH_OK);
}

static void results_in_memory_are_bounded_and_the_oldest_go_first(void **state)
{
    enum { COUNT = 40, RESULT_BYTES = 50000, LIMIT = 500000 };
    static char large[RESULT_BYTES + 1];
    static ph_job_record jobs[COUNT];
    fixture *f = *state;
    memset(large, 'x', RESULT_BYTES);
    f->jobs.settings.result_bytes = LIMIT;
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
        TEST(the_first_result_of_each_partition_is_kept),
        TEST(parts_that_do_not_combine_fail_their_job),
        TEST(a_restart_redoes_only_what_is_missing_unless_the_key_changed),
        TEST(a_failure_that_cannot_be_stored_is_stored_later),
        TEST(a_result_that_is_being_read_outlasts_its_lifetime_and_a_trim),
        TEST(a_wait_is_woken_once_by_its_own_job_or_by_a_stop),
        TEST(results_in_memory_are_bounded_and_the_oldest_go_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
