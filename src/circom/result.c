#include "circom/result.h"

#include "circom/json_read.h"

#include <string.h>

/* Replies hold these texts as they are, so they must be plain JSON. A file may also be UTF-16. */
static ph_status open_text(ph_snarkjs_json *document, const char *name, const char *text,
                           size_t size, ph_error *error)
{
    *document = (ph_snarkjs_json){0};
    if (size == 0 || !strchr("[{", text[0]) || memchr(text, '\0', size))
        return ph_fail(error, PH_INVALID, "%s is not JSON", name);
    ph_input input;
    PH_TRY(ph_input_borrow(&input, name, text, size, error));
    const ph_status status = ph_snarkjs_open(document, &input, error);
    document->name = name;
    ph_input_close(&input);
    return status;
}

ph_status ph_read_circom_result(ph_proof *proof, ph_buffer *public_values, const ph_result *result,
                                const ph_verifying_key *key, ph_error *error)
{
    const ph_curve *curve = key->backend->curve;
    ph_snarkjs_json points, signals = {0};
    *public_values = (ph_buffer){0};
    ph_status status =
        open_text(&points, "the proof", (const char *)result->proof, result->proof_size, error);
    if (status == PH_OK)
        status = ph_snarkjs_read_proof(proof, &points, curve, error);
    if (status == PH_OK)
        status = open_text(&signals, "the list of public signals", result->public_json,
                           strlen(result->public_json), error);
    if (status == PH_OK)
        status = ph_snarkjs_read_public(public_values, &signals, curve, error);
    if (status == PH_OK && public_values->size != key->public_count * sizeof(ph_scalar))
        status = ph_fail(error, PH_INVALID, "it has the wrong number of public signals");
    ph_snarkjs_close(&points);
    ph_snarkjs_close(&signals);
    if (status != PH_OK)
        ph_buffer_free(public_values);
    return status == PH_BAD_INPUT ? PH_INVALID : status;
}
