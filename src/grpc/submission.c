#include "grpc/submission.h"

#include "base/integer.h"
#include "base/text.h"
#include "filecoin/kinds.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

/* Field 3, sector_size, is not read. Some of Curio's calls omit it, and cuzk-bench always gives
 * 32 GiB. */
enum {
    REQUEST_ID = 1,
    PROOF_KIND = 2,
    REGISTERED_PROOF = 4,
    PRIORITY = 5,
    VANILLA_PROOF = 10,
    VANILLA_PROOFS = 11,
    SECTOR_NUMBER = 20,
    MINER_ID = 21,
    RANDOMNESS = 22,
    PARTITION_INDEX = 23,
    COMM_R_OLD = 30,
    COMM_R_NEW = 31,
    COMM_D_NEW = 32,
};

typedef struct {
    ph_cuzk_submission *submission;
    uint64_t priority;
    ph_input_range single_proof;
} reading;

static ph_status read_32_bytes(ph_request_bytes *value, const ph_proto_field *field,
                               const char *name, ph_error *error)
{
    ph_input_range range;
    PH_TRY(ph_proto_bytes(&range, field, name, error));
    value->is_given = range.size > 0;
    if (value->is_given && range.size != sizeof value->bytes)
        return ph_fail(error, PH_BAD_INPUT, "%s has %s byte%s, and must have 32", name,
                       PH_COUNT(range.size), PH_PLURAL(range.size));
    return ph_input_read(range.input, value->bytes, range.offset, range.size, error);
}

static ph_status read_kind(ph_cuzk_submission *submission, const ph_proto_field *field,
                           ph_error *error)
{
    uint64_t number = 0;
    PH_TRY(ph_proto_integer(&number, field, "proof_kind", error));
    if (number > PH_CUZK_KIND_COUNT)
        return ph_fail(error, PH_BAD_INPUT, "proof_kind is %" PRId64 ", and must be from 1 to %d",
                       (int64_t)number, PH_CUZK_KIND_COUNT);
    submission->kind = number > 0 ? &ph_cuzk_kinds[number - 1] : NULL;
    return PH_OK;
}

static ph_status add_proof(ph_cuzk_submission *submission, const ph_proto_field *field,
                           ph_error *error)
{
    if (submission->proof_count == PH_MOST_CUZK_PROOFS)
        return ph_fail(error, PH_BAD_INPUT, "there may be at most %s vanilla_proofs",
                       PH_COUNT(PH_MOST_CUZK_PROOFS));
    return ph_proto_bytes(&submission->proofs[submission->proof_count++], field, "vanilla_proofs",
                          error);
}

static ph_status take_field(void *user, const ph_proto_field *field, ph_error *error)
{
    reading *read = user;
    ph_filecoin_request *request = &read->submission->request;
    switch (field->number) {
    case REQUEST_ID:
        return ph_proto_string(&read->submission->request_id, field, "request_id", error);
    case PROOF_KIND:
        return read_kind(read->submission, field, error);
    case REGISTERED_PROOF:
        return ph_proto_integer(&request->registered_proof, field, "registered_proof", error);
    case PRIORITY:
        return ph_proto_integer(&read->priority, field, "priority", error);
    case VANILLA_PROOF:
        return ph_proto_bytes(&read->single_proof, field, "vanilla_proof", error);
    case VANILLA_PROOFS:
        return add_proof(read->submission, field, error);
    case SECTOR_NUMBER:
        return ph_proto_integer(&request->sector_number, field, "sector_number", error);
    case MINER_ID:
        return ph_proto_integer(&request->miner, field, "miner_id", error);
    case RANDOMNESS:
        return read_32_bytes(&request->randomness, field, "randomness", error);
    case PARTITION_INDEX:
        return ph_proto_integer(&request->partition_index, field, "partition_index", error);
    case COMM_R_OLD:
        return read_32_bytes(&request->comm_r_old, field, "comm_r_old", error);
    case COMM_R_NEW:
        return read_32_bytes(&request->comm_r_new, field, "comm_r_new", error);
    case COMM_D_NEW:
        return read_32_bytes(&request->comm_d_new, field, "comm_d_new", error);
    default:
        return PH_OK;
    }
}

/* cuzk counts from 1, through low, normal, high and critical. */
static ph_status set_priority(ph_cuzk_submission *submission, uint64_t number, ph_error *error)
{
    static const ph_priority PRIORITIES[] = {PH_LOW, PH_NORMAL, PH_HIGH, PH_URGENT};
    if (number > PH_LENGTH(PRIORITIES))
        return ph_fail(error, PH_BAD_INPUT, "priority is %" PRId64 ", and must be from 0 to %zu",
                       (int64_t)number, PH_LENGTH(PRIORITIES));
    submission->priority = number > 0 ? PRIORITIES[number - 1] : submission->kind->priority;
    return PH_OK;
}

/* As in cuzk, a kind that takes a list also takes a list of one in vanilla_proof. */
static ph_status set_proofs(ph_cuzk_submission *submission, ph_input_range single, ph_error *error)
{
    const bool is_porep = submission->kind == &ph_cuzk_kinds[PH_CUZK_POREP];
    if (!is_porep && submission->proof_count > 0)
        return PH_OK;
    if (single.size == 0)
        return ph_fail(error, PH_BAD_INPUT, "%s is empty",
                       is_porep ? "vanilla_proof" : "vanilla_proofs");
    submission->proofs[0] = single;
    submission->proof_count = 1;
    return PH_OK;
}

static ph_status read_submission(ph_cuzk_submission *submission, ph_input_range message,
                                 ph_error *error)
{
    reading read = {.submission = submission};
    PH_TRY(ph_proto_read(message, take_field, &read, error));
    const ph_cuzk_kind *kind = submission->kind;
    ph_filecoin_request *request = &submission->request;
    if (!kind)
        return ph_fail(error, PH_BAD_INPUT, "proof_kind is missing");
    PH_TRY(ph_filecoin_kind_parse(&request->kind, kind->name, error));
    PH_TRY(set_priority(submission, read.priority, error));
    PH_TRY(set_proofs(submission, read.single_proof, error));
    /* proto3 leaves out the number of sector 0. */
    request->has_sector_number = !ph_cuzk_is_post(kind);
    if (kind != &ph_cuzk_kinds[PH_CUZK_POREP])
        return ph_request_sector(&submission->sector, request, kind->types, kind->type_count,
                                 error);
    if (request->miner == 0)
        return ph_fail(error, PH_BAD_INPUT,
                       "miner_id is missing, and a PoRep cannot be checked without it");
    return PH_OK;
}

ph_status ph_cuzk_submission_read(ph_cuzk_submission *submission, ph_input_range message,
                                  ph_error *error)
{
    *submission =
        (ph_cuzk_submission){.proofs = malloc(PH_MOST_CUZK_PROOFS * sizeof(ph_input_range))};
    const ph_status status =
        submission->proofs ? read_submission(submission, message, error) : ph_fail_memory(error);
    if (status != PH_OK)
        ph_cuzk_submission_free(submission);
    return status;
}

void ph_cuzk_submission_free(ph_cuzk_submission *submission)
{
    free(submission->proofs);
    submission->proofs = NULL;
    submission->proof_count = 0;
}

static ph_status take_wrapped(void *user, const ph_proto_field *field, ph_error *error)
{
    ph_input_range *inner = user;
    if (field->number != 1)
        return PH_OK;
    if (inner->input)
        return ph_fail(error, PH_BAD_INPUT, "submit is given twice");
    return ph_proto_bytes(inner, field, "submit", error);
}

ph_status ph_cuzk_submission_unwrap(ph_input_range *inner, ph_input_range message, ph_error *error)
{
    *inner = (ph_input_range){0};
    PH_TRY(ph_proto_read(message, take_wrapped, inner, error));
    return inner->input ? PH_OK : ph_fail(error, PH_BAD_INPUT, "submit is missing");
}

static ph_status hash_bytes(void *state, const void *bytes, size_t size, ph_error *error)
{
    (void)error;
    crypto_generichash_update(state, bytes, size);
    return PH_OK;
}

static ph_status hash_proof(crypto_generichash_state *state, ph_input_range proof, ph_error *error)
{
    uint8_t block[16 << 10];
    ph_status status = hash_bytes(state, &proof.size, sizeof proof.size, error);
    for (uint64_t done = 0; done < proof.size && status == PH_OK; done += sizeof block) {
        const size_t size = ph_min(sizeof block, proof.size - done);
        status = ph_input_read(proof.input, block, proof.offset + done, size, error);
        if (status == PH_OK)
            status = hash_bytes(state, block, size, error);
    }
    sodium_memzero(block, sizeof block);
    return status;
}

/* It hashes the values and not the message, because a client may write the fields in any order. A
 * request file with no vanilla proofs stands for the small fields. */
ph_status ph_cuzk_submission_digest(ph_cuzk_digest *digest, const ph_cuzk_submission *submission,
                                    ph_error *error)
{
    const char *id = submission->request_id.text;
    uint8_t hash[sizeof digest->text / 2];
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    crypto_generichash_update(&state, (const uint8_t *)id, strlen(id) + 1);
    crypto_generichash_update(&state, &(uint8_t){(uint8_t)submission->priority}, 1);
    PH_TRY(ph_request_write((ph_byte_sink){hash_bytes, &state}, &submission->request, NULL, 0,
                            false, error));
    for (size_t i = 0; i < submission->proof_count; i++)
        PH_TRY(hash_proof(&state, submission->proofs[i], error));
    crypto_generichash_final(&state, hash, sizeof hash);
    sodium_bin2hex(digest->text, sizeof digest->text, hash, sizeof hash);
    return PH_OK;
}
