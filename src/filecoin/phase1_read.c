/* From a file to the document that holds the proofs. */
#include "filecoin/phase1_read.h"

#include "base/json.h"
#include "base/text.h"
#include "filecoin/base64.h"
#include "filecoin/params.h"
#include "filecoin/phase1_decode.h"

/* Room for the keys that may come first, even if indented. */
enum { START_BYTES = 8 << 10 };

static bool holds(const char *start, size_t size, const char *text)
{
    return memmem(start, size, text, strlen(text)) != NULL;
}

bool ph_is_sealed_phase1(const ph_input *input)
{
    char start[START_BYTES];
    const size_t size = ph_min(input->size, sizeof start);
    ph_error ignored;
    return ph_input_read(input, start, 0, size, &ignored) == PH_OK &&
           (holds(start, size, "\"Phase1Out\"") || holds(start, size, "\"vanilla_proofs\"")) &&
           !holds(start, size, PH_MADE_UP_COMMENT);
}

ph_status ph_expect_phase1(const ph_input *input, ph_error *error)
{
    ph_file_identity found;
    PH_TRY(ph_identify_file_or_key(&found, input, error));
    if (found.kind != PH_FILE_JSON)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is %s, where the JSON of seal commit phase 1 was expected", input->name,
                       found.description);
    if (input->size > PH_LARGEST_JSON)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s has %s, and may have at most %s. Either it is of non-interactive PoRep, "
                       "which cannot be proved, or it is indented, which `jq -c` undoes.",
                       input->name, ph_format_bytes(input->size).text,
                       ph_format_bytes(PH_LARGEST_JSON).text);
    return PH_OK;
}

static ph_status parse_file(ph_json_tree *document, const ph_input *input, ph_job *job)
{
    ph_error *error = &job->error;
    PH_TRY(ph_expect_phase1(input, error));
    ph_buffer buffer = {0};
    ph_text text;
    ph_status status = ph_read_json_text(&text, &buffer, input, error);
    if (status == PH_OK) {
        status = ph_json_tree_parse(document, text.bytes, text.size, job);
        if (status != PH_OK)
            ph_error_prefix(error, "%s: ", input->name);
    }
    ph_buffer_free(&buffer);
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
        status = ph_json_tree_parse(document, text, size, job);
    ph_json_tree_free(&wrapper);
    return status;
}

static ph_status decode_document(ph_phase1 *phase1, ph_json_tree *document, ph_job *job)
{
    ph_error *error = &job->error;
    const ph_node *root = ph_json_tree_root(document);
    const ph_node *encoded = NULL;
    const ph_node *size = NULL;
    PH_TRY(ph_node_member(&encoded, document, root, "Phase1Out", error));
    PH_TRY(ph_node_member(&size, document, root, "SectorSize", error));
    const uint64_t stated_bytes = size && size->kind == PH_NODE_INTEGER ? size->value : 0;
    const ph_status status = encoded ? unwrap(document, encoded, job) : PH_OK;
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

ph_status ph_phase1_read(ph_phase1 *phase1, const ph_input *input, ph_job *job)
{
    *phase1 = (ph_phase1){0};
    ph_json_tree document;
    PH_TRY(parse_file(&document, input, job));
    const ph_status status = decode_document(phase1, &document, job);
    ph_json_tree_free(&document);
    if (status != PH_OK) {
        ph_error_prefix(&job->error, "%s: ", input->name);
        ph_phase1_free(phase1);
    }
    return status;
}

/* The text, its strings, and the text once more if it is UTF-16. */
uint64_t ph_phase1_reading_bytes(uint64_t file_bytes)
{
    const uint64_t size = ph_min(file_bytes, PH_LARGEST_JSON);
    return 3 * ph_buffer_footprint(size) + ph_json_tree_node_bytes(size);
}
