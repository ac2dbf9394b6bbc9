/* Writes a request file. Its vanilla proofs may be tens of megabytes, so Jansson prints the other
 * members, and the proofs are encoded a block at a time. */
#include "filecoin/common/request.h"

#include <sodium.h>
#include <stdlib.h>

static json_t *hex_or_null(const ph_request_bytes *value)
{
    char hex[2 * sizeof value->bytes + 1];
    return value->is_given
               ? json_string(sodium_bin2hex(hex, sizeof hex, value->bytes, sizeof value->bytes))
               : NULL;
}

static json_t *integer_if(bool is_given, uint64_t value)
{
    return is_given ? json_integer((json_int_t)value) : NULL;
}

static ph_status write_text(ph_byte_sink sink, const char *text, ph_error *error)
{
    return sink.write(sink.user, text, strlen(text), error);
}

static ph_status write_header(ph_byte_sink sink, const ph_filecoin_request *request, bool is_sample,
                              ph_error *error)
{
    if ((request->registered_proof | request->miner | request->sector_number |
         request->partition_index) > INT64_MAX)
        return ph_fail(error, PH_BAD_INPUT, "the numbers in a request must be below 2^63");
    json_t *header = json_pack(
        "{si ss* ss sI so* so* so* so* so* so* so*}", "version", PH_REQUEST_VERSION, "comment",
        is_sample ? PH_MADE_UP_COMMENT : NULL, "kind", request->kind->name, "registered_proof",
        (json_int_t)request->registered_proof, "miner", integer_if(request->miner, request->miner),
        "sector_number", integer_if(request->has_sector_number, request->sector_number),
        "partition_index", integer_if(request->partition_index, request->partition_index),
        "randomness", hex_or_null(&request->randomness), "comm_r_old",
        hex_or_null(&request->comm_r_old), "comm_r_new", hex_or_null(&request->comm_r_new),
        "comm_d_new", hex_or_null(&request->comm_d_new));
    char *members = json_dumps(header, JSON_COMPACT | JSON_EMBED);
    json_decref(header);
    ph_status status = members ? write_text(sink, "{", error) : ph_fail_memory(error);
    if (status == PH_OK)
        status = write_text(sink, members, error);
    free(members);
    return status;
}

static ph_status write_base64(ph_byte_sink sink, ph_input_range range, ph_error *error)
{
    enum { BLOCK = 3 << 12, VARIANT = sodium_base64_VARIANT_ORIGINAL };
    uint8_t bytes[BLOCK];
    char text[sodium_base64_ENCODED_LEN(BLOCK, VARIANT)];
    ph_status status = PH_OK;
    for (uint64_t done = 0; done < range.size && status == PH_OK; done += BLOCK) {
        const size_t size = ph_min(BLOCK, range.size - done);
        status = ph_input_read(range.input, bytes, range.offset + done, size, error);
        if (status == PH_OK)
            status =
                write_text(sink, sodium_bin2base64(text, sizeof text, bytes, size, VARIANT), error);
    }
    sodium_memzero(bytes, sizeof bytes);
    sodium_memzero(text, sizeof text);
    return status;
}

ph_status ph_request_write(ph_byte_sink sink, const ph_filecoin_request *request,
                           const ph_input_range *proofs, size_t proof_count, bool is_sample,
                           ph_error *error)
{
    PH_TRY(write_header(sink, request, is_sample, error));
    PH_TRY(write_text(sink, ",\"vanilla_proofs\":[", error));
    for (size_t i = 0; i < proof_count; i++) {
        PH_TRY(write_text(sink, i == 0 ? "\"" : ",\"", error));
        PH_TRY(write_base64(sink, proofs[i], error));
        PH_TRY(write_text(sink, "\"", error));
    }
    return write_text(sink, "]}\n", error);
}
