#include "circom/zkey_prove.h"

#include "base/limit.h"
#include "circom/zkey_rows.h"

/* For each thread's block of coefficients, and for each public signal as JSON. */
enum { BYTES_PER_THREAD = 64 << 10, BYTES_PER_SIGNAL = 512 };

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

uint64_t ph_zkey_proving_bytes(const ph_zkey *zkey, const ph_job *job)
{
    return ph_groth16_proving_bytes(&zkey->key, zkey->shape.wire_count, false, job) +
           (uint64_t)ph_job_threads(job) * BYTES_PER_THREAD +
           (uint64_t)zkey->shape.public_count * BYTES_PER_SIGNAL;
}

static uint64_t bytes_with_witness(const void *data, const ph_job *job)
{
    const ph_zkey *zkey = data;
    return ph_buffer_footprint(zkey->shape.wire_count * sizeof(ph_scalar)) +
           ph_zkey_proving_bytes(zkey, job);
}

ph_status ph_zkey_prove(ph_proof *proof, ph_buffer *values, const ph_zkey *zkey,
                        const ph_input *witness, ph_job *job)
{
    PH_TRY(ph_fit_memory(job, bytes_with_witness, zkey));
    ph_job_phase(job, "read witness");
    PH_TRY(ph_wtns_read(values, witness, ph_zkey_witness_shape(zkey), job));
    return ph_zkey_prove_values(proof, values->data, witness->name, zkey, job);
}
