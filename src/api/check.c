#include "api/check.h"

#include "api/call.h"
#include "circom/explain.h"
#include "circom/wtns.h"
#include "circom/zkey_compare.h"

enum { CIRCUIT, SUBJECT, SYMBOLS };

static ph_status check_witness(ph_buffer *values, const ph_r1cs *r1cs,
                               const ph_check_request *request, ph_call *call)
{
    ph_job *job = &call->job;
    const ph_input *circuit = &call->inputs[CIRCUIT], *witness = &call->inputs[SUBJECT];
    PH_TRY(ph_wtns_read(values, witness,
                        (ph_wtns_shape){circuit->name, r1cs->curve, r1cs->wire_count}, job));
    ph_job_phase(job, "check");
    const ph_constraint_source source = ph_r1cs_constraints(r1cs);
    const ph_scalar_field *field = call->backends->on_curve[r1cs->curve]->curve->fr;
    uint64_t row = 0;
    const ph_status status = ph_constraints_check(&row, &source, field, values->data, job);
    if (status != PH_INVALID)
        return status;
    if (request->out)
        PH_TRY(ph_explain_constraint(request->out, r1cs, row,
                                     request->symbols ? &call->inputs[SYMBOLS] : NULL,
                                     request->shows_values ? values->data : NULL, job));
    return ph_fail(&job->error, PH_INVALID,
                   "%s does not satisfy %s: constraint %zu is the first to fail, counting from 0",
                   witness->name, circuit->name, (size_t)row);
}

static ph_status check_key(const ph_r1cs *r1cs, ph_call *call)
{
    ph_zkey zkey;
    ph_job_phase(&call->job, "check key");
    PH_TRY(ph_zkey_open(&zkey, &call->inputs[SUBJECT], call->backends, &call->job));
    const ph_status status = ph_zkey_compare(&zkey, r1cs, &call->job);
    ph_zkey_close(&zkey);
    return status;
}

static ph_status check(ph_check_request *request, ph_call *call)
{
    ph_r1cs r1cs;
    ph_file_identity found;
    ph_job_phase(&call->job, "read witness");
    PH_TRY(ph_r1cs_open(&r1cs, &call->inputs[CIRCUIT], &call->job.error));
    PH_TRY(ph_identify_file(&found, &call->inputs[SUBJECT], &call->job.error));
    request->was_key = found.kind == PH_FILE_ZKEY;
    if (request->was_key)
        return check_key(&r1cs, call);
    ph_buffer values = {0};
    const ph_status status = check_witness(&values, &r1cs, request, call);
    ph_buffer_free(&values);
    return status;
}

proofhouse_status ph_check(proofhouse_context *context, proofhouse_input r1cs,
                           proofhouse_input wtns_or_zkey, ph_check_request *request,
                           const proofhouse_monitor *monitor, proofhouse_error *error)
{
    const proofhouse_input inputs[] = {r1cs, wtns_or_zkey, proofhouse_file(request->symbols)};
    ph_call call;
    ph_status status = ph_call_begin(&call, context, monitor, inputs, request->symbols ? 3 : 2);
    if (status == PH_OK)
        status = check(request, &call);
    return ph_call_end(&call, status, error);
}

proofhouse_status proofhouse_check(proofhouse_context *context, proofhouse_input r1cs,
                                   proofhouse_input wtns_or_zkey, const proofhouse_monitor *monitor,
                                   proofhouse_error *error)
{
    return ph_check(context, r1cs, wtns_or_zkey, &(ph_check_request){0}, monitor, error);
}
