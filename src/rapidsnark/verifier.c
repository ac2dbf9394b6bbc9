#include <rapidsnark/verifier.h>

#include "rapidsnark/reply.h"
#include "rapidsnark/shape.h"

#include <string.h>

static proofhouse_input text_input(const char *name, const char *text)
{
    return proofhouse_bytes(name, text, strlen(text));
}

/* To libproofhouse this makes a proof invalid. To rapidsnark it is an error. */
static bool has_wrong_count(proofhouse_context *context, proofhouse_input vk,
                            proofhouse_input signals)
{
    ph_rs_shape expected;
    ph_rs_shape given;
    return ph_rs_shape_read(&expected, context, vk, NULL) == PROOFHOUSE_OK &&
           ph_rs_shape_read(&given, context, signals, NULL) == PROOFHOUSE_OK &&
           given.public_signals != expected.public_signals;
}

/* libproofhouse's advice on swapped documents gives its own order, which is the reverse of ours. */
static int report_error(ph_rs_message error, proofhouse_error *cause)
{
    char *advice = strstr(cause->message, "The order is ");
    if (advice)
        *advice = '\0';
    return ph_rs_fail(error, VERIFIER_ERROR, "%s%s", cause->message,
                      advice ? "The order is proof, public signals, key." : "");
}

static int verify(proofhouse_context *context, proofhouse_input vk, proofhouse_input signals,
                  proofhouse_input proof, ph_rs_message error)
{
    proofhouse_error cause;
    const proofhouse_status status = proofhouse_verify(context, vk, signals, proof, NULL, &cause);
    if (status == PROOFHOUSE_OK)
        return VERIFIER_VALID_PROOF;
    if (status != PROOFHOUSE_INVALID || has_wrong_count(context, vk, signals))
        return report_error(error, &cause);
    return ph_rs_fail(error, VERIFIER_INVALID_PROOF, "%s", cause.message);
}

int groth16_verify(const char *proof_json, const char *public_json, const char *vk_json,
                   char *error, unsigned long error_capacity)
{
    const ph_rs_message message = {error, error_capacity};
    if (!proof_json || !public_json || !vk_json)
        return ph_rs_fail(message, VERIFIER_ERROR,
                          "the proof, the public signals and the key must not be null");
    /* The work is too brief to repay starting threads. */
    proofhouse_context *context = NULL;
    proofhouse_error cause;
    if (proofhouse_context_create(&context, 1, NULL, &cause) != PROOFHOUSE_OK)
        return report_error(message, &cause);
    const int code = verify(context, text_input("the key", vk_json),
                            text_input("the list of signals", public_json),
                            text_input("the proof", proof_json), message);
    proofhouse_context_destroy(context);
    return code;
}
