#include "filecoin/request_read.h"

#include "base/names.h"
#include "base/text.h"
#include "filecoin/common/base64.h"
#include "filecoin/kinds.h"
#include "filecoin/porep/kind.h"

#include <inttypes.h>
#include <sodium.h>

/* `is_given` may be null. */
static ph_status read_integer(uint64_t *value, bool *is_given, const ph_json_tree *document,
                              const char *key, ph_error *error)
{
    const ph_node *node = NULL;
    PH_TRY(ph_node_member(&node, document, ph_json_tree_root(document), key, error));
    if (node && node->kind != PH_NODE_INTEGER)
        return ph_fail(error, PH_BAD_INPUT, "%s is not a whole number of up to 19 digits", key);
    *value = node ? node->value : 0;
    if (is_given)
        *is_given = node != NULL;
    return PH_OK;
}

static ph_status read_hex(ph_request_bytes *value, const ph_json_tree *document, const char *key,
                          ph_error *error)
{
    const ph_node *node = NULL;
    PH_TRY(ph_node_member(&node, document, ph_json_tree_root(document), key, error));
    value->is_given = node != NULL;
    if (node && (node->kind != PH_NODE_STRING || node->count != 2 * sizeof value->bytes ||
                 sodium_hex2bin(value->bytes, sizeof value->bytes, ph_node_bytes(document, node),
                                node->count, NULL, NULL, NULL) != 0))
        return ph_fail(error, PH_BAD_INPUT, "%s is not a string of 64 hexadecimal digits", key);
    return PH_OK;
}

/* A mistyped member would silently weaken a check, so one that is not known is refused. */
static ph_status check_members(const ph_json_tree *document, ph_error *error)
{
    static const char *const KNOWN[] = {"version",          "comment",         "kind",
                                        "registered_proof", "miner",           "sector_number",
                                        "randomness",       "comm_r_old",      "comm_r_new",
                                        "comm_d_new",       "partition_index", "vanilla_proofs"};
    const ph_node *root = ph_json_tree_root(document), *member = root + 1;
    for (uint32_t i = 0; i < root->count; i++, member = ph_next_sibling(member)) {
        const char *key = ph_node_key(document, member);
        if (ph_find_name(KNOWN, PH_LENGTH(KNOWN), key) == PH_LENGTH(KNOWN))
            return ph_fail(error, PH_BAD_INPUT, "a request has no member \"%.40s\"", key);
    }
    return PH_OK;
}

static ph_status read_header(ph_filecoin_request *request, const ph_json_tree *document,
                             const ph_node *kind, ph_error *error)
{
    uint64_t version = 0;
    bool has_type = false;
    PH_TRY(read_integer(&version, NULL, document, "version", error));
    if (version != PH_REQUEST_VERSION)
        return ph_fail(error, PH_BAD_INPUT, "this version reads requests with \"version\": %d",
                       PH_REQUEST_VERSION);
    PH_TRY(check_members(document, error));
    const char *name = kind->kind == PH_NODE_STRING ? ph_node_bytes(document, kind) : "";
    if (ph_filecoin_kind_parse(&request->kind, name, error) != PH_OK)
        return PH_BAD_INPUT;
    PH_TRY(
        read_integer(&request->registered_proof, &has_type, document, "registered_proof", error));
    if (!has_type && request->kind != &ph_porep_kind)
        return ph_fail(error, PH_BAD_INPUT, "the request has no registered_proof");
    PH_TRY(read_integer(&request->miner, NULL, document, "miner", error));
    PH_TRY(read_integer(&request->sector_number, &request->has_sector_number, document,
                        "sector_number", error));
    PH_TRY(read_integer(&request->partition_index, NULL, document, "partition_index", error));
    PH_TRY(read_hex(&request->randomness, document, "randomness", error));
    PH_TRY(read_hex(&request->comm_r_old, document, "comm_r_old", error));
    PH_TRY(read_hex(&request->comm_r_new, document, "comm_r_new", error));
    return read_hex(&request->comm_d_new, document, "comm_d_new", error);
}

/* Decodes each string in place, and points a new array at the results. */
static ph_status read_proofs(ph_buffer *proofs, size_t *count, ph_json_tree *document,
                             ph_error *error)
{
    const ph_node *list = NULL;
    PH_TRY(ph_node_member(&list, document, ph_json_tree_root(document), "vanilla_proofs", error));
    if (!list || list->kind != PH_NODE_ARRAY || list->count == 0 ||
        list->count > PH_MOST_VANILLA_PROOFS)
        return ph_fail(error, PH_BAD_INPUT, "vanilla_proofs must be a list of 1 to %s strings",
                       PH_COUNT(PH_MOST_VANILLA_PROOFS));
    PH_TRY(ph_buffer_create(proofs, list->count, sizeof(ph_text), error));
    const ph_node *node = list + 1;
    for (*count = 0; *count < list->count; ++*count, node = ph_next_sibling(node)) {
        uint8_t *bytes = (uint8_t *)document->bytes.data + node->value;
        size_t size = node->count;
        const ph_status status = node->kind == PH_NODE_STRING
                                     ? ph_base64_decode(bytes, &size, error)
                                     : ph_fail(error, PH_BAD_INPUT, "it is not a string of base64");
        if (status != PH_OK) {
            ph_error_prefix(error, "vanilla_proofs[%zu]: ", *count);
            ph_buffer_free(proofs);
            return status;
        }
        ((ph_text *)proofs->data)[*count] = (ph_text){bytes, size};
    }
    return PH_OK;
}

static ph_status decode_document(ph_vanilla *vanilla, ph_json_tree *document, uint64_t miner,
                                 ph_job *job)
{
    ph_error *error = &job->error;
    ph_filecoin_request request = {.kind = &ph_porep_kind};
    ph_buffer proofs = {0};
    const ph_node *kind = NULL;
    PH_TRY(ph_node_member(&kind, document, ph_json_tree_root(document), "kind", error));
    const ph_node *version = NULL, *type = NULL;
    PH_TRY(ph_node_member(&version, document, ph_json_tree_root(document), "version", error));
    PH_TRY(ph_node_member(&type, document, ph_json_tree_root(document), "registered_proof", error));
    if (!kind && version && type && type->kind == PH_NODE_INTEGER)
        return ph_fail(error, PH_BAD_INPUT, "the request has no kind");
    if (kind)
        PH_TRY(read_header(&request, document, kind, error));
    else
        request.phase1 = document;
    if (miner && request.miner && miner != request.miner)
        return ph_fail(error, PH_BAD_INPUT, "the request is of miner %" PRIu64 ", not %" PRIu64,
                       request.miner, miner);
    request.miner = miner ? miner : request.miner;
    if (kind)
        PH_TRY(read_proofs(&proofs, &request.proof_count, document, error));
    request.proofs = proofs.data;
    vanilla->kind = request.kind;
    const ph_status status = request.kind->decode(vanilla, &request, job);
    ph_buffer_free(&proofs);
    return status;
}

ph_status ph_vanilla_read(ph_vanilla *vanilla, const ph_input *input, uint64_t miner, ph_job *job)
{
    *vanilla = (ph_vanilla){0};
    ph_json_tree document;
    PH_TRY(ph_expect_request(input, &job->error));
    PH_TRY(ph_json_tree_read(&document, input, job));
    const ph_status status = decode_document(vanilla, &document, miner, job);
    ph_json_tree_free(&document);
    if (status != PH_OK) {
        ph_error_prefix(&job->error, "%s: ", input->name);
        *vanilla = (ph_vanilla){0};
    }
    return status;
}

void ph_vanilla_free(ph_vanilla *vanilla)
{
    if (vanilla->opened)
        vanilla->kind->free_opened(vanilla->opened);
    *vanilla = (ph_vanilla){0};
}

/* PoRep's vanilla proof is a second document, which is read while the first one's strings are still
 * in memory. Base64 makes it three quarters of the file's size. */
uint64_t ph_vanilla_reading_bytes(const ph_filecoin_kind *kind, const ph_sector *sector,
                                  uint64_t file_bytes)
{
    const uint64_t size = ph_min(file_bytes, PH_LARGEST_JSON);
    const uint64_t nested = ph_buffer_footprint(size) + ph_json_tree_reading_bytes(size / 4 * 3);
    return ph_max(ph_json_tree_reading_bytes(size), kind == &ph_porep_kind ? nested : 0) +
           kind->opened_bytes(sector);
}
