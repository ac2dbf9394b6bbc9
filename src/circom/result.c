#include "circom/result.h"

#include "circom/json_read.h"

#include <string.h>

/* A proof on BLS12-381 has about 1,100 bytes. */
enum { LONGEST_PROOF = 4096 };

/* All zero when closed. It may not move. */
typedef struct {
    ph_input input;
    ph_snarkjs_json document;
} result_text;

/* Replies hold these texts as they are, so they must be plain JSON. A file may also be UTF-16, and
 * YAJL takes two more characters for blanks than JSON does. */
static ph_status open_text(result_text *out, const char *name, const char *text, size_t size,
                           ph_error *error)
{
    if (size == 0 || !strchr("[{", text[0]) || memchr(text, '\0', size) ||
        memchr(text, '\v', size) || memchr(text, '\f', size))
        return ph_fail(error, PH_INVALID, "%s is not JSON", name);
    PH_TRY(ph_input_borrow(&out->input, name, text, size, error));
    return ph_snarkjs_open(&out->document, &out->input, error);
}

static void close_text(result_text *text)
{
    ph_snarkjs_close(&text->document);
    ph_input_close(&text->input);
}

/* The scan skips unknown fields, but the proof is later parsed whole to put it in a reply. */
static ph_status read_proof(ph_proof *proof, result_text *points, const ph_result *result,
                            const ph_curve *curve, ph_error *error)
{
    if (result->proof_size > LONGEST_PROOF)
        return ph_fail(error, PH_INVALID, "the proof has over %d bytes", LONGEST_PROOF);
    PH_TRY(open_text(points, "the proof", (const char *)result->proof, result->proof_size, error));
    json_t *whole = NULL;
    PH_TRY(ph_json_read(&whole, &points->input, error));
    json_decref(whole);
    return ph_snarkjs_read_proof(proof, &points->document, curve, error);
}

static ph_status read_signals(ph_buffer *values, result_text *signals, const char *text,
                              const ph_verifying_key *key, ph_error *error)
{
    PH_TRY(open_text(signals, "the list of public signals", text, strlen(text), error));
    if (signals->document.outline.list_length != key->public_count)
        return ph_fail(error, PH_INVALID, "it has the wrong number of public signals");
    PH_TRY(ph_buffer_create(values, key->public_count, sizeof(ph_scalar), error));
    return ph_snarkjs_read_public(values->data, &signals->document, key->backend->curve, error);
}

ph_status ph_read_circom_result(ph_proof *proof, ph_buffer *public_values, const ph_result *result,
                                const ph_verifying_key *key, ph_error *error)
{
    result_text points = {0}, signals = {0};
    *public_values = (ph_buffer){0};
    ph_status status = read_proof(proof, &points, result, key->backend->curve, error);
    if (status == PH_OK)
        status = read_signals(public_values, &signals, result->public_json, key, error);
    close_text(&points);
    close_text(&signals);
    if (status != PH_OK)
        ph_buffer_free(public_values);
    return status == PH_BAD_INPUT ? PH_INVALID : status;
}
