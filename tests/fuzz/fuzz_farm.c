/* Any text, as each of the farm's messages and as a subject. What is read can be written, and read
 * again. */
#include "farm/roster.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

static ph_text as_text(const char *text)
{
    REQUIRE(text);
    return (ph_text){(const uint8_t *)text, strlen(text)};
}

static void read_as_work_item(ph_text text)
{
    ph_work_item first, second;
    ph_error error;
    if (!fuzz_accepted(ph_decode_work_item(&first, text, &error), &error))
        return;
    char *again = ph_encode_work_item(&first);
    REQUIRE(ph_decode_work_item(&second, as_text(again), &error) == PH_OK);
    REQUIRE(strcmp(first.circuit, second.circuit) == 0 && first.input.size == second.input.size);
    free(again);
}

static void read_as_report(ph_text text)
{
    ph_report first, second;
    ph_error error;
    if (fuzz_accepted(ph_decode_report(&first, text, &error), &error)) {
        char *again = ph_encode_report(&first);
        REQUIRE(ph_decode_report(&second, as_text(again), &error) == PH_OK);
        REQUIRE(first.outcome == second.outcome);
        REQUIRE(first.result.proof_size == second.result.proof_size);
        ph_result_free(&second.result);
        ph_result_free(&first.result);
        free(again);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_text text = {data, size};
    read_as_work_item(text);
    read_as_report(text);
    ph_note note;
    ph_answer answer;
    ph_error error;
    if (fuzz_accepted(ph_decode_note(&note, text, &error), &error))
        REQUIRE(note.kind < PH_NOTE_KIND_COUNT && ph_is_token(note.worker));
    if (fuzz_accepted(ph_decode_answer(&answer, text, &error), &error))
        REQUIRE(answer < PH_ANSWER_COUNT);

    json_t *heartbeat;
    if (fuzz_accepted(ph_decode_heartbeat(&heartbeat, text, &error), &error)) {
        ph_known_worker *roster = NULL;
        ph_roster_record(&roster, heartbeat, 0);
        REQUIRE(ph_roster_survey(roster, "queue", "front.job.0", NULL).live == 1);
        json_decref(ph_roster_list(roster, 0));
        ph_roster_update(&roster, 0, 1);
        ph_roster_free(roster);
    }
    char *subject = strndup((const char *)data, size);
    ph_address address;
    if (ph_read_address(&address, subject))
        REQUIRE(address.partition < PH_MOST_PARTITIONS && ph_is_token(address.job));
    free(subject);
    return 0;
}
