#include "base/check.h"
#include "base/integer.h"
#include "farm/message.h"

#include <stdlib.h>

#define REPORT(outcome, times, detail)                                                             \
    ("{\"version\":1,\"fingerprint\":\"f\",\"outcome\":\"" outcome "\",\"times\":" times           \
     ",\"detail\":" detail "}")

/* Farms mix releases, so version 1 must stay readable as it is written here. */
static void a_released_work_item_is_read_and_unknown_members_are_ignored(void **state)
{
    (void)state;
    const char *text = "{\"version\":1,\"circuit\":\"a b.c\",\"fingerprint\":\"f0\",\"later\":[],"
                       "\"kind\":\"json\",\"priority\":\"high\",\"ack_wait\":15,"
                       "\"input\":{\"name\":\"input\",\"size\":5000000000,\"digest\":\"d1\"}}";
    ph_work_item item;
    ph_error error;
    assert_int_equal(ph_decode_work_item(&item, ph_string_text(text), &error), PH_OK);
    assert_string_equal(item.circuit, "a b.c");
    assert_string_equal(item.fingerprint, "f0");
    assert_string_equal(item.kind, "json");
    assert_int_equal(item.partitions, 1);
    assert_string_equal(item.key_digest.text, "");
    assert_int_equal(item.priority, PH_HIGH);
    assert_int_equal(item.input.size, 5000000000);
    assert_string_equal(item.input.digest, "d1");
}

static void released_reports_notes_and_answers_are_read(void **state)
{
    (void)state;
    ph_report report;
    ph_error error;
    const char *proved =
        REPORT("proved", "{\"proving\":2.5}", "{\"proof\":\"00ff\",\"public\":\"[]\"}");
    assert_int_equal(ph_decode_report(&report, ph_string_text(proved), &error), PH_OK);
    assert_int_equal(report.result.proof_size, 2);
    assert_memory_equal(report.result.proof, "\x00\xff", 2);
    assert_true(report.times.in[PH_PROVING] == 2.5);
    ph_result_free(&report.result);
    const char *unsatisfied = REPORT("unsatisfied", "{}", "\"why\"");
    assert_int_equal(ph_decode_report(&report, ph_string_text(unsatisfied), &error), PH_OK);
    assert_int_equal(report.outcome, PH_REPORT_UNSATISFIED);
    assert_string_equal(report.failure.message, "why");
    const char *spilled = REPORT("spilled", "{}", "{\"name\":\"a1\",\"size\":9,\"digest\":\"d\"}");
    assert_int_equal(ph_decode_report(&report, ph_string_text(spilled), &error), PH_OK);
    assert_int_equal(report.spill.size, 9);

    ph_note note;
    const char *claim =
        "{\"note\":\"claim\",\"attempt\":\"a1\",\"alone\":true,\"cause\":\"\",\"version\":1}";
    assert_int_equal(ph_decode_note(&note, ph_string_text(claim), &error), PH_OK);
    assert_true(note.kind == PH_NOTE_CLAIM && !note.is_proven && !note.blames_key);
    ph_answer answer;
    const char *alone = "{\"answer\":\"alone\",\"version\":1}";
    assert_int_equal(ph_decode_answer(&answer, ph_string_text(alone), &error), PH_OK);
    assert_int_equal(answer, PH_ANSWER_ALONE);
}

static void a_proof_and_its_times_survive(void **state)
{
    (void)state;
    uint8_t proof[] = {0, 1, 255};
    char public_json[] = "[\n \"7\"\n]";
    ph_report sent = {.fingerprint = "f",
                      .times.in[PH_PROVING] = 1.5,
                      .result = {proof, sizeof proof, public_json}};
    char *text = ph_encode_report(&sent);
    ph_report read;
    ph_error error;
    assert_int_equal(ph_decode_report(&read, ph_string_text(text), &error), PH_OK);
    assert_int_equal(read.result.proof_size, sizeof proof);
    assert_memory_equal(read.result.proof, proof, sizeof proof);
    assert_string_equal(read.result.public_json, public_json);
    assert_memory_equal(&read.times, &sent.times, sizeof sent.times);
    ph_result_free(&read.result);
    free(text);
}

static void a_cause_that_is_not_utf8_still_arrives(void **state)
{
    (void)state;
    char *text = ph_encode_note(
        &(ph_note){.kind = PH_NOTE_FAULT, .worker = "a1", .cause = {"caf\xe9.zkey"}});
    ph_note note;
    ph_error error;
    assert_int_equal(ph_decode_note(&note, ph_string_text(text), &error), PH_OK);
    assert_int_equal(note.kind, PH_NOTE_FAULT);
    assert_string_equal(note.cause.message, "caf?.zkey");
    free(text);
}

static void malformed_and_newer_messages_are_told_apart(void **state)
{
    (void)state;
    const char *const malformed[] = {
        "",
        "[]",
        "{\"version\":\"1\"}",
        "{\"fingerprint\":\"f\",\"outcome\":\"failed\",\"times\":{},\"detail\":\"\"}",
        REPORT("other", "{}", "\"\""),
        REPORT("failed", "{\"proving\":-1}", "\"\""),
        REPORT("proved", "{}", "{\"proof\":\"abc\",\"public\":\"[]\"}"),
        REPORT("spilled", "{}", "{\"name\":\"*\",\"size\":1,\"digest\":\"d\"}"),
    };
    ph_report report;
    ph_error error;
    ph_text sound = ph_string_text(REPORT("failed", "{}", "\"\""));
    assert_int_equal(ph_decode_report(&report, sound, &error), PH_OK);
    for (size_t i = 0; i < PH_LENGTH(malformed); i++) {
        assert_int_equal(ph_decode_report(&report, ph_string_text(malformed[i]), &error),
                         PH_BAD_INPUT);
        assert_string_equal(error.message, "the worker's result is malformed");
        assert_null(report.result.proof);
    }
    assert_int_equal(ph_decode_report(&report, ph_string_text("{\"version\":2}"), &error),
                     PH_BAD_INPUT);
    assert_non_null(strstr(error.message, "has version 2"));
}

static void a_subject_gives_its_address(void **state)
{
    (void)state;
    ph_address address;
    assert_true(ph_read_address(&address, "farm.work.low.front.job.125"));
    assert_string_equal(ph_work_subject("farm", "low", &address).text,
                        "farm.work.low.front.job.125");
    const char *const wrong[] = {"",       "j.0",     "a.f.j.65536", "a.f.j.-1",
                                 "a.f.j.", "a.f.*.0", "a..j.0"};
    for (size_t i = 0; i < PH_LENGTH(wrong); i++)
        assert_false(ph_read_address(&address, wrong[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_released_work_item_is_read_and_unknown_members_are_ignored),
        cmocka_unit_test(released_reports_notes_and_answers_are_read),
        cmocka_unit_test(a_proof_and_its_times_survive),
        cmocka_unit_test(a_cause_that_is_not_utf8_still_arrives),
        cmocka_unit_test(malformed_and_newer_messages_are_told_apart),
        cmocka_unit_test(a_subject_gives_its_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
