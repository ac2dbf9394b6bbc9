#include "jobs/record.h"

#include "base/integer.h"
#include "jobs/problem.h"

#include <math.h>
#include <sodium.h>
#include <time.h>

const char *const PH_JOB_STATE_NAMES[PH_JOB_STATE_COUNT] = {"queued", "running", "done", "failed",
                                                            "cancelled"};

void ph_new_id(char id[PH_ID_LENGTH + 1])
{
    uint8_t bytes[PH_ID_LENGTH / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(id, PH_ID_LENGTH + 1, bytes, sizeof bytes);
}

bool ph_is_id(const char *text)
{
    return strspn(text, "0123456789abcdef") == PH_ID_LENGTH && text[PH_ID_LENGTH] == '\0';
}

double ph_wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void ph_record_use_key(ph_job_record *record, const ph_key *key)
{
    const ph_key_about *about = ph_key_describe(key);
    record->scheme = about->scheme;
    memcpy(record->fingerprint, about->fingerprint, sizeof record->fingerprint);
    record->partitions = about->facts.partitions;
    record->missing = (uint32_t)(ph_power_of_two(record->partitions) - 1);
}

unsigned ph_find_name(const char *const *names, unsigned count, const char *name)
{
    unsigned place = 0;
    while (place < count && strcmp(names[place], name) != 0)
        place++;
    return place;
}

/* The engine reports times when a partition ends, but a wait in the queue is known before that. */
static json_t *present_times(const ph_job_record *record)
{
    ph_times times = record->times;
    if (record->state == PH_JOB_QUEUED)
        times.in[PH_QUEUED] = fmax(0, ph_wall_seconds() - record->accepted_at);
    json_t *seconds = json_object();
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        json_object_set_new(seconds, PH_STAGE_NAMES[stage],
                            json_real(round(times.in[stage] * 1e6) / 1e6));
    return seconds;
}

json_t *ph_record_present(const ph_job_record *record, const ph_proved *parts)
{
    const bool is_done = record->state == PH_JOB_DONE;
    const bool has_failed = record->state == PH_JOB_FAILED;
    json_t *result = is_done ? record->scheme->present(parts, record->partitions) : NULL;
    if (is_done && !result)
        return NULL;
    const char *code = record->is_unsatisfied ? "unsatisfied" : "could_not_prove";
    json_t *document =
        json_pack("{ss so ss ss sO? sO? so? ss? so}", "id", record->id, "circuit",
                  ph_json_message(record->circuit), "priority", PH_PRIORITY_NAMES[record->priority],
                  "state", PH_JOB_STATE_NAMES[record->state], "proof",
                  json_object_get(result, "proof"), "public", json_object_get(result, "public"),
                  "error", has_failed ? ph_json_message(record->failure.message) : NULL, "code",
                  has_failed ? code : NULL, "seconds", present_times(record));
    json_decref(result);
    return document;
}
