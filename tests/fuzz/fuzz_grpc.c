/* The input serves as the body of a Prove, as the values of headers, and as a list of networks. */
#include "grpc/spool.h"
#include "grpc/submission.h"
#include "net/networks.h"
#include "target.h"

#include <stdlib.h>

static void try_submission(const ph_input *message)
{
    ph_error error;
    ph_input_range inner;
    ph_cuzk_submission submission;
    ph_cuzk_digest digest;
    const ph_input_range whole = {message, 0, message->size};
    if (!fuzz_accepted(ph_cuzk_submission_unwrap(&inner, whole, &error), &error) ||
        !fuzz_accepted(ph_cuzk_submission_read(&submission, inner, &error), &error))
        return;
    REQUIRE(submission.request.kind && submission.priority < PH_PRIORITY_COUNT);
    REQUIRE(submission.sector || submission.request.miner);
    REQUIRE(submission.proof_count > 0 && submission.proof_count <= PH_MOST_CUZK_PROOFS);
    for (size_t i = 0; i < submission.proof_count; i++) {
        const ph_input_range proof = submission.proofs[i];
        REQUIRE(proof.offset > inner.offset && proof.size <= inner.size);
        REQUIRE(proof.offset + proof.size <= inner.offset + inner.size);
    }
    for (const char *next = submission.request_id.text; *next; next++)
        REQUIRE(*next >= ' ' && *next <= '~');
    fuzz_accepted(ph_cuzk_submission_digest(&digest, &submission, &error), &error);
    ph_cuzk_submission_free(&submission);
}

/* The body arrives in two pieces. */
static void try_body(const uint8_t *data, size_t size)
{
    ph_error error;
    ph_input message;
    ph_spool spool = {.limit = 1 << 16};
    const size_t first = size % 7;
    if (ph_spool_append(&spool, data, first, &error) == PH_OK &&
        ph_spool_append(&spool, data + first, size - first, &error) == PH_OK &&
        ph_spool_finish(&message, &spool, &error) == PH_OK) {
        REQUIRE(message.size + PH_GRPC_PREFIX_BYTES == size);
        ph_input_close(&message);
    }
    ph_spool_close(&spool);
    /* Mutations seldom keep the length right, so the message is tried whatever its prefix says. */
    const size_t skipped = ph_min(size, PH_GRPC_PREFIX_BYTES);
    REQUIRE(ph_input_borrow(&message, "input", data + skipped, size - skipped, &error) == PH_OK);
    try_submission(&message);
    ph_input_close(&message);
}

static void try_text(const char *text)
{
    ph_error error;
    double seconds = 0;
    if (ph_grpc_parse_timeout(&seconds, text))
        REQUIRE(seconds >= 0 && seconds < 1e8 * 3600);
    if (ph_is_grpc_type(text))
        REQUIRE(strstr(text, "application/grpc") == text);
    ph_networks networks;
    const ph_status status = ph_networks_parse(&networks, text, &error);
    if (status == PH_OK)
        REQUIRE(networks.count > 0 && networks.items[networks.count - 1].bits <= 128);
    else
        REQUIRE(status == PH_BAD_ARGUMENT);
    ph_grpc_message encoded;
    snprintf(error.message, sizeof error.message, "%s", text);
    ph_grpc_encode_message(&encoded, &error);
    for (const char *next = encoded.text; *next; next++)
        REQUIRE(*next >= ' ' && *next <= '~');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    try_body(data, size);
    try_text(text);
    free(text);
    return 0;
}
