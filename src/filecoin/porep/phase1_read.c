/* From a file to the document that holds the proofs. */
#include "filecoin/porep/phase1_read.h"

#include "base/file_kind.h"
#include "base/text.h"
#include "filecoin/common/base64.h"
#include "filecoin/common/request.h"
#include "filecoin/porep/phase1_decode.h"

static ph_status refuse_bincode(const uint8_t *bytes, size_t size, ph_error *error)
{
    ph_input input;
    ph_file_identity found;
    PH_TRY(ph_input_borrow(&input, "Phase1Out", bytes, size, error));
    ph_status status = ph_identify_file(&found, &input, error);
    if (status == PH_OK && found.kind == PH_FILE_BINCODE_PHASE1)
        status = ph_fail(error, PH_BAD_INPUT, "there is %s, where its JSON was expected",
                         found.description);
    ph_input_close(&input);
    return status;
}

/* Replaces the wrapper with the document inside it. */
static ph_status unwrap(ph_json_tree *document, const ph_node *encoded, ph_job *job)
{
    ph_error *error = &job->error;
    if (encoded->kind != PH_NODE_STRING)
        return ph_fail(error, PH_BAD_INPUT, "a string of base64 was expected");
    ph_json_tree wrapper = *document;
    *document = (ph_json_tree){0};
    uint8_t *text = (uint8_t *)wrapper.bytes.data + encoded->value;
    size_t size = encoded->count;
    ph_status status = ph_base64_decode(text, &size, error);
    if (status == PH_OK)
        status = refuse_bincode(text, size, error);
    if (status == PH_OK)
        status = ph_json_tree_parse(document, text, size, job);
    ph_json_tree_free(&wrapper);
    return status;
}

/* Returns whether the wrapper has one SectorNum, and it is a whole number. */
static bool read_sector_number(uint64_t *number, const ph_json_tree *document)
{
    const ph_node *node = NULL;
    ph_error ignored;
    const ph_status status =
        ph_node_member(&node, document, ph_json_tree_root(document), "SectorNum", &ignored);
    const bool is_given = status == PH_OK && node && node->kind == PH_NODE_INTEGER;
    *number = is_given ? node->value : 0;
    return is_given;
}

ph_status ph_phase1_read_document(ph_phase1 *phase1, ph_json_tree *document, ph_job *job)
{
    ph_error *error = &job->error;
    const ph_node *root = ph_json_tree_root(document);
    const ph_node *encoded = NULL;
    const ph_node *size = NULL;
    PH_TRY(ph_node_member(&encoded, document, root, "Phase1Out", error));
    PH_TRY(ph_node_member(&size, document, root, "SectorSize", error));
    const uint64_t stated_bytes = size && size->kind == PH_NODE_INTEGER ? size->value : 0;
    uint64_t number = 0;
    const bool has_number = read_sector_number(&number, document);
    const ph_status status = encoded ? unwrap(document, encoded, job) : PH_OK;
    if (status != PH_OK) {
        ph_error_prefix(error, "in Phase1Out, ");
        return status;
    }
    PH_TRY(ph_phase1_decode(phase1, document, error));
    phase1->seal.has_number = has_number;
    phase1->seal.number = number;
    const ph_sector *sector = phase1->sector;
    if (stated_bytes == 0 || stated_bytes == ph_sector_bytes(sector))
        return PH_OK;
    ph_phase1_free(phase1);
    return ph_fail(error, PH_BAD_INPUT, "SectorSize is %s, but the proofs are of a %s sector",
                   PH_COUNT(stated_bytes), sector->name);
}

ph_status ph_phase1_read(ph_phase1 *phase1, const ph_input *input, ph_job *job)
{
    *phase1 = (ph_phase1){0};
    ph_json_tree document;
    PH_TRY(ph_expect_request(input, &job->error));
    PH_TRY(ph_json_tree_read(&document, input, job));
    const ph_status status = ph_phase1_read_document(phase1, &document, job);
    ph_json_tree_free(&document);
    if (status != PH_OK)
        ph_error_prefix(&job->error, "%s: ", input->name);
    return status;
}
