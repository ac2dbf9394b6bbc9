#include "api/call.h"
#include "api/schemes.h"

#include <stdlib.h>

ph_status ph_open_public_key(proofhouse_key **key, proofhouse_context *context,
                             const ph_scheme *scheme, ph_input *file, const ph_statement *statement,
                             ph_job *job)
{
    ph_key *opened = NULL;
    PH_TRY(ph_key_open(&opened, context->engine, scheme, file, statement, job));
    *key = malloc(sizeof **key);
    if (!*key) {
        ph_key_release(opened);
        return ph_fail_memory(&job->error);
    }
    **key = (proofhouse_key){context, opened};
    return PH_OK;
}

/* An unrecognised file without a key's extension is usually a misplaced argument. It goes to the
 * first scheme, whose reader says what kind of file it is. */
static ph_status find_scheme(const ph_scheme **scheme, const ph_input *file, ph_error *error)
{
    *scheme = ph_scheme_of_key(ph_schemes, file);
    for (const ph_scheme *const *other = ph_schemes; !*scheme && *other; other++) {
        if (ph_has_key_extension(*other, file->name))
            return ph_refuse_unknown_key(file, error);
    }
    *scheme = *scheme ? *scheme : ph_schemes[0];
    return PH_OK;
}

static ph_status open_key(proofhouse_key **key, proofhouse_context *context, proofhouse_input file,
                          ph_call *call)
{
    const ph_scheme *scheme = NULL;
    ph_job_phase(&call->job, "open key");
    PH_TRY(ph_open_public_input(call->inputs, file, &call->job.error));
    PH_TRY(find_scheme(&scheme, call->inputs, &call->job.error));
    return ph_open_public_key(key, context, scheme, call->inputs, NULL, &call->job);
}

proofhouse_status proofhouse_key_open(proofhouse_key **key, proofhouse_context *context,
                                      proofhouse_input file, const proofhouse_monitor *monitor,
                                      proofhouse_error *error)
{
    if (!key)
        return ph_refuse_null("the place for the key", error);
    *key = NULL;
    ph_call call;
    ph_status status = ph_call_begin(&call, context, monitor, NULL, 0);
    if (status == PH_OK)
        status = open_key(key, context, file, &call);
    return ph_call_end(&call, status, error);
}

void proofhouse_key_close(proofhouse_key *key)
{
    if (key)
        ph_key_release(key->key);
    free(key);
}

proofhouse_status proofhouse_export_vk(char **vk_json, const proofhouse_key *key,
                                       proofhouse_error *error)
{
    if (!vk_json)
        return ph_refuse_null("the place for the result", error);
    *vk_json = NULL;
    if (!key)
        return ph_refuse_null("the key", error);
    const ph_key_info *info = ph_key_describe(key->key);
    ph_error cause;
    const ph_status status =
        info->scheme->export_key && !info->scheme->has_binary_proof
            ? ph_export_key_json(vk_json, info->scheme, info->opened, &cause)
            : ph_fail(&cause, PH_BAD_INPUT, "%s is a %s key, which has no verification key in JSON",
                      info->name, info->scheme->name);
    return ph_publish(status, &cause, error);
}
