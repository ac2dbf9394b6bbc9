#include "farm/message.h"

#include "base/names.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const OUTCOME_NAMES[PH_OUTCOME_COUNT] = {"proved", "unsatisfied", "failed",
                                                            "spilled"};
static const char *const NOTE_NAMES[PH_NOTE_KIND_COUNT] = {"claim", "fault", "blame", "lost",
                                                           "skip"};
static const char *const ANSWER_NAMES[PH_ANSWER_COUNT] = {"go", "alone", "wait", "drop", "pause"};
const char *const PH_STANDING_NAMES[PH_STANDING_COUNT] = {"able", "paused", "absent", "sick",
                                                          "lacking"};

static const double LONGEST_TIME = 1e9;

char *ph_encode_message(json_t *object)
{
    bool is_whole = json_object_set_new(object, "version", json_integer(PH_FARM_VERSION)) == 0;
    char *text = is_whole ? json_dumps(object, JSON_COMPACT) : NULL;
    json_decref(object);
    return text;
}

typedef bool unpacker(void *out, json_t *object);

static ph_status decode(void *out, unpacker *unpack, const char *what, ph_text text,
                        ph_error *error)
{
    json_t *object = json_loadb((const char *)text.bytes, text.size, JSON_REJECT_DUPLICATES, NULL);
    json_int_t version = json_integer_value(json_object_get(object, "version"));
    bool is_read = version == PH_FARM_VERSION && unpack(out, object);
    json_decref(object);
    if (version > PH_FARM_VERSION)
        return ph_fail(error, PH_BAD_INPUT,
                       "the %s has version %" JSON_INTEGER_FORMAT
                       ", and its reader knows only version %d. Upgrade the reader",
                       what, version, PH_FARM_VERSION);
    return is_read ? PH_OK : ph_fail(error, PH_BAD_INPUT, "the %s is malformed", what);
}

static json_t *pack_payload(const ph_payload *payload)
{
    return json_pack("{ss sI ss}", "name", payload->name, "size", (json_int_t)payload->size,
                     "digest", payload->digest);
}

static bool unpack_payload(ph_payload *payload, json_t *object)
{
    const char *name, *digest;
    json_int_t size;
    if (json_unpack(object, "{ss sI ss}", "name", &name, "size", &size, "digest", &digest) != 0)
        return false;
    payload->size = (uint64_t)size;
    return size >= 0 && ph_copy_token(payload->name, name) &&
           ph_copy_token(payload->digest, digest);
}

ph_subject ph_queue_name(const ph_work_item *item)
{
    const ph_subject variant = ph_name("%s/%s", item->circuit, item->kind);
    uint8_t hash[crypto_generichash_BYTES_MIN];
    char tag[9];
    crypto_generichash(hash, sizeof hash, (const uint8_t *)variant.text, strlen(variant.text), NULL,
                       0);
    return ph_name("%s-%s-%s", item->fingerprint,
                   sodium_bin2hex(tag, sizeof tag, hash, sizeof tag / 2),
                   PH_PRIORITY_NAMES[item->priority]);
}

char *ph_encode_work_item(const ph_work_item *item)
{
    const char *digest = item->key_digest.text;
    return ph_encode_message(json_pack(
        "{ss ss ss* ss si ss so sf sb}", "circuit", item->circuit, "fingerprint", item->fingerprint,
        "key_digest", *digest ? digest : NULL, "kind", item->kind, "partitions",
        (int)item->partitions, "priority", PH_PRIORITY_NAMES[item->priority], "input",
        pack_payload(&item->input), "ack_wait", item->ack_wait, "unserved", item->is_unserved));
}

static bool unpack_work_item(void *out, json_t *object)
{
    ph_work_item *item = out;
    const char *circuit, *fingerprint, *digest = NULL, *kind, *priority;
    json_int_t partitions = 1;
    json_t *input;
    if (json_unpack(object, "{ss ss s?s ss s?I ss so sF}", "circuit", &circuit, "fingerprint",
                    &fingerprint, "key_digest", &digest, "kind", &kind, "partitions", &partitions,
                    "priority", &priority, "input", &input, "ack_wait", &item->ack_wait) != 0 ||
        strlen(circuit) >= sizeof item->circuit || partitions < 1 ||
        partitions > PH_MOST_PARTITIONS)
        return false;
    memcpy(item->circuit, circuit, strlen(circuit) + 1);
    item->partitions = (unsigned)partitions;
    item->is_unserved = json_is_true(json_object_get(object, "unserved"));
    item->priority = ph_find_name(PH_PRIORITY_NAMES, PH_PRIORITY_COUNT, priority);
    return item->priority < PH_PRIORITY_COUNT && item->ack_wait > 0 &&
           item->ack_wait < LONGEST_TIME && ph_copy_token(item->kind, kind) &&
           ph_copy_token(item->fingerprint, fingerprint) &&
           (!digest || ph_copy_token(item->key_digest.text, digest)) &&
           unpack_payload(&item->input, input);
}

ph_status ph_decode_work_item(ph_work_item *item, ph_text text, ph_error *error)
{
    *item = (ph_work_item){0};
    return decode(item, unpack_work_item, "work item", text, error);
}

static json_t *pack_times(const ph_times *times)
{
    json_t *object = json_object();
    for (unsigned stage = 0; stage < PH_STAGE_COUNT; stage++)
        json_object_set_new(object, PH_STAGE_NAMES[stage], json_real(times->in[stage]));
    return object;
}

static bool unpack_times(ph_times *times, const json_t *object)
{
    for (unsigned stage = 0; stage < PH_STAGE_COUNT; stage++) {
        times->in[stage] = json_number_value(json_object_get(object, PH_STAGE_NAMES[stage]));
        if (times->in[stage] < 0 || times->in[stage] > LONGEST_TIME)
            return false;
    }
    return true;
}

static json_t *pack_result(const ph_result *result)
{
    size_t hex_size = 2 * result->proof_size + 1;
    char *hex = malloc(hex_size);
    if (!hex)
        return NULL;
    sodium_bin2hex(hex, hex_size, result->proof, result->proof_size);
    json_t *object = json_pack("{ss ss}", "proof", hex, "public", result->public_json);
    free(hex);
    return object;
}

static bool unpack_result(ph_result *result, json_t *object)
{
    const char *hex, *public_json;
    size_t length;
    if (json_unpack(object, "{ss% ss}", "proof", &hex, &length, "public", &public_json) != 0 ||
        length < 2)
        return false;
    result->proof = malloc(length / 2);
    result->public_json = strdup(public_json);
    return result->proof && result->public_json &&
           !sodium_hex2bin(result->proof, length / 2, hex, length, NULL, &result->proof_size, NULL);
}

char *ph_encode_report(const ph_report *report)
{
    json_t *detail = report->outcome == PH_REPORT_PROVED    ? pack_result(&report->result)
                     : report->outcome == PH_REPORT_SPILLED ? pack_payload(&report->spill)
                                                            : ph_json_text(report->failure.message);
    return ph_encode_message(json_pack(
        "{ss ss ss so so sb}", "outcome", OUTCOME_NAMES[report->outcome], "worker", report->worker,
        "fingerprint", report->fingerprint, "times", pack_times(&report->times), "detail", detail,
        "blames_input", report->blames_input));
}

static bool unpack_report(void *out, json_t *object)
{
    ph_report *report = out;
    const char *outcome, *fingerprint;
    json_t *times, *detail;
    if (json_unpack(object, "{ss ss so so}", "outcome", &outcome, "fingerprint", &fingerprint,
                    "times", &times, "detail", &detail) != 0 ||
        !ph_copy_token(report->fingerprint, fingerprint) || !unpack_times(&report->times, times))
        return false;
    ph_copy_token(report->worker, json_string_value(json_object_get(object, "worker")));
    report->outcome = ph_find_name(OUTCOME_NAMES, PH_OUTCOME_COUNT, outcome);
    if (report->outcome == PH_REPORT_PROVED)
        return unpack_result(&report->result, detail);
    if (report->outcome == PH_REPORT_SPILLED)
        return unpack_payload(&report->spill, detail);
    if (report->outcome == PH_OUTCOME_COUNT || !json_is_string(detail))
        return false;
    report->blames_input = json_is_true(json_object_get(object, "blames_input"));
    ph_error_set(&report->failure, "%s", json_string_value(detail));
    return true;
}

ph_status ph_decode_report(ph_report *report, ph_text text, ph_error *error)
{
    *report = (ph_report){0};
    const ph_status status = decode(report, unpack_report, "worker's result", text, error);
    if (status != PH_OK)
        ph_result_free(&report->result);
    return status;
}

char *ph_encode_note(const ph_note *note)
{
    return ph_encode_message(json_pack("{ss ss sb so sb}", "note", NOTE_NAMES[note->kind],
                                       "attempt", note->worker, "proven", note->is_proven, "cause",
                                       ph_json_text(note->cause.message), "blames_key",
                                       note->blames_key));
}

static bool unpack_note(void *out, json_t *object)
{
    ph_note *note = out;
    const char *kind, *worker, *cause = "";
    if (json_unpack(object, "{ss ss s?s}", "note", &kind, "attempt", &worker, "cause", &cause) != 0)
        return false;
    note->kind = ph_find_name(NOTE_NAMES, PH_NOTE_KIND_COUNT, kind);
    note->is_proven = json_is_true(json_object_get(object, "proven"));
    note->blames_key = json_is_true(json_object_get(object, "blames_key"));
    ph_error_set(&note->cause, "%s", cause);
    return note->kind < PH_NOTE_KIND_COUNT && ph_copy_token(note->worker, worker);
}

ph_status ph_decode_note(ph_note *note, ph_text text, ph_error *error)
{
    *note = (ph_note){0};
    return decode(note, unpack_note, "worker's note", text, error);
}

char *ph_encode_answer(ph_answer answer)
{
    return ph_encode_message(json_pack("{ss}", "answer", ANSWER_NAMES[answer]));
}

static bool unpack_answer(void *out, json_t *object)
{
    ph_answer *answer = out;
    const char *name;
    if (json_unpack(object, "{ss}", "answer", &name) != 0)
        return false;
    *answer = ph_find_name(ANSWER_NAMES, PH_ANSWER_COUNT, name);
    return *answer < PH_ANSWER_COUNT;
}

ph_status ph_decode_answer(ph_answer *answer, ph_text text, ph_error *error)
{
    return decode(answer, unpack_answer, "front's answer", text, error);
}

static bool unpack_heartbeat(void *out, json_t *object)
{
    const char *id, *name, *release;
    double ack_wait;
    const bool is_read =
        json_unpack(object, "{ss ss ss sF s{} s{}}", "id", &id, "name", &name, "release", &release,
                    "ack_wait", &ack_wait, "tasks", "refusals") == 0;
    *(json_t **)out = is_read ? json_incref(object) : NULL;
    return is_read;
}

ph_status ph_decode_heartbeat(json_t **heartbeat, ph_text text, ph_error *error)
{
    return decode(heartbeat, unpack_heartbeat, "worker's heartbeat", text, error);
}
