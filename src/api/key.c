#include "api/call.h"
#include "circom/json_write.h"
#include "circom/zkey_prove.h"

#include <stdlib.h>

struct proofhouse_key {
    proofhouse_context *context;
    ph_input input;
    ph_zkey zkey;
};

static ph_status open_key(proofhouse_key **key, proofhouse_context *context, proofhouse_input zkey,
                          ph_job *job)
{
    *key = calloc(1, sizeof **key);
    if (!*key)
        return ph_fail_memory(&job->error);
    (*key)->context = context;
    ph_job_phase(job, "open key");
    PH_TRY(ph_open_public_input(&(*key)->input, zkey, &job->error));
    return ph_zkey_open(&(*key)->zkey, &(*key)->input, &context->backends, job);
}

proofhouse_status proofhouse_key_open(proofhouse_key **key, proofhouse_context *context,
                                      proofhouse_input zkey, const proofhouse_monitor *monitor,
                                      proofhouse_error *error)
{
    if (!key)
        return ph_refuse_null("the place for the key", error);
    *key = NULL;
    ph_call call;
    ph_status status = ph_call_begin(&call, context, monitor, NULL, 0);
    if (status == PH_OK)
        status = open_key(key, context, zkey, &call.job);
    if (status != PH_OK) {
        proofhouse_key_close(*key);
        *key = NULL;
    }
    return ph_call_end(&call, status, error);
}

void proofhouse_key_close(proofhouse_key *key)
{
    if (!key)
        return;
    ph_zkey_close(&key->zkey);
    ph_input_close(&key->input);
    free(key);
}

static ph_status prove(char **proof_json, char **public_json, ph_buffer *values,
                       const ph_zkey *zkey, ph_call *call)
{
    const ph_verifying_key *key = &zkey->key.verifying;
    ph_error *error = &call->job.error;
    ph_proof proof;
    PH_TRY(ph_zkey_prove(&proof, values, zkey, &call->inputs[0], &call->job));
    PH_TRY(ph_json_write_proof(proof_json, &proof, key->backend->curve, error));
    return ph_json_write_public(public_json, (const ph_scalar *)values->data + 1, key->public_count,
                                error);
}

proofhouse_status proofhouse_prove(char **proof_json, char **public_json, const proofhouse_key *key,
                                   proofhouse_input wtns, const proofhouse_monitor *monitor,
                                   proofhouse_error *error)
{
    if (proof_json)
        *proof_json = NULL;
    if (public_json)
        *public_json = NULL;
    if (!key || !proof_json || !public_json)
        return ph_refuse_null(key ? "the places for the results" : "the key", error);
    ph_call call;
    ph_buffer values = {0};
    ph_status status = ph_call_begin(&call, key->context, monitor, &wtns, 1);
    if (status == PH_OK)
        status = prove(proof_json, public_json, &values, &key->zkey, &call);
    ph_buffer_free(&values);
    if (status != PH_OK) {
        free(*proof_json);
        *proof_json = NULL;
    }
    return ph_call_end(&call, status, error);
}

proofhouse_status proofhouse_export_vk(char **vk_json, const proofhouse_key *key,
                                       proofhouse_error *error)
{
    if (!vk_json)
        return ph_refuse_null("the place for the result", error);
    *vk_json = NULL;
    if (!key)
        return ph_refuse_null("the key", error);
    ph_error cause;
    return ph_publish(ph_json_write_key(vk_json, &key->zkey.key.verifying, &cause), &cause, error);
}
