#include "http/job_json.h"

#include <sodium.h>
#include <stdlib.h>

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
    json_t *described = ph_record_json(record);
    json_t *job =
        json_pack("{ss ss so sn}", "id", record->id, "fingerprint", record->fingerprint, "proof",
                  is_done ? ph_proof_json(record->scheme, result) : json_null(), "public");
    if (json_object_update(job, described) != 0) {
        json_decref(job);
        job = NULL;
    }
    json_decref(described);
    return job;
}
