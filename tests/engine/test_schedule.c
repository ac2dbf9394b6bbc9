/* Admission, priorities, batches and keys. No outcome here depends on how fast anything runs. */
#include "rig.h"

#include <pthread.h>
#include <stdlib.h>

static void synthesis_overlaps_proving_up_to_the_lookahead(void **state)
{
    (void)state;
    for (unsigned lookahead = 0; lookahead < 3; lookahead++) {
        open_with(.lookahead = lookahead);
        assert_true(ph_engine_has_room(rig_engine()));
        submit('a');
        rig_await("1a");
        submit('b', .partitions = 4);
        rig_await_ready(1 + lookahead);
        assert_int_equal(rig_admitted(), 1 + lookahead);
        assert_false(ph_engine_has_room(rig_engine()));
        assert_string_equal(rig_order('1'), "a");
        rig_release();
        rig_await(".b");
        assert_string_equal(rig_order('1'), "abbbb");
        rig_close();
    }
}

static void each_device_has_a_proof_and_one_more_prepares(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    rig_use_devices(2);
    submit('a', .partitions = 2);
    submit('b');
    rig_await_ready(3);
    rig_await("1b");
    submit('c', .partitions = 2);
    submit('u', .priority = PH_URGENT);
    rig_await_ready(5);
    assert_int_equal(rig_admitted(), 5);
    assert_false(rig_saw("1c") || rig_saw("1u"));
    rig_step('b', 1);
    rig_await("2b");
    assert_false(rig_saw("1u"));
    rig_step('b', 1);
    rig_await("1u");
    assert_false(rig_saw("1c") || rig_saw("pa"));
    rig_release();
    rig_await(".c");
    rig_close();
}

static void overlapping_proofs_do_not_starve_a_larger_one(void **state)
{
    (void)state;
    open_with(.lookahead = 1, .budget = 2 * PROVING_BYTES + 5 * WITNESS_BYTES);
    rig_use_devices(1);
    submit('a');
    rig_await("1a");
    submit('l', .key = LARGE_KEY);
    rig_await_ready(2);
    submit('b');
    rig_await_ready(3);
    rig_release();
    rig_await(".b");
    assert_string_equal(rig_order('1'), "alb");
    rig_close();
}

static void beside_devices_the_cpu_keeps_its_own_rules(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    rig_use_devices(1);
    submit('a', .key = SMALL_KEY);
    rig_await("1a");
    submit('b', .key = SMALL_KEY);
    submit('g');
    rig_await("1g");
    submit('u', .key = SMALL_KEY, .priority = PH_URGENT);
    rig_await_ready(4);
    rig_step('a', 1);
    rig_await("1u");
    assert_false(rig_saw("2a") || rig_saw("1b"));
    rig_release();
    rig_await(".b");
    rig_close();
}

static void a_job_waits_for_memory_and_one_that_cannot_fit_is_refused(void **state)
{
    (void)state;
    open_with(.budget = 500 + ONE_JOB - 1, .overhead = 500);
    ph_error error;
    assert_int_equal(rig_submit((rig_job){.job = 'a'}, &error), PH_OVER_BUDGET);
    assert_non_null(strstr(error.message, "(11,500 bytes)"));
    rig_close();
    for (unsigned witnesses = 1; witnesses <= 2; witnesses++) {
        open_with(.budget = PROVING_BYTES + witnesses * WITNESS_BYTES, .lookahead = 5);
        submit('a', .partitions = 4);
        assert_int_equal(rig_admitted(), witnesses);
        rig_release();
        rig_await(".a");
        rig_close();
    }
}

static void priorities_order_the_queue(void **state)
{
    (void)state;
    open_with(.lookahead = 0);
    submit('a', .priority = PH_URGENT);
    submit('l', .priority = PH_LOW);
    submit('n', .priority = PH_NORMAL);
    submit('h', .priority = PH_HIGH);
    submit('m', .priority = PH_NORMAL);
    rig_release();
    rig_await(".l");
    assert_string_equal(rig_order('1'), "ahnml");
    rig_close();
}

static void a_higher_priority_pauses_a_proof_within_a_phase(void **state)
{
    (void)state;
    for (ph_priority priority = PH_NORMAL; priority <= PH_URGENT; priority++) {
        open_with(.lookahead = 1);
        submit('a', .priority = priority - 1, .partitions = 2);
        rig_await("1a");
        submit('u', .priority = priority);
        rig_await("1u");
        assert_true(rig_is_paused('a'));
        rig_release();
        rig_await(".a");
        assert_string_equal(rig_order('1'), "aua");
        assert_string_equal(rig_order('2'), "uaa");
        assert_int_equal(ph_engine_inspect(rig_engine()).preemptions, 1);
        rig_close();
    }
}

static void without_room_a_higher_priority_overtakes_at_the_next_partition(void **state)
{
    (void)state;
    open_with(.lookahead = 1, .budget = ONE_JOB + 2 * WITNESS_BYTES);
    submit('a', .partitions = 3);
    rig_await("1a");
    submit('u', .priority = PH_URGENT);
    rig_await_ready(3);
    assert_false(rig_is_paused('a'));
    rig_release();
    rig_await(".a");
    assert_string_equal(rig_order('2'), "auaa");
    rig_close();
}

static void a_low_job_does_not_starve(void **state)
{
    (void)state;
    open_with(.lookahead = 0);
    submit('u', .priority = PH_URGENT, .partitions = 30);
    submit('l', .priority = PH_LOW, .partitions = 2);
    rig_release();
    rig_await(".u");
    rig_await(".l");
    assert_string_equal(rig_order('1'), "uuuuuuuuluuuuuuuuluuuuuuuuuuuuuu");
    rig_close();
}

static void a_batch_fills_by_size_or_by_waiting(void **state)
{
    (void)state;
    open_with(.batch_size = 2, .batch_wait = 1e3);
    submit('a');
    submit('x', .key = 1);
    assert_int_equal(rig_admitted(), 0);
    submit('b');
    rig_await("1a");
    rig_await("1b");
    rig_release();
    submit('u', .priority = PH_URGENT, .key = 2);
    rig_await(".u");
    rig_await(".a");
    assert_true(rig_times('a').in[PH_FILLING] > 0 && rig_times('u').in[PH_FILLING] == 0);
    assert_false(rig_saw("sx"));
    rig_cancel('x');
    rig_await("!x");
    rig_close();

    open_with(.batch_size = 2, .batch_wait = 0.02);
    rig_release();
    submit('a');
    rig_await(".a");
    assert_true(rig_times('a').in[PH_FILLING] + rig_times('a').in[PH_QUEUED] >= 0.02);
    rig_close();
}

static void a_batch_shrinks_to_the_budget(void **state)
{
    (void)state;
    open_with(.batch_size = 4, .budget = 2 * ONE_JOB + WITNESS_BYTES);
    submit('a', .partitions = 4);
    assert_int_equal(rig_admitted(), 2);
    rig_close();
}

static void cancelling_frees_a_job_wherever_it_is(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    submit('a');
    rig_await("1a");
    submit('b');
    submit('c');
    rig_await_ready(2);
    for (const char *job = "cba"; *job; job++) {
        rig_cancel(*job);
        rig_await((char[]){'!', *job, '\0'});
        assert_int_equal(rig_status(*job), PH_CANCELLED);
    }
    assert_int_equal(ph_engine_inspect(rig_engine()).reserved, 0);
    assert_string_equal(rig_order('s'), "ab");
    assert_string_equal(rig_order('p'), "");
    rig_close();
}

static void one_failed_partition_ends_its_job_and_no_other(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    submit('a', .partitions = 2, .fails = true);
    submit('b');
    rig_await("!a");
    assert_int_equal(rig_status('a'), PH_INVALID);
    rig_release();
    rig_await(".b");
    rig_close();
}

static void use_key(char job, unsigned key)
{
    submit(job, .key = key);
    rig_await((char[]){'.', job, '\0'});
}

static void the_least_recently_used_key_is_evicted(void **state)
{
    (void)state;
    open_with(.keeps_keys = true, .budget = ONE_JOB + 2 * KEY_BYTES);
    rig_release();
    assert_int_equal(ph_key_preload(rig_key(0), &(ph_error){""}), PH_OK);
    use_key('a', 1);
    use_key('b', 0);
    use_key('c', 2);
    assert_true(ph_key_is_resident(rig_key(0)) && ph_key_is_resident(rig_key(2)));
    assert_false(ph_key_is_resident(rig_key(1)));
    assert_true(rig_times('a').in[PH_LOADING] > 0 && rig_times('b').in[PH_LOADING] == 0);
    assert_int_equal(ph_engine_inspect(rig_engine()).key_loads, 3);
    rig_close();
}

static void a_key_without_room_is_read_from_its_file(void **state)
{
    (void)state;
    open_with(.keeps_keys = true, .budget = ONE_JOB);
    rig_release();
    assert_int_equal(ph_key_preload(rig_key(0), &(ph_error){""}), PH_OK);
    assert_int_equal(ph_key_preload(rig_key(1), &(ph_error){""}), PH_OK);
    use_key('a', 0);
    assert_int_equal(rig_peak_bytes(), ONE_JOB);
    rig_close();
}

static void a_key_in_use_is_evicted_when_idle(void **state)
{
    (void)state;
    open_with(.keeps_keys = true, .budget = ONE_JOB + KEY_BYTES);
    submit('a');
    rig_await("1a");
    assert_int_equal(ph_key_preload(rig_key(1), &(ph_error){""}), PH_NO_SPACE);
    ph_key_evict(rig_key(0));
    assert_true(ph_key_is_resident(rig_key(0)));
    rig_release();
    rig_await(".a");
    assert_false(ph_key_is_resident(rig_key(0)));
    rig_close();
}

static void *evict_first_key(void *unused)
{
    ph_key_evict(rig_key(0));
    return unused;
}

/* If the lock were held meanwhile, this would never end. */
static void jobs_run_while_a_key_is_unmapped(void **state)
{
    (void)state;
    open_with(.lookahead = 0);
    rig_release();
    assert_int_equal(ph_key_preload(rig_key(0), &(ph_error){""}), PH_OK);
    rig_hold_unmapping(true);
    pthread_t evicting;
    assert_int_equal(pthread_create(&evicting, NULL, evict_first_key, NULL), 0);
    rig_await_unmappings(1);
    use_key('a', 0);
    assert_false(ph_key_is_resident(rig_key(0)));
    rig_hold_unmapping(false);
    pthread_join(evicting, NULL);
    rig_close();
}

static void memory_is_not_reused_until_it_is_unmapped(void **state)
{
    (void)state;
    open_with(.budget = ONE_JOB);
    rig_release();
    assert_int_equal(ph_key_preload(rig_key(0), &(ph_error){""}), PH_OK);
    rig_hold_unmapping(true);
    pthread_t evicting;
    assert_int_equal(pthread_create(&evicting, NULL, evict_first_key, NULL), 0);
    rig_await_unmappings(1);
    submit('a', .key = 1);
    rig_await_ready(1);
    assert_false(rig_saw("1a"));
    rig_hold_unmapping(false);
    rig_await(".a");
    pthread_join(evicting, NULL);
    rig_close();
}

static unsigned below(unsigned short seed[3], unsigned bound)
{
    return (unsigned)nrand48(seed) % bound;
}

/* It has its own thread, because it may wait for a task that was paused while loading the key. */
static void *preload(void *key)
{
    ph_key_preload(key, &(ph_error){""});
    return NULL;
}

static void any_mix_ends_and_stays_within_the_budget(void **state)
{
    (void)state;
    for (unsigned short round = 0; round < 60; round++) {
        unsigned short seed[3] = {round, round, round};
        const uint64_t budget = ONE_JOB + below(seed, 3 * ONE_JOB);
        open_with(.keeps_keys = true, .budget = budget, .lookahead = below(seed, 3),
                  .batch_size = 1 + below(seed, 3), .batch_wait = 1e-3);
        pthread_t preloads[26];
        size_t preload_count = 0;
        for (unsigned job = 'a'; job <= 'z'; job++) {
            submit((char)job, .priority = below(seed, PH_PRIORITY_COUNT),
                   .key = below(seed, RIG_KEYS), .partitions = 1 + below(seed, 3),
                   .fails = below(seed, 9) == 0);
            const char other = (char)('a' + below(seed, job - 'a' + 1));
            rig_step(other, below(seed, 5));
            if (below(seed, 6) == 0)
                rig_cancel(other);
            if (below(seed, 6) == 0)
                assert_int_equal(pthread_create(&preloads[preload_count++], NULL, preload,
                                                rig_key(below(seed, RIG_KEYS))),
                                 0);
        }
        rig_release();
        while (preload_count > 0)
            pthread_join(preloads[--preload_count], NULL);
        for (unsigned job = 'a'; job <= 'z'; job++) {
            while (!rig_saw((char[]){'.', (char)job, '\0'}) &&
                   !rig_saw((char[]){'!', (char)job, '\0'}))
                rig_await_ready(0);
            assert_int_not_equal(ph_fault_of(rig_status((char)job)), PH_MACHINE_FAULT);
        }
        assert_in_range(rig_peak_bytes(), 0, budget);
        rig_close();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(synthesis_overlaps_proving_up_to_the_lookahead),
        cmocka_unit_test(each_device_has_a_proof_and_one_more_prepares),
        cmocka_unit_test(overlapping_proofs_do_not_starve_a_larger_one),
        cmocka_unit_test(beside_devices_the_cpu_keeps_its_own_rules),
        cmocka_unit_test(a_job_waits_for_memory_and_one_that_cannot_fit_is_refused),
        cmocka_unit_test(priorities_order_the_queue),
        cmocka_unit_test(a_higher_priority_pauses_a_proof_within_a_phase),
        cmocka_unit_test(without_room_a_higher_priority_overtakes_at_the_next_partition),
        cmocka_unit_test(a_low_job_does_not_starve),
        cmocka_unit_test(a_batch_fills_by_size_or_by_waiting),
        cmocka_unit_test(a_batch_shrinks_to_the_budget),
        cmocka_unit_test(cancelling_frees_a_job_wherever_it_is),
        cmocka_unit_test(one_failed_partition_ends_its_job_and_no_other),
        cmocka_unit_test(the_least_recently_used_key_is_evicted),
        cmocka_unit_test(a_key_without_room_is_read_from_its_file),
        cmocka_unit_test(a_key_in_use_is_evicted_when_idle),
        cmocka_unit_test(jobs_run_while_a_key_is_unmapped),
        cmocka_unit_test(memory_is_not_reused_until_it_is_unmapped),
        cmocka_unit_test(any_mix_ends_and_stays_within_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
