/* From a file to the document that holds the proofs. */
#include "filecoin/phase1_read.h"

#include "base/json.h"
#include "base/text.h"
#include "circom/kind.h"
#include "filecoin/phase1_decode.h"

#include <sodium.h>

static ph_status parse_file(ph_document *document, const ph_input *input, ph_error *error)
{
    PH_TRY(ph_expect_file(input, PH_FILE_JSON, "the JSON of seal commit phase 1", error));
    ph_buffer buffer = {0};
    ph_text text;
    ph_status status = ph_read_json_text(&text, &buffer, input, error);
    if (status == PH_OK) {
        status = ph_document_parse(document, text.bytes, text.size, error);
        if (status != PH_OK)
            ph_error_prefix(error, "%s: ", input->name);
    }
    ph_buffer_free(&buffer);
    return status;
}

static ph_status decode_base64(ph_buffer *bytes, size_t *size, const char *text, size_t length,
                               ph_error *error)
{
    PH_TRY(ph_buffer_create(bytes, length / 4 + 1, 3, error));
    const char *end = text;
    if (sodium_base642bin(bytes->data, bytes->size, text, length, "\r\n", size, &end,
                          sodium_base64_VARIANT_ORIGINAL) == 0 &&
        end == text + length)
        return PH_OK;
    if (end == text + length)
        return ph_fail(error, PH_BAD_INPUT, "the base64 ends too early");
    return ph_fail(error, PH_BAD_INPUT, "the base64 is broken near character %s",
                   PH_COUNT((uint64_t)(end - text)));
}

/* Replaces the wrapper with the document inside it. */
static ph_status unwrap(ph_document *document, const ph_node *encoded, ph_error *error)
{
    if (encoded->kind != PH_NODE_STRING)
        return ph_fail(error, PH_BAD_INPUT, "a string of base64 was expected");
    ph_buffer text;
    size_t size = 0;
    ph_status status =
        decode_base64(&text, &size, ph_node_bytes(document, encoded), encoded->count, error);
    ph_document_free(document);
    if (status == PH_OK)
        status = ph_document_parse(document, text.data, size, error);
    ph_buffer_free(&text);
    return status;
}

static ph_status decode_document(ph_phase1 *phase1, ph_document *document, ph_error *error)
{
    const ph_node *root = ph_document_root(document);
    const ph_node *encoded = ph_node_member(document, root, "Phase1Out");
    const ph_node *size = ph_node_member(document, root, "SectorSize");
    const uint64_t stated_bytes = size && size->kind == PH_NODE_INTEGER ? size->value : 0;
    const ph_status status = encoded ? unwrap(document, encoded, error) : PH_OK;
    if (status != PH_OK) {
        ph_error_prefix(error, "in Phase1Out, ");
        return status;
    }
    PH_TRY(ph_phase1_decode(phase1, document, error));
    if (stated_bytes != 0 && stated_bytes != ph_sector_bytes(phase1->sector))
        return ph_fail(error, PH_BAD_INPUT, "SectorSize is %s, but the proofs are of a %s sector",
                       PH_COUNT(stated_bytes), phase1->sector->name);
    return PH_OK;
}

ph_status ph_phase1_read(ph_phase1 *phase1, const ph_input *input, ph_error *error)
{
    *phase1 = (ph_phase1){0};
    ph_document document = {0};
    ph_status status = parse_file(&document, input, error);
    if (status == PH_OK) {
        status = decode_document(phase1, &document, error);
        if (status != PH_OK)
            ph_error_prefix(error, "%s: ", input->name);
    }
    ph_document_free(&document);
    return status;
}
