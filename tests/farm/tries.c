#include "farm/tries.h"
#include "base/check.h"

static ph_tries tries;
static ph_tries_rules rules;
static ph_error why;

static int start(void **state)
{
    (void)state;
    ph_tries_free(&tries);
    rules = (ph_tries_rules){.tries = 3, .ack_wait = 10, .now = 100};
    return 0;
}

static ph_answer send_note(ph_note_kind kind, const char *attempt, bool is_alone)
{
    ph_note note = {.kind = kind, .is_alone = is_alone, .cause = {"the cause"}};
    assert_true(ph_copy_token(note.attempt, attempt));
    return ph_tries_record(&tries, &note, &rules);
}

static bool has_failed(void)
{
    return ph_tries_check(&tries, &rules, &why) != PH_OK;
}

/* Gives the answer to its claim. */
static ph_answer start_and_crash(const char *attempt, bool is_alone)
{
    ph_answer answer = send_note(PH_NOTE_CLAIM, attempt, false);
    send_note(PH_NOTE_HOLD, attempt, is_alone);
    rules.now += 11;
    return answer;
}

static void the_third_crash_fails_the_job_and_no_fourth_worker_gets_it(void **state)
{
    (void)state;
    assert_int_equal(start_and_crash("a", false), PH_ANSWER_GO);
    assert_int_equal(start_and_crash("b", true), PH_ANSWER_ALONE);
    assert_false(has_failed());
    assert_int_equal(start_and_crash("c", true), PH_ANSWER_ALONE);
    assert_int_equal(send_note(PH_NOTE_CLAIM, "d", false), PH_ANSWER_WAIT);
    assert_true(has_failed());
    assert_string_equal(why.message, "3 workers died while proving this job");
}

static void crashes_beside_other_tasks_never_fail_a_job(void **state)
{
    (void)state;
    rules.tries = 1;
    start_and_crash("a", false);
    assert_int_equal(start_and_crash("b", false), PH_ANSWER_ALONE);
    assert_false(has_failed());
    start_and_crash("c", true);
    assert_true(has_failed());
}

static void a_claim_waits_while_another_worker_is_heard(void **state)
{
    (void)state;
    send_note(PH_NOTE_HOLD, "a", true);
    rules.now += 5;
    assert_int_equal(send_note(PH_NOTE_CLAIM, "b", false), PH_ANSWER_WAIT);
    send_note(PH_NOTE_RELEASE, "a", false);
    rules.now += 1000;
    assert_int_equal(send_note(PH_NOTE_CLAIM, "c", false), PH_ANSWER_GO);
}

static void silence_counts_only_while_the_front_could_hear(void **state)
{
    (void)state;
    rules.tries = 1;
    send_note(PH_NOTE_HOLD, "a", true);
    rules.connected_since = rules.now += 1000;
    assert_false(has_failed());
    rules.now += 11;
    assert_true(has_failed());
    send_note(PH_NOTE_HOLD, "a", true);
    assert_false(has_failed());
}

static void faults_use_up_tries_and_give_their_cause(void **state)
{
    (void)state;
    for (unsigned i = 0; i < rules.tries; i++) {
        assert_false(has_failed());
        assert_int_equal(send_note(PH_NOTE_CLAIM, "a", false), PH_ANSWER_GO);
        send_note(PH_NOTE_FAULT, "a", false);
    }
    assert_true(has_failed());
    assert_string_equal(why.message, "gave up after 3 tries: the cause");
}

static void declines_fail_a_job_only_if_no_worker_is_able(void **state)
{
    (void)state;
    for (int i = 0; i < 10; i++) {
        send_note(PH_NOTE_DECLINE, "a", false);
        assert_false(has_failed());
        send_note(PH_NOTE_ABLE, "b", false);
        rules.now += 20;
    }
    send_note(PH_NOTE_DECLINE, "a", false);
    rules.now += 30;
    assert_false(has_failed());
    send_note(PH_NOTE_DECLINE, "a", false);
    assert_true(has_failed());
    assert_string_equal(why.message, "no worker can prove this job: the cause");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_third_crash_fails_the_job_and_no_fourth_worker_gets_it, start),
        cmocka_unit_test_setup(crashes_beside_other_tasks_never_fail_a_job, start),
        cmocka_unit_test_setup(a_claim_waits_while_another_worker_is_heard, start),
        cmocka_unit_test_setup(silence_counts_only_while_the_front_could_hear, start),
        cmocka_unit_test_setup(faults_use_up_tries_and_give_their_cause, start),
        cmocka_unit_test_setup(declines_fail_a_job_only_if_no_worker_is_able, start),
    };
    return cmocka_run_group_tests(tests, NULL, start);
}
