#include "cli/service/submit.h"

#include "base/json.h"
#include "base/names.h"
#include "base/output.h"
#include "cli/overwrite.h"
#include "filecoin/common/base64.h"
#include "http/client.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CIRCUIT, INPUT, FIRST_OUTPUT };
enum { PROOF, PUBLIC, MOST_OUTPUTS };

typedef struct {
    ph_input input;
    ph_output outputs[MOST_OUTPUTS];
    size_t output_count;
    json_t *job;
} submission;

static const char *or_standard(const char *path, const char *standard)
{
    return path && strcmp(path, "-") == 0 ? standard : path;
}

/* The files are opened before the job is sent, so that a wrong path does not waste a proof. */
static ph_status open_files(submission *s, const char *const *operands, ph_error *error)
{
    const char *paths[1 + MOST_OUTPUTS] = {or_standard(operands[INPUT], "/dev/stdin")};
    s->output_count = operands[FIRST_OUTPUT + PUBLIC] ? 2 : 1;
    for (size_t i = 0; i < s->output_count; i++) {
        const char *path = paths[1 + i] = or_standard(operands[FIRST_OUTPUT + i], "/dev/stdout");
        for (size_t j = 0; j <= i; j++)
            PH_TRY(ph_output_must_spare(path, paths[j], error));
        PH_TRY(ph_check_replaceable(path, PH_FILE_JSON, error));
        PH_TRY(ph_output_open(&s->outputs[i], path, true, error));
    }
    return ph_input_open(&s->input, paths[0], error);
}

static ph_status check_outcome(json_t *job, ph_error *error)
{
    const char *state = json_string_value(json_object_get(job, "state"));
    const char *message = json_string_value(json_object_get(job, "error"));
    const char *code = json_string_value(json_object_get(job, "code"));
    if (state && strcmp(state, "done") == 0 && json_object_get(job, "proof") &&
        json_is_array(json_object_get(job, "public")))
        return PH_OK;
    if (state && strcmp(state, "cancelled") == 0)
        return ph_fail(error, PH_CANCELLED, "the job was cancelled");
    if (!message || !code)
        return ph_fail(error, PH_BAD_INPUT, "the reply is not a proving service's. Check --url.");
    return ph_fail(error, strcmp(code, "unsatisfied") == 0 ? PH_INVALID : PH_BAD_INPUT,
                   "the job failed: %s", message);
}

static ph_status write_json(ph_output *output, json_t *document, ph_error *error)
{
    char *text = NULL;
    PH_TRY(ph_json_print(&text, json_incref(document), error));
    const ph_status status = ph_output_write(output, text, strlen(text), error);
    free(text);
    return status;
}

static ph_status write_binary(ph_output *output, const char *base64, ph_error *error)
{
    if (isatty(output->descriptor))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s is a terminal, and the proof is binary. Name a file, or redirect it.",
                       output->name);
    PH_TRY(ph_check_replaceable(output->name, PH_FILE_UNKNOWN, error));
    size_t size = strlen(base64);
    uint8_t *bytes = (uint8_t *)strdup(base64);
    ph_status status = bytes ? ph_base64_decode(bytes, &size, error) : ph_fail_memory(error);
    if (status == PH_OK)
        status = ph_output_write(output, bytes, size, error);
    free(bytes);
    return status;
}

static ph_status run(submission *s, const ph_service_settings *settings, const char *token,
                     ph_error *error)
{
    if (ph_find_name(PH_PRIORITY_NAMES, PH_PRIORITY_COUNT, settings->client.priority) ==
        PH_PRIORITY_COUNT)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--priority takes low, normal, high or urgent, not \"%s\"",
                       settings->client.priority);
    PH_TRY(open_files(s, settings->operands, error));
    PH_TRY(ph_client_prove(&s->job, &settings->client, token, settings->operands[CIRCUIT],
                           &s->input, error));
    PH_TRY(check_outcome(s->job, error));
    json_t *proof = json_object_get(s->job, "proof");
    PH_TRY(json_is_string(proof) ? write_binary(&s->outputs[PROOF], json_string_value(proof), error)
                                 : write_json(&s->outputs[PROOF], proof, error));
    if (s->output_count > PUBLIC)
        PH_TRY(write_json(&s->outputs[PUBLIC], json_object_get(s->job, "public"), error));
    return ph_output_commit(s->outputs, s->output_count, error);
}

ph_status ph_submit(const ph_service_settings *settings, const char *token, ph_error *error)
{
    submission s = {0};
    const ph_status status = run(&s, settings, token, error);
    json_decref(s.job);
    for (size_t i = 0; i < MOST_OUTPUTS; i++)
        ph_output_close(&s.outputs[i]);
    ph_input_close(&s.input);
    return status;
}
