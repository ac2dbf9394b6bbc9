#include "api/call.h"
#include "circom/zkey_setup.h"

static ph_status set_up(ph_output *output, const char *path, bool replace, ph_call *call)
{
    ph_job *job = &call->job;
    const ph_input *circuit = &call->inputs[0];
    ph_r1cs r1cs;
    ph_job_phase(job, "read circuit");
    PH_TRY(ph_r1cs_open(&r1cs, circuit, &job->error));
    if (circuit->has_descriptor)
        PH_TRY(ph_output_must_spare(path, circuit->name, &job->error));
    PH_TRY(ph_output_open(output, path, replace, &job->error));
    PH_TRY(ph_zkey_setup(output, &r1cs, call->backends, job));
    ph_job_phase(job, "sync");
    PH_TRY(ph_output_sync(output, &job->error));
    PH_TRY(ph_job_poll(job));
    return ph_output_commit(output, 1, &job->error);
}

proofhouse_status proofhouse_setup(proofhouse_context *context, proofhouse_input r1cs,
                                   const char *zkey_path, bool replace,
                                   const proofhouse_monitor *monitor, proofhouse_error *error)
{
    if (!zkey_path)
        return ph_refuse_null("the key's path", error);
    ph_output output = {0};
    ph_call call;
    ph_status status = ph_call_begin(&call, context, monitor, &r1cs, 1);
    if (status == PH_OK)
        status = set_up(&output, zkey_path, replace, &call);
    ph_output_close(&output);
    return ph_call_end(&call, status, error);
}
