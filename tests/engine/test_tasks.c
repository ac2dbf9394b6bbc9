/* How a job is divided into tasks and combined, and how a caller waits for one. */
#include "rig.h"

#include <pthread.h>

enum { MANY = 126 };

static atomic_bool never_cancelled;

static void tasks_of_several_partitions_prove_each_once(void **state)
{
    (void)state;
    open_with(.lookahead = 0);
    submit('a', .partitions = MANY, .task_size = 40);
    rig_await("1a");
    assert_int_equal(rig_admitted(), 40);
    assert_int_equal(rig_queued(), MANY - 40);
    assert_int_equal(ph_engine_inspect(rig_engine()).reserved, 40 * WITNESS_BYTES + PROVING_BYTES);
    rig_release();
    rig_await(".a");
    assert_string_equal(rig_tasks('a'), "0+40 40+40 80+40 120+6 ");
    for (unsigned k = 0; k <= MANY; k++)
        assert_int_equal(rig_proofs('a', k), k < MANY);
    rig_close();
}

static void proved_and_unchosen_partitions_are_skipped(void **state)
{
    (void)state;
    const bool is_proved[MANY] = {[33] = true, [36] = true, [37] = true, [38] = true, [39] = true};
    open_with(.lookahead = 0);
    rig_release();
    submit('a', .partitions = MANY, .task_size = 4, .chosen = {30, 12}, .is_proved = is_proved);
    submit('b', .partitions = MANY, .chosen = {36, 4}, .is_proved = is_proved);
    rig_await(".a");
    rig_await(".b");
    assert_string_equal(rig_tasks('a'), "30+2 32+1 34+2 40+2 ");
    for (unsigned k = 0; k < MANY; k++)
        assert_int_equal(rig_proofs('a', k), k >= 30 && k < 42 && !is_proved[k]);
    assert_false(rig_saw("bb"));
    rig_close();
}

static void a_job_is_refused_for_its_range_or_for_the_size_of_its_tasks(void **state)
{
    (void)state;
    open_with(.budget = 3 * WITNESS_BYTES + PROVING_BYTES);
    ph_error error;
    rig_job job = {'a', .partitions = 8, .task_size = 4, .chosen = {7, 2}};
    assert_int_equal(rig_submit(job, &error), PH_BAD_ARGUMENT);
    assert_contains(error.message, "there is no partition \"8\"");
    job.chosen = (ph_partition_range){0};
    assert_int_equal(rig_submit(job, &error), PH_OVER_BUDGET);
    job.partitions = PH_MOST_PARTITIONS + 1;
    assert_int_equal(rig_submit(job, &error), PH_BAD_INPUT);
    submit('b', .partitions = 8, .task_size = 4, .chosen = {0, 3});
    rig_release();
    rig_await(".b");
    assert_false(rig_saw("!a"));
    rig_close();
}

static void combining_is_one_task_that_waits_for_its_turn(void **state)
{
    (void)state;
    uint8_t proofs[MANY];
    ph_result parts[MANY];
    bool is_proved[MANY];
    for (unsigned k = 0; k < MANY; k++) {
        proofs[k] = (uint8_t)k;
        parts[k] = (ph_result){&proofs[k], 1, "[]"};
        is_proved[k] = true;
    }
    open_with(.lookahead = 1);
    submit('a');
    rig_await("1a");
    submit('w', .work = PH_COMBINE, .partitions = MANY, .task_size = 4, .parts = parts,
           .is_proved = is_proved);
    rig_await_ready(2);
    assert_false(rig_saw("cw"));
    rig_step('a', 2);
    rig_await("cw");
    assert_int_equal(ph_engine_inspect(rig_engine()).reserved, MANY * COMBINING_BYTES);
    rig_release();
    rig_await(".w");
    assert_string_equal(rig_order('c'), "w");
    assert_string_equal(rig_order('s'), "a");
    assert_int_equal(rig_combined('w'), MANY * (MANY - 1) / 2 % 256);
    rig_close();
}

typedef struct {
    pthread_t caller;
    unsigned cancel_in; /* A phase, counting from 1. */
    unsigned phases;
    const char *open_phase;
    unsigned broken_promises;
} watch;

static void on_phase(void *user, const char *name, bool is_starting)
{
    watch *w = user;
    w->broken_promises += !pthread_equal(pthread_self(), w->caller);
    w->broken_promises += w->open_phase != (is_starting ? NULL : name);
    w->open_phase = is_starting ? name : NULL;
    w->phases += is_starting;
}

static bool on_progress(void *user, double fraction)
{
    (void)fraction;
    watch *w = user;
    w->broken_promises += !pthread_equal(pthread_self(), w->caller) || !w->open_phase;
    return w->phases != w->cancel_in;
}

static void a_waiting_caller_sees_each_phase_and_can_cancel_in_it(void **state)
{
    (void)state;
    for (unsigned tasks = 1; tasks <= 3; tasks += 2) {
        for (unsigned cancel_in = 0; cancel_in <= 2 * tasks; cancel_in++) {
            open_with(.lookahead = 1);
            rig_release();
            watch w = {.caller = pthread_self(), .cancel_in = cancel_in};
            const rig_job job = {'a', .partitions = tasks,
                                 .watcher = {.phase = on_phase, on_progress, &w}};
            assert_int_equal(rig_run(job, &never_cancelled), cancel_in ? PH_CANCELLED : PH_OK);
            assert_int_equal(w.phases, cancel_in ? cancel_in : 2 * tasks);
            assert_int_equal(w.broken_promises, 0);
            assert_null(w.open_phase);
            assert_int_equal(rig_proofs('a', tasks - 1), cancel_in == 0);
            assert_true(rig_saw("ba"));
            rig_close();
        }
    }
}

static void a_waiting_caller_does_not_wait_for_ever_for_a_batch(void **state)
{
    (void)state;
    open_with(.batch_size = 2, .batch_wait = 0.01);
    rig_release();
    assert_int_equal(rig_run((rig_job){.job = 'a'}, &never_cancelled), PH_OK);
    rig_close();
}

typedef struct {
    rig_job job;
    atomic_bool is_cancelled;
    ph_status status;
    pthread_t thread;
} caller;

static void *run_job(void *argument)
{
    caller *c = argument;
    c->status = rig_run(c->job, &c->is_cancelled);
    return NULL;
}

static void start(caller *c, char job, unsigned partitions)
{
    *c = (caller){.job = {job, .partitions = partitions}};
    assert_int_equal(pthread_create(&c->thread, NULL, run_job, c), 0);
}

static ph_status finish(caller *c, bool cancels)
{
    c->is_cancelled = cancels;
    pthread_join(c->thread, NULL);
    return c->status;
}

static void independent_jobs_wait_only_for_memory_and_can_be_cancelled_anywhere(void **state)
{
    (void)state;
    open_with(.are_jobs_independent = true, .budget = 2 * ONE_JOB + WITNESS_BYTES);
    caller first, second, unproved, queued;
    start(&first, 'a', 1);
    start(&second, 'b', 2);
    rig_await("1a");
    rig_await("1b");
    start(&unproved, 'c', 1);
    rig_await_ready(3);
    start(&queued, 'd', 1);
    rig_await_count(rig_queued, 2);
    assert_int_equal(finish(&queued, true), PH_CANCELLED);
    assert_int_equal(finish(&unproved, true), PH_CANCELLED);
    assert_int_equal(finish(&second, true), PH_CANCELLED);
    assert_false(rig_saw("sd") || rig_saw("1c") || rig_saw("pb"));
    rig_release();
    assert_int_equal(finish(&first, false), PH_OK);
    rig_close();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_of_several_partitions_prove_each_once),
        cmocka_unit_test(proved_and_unchosen_partitions_are_skipped),
        cmocka_unit_test(a_job_is_refused_for_its_range_or_for_the_size_of_its_tasks),
        cmocka_unit_test(combining_is_one_task_that_waits_for_its_turn),
        cmocka_unit_test(a_waiting_caller_sees_each_phase_and_can_cancel_in_it),
        cmocka_unit_test(a_waiting_caller_does_not_wait_for_ever_for_a_batch),
        cmocka_unit_test(independent_jobs_wait_only_for_memory_and_can_be_cancelled_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
