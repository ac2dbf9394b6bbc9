#include "http/job_json.h"

#include "base/clock.h"
#include "base/json.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>

/* A runner reports times only when a task ends, so a queued job's wait is worked out here. */
static json_t *times_json(const ph_job_record *record)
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

json_t *ph_proof_json(const ph_scheme *scheme, const ph_open_result *result)
{
    if (!scheme->has_binary_proof)
        return json_loadb((const char *)result->proof, result->proof_size, 0, NULL);
    const int variant = sodium_base64_VARIANT_ORIGINAL;
    const size_t size = sodium_base64_encoded_len(result->proof_size, variant);
    char *text = malloc(size);
    if (!text)
        return NULL;
    json_t *string =
        json_string(sodium_bin2base64(text, size, result->proof, result->proof_size, variant));
    free(text);
    return string;
}

json_t *ph_job_json(const ph_job_record *record, const ph_open_result *result)
{
    const bool is_done = record->state == PH_JOB_DONE;
    const bool has_failed = record->state == PH_JOB_FAILED;
    const char *code = record->is_unsatisfied ? "unsatisfied" : "could_not_prove";
    return json_pack("{ss so ss ss so so so ss? ss? so}", "id", record->id, "circuit",
                     ph_json_text(record->circuit), "priority", PH_PRIORITY_NAMES[record->priority],
                     "state", PH_JOB_STATE_NAMES[record->state], "proof",
                     is_done ? ph_proof_json(record->scheme, result) : json_null(), "public",
                     json_null(), "error",
                     has_failed ? ph_json_text(record->failure.message) : json_null(), "code",
                     has_failed ? code : NULL, "fault",
                     record->fault != PH_NO_FAULT ? PH_FAULT_NAMES[record->fault] : NULL, "seconds",
                     times_json(record));
}
