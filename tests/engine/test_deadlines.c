/* Pausing, standby memory and giving up. No outcome here depends on how fast anything runs. */
#include "base/text.h"
#include "engine/state.h"
#include "rig.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    FOR_MINUTES = 4 * READING_BYTES,
    FOR_SECONDS = KEY_BYTES + READING_BYTES + ONE_JOB,
};

static ph_engine_state inspect(void)
{
    return ph_engine_inspect(rig_engine());
}

static size_t tasks_given_up(void)
{
    return inspect().tasks_given_up;
}

static size_t proofs_begun(void)
{
    return strlen(rig_order('1'));
}

static void stand_by(unsigned key)
{
    assert_int_equal(ph_key_stand_by(rig_key(key), &(ph_error){""}), PH_OK);
}

static void finish(char job, unsigned steps)
{
    rig_step(job, steps);
    rig_await((char[]){'.', job, '\0'});
}

static void a_deadline_takes_every_thread_and_the_paused_proof_loses_nothing(void **state)
{
    (void)state;
    for (unsigned key = MINUTES_KEY; key <= SECONDS_KEY; key++) {
        open_with(.lookahead = 0);
        submit('a', .has_pieces = true);
        rig_await_count(rig_pieces_begun, 2);
        submit('w', .key = key, .holds_synthesis = true);
        rig_release_pieces();
        rig_await("mw");
        rig_step('w', 2);
        rig_await("2w");
        assert_int_equal(rig_pieces_begun(), 2);
        rig_release();
        rig_await(".a");
        assert_int_equal(rig_pieces_begun(), RIG_PIECES);
        assert_int_equal(inspect().preemptions, 1);
        assert_int_equal(tasks_given_up(), 0);
        rig_close();
    }
}

static void a_lower_synthesis_pauses_too_and_has_one_thread(void **state)
{
    (void)state;
    const rig_job higher[] = {{'w', .key = MINUTES_KEY}, {'w', .priority = PH_HIGH}};
    for (size_t i = 0; i < PH_LENGTH(higher); i++) {
        open_with(.lookahead = 1);
        submit('a', .holds_synthesis = true);
        rig_await("ya");
        assert_int_equal(rig_submit(higher[i], &(ph_error){""}), PH_OK);
        rig_await("1w");
        assert_true(rig_is_paused('a'));
        finish('w', 2);
        assert_false(rig_is_paused('a'));
        finish('a', 3);
        assert_string_equal(rig_order('y'), "a");
        assert_false(rig_saw("ma"));
        rig_close();
    }
}

static void only_a_synthesis_with_a_deadline_pauses_a_proof(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    submit('a');
    rig_await("1a");
    submit('u', .priority = PH_URGENT, .holds_synthesis = true);
    rig_await("yu");
    assert_false(rig_is_paused('a'));
    submit('w', .key = MINUTES_KEY, .holds_synthesis = true);
    assert_true(rig_is_paused('a') && rig_is_paused('u'));
    rig_close();
}

static void pauses_nest_and_a_paused_job_can_be_cancelled(void **state)
{
    (void)state;
    open_with(.lookahead = 0);
    submit('a');
    rig_await("1a");
    submit('u', .priority = PH_URGENT);
    rig_await("1u");
    submit('m', .key = MINUTES_KEY);
    rig_await("1m");
    submit('w', .key = SECONDS_KEY);
    rig_await("1w");
    rig_cancel('u');
    rig_await("!u");
    rig_release();
    rig_await(".a");
    assert_string_equal(rig_order('2'), "wma");
    rig_close();
}

static void age_passes_a_priority_but_never_a_deadline(void **state)
{
    (void)state;
    open_with(.lookahead = 0);
    submit('u', .priority = PH_URGENT, .partitions = 9);
    submit('l', .priority = PH_LOW);
    rig_step('u', 2 * 8);
    rig_await("1l");
    submit('v', .priority = PH_URGENT);
    assert_false(rig_is_paused('l') || rig_saw("bv"));
    submit('m', .key = MINUTES_KEY, .priority = PH_LOW, .partitions = 12);
    assert_true(rig_is_paused('l'));
    submit('w', .key = SECONDS_KEY, .priority = PH_URGENT, .partitions = 10);
    rig_release();
    rig_await(".v");
    assert_string_equal(rig_order('2'), "uuuuuuuu"
                                        "wwwwwwwwww"
                                        "mmmmmmmmmmmm"
                                        "luv");
    rig_close();
}

static void a_deadline_never_waits_for_a_batch_to_fill(void **state)
{
    (void)state;
    open_with(.batch_size = 2, .batch_wait = 1e3);
    submit('m', .key = MINUTES_KEY);
    finish('m', 2);
    assert_true(rig_times('m').in[PH_FILLING] == 0);
    rig_close();
}

/* The seal has all the rest of the budget, and its next partition is waiting for more. */
static void open_full_of_seals(void)
{
    open_with(.keeps_keys = true, .lookahead = 1, .budget = FOR_MINUTES + FOR_SECONDS + ONE_JOB);
    stand_by(MINUTES_KEY);
    stand_by(SECONDS_KEY);
    submit('a', .partitions = 2);
    rig_await("1a");
    assert_int_equal(rig_admitted(), 1);
}

static void standby_memory_is_never_lent_to_a_seal(void **state)
{
    (void)state;
    open_full_of_seals();
    assert_int_equal(ph_key_preload(rig_key(1), &(ph_error){""}), PH_NO_SPACE);
    assert_true(ph_key_is_resident(rig_key(SECONDS_KEY)));
    assert_false(ph_key_is_resident(rig_key(0)) || ph_key_is_resident(rig_key(MINUTES_KEY)));
    submit('w', .key = SECONDS_KEY);
    submit('x', .key = SECONDS_KEY);
    finish('w', 2);
    finish('x', 2);
    assert_int_equal(tasks_given_up(), 0);
    assert_int_equal(inspect().key_loads, 1);
    assert_int_equal(inspect().reserved + inspect().set_aside, inspect().budget);
    ph_error error;
    assert_int_equal(rig_submit((rig_job){'b', .partitions = 2, .task_size = 2}, &error),
                     PH_OVER_BUDGET);
    assert_contains(error.message, "kept for proofs with a deadline");
    char limit[128];
    snprintf(limit, sizeof limit, "the limit is %s (%s bytes)",
             ph_format_bytes(inspect().budget).text, PH_COUNT(inspect().budget));
    assert_contains(error.message, limit);
    rig_close();
}

static void *pick_and_hold(void *status)
{
    *(ph_status *)status = rig_pick_key(4, true);
    return NULL;
}

static void an_input_that_may_have_a_deadline_is_read_beside_seals(void **state)
{
    (void)state;
    open_full_of_seals();
    assert_int_equal(rig_check(0, 1), PH_OK);
    assert_int_equal(rig_pick_key(5, false), PH_NO_SPACE);
    assert_int_equal(rig_check(MINUTES_KEY, 4), PH_BAD_INPUT);
    pthread_t readers[2];
    ph_status statuses[2];
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&readers[i], NULL, pick_and_hold, &statuses[i]), 0);
    rig_await("k?");
    assert_int_equal(rig_pick_key(1, false), PH_OK);
    assert_int_equal(rig_check(SECONDS_KEY, 1), PH_BAD_INPUT);
    assert_string_equal(rig_order('k'), "?");
    rig_step('?', 2);
    for (size_t i = 0; i < 2; i++) {
        pthread_join(readers[i], NULL);
        assert_int_equal(statuses[i], PH_OK);
    }
    rig_close();
}

static void an_eviction_ends_the_standby_until_the_next_job(void **state)
{
    (void)state;
    open_with(.keeps_keys = true);
    stand_by(SECONDS_KEY);
    assert_int_equal(inspect().reserved + inspect().set_aside, FOR_SECONDS);
    ph_key_evict(rig_key(SECONDS_KEY));
    assert_int_equal(inspect().reserved + inspect().set_aside, 0);
    submit('w', .key = SECONDS_KEY);
    finish('w', 2);
    assert_int_equal(inspect().reserved + inspect().set_aside, FOR_SECONDS);
    rig_close();
}

static void standby_is_refused_if_the_limit_or_an_accepted_job_needs_the_room(void **state)
{
    (void)state;
    open_with(.keeps_keys = true, .budget = FOR_SECONDS - 1);
    ph_error error;
    assert_int_equal(ph_key_stand_by(rig_key(SECONDS_KEY), &error), PH_NO_SPACE);
    assert_contains(error.message, "set aside, and the limit of");
    assert_int_equal(inspect().reserved + inspect().set_aside, 0);
    rig_close();

    open_with(.keeps_keys = true, .budget = FOR_SECONDS, .batch_size = 2, .batch_wait = 1e3);
    rig_close_key(MINUTES_KEY);
    submit('a');
    assert_int_equal(ph_key_stand_by(rig_key(SECONDS_KEY), &error), PH_NO_SPACE);
    rig_cancel('a');
    rig_await("!a");
    stand_by(SECONDS_KEY);
    rig_close();
}

static void no_standby_makes_another_deadline_impossible(void **state)
{
    (void)state;
    for (uint64_t budget = ONE_JOB; budget < FOR_SECONDS + FOR_MINUTES + 2 * ONE_JOB;
         budget += WITNESS_BYTES) {
        open_with(.keeps_keys = true, .budget = budget);
        ph_key_stand_by(rig_key(SECONDS_KEY), &(ph_error){""});
        ph_key_stand_by(rig_key(MINUTES_KEY), &(ph_error){""});
        rig_release();
        submit('m', .key = MINUTES_KEY);
        rig_await(".m");
        submit('w', .key = SECONDS_KEY);
        rig_await(".w");
        rig_close();
    }
}

static void a_seal_that_gave_up_goes_on_although_another_key_has_been_opened(void **state)
{
    (void)state;
    open_with(.budget = 2 * WITNESS_BYTES + PROVING_BYTES);
    submit('a', .partitions = 2, .task_size = 2);
    rig_await("1a");
    rig_close_key(1);
    rig_open_key(1, 100);
    submit('m', .key = MINUTES_KEY);
    finish('m', 2);
    assert_int_equal(tasks_given_up(), 1);
    finish('a', 2);
    const rig_job another = {.job = 'b', .partitions = 2, .task_size = 2};
    assert_int_equal(rig_submit(another, &(ph_error){""}), PH_OVER_BUDGET);
    rig_close();
}

static void *preload_second_key(void *unused)
{
    ph_key_preload(rig_key(1), &(ph_error){""});
    return unused;
}

static void standby_memory_does_not_wait_for_a_key_to_be_unmapped(void **state)
{
    (void)state;
    open_with(.keeps_keys = true, .budget = FOR_SECONDS + KEY_BYTES);
    rig_close_key(MINUTES_KEY);
    stand_by(SECONDS_KEY);
    assert_int_equal(ph_key_preload(rig_key(0), &(ph_error){""}), PH_OK);
    rig_hold_unmapping(true);
    pthread_t loading;
    assert_int_equal(pthread_create(&loading, NULL, preload_second_key, NULL), 0);
    rig_await_unmappings(1);
    submit('w', .key = SECONDS_KEY);
    finish('w', 2);
    rig_hold_unmapping(false);
    pthread_join(loading, NULL);
    rig_close();
}

/* The seal is proving its second partition, and has synthesised its third. */
static void a_seal_gives_up_no_more_than_it_must(void **state)
{
    (void)state;
    static const struct {
        uint64_t budget;
        unsigned witnesses; /* The size of the task with a deadline. */
        size_t given_up;
        const char *syntheses;
    } cases[] = {
        {2 * ONE_JOB + WITNESS_BYTES, 1, 0, "0+1 1+1 2+1 "},
        {2 * ONE_JOB, 1, 1, "0+1 1+1 2+1 2+1 "},
        {ONE_JOB + WITNESS_BYTES, 1, 1, "0+1 1+1 2+1 1+1 "},
        {ONE_JOB + WITNESS_BYTES, 2, 2, NULL},
    };
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        open_with(.lookahead = 1, .budget = cases[i].budget);
        submit('a', .partitions = 3);
        rig_await_ready(2);
        rig_step('a', 2);
        rig_await_count(proofs_begun, 2);
        rig_await_ready(2);
        const size_t before = strlen("0+1 1+1 "); /* The first two may begin in either order. */
        submit('m', .key = MINUTES_KEY, .partitions = cases[i].witnesses, .task_size = 2);
        finish('m', 2);
        assert_int_equal(tasks_given_up(), cases[i].given_up);
        rig_release();
        rig_await(".a");
        assert_int_equal(strlen(rig_tasks('a')), 4 * (3 + cases[i].given_up));
        if (cases[i].syntheses)
            assert_string_equal(rig_tasks('a') + before, cases[i].syntheses + before);
        for (unsigned k = 0; k < 3; k++)
            assert_int_equal(rig_proofs('a', k), 1);
        assert_in_range(rig_peak_bytes(), 0, cases[i].budget);
        rig_close();
    }
}

/* The rig's keys have no points, so the test plays the thread that makes a key's copies. */
static void a_key_that_is_being_copied_gives_way_before_a_seal(void **state)
{
    (void)state;
    open_with(.keeps_keys = true, .budget = 2 * ONE_JOB + KEY_BYTES);
    ph_engine *engine = rig_engine();
    ph_key *key = rig_key(1);
    assert_int_equal(ph_key_preload(key, &(ph_error){""}), PH_OK);
    submit('a');
    rig_await("1a");
    ph_engine_lock(engine);
    engine->key_being_copied = key;
    engine->borrowers++;
    key->users++;
    engine->copies_bytes = key->copies_bytes = KEY_BYTES;
    engine->reserved += KEY_BYTES;
    ph_engine_unlock(engine);

    submit('m', .key = MINUTES_KEY);
    ph_engine_lock(engine);
    const bool was_asked_to_stop = engine->stops_copying;
    ph_drop_copies(key);
    engine->key_being_copied = NULL;
    engine->borrowers--;
    ph_key_end_use(key);
    ph_reschedule(engine);
    ph_engine_unlock(engine);
    assert_true(was_asked_to_stop);
    finish('m', 2);
    finish('a', 2);
    assert_int_equal(tasks_given_up(), 0);
    assert_false(ph_key_is_resident(key));
    rig_close();
}

static void a_second_deadline_waits_for_the_first_and_costs_the_seal_nothing(void **state)
{
    (void)state;
    open_with(.keeps_keys = true, .lookahead = 1, .budget = 2 * ONE_JOB + KEY_BYTES + FOR_MINUTES);
    submit('a');
    rig_await("1a");
    submit('m', .key = MINUTES_KEY, .partitions = 3);
    finish('m', 6);
    assert_int_equal(tasks_given_up(), 0);
    assert_false(ph_key_is_resident(rig_key(MINUTES_KEY)));
    rig_close();
}

static void recurring_deadlines_leave_a_seal_its_partitions_and_its_place(void **state)
{
    (void)state;
    enum { PARTITIONS = 10 };
    open_with(.lookahead = 0, .budget = ONE_JOB + WITNESS_BYTES);
    submit('a', .partitions = PARTITIONS);
    submit('b');
    for (unsigned k = 0; k < PARTITIONS; k++) {
        const char post = (char)('A' + k);
        rig_await_count(proofs_begun, 3 * k + 1);
        submit(post, .key = MINUTES_KEY);
        finish(post, 2);
        assert_false(rig_saw("sb"));
        rig_step('a', 2);
    }
    finish('b', 2);
    assert_int_equal(tasks_given_up(), PARTITIONS);
    assert_string_equal(rig_order('2'), "AaBaCaDaEaFaGaHaIaJab");
    for (unsigned k = 0; k < PARTITIONS; k++)
        assert_int_equal(rig_proofs('a', k), 1);
    rig_close();
}

static void a_later_seal_does_not_pass_one_that_is_synthesising_again(void **state)
{
    (void)state;
    open_with(.lookahead = 1, .budget = ONE_JOB + WITNESS_BYTES);
    submit('a', .holds_synthesis = true);
    rig_step('a', 1);
    rig_await("1a");
    submit('b');
    rig_await_ready(2);
    submit('m', .key = MINUTES_KEY);
    finish('m', 2);
    assert_int_equal(inspect().reserved, 2 * WITNESS_BYTES);
    rig_release();
    rig_await(".b");
    assert_string_equal(rig_order('2'), "mab");
    rig_close();
}

static void a_result_from_before_giving_up_is_reported_once(void **state)
{
    (void)state;
    open_with(.budget = ONE_JOB + WITNESS_BYTES);
    submit('a', .partitions = 2, .task_size = 2, .reports_early = true);
    rig_step('a', 1);
    rig_await("2a");
    submit('w', .key = SECONDS_KEY);
    finish('w', 2);
    finish('a', 2);
    assert_string_equal(rig_order('r'), "aa");
    assert_string_equal(rig_order('p'), "awa");
    rig_close();
}

static void a_job_that_has_given_up_can_be_cancelled(void **state)
{
    (void)state;
    open_with(.budget = ONE_JOB);
    submit('a');
    rig_await("1a");
    submit('m', .key = MINUTES_KEY);
    rig_await("1m");
    assert_int_equal(rig_queued(), 1);
    rig_cancel('a');
    rig_await("!a");
    assert_int_equal(rig_status('a'), PH_CANCELLED);
    rig_close();
}

static void only_a_deadline_in_seconds_takes_a_device(void **state)
{
    (void)state;
    open_with(.lookahead = 1);
    rig_use_devices(2);
    for (const char *job = "abc"; *job; job++) {
        submit(*job);
        rig_await((char[]){'1', *job, '\0'});
    }
    submit('m', .key = MINUTES_KEY);
    rig_await_ready(4);
    assert_false(rig_saw("1m") || rig_is_paused('a'));
    rig_cancel('m');
    submit('w', .key = SECONDS_KEY);
    rig_await("1w");
    rig_await_count(tasks_given_up, 2);
    finish('a', 2);
    assert_string_equal(rig_order('1'), "abcw");
    rig_release();
    rig_await(".b");
    rig_await(".c");
    assert_string_equal(rig_tasks('a'), "0+1 ");
    rig_close();
}

static unsigned below(unsigned short seed[3], unsigned bound)
{
    return (unsigned)nrand48(seed) % bound;
}

static void disturb(unsigned short seed[3], char job)
{
    rig_step(job, below(seed, 5));
    if (below(seed, 8) == 0)
        rig_cancel(job);
    if (below(seed, 8) == 0)
        ph_key_evict(rig_key(below(seed, RIG_ALL_KEYS)));
    if (below(seed, 4) == 0)
        nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
}

static void any_mix_with_deadlines_ends_and_stays_within_the_budget(void **state)
{
    (void)state;
    for (unsigned short round = 0; round < 60; round++) {
        unsigned short seed[3] = {round, round, round};
        const uint64_t budget = ONE_JOB + below(seed, 4 * ONE_JOB);
        open_with(.keeps_keys = true, .budget = budget, .lookahead = below(seed, 3),
                  .batch_size = 1 + below(seed, 2), .batch_wait = 1e-3);
        rig_use_devices(round % 3 == 0 && budget > 2 * (uint64_t)ONE_JOB ? 2 : 0);
        unsigned partitions[26] = {0};
        for (unsigned i = 0; i < 26; i++) {
            const rig_job job = {(char)('a' + i), .priority = below(seed, PH_PRIORITY_COUNT),
                                 .key = below(seed, i < 4 ? RIG_KEYS : RIG_ALL_KEYS),
                                 .partitions = 1 + below(seed, 3)};
            partitions[i] = rig_submit(job, &(ph_error){""}) == PH_OK ? job.partitions : 0;
            disturb(seed, (char)('a' + below(seed, i + 1)));
        }
        rig_release();
        for (unsigned i = 0; i < 26; i++) {
            const char job = (char)('a' + i);
            while (partitions[i] && !rig_saw((char[]){'.', job, '\0'}) &&
                   !rig_saw((char[]){'!', job, '\0'}))
                rig_await_ready(0);
            assert_true(rig_status(job) == PH_OK || rig_status(job) == PH_CANCELLED);
            for (unsigned k = 0; k < partitions[i] && rig_status(job) == PH_OK; k++)
                assert_int_equal(rig_proofs(job, k), 1);
        }
        assert_in_range(rig_peak_bytes(), 0, budget);
        rig_close();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deadline_takes_every_thread_and_the_paused_proof_loses_nothing),
        cmocka_unit_test(a_lower_synthesis_pauses_too_and_has_one_thread),
        cmocka_unit_test(only_a_synthesis_with_a_deadline_pauses_a_proof),
        cmocka_unit_test(pauses_nest_and_a_paused_job_can_be_cancelled),
        cmocka_unit_test(age_passes_a_priority_but_never_a_deadline),
        cmocka_unit_test(a_deadline_never_waits_for_a_batch_to_fill),
        cmocka_unit_test(standby_memory_is_never_lent_to_a_seal),
        cmocka_unit_test(an_input_that_may_have_a_deadline_is_read_beside_seals),
        cmocka_unit_test(an_eviction_ends_the_standby_until_the_next_job),
        cmocka_unit_test(standby_is_refused_if_the_limit_or_an_accepted_job_needs_the_room),
        cmocka_unit_test(no_standby_makes_another_deadline_impossible),
        cmocka_unit_test(a_seal_that_gave_up_goes_on_although_another_key_has_been_opened),
        cmocka_unit_test(standby_memory_does_not_wait_for_a_key_to_be_unmapped),
        cmocka_unit_test(a_seal_gives_up_no_more_than_it_must),
        cmocka_unit_test(a_key_that_is_being_copied_gives_way_before_a_seal),
        cmocka_unit_test(a_second_deadline_waits_for_the_first_and_costs_the_seal_nothing),
        cmocka_unit_test(recurring_deadlines_leave_a_seal_its_partitions_and_its_place),
        cmocka_unit_test(a_later_seal_does_not_pass_one_that_is_synthesising_again),
        cmocka_unit_test(a_result_from_before_giving_up_is_reported_once),
        cmocka_unit_test(a_job_that_has_given_up_can_be_cancelled),
        cmocka_unit_test(only_a_deadline_in_seconds_takes_a_device),
        cmocka_unit_test(any_mix_with_deadlines_ends_and_stays_within_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
