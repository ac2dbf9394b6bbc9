/* The work and the memory that a job's tasks share. The rig's proofs fail unless they get what it
 * left. */
#include "rig.h"

static void expect_proved(char job, unsigned first, unsigned end)
{
    rig_await((char[]){'.', job, '\0'});
    for (unsigned k = 0; k < end + 1; k++)
        assert_int_equal(rig_proofs(job, k), k >= first && k < end);
}

static void it_is_done_once_for_the_wanted_partitions_in_one_proofs_memory(void **state)
{
    (void)state;
    open_with(.budget = ONE_JOB);
    const bool is_proved[8] = {[1] = true, [2] = true};
    submit('a', .key = SHARING_KEY, .partitions = 8, .chosen = {1, 6}, .is_proved = is_proved);
    rig_release();
    expect_proved('a', 3, 7);
    assert_string_equal(rig_order('h'), "a");
    assert_string_equal(rig_shared('a'), "...xxxx.");
    assert_int_equal(rig_peak_bytes(), ONE_JOB);
    rig_close();
}

static void one_partition_has_nothing_to_share(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    submit('a', .key = SHARING_KEY, .partitions = 8, .chosen = {4, 1});
    rig_release();
    expect_proved('a', 4, 5);
    assert_string_equal(rig_order('h'), "");
    rig_close();
}

static void other_tasks_wait_for_it_and_then_prove_side_by_side(void **state)
{
    (void)state;
    for (int uses_devices = 0; uses_devices <= 1; uses_devices++) {
        open_with(.batch_size = uses_devices ? 1 : 3);
        rig_use_devices(uses_devices ? 3 : 0);
        submit('a', .key = SHARING_KEY, .partitions = 3);
        rig_await("ha");
        rig_await_ready(3);
        assert_int_equal(ph_engine_inspect(rig_engine()).reserved,
                         3 * WITNESS_BYTES + PROVING_BYTES);
        assert_string_equal(rig_order('m'), "a");
        rig_step('a', 1);
        rig_await("1a 1a 1a");
        rig_release();
        expect_proved('a', 0, 3);
        assert_string_equal(rig_order('h'), "a");
        rig_close();
    }
}

static void a_deadline_pauses_it(void **state)
{
    (void)state;
    open_with(.lookahead = 0);
    submit('a', .key = SHARING_KEY, .partitions = 2);
    rig_await("ha");
    submit('w', .key = SECONDS_KEY);
    rig_await("1w");
    assert_true(rig_is_paused('a'));
    rig_release();
    expect_proved('a', 0, 2);
    assert_string_equal(rig_order('h'), "a");
    rig_close();
}

static void giving_up_loses_it_only_while_it_is_under_way(void **state)
{
    (void)state;
    for (unsigned steps = 0; steps <= 1; steps++) {
        open_with(.budget = ONE_JOB);
        submit('a', .key = SHARING_KEY, .partitions = 3);
        rig_step('a', steps);
        rig_await(steps ? "1a" : "ha");
        submit('m', .key = MINUTES_KEY);
        rig_await("1m");
        assert_int_equal(ph_engine_inspect(rig_engine()).tasks_given_up, 1);
        rig_release();
        expect_proved('a', 0, 3);
        assert_string_equal(rig_order('h'), steps ? "a" : "aa");
        rig_close();
    }
}

static void its_failure_or_a_cancellation_ends_the_job_before_any_proof(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    submit('a', .key = SHARING_KEY, .partitions = 5);
    submit('b', .key = SHARING_KEY, .partitions = 5, .fails = true);
    rig_await("ha");
    rig_cancel('a');
    rig_await("!a");
    rig_release();
    rig_await("!b");
    assert_int_equal(rig_status('a'), PH_CANCELLED);
    assert_int_equal(rig_status('b'), PH_INVALID);
    assert_string_equal(rig_order('1'), "");
    rig_close();
}

/* Lets the job's proof end, once so many partitions are synthesised. */
static void end_proof(char job, size_t ready)
{
    rig_await_ready(ready);
    rig_step(job, 2);
}

static void a_proofs_memory_goes_only_to_the_next_proof_of_its_job(void **state)
{
    (void)state;
    open_with(.lookahead = 3);
    submit('a', .partitions = 2, .leaves_memory = true);
    rig_await("1a");
    submit('b', .leaves_memory = true);
    end_proof('a', 3);
    rig_await("ia");
    rig_release();
    expect_proved('a', 0, 2);
    expect_proved('b', 0, 1);
    assert_string_equal(rig_order('i'), "a");
    rig_close();
}

static void the_memory_that_a_proof_leaves_counts_until_it_is_unmapped(void **state)
{
    (void)state;
    open_with(.budget = ONE_JOB + WITNESS_BYTES, .lookahead = 1);
    submit('a', .leaves_memory = true);
    rig_await("1a");
    submit('b');
    rig_hold_unmapping(true);
    end_proof('a', 2);
    rig_await_unmappings(1);
    assert_false(rig_saw("1b"));
    rig_hold_unmapping(false);
    rig_release();
    expect_proved('b', 0, 1);
    rig_close();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_done_once_for_the_wanted_partitions_in_one_proofs_memory),
        cmocka_unit_test(one_partition_has_nothing_to_share),
        cmocka_unit_test(other_tasks_wait_for_it_and_then_prove_side_by_side),
        cmocka_unit_test(a_deadline_pauses_it),
        cmocka_unit_test(giving_up_loses_it_only_while_it_is_under_way),
        cmocka_unit_test(its_failure_or_a_cancellation_ends_the_job_before_any_proof),
        cmocka_unit_test(a_proofs_memory_goes_only_to_the_next_proof_of_its_job),
        cmocka_unit_test(the_memory_that_a_proof_leaves_counts_until_it_is_unmapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
