#include "filecoin/common/request.h"

#include "base/text.h"
#include "filecoin/common/params.h"

#include <inttypes.h>

static bool start_contains(const ph_input *input, const char *text)
{
    char start[8 << 10]; /* This has room for the members that may come first, even if indented. */
    const size_t size = ph_min(input->size, sizeof start);
    ph_error ignored;
    return ph_input_read(input, start, 0, size, &ignored) == PH_OK &&
           memmem(start, size, text, strlen(text)) != NULL;
}

bool ph_starts_like_request(const ph_input *input)
{
    return start_contains(input, "\"Phase1Out\"") || start_contains(input, "\"vanilla_proofs\"");
}

bool ph_is_real_request(const ph_input *input)
{
    return ph_starts_like_request(input) && !start_contains(input, PH_MADE_UP_COMMENT);
}

ph_status ph_expect_request(const ph_input *input, ph_error *error)
{
    ph_file_identity found;
    PH_TRY(ph_identify_file_or_key(&found, input, error));
    if (found.kind != PH_FILE_JSON)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is %s, where the JSON of seal commit phase 1 was expected, or a request "
                       "for another Filecoin proof",
                       input->name, found.description);
    if (input->size > PH_LARGEST_JSON)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s has %s, and may have at most %s. Either it is of non-interactive PoRep, "
                       "which cannot be proved, or it is indented, which `jq -c` undoes.",
                       input->name, ph_format_bytes(input->size).text,
                       ph_format_bytes(PH_LARGEST_JSON).text);
    return PH_OK;
}

ph_status ph_request_sector(const ph_sector **sector, const ph_filecoin_request *request,
                            const unsigned *types, size_t type_count, ph_error *error)
{
    for (size_t i = 0; i < type_count; i++) {
        if (request->registered_proof - types[i] < PH_SECTOR_COUNT) {
            *sector = &ph_sectors[request->registered_proof - types[i]];
            return PH_OK;
        }
    }
    return ph_fail(error, PH_BAD_INPUT,
                   "registered_proof is %" PRIu64 ", but the types of %s are %u to %u",
                   request->registered_proof, request->kind->title, types[0],
                   types[type_count - 1] + PH_SECTOR_COUNT - 1);
}
