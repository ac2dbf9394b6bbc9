#include "circom/zkey_prove.h"

#include "circom/zkey_rows.h"

static ph_status explain_failure(const ph_zkey *zkey, const char *name, ph_job *job)
{
    ph_job_phase(job, "check key");
    PH_TRY(ph_zkey_check_points(zkey, job));
    return ph_fail(&job->error, PH_INVALID,
                   "%s does not satisfy the circuit of %s, so there is no proof. `proofhouse check "
                   "CIRCUIT.r1cs WITNESS.wtns` names the failing constraint; if it finds none, the "
                   "key is damaged or for another circuit.",
                   name, zkey->input->name);
}

ph_wtns_shape ph_zkey_witness_shape(const ph_zkey *zkey)
{
    return (ph_wtns_shape){zkey->input->name, zkey->shape.curve, zkey->shape.wire_count};
}

ph_status ph_zkey_prove_values(ph_proof *proof, const ph_scalar *values, const char *name,
                               const ph_zkey *zkey, ph_job *job)
{
    const ph_zkey_assignment assignment = {zkey, values};
    const ph_row_source rows = ph_zkey_rows(&assignment);
    const ph_status status = ph_groth16_prove(
        proof, &zkey->key, ph_scalars_dense(values, zkey->shape.wire_count), &rows, job);
    if (status == PH_UNSAFE_KEY)
        ph_error_prefix(&job->error, "%s is unsafe: ", zkey->input->name);
    return status == PH_INVALID ? explain_failure(zkey, name, job) : status;
}

ph_status ph_zkey_prove(ph_proof *proof, ph_buffer *values, const ph_zkey *zkey,
                        const ph_input *witness, ph_job *job)
{
    ph_job_phase(job, "read witness");
    PH_TRY(ph_wtns_read(values, witness, ph_zkey_witness_shape(zkey), job));
    return ph_zkey_prove_values(proof, values->data, witness->name, zkey, job);
}
