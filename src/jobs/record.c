#include "jobs/record.h"

#include "base/clock.h"
#include "base/json.h"

#include <math.h>
#include <sodium.h>
#include <string.h>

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

double ph_record_age(const ph_job_record *record)
{
    return fmax(0, ph_wall_seconds() - record->accepted_at);
}

/* A runner reports times only when a task ends, so a queued job's wait is worked out here. */
static json_t *times_json(const ph_job_record *record)
{
    ph_times times = record->times;
    if (record->state == PH_JOB_QUEUED)
        times.in[PH_QUEUED] = ph_record_age(record);
    json_t *seconds = json_object();
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        json_object_set_new(seconds, PH_STAGE_NAMES[stage],
                            json_real(round(times.in[stage] * 1e6) / 1e6));
    return seconds;
}

json_t *ph_record_json(const ph_job_record *record)
{
    const bool has_failed = record->state == PH_JOB_FAILED;
    return json_pack("{so ss ss so ss? ss? so}", "circuit", ph_json_text(record->circuit),
                     "priority", PH_PRIORITY_NAMES[record->priority], "state",
                     PH_JOB_STATE_NAMES[record->state], "error",
                     has_failed ? ph_json_text(record->failure.message) : json_null(), "code",
                     has_failed ? ph_failure_code(record->is_unsatisfied) : NULL, "fault",
                     record->fault != PH_NO_FAULT ? PH_FAULT_NAMES[record->fault] : NULL, "seconds",
                     times_json(record));
}
