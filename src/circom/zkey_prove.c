#include "circom/zkey_prove.h"

#include "circom/wtns.h"
#include "circom/zkey_rows.h"

static ph_status explain_failure(const ph_zkey *zkey, const ph_input *witness, ph_job *job)
{
    ph_job_phase(job, "check key");
    PH_TRY(ph_zkey_check_points(zkey, job));
    return ph_fail(&job->error, PH_INVALID,
                   "%s does not satisfy the circuit of %s, so there is no proof. `proofhouse check "
                   "CIRCUIT.r1cs WITNESS.wtns` names the failing constraint; if it finds none, the "
                   "key is damaged or for another circuit.",
                   witness->name, zkey->input->name);
}

ph_status ph_zkey_prove(ph_proof *proof, ph_buffer *values, const ph_zkey *zkey,
                        const ph_input *witness, ph_job *job)
{
    const ph_wtns_shape shape = {zkey->input->name, zkey->shape.curve, zkey->shape.wire_count};
    ph_job_phase(job, "read witness");
    PH_TRY(ph_wtns_read(values, witness, shape, job));
    const ph_zkey_assignment assignment = {zkey, values->data};
    const ph_row_source rows = ph_zkey_rows(&assignment);
    const ph_status status = ph_groth16_prove(
        proof, &zkey->key, ph_scalars_dense(values->data, shape.wire_count), &rows, job);
    if (status == PH_UNSAFE_KEY)
        ph_error_prefix(&job->error, "%s is unsafe: ", zkey->input->name);
    return status == PH_INVALID ? explain_failure(zkey, witness, job) : status;
}
