#include "farm/tries.h"

#include "base/check.h"

#include <stdlib.h>

enum { ACK_WAIT = 10 };

static ph_known_worker *roster;
static ph_tries tries;
static unsigned most;
static double now;
static ph_error why;

static int start(void **state)
{
    (void)state;
    ph_tries_free(&tries);
    ph_roster_free(roster);
    roster = NULL;
    most = 3;
    now = 100;
    return 0;
}

/* `tasks` is how many the worker has. The first is the one under test. */
static void hear(const char *id, unsigned tasks, ph_standing standing)
{
    json_t *held = json_object();
    for (unsigned i = 0; i < tasks; i++)
        json_object_set_new(held, ph_name("task%u", i).text, json_false());
    ph_roster_record(&roster,
                     json_pack("{ss ss ss si so s{s{ss ss}}}", "id", id, "name", id, "release", "1",
                               "ack_wait", ACK_WAIT, "tasks", held, "refusals", "queue", "standing",
                               PH_STANDING_NAMES[standing], "cause", "why"),
                     now);
}

static ph_survey survey(void)
{
    return ph_roster_survey(roster, "queue", "task0", tries.tried);
}

static void pass(double seconds)
{
    survey();
    now += seconds;
    ph_roster_update(&roster, 0, now);
}

static ph_answer send_note(ph_note_kind kind, const char *id, bool is_proven)
{
    ph_note note = {.kind = kind, .is_proven = is_proven, .cause = {"the cause"}};
    assert_true(ph_copy_token(note.worker, id));
    if (kind != PH_NOTE_CLAIM)
        ph_tries_record(&tries, &note);
    const ph_survey found = survey();
    return ph_tries_answer(&tries, &note, &found, most);
}

static ph_answer claim(const char *id)
{
    return send_note(PH_NOTE_CLAIM, id, false);
}

static bool has_failed(void)
{
    const ph_survey found = survey();
    return ph_tries_check(&tries, &found, most, &why) != PH_OK;
}

/* Gives the answer to its claim. */
static ph_answer start_and_crash(const char *id, unsigned tasks)
{
    const ph_answer answer = claim(id);
    hear(id, tasks, PH_ABLE);
    pass(ACK_WAIT + 1);
    return answer;
}

static void the_third_crash_fails_the_job_however_long_ago_the_first_was(void **state)
{
    (void)state;
    assert_int_equal(start_and_crash("a", 2), PH_ANSWER_GO);
    pass(1000 * ACK_WAIT);
    assert_int_equal(start_and_crash("b", 1), PH_ANSWER_ALONE);
    assert_false(has_failed());
    assert_int_equal(start_and_crash("c", 1), PH_ANSWER_ALONE);
    assert_int_equal(claim("d"), PH_ANSWER_WAIT);
    assert_true(has_failed());
    assert_string_equal(why.message, "3 workers died while proving this job");
}

static void crashes_beside_other_tasks_never_fail_a_job(void **state)
{
    (void)state;
    most = 1;
    start_and_crash("a", 2);
    assert_int_equal(start_and_crash("b", 2), PH_ANSWER_ALONE);
    assert_false(has_failed());
    start_and_crash("c", 1);
    assert_true(has_failed());
}

static void a_claim_waits_while_another_worker_has_the_task(void **state)
{
    (void)state;
    hear("a", 1, PH_ABLE);
    pass(ACK_WAIT / 2.0);
    assert_int_equal(claim("b"), PH_ANSWER_WAIT);
    hear("a", 0, PH_ABLE);
    assert_int_equal(claim("c"), PH_ANSWER_GO);
    pass(ACK_WAIT);
    pass(1000);
    assert_null(roster);
}

static void silence_counts_only_while_the_front_could_hear(void **state)
{
    (void)state;
    most = 1;
    hear("a", 1, PH_ABLE);
    now += 1000;
    ph_roster_update(&roster, now, now);
    assert_false(has_failed());
    pass(1);
    assert_true(has_failed());
    hear("a", 1, PH_ABLE);
    assert_false(has_failed());
}

static void faults_use_up_tries_once_no_other_worker_can_be_expected(void **state)
{
    (void)state;
    hear("other", 0, PH_ABLE);
    hear("lacking", 0, PH_LACKING);
    send_note(PH_NOTE_FAULT, "a", false);
    assert_int_equal(claim("a"), PH_ANSWER_WAIT);
    pass(ACK_WAIT + 1);
    for (unsigned i = 1; i < most; i++) {
        assert_int_equal(claim("a"), PH_ANSWER_GO);
        send_note(PH_NOTE_FAULT, "a", false);
    }
    assert_false(has_failed());
    assert_int_equal(claim("a"), PH_ANSWER_WAIT);
    pass(PH_REMEMBERED_ACK_WAITS * ACK_WAIT);
    assert_true(has_failed());
    assert_string_equal(why.message, "gave up after 3 tries: the cause");
}

static void a_large_farm_does_not_try_a_bad_job_on_every_worker(void **state)
{
    (void)state;
    hear("other", 0, PH_ABLE);
    for (unsigned i = 0; i < 10; i++)
        send_note(PH_NOTE_FAULT, ph_name("sick%u", i).text, false);
    for (unsigned i = 0; i < most; i++) {
        assert_false(has_failed());
        send_note(PH_NOTE_FAULT, ph_name("sound%u", i).text, true);
    }
    assert_true(has_failed());
}

static void the_input_is_blamed_only_once_no_other_worker_could_try(void **state)
{
    (void)state;
    hear("other", 0, PH_PAUSED);
    for (unsigned i = 0; i < 10; i++)
        assert_int_equal(send_note(PH_NOTE_BLAME, ph_name("a%u", i).text, false), PH_ANSWER_WAIT);
    hear("other", 0, PH_SICK);
    assert_int_equal(send_note(PH_NOTE_BLAME, "b", false), PH_ANSWER_GO);

    hear("other", 0, PH_ABLE);
    ph_roster_suspect(roster, "other", "it is wrong", now);
    assert_int_equal(send_note(PH_NOTE_BLAME, "b", false), PH_ANSWER_GO);
    ph_roster_suspect(roster, "other", NULL, now);

    pass(ACK_WAIT + 1);
    assert_int_equal(send_note(PH_NOTE_BLAME, "b", false), PH_ANSWER_WAIT);
    assert_int_equal(claim("b"), PH_ANSWER_WAIT);
    pass(PH_RESTARTING_ACK_WAITS * ACK_WAIT);
    assert_int_equal(claim("b"), PH_ANSWER_GO);
    assert_int_equal(send_note(PH_NOTE_BLAME, "b", false), PH_ANSWER_GO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_third_crash_fails_the_job_however_long_ago_the_first_was, start),
        cmocka_unit_test_setup(crashes_beside_other_tasks_never_fail_a_job, start),
        cmocka_unit_test_setup(a_claim_waits_while_another_worker_has_the_task, start),
        cmocka_unit_test_setup(silence_counts_only_while_the_front_could_hear, start),
        cmocka_unit_test_setup(faults_use_up_tries_once_no_other_worker_can_be_expected, start),
        cmocka_unit_test_setup(a_large_farm_does_not_try_a_bad_job_on_every_worker, start),
        cmocka_unit_test_setup(the_input_is_blamed_only_once_no_other_worker_could_try, start),
    };
    return cmocka_run_group_tests(tests, NULL, start);
}
