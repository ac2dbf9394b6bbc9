#include "api/call.h"
#include "base/text.h"
#include "circom/json_read.h"

enum { KEY, PUBLIC, PROOF, DOCUMENT_COUNT };

typedef struct {
    ph_snarkjs_json documents[DOCUMENT_COUNT];
    ph_verifying_key key;
    ph_buffer public_values;
} claim;

/* Files in the wrong place are no verdict, so all three kinds are checked first. */
static ph_status open_documents(claim *c, ph_call *call)
{
    static const ph_snarkjs_kind kinds[] = {PH_SNARKJS_KEY, PH_SNARKJS_PUBLIC, PH_SNARKJS_PROOF};
    for (size_t i = 0; i < DOCUMENT_COUNT; i++) {
        PH_TRY(ph_snarkjs_open(&c->documents[i], &call->inputs[i], &call->job.error));
        PH_TRY(ph_snarkjs_expect(&c->documents[i], kinds[i], &call->job.error));
    }
    return PH_OK;
}

static ph_status verify(claim *c, ph_call *call)
{
    ph_job *job = &call->job;
    const ph_snarkjs_json *documents = c->documents;
    ph_job_phase(job, "read");
    PH_TRY(open_documents(c, call));
    PH_TRY(ph_snarkjs_read_key(&c->key, &documents[KEY], call->backends, job));
    const ph_curve *curve = c->key.backend->curve;
    ph_proof proof;
    PH_TRY(ph_snarkjs_read_proof(&proof, &documents[PROOF], curve, &job->error));
    const size_t count = documents[PUBLIC].outline.list_length;
    /* A list of the wrong length is still checked, because a malformed one gives no verdict. */
    if (count == c->key.public_count)
        PH_TRY(ph_buffer_create(&c->public_values, count, sizeof(ph_scalar), &job->error));
    PH_TRY(ph_snarkjs_read_public(c->public_values.data, &documents[PUBLIC], curve, &job->error));
    if (count != c->key.public_count)
        return ph_fail(&job->error, PH_INVALID, "%s has %s public signal%s, but %s expects %s",
                       documents[PUBLIC].name, PH_COUNT(count), PH_PLURAL(count),
                       documents[KEY].name, PH_COUNT(c->key.public_count));

    ph_job_phase(job, "verify");
    const ph_status status =
        ph_groth16_verify(&c->key, &proof, ph_scalars_dense(c->public_values.data, count), job);
    if (status == PH_INVALID)
        ph_error_prefix(&job->error, "%s does not prove %s under %s: ", documents[PROOF].name,
                        documents[PUBLIC].name, documents[KEY].name);
    return status;
}

proofhouse_status proofhouse_verify(proofhouse_context *context, proofhouse_input vk_json,
                                    proofhouse_input public_json, proofhouse_input proof_json,
                                    const proofhouse_monitor *monitor, proofhouse_error *error)
{
    const proofhouse_input inputs[DOCUMENT_COUNT] = {vk_json, public_json, proof_json};
    claim c = {0};
    ph_call call;
    ph_status status = ph_call_begin(&call, context, monitor, inputs, DOCUMENT_COUNT);
    if (status == PH_OK)
        status = verify(&c, &call);
    if (status == PH_INVALID)
        ph_error_prefix(&call.job.error, "invalid proof: ");
    ph_buffer_free(&c.public_values);
    ph_verifying_key_free(&c.key);
    for (size_t i = 0; i < DOCUMENT_COUNT; i++)
        ph_snarkjs_close(&c.documents[i]);
    return ph_call_end(&call, status, error);
}
