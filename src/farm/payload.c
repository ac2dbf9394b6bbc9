#include "farm/payload.h"

#include "base/descriptor.h"
#include "base/integer.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static ph_subject chunk_subject(ph_payload_transfer transfer, const ph_payload *payload,
                                uint64_t offset)
{
    return ph_name("%s.payload.%s.%s.%s.%" PRIu64, transfer.broker->farm, transfer.owner->front,
                   transfer.owner->job, payload->name, offset);
}

static ph_status check_not_abandoned(ph_payload_transfer transfer, ph_error *error)
{
    return *transfer.is_abandoned ? ph_fail(error, PH_CANCELLED, "cancelled") : PH_OK;
}

ph_status ph_payload_describe(ph_payload *payload, const char *name, const ph_input *source,
                              ph_error *error)
{
    *payload = (ph_payload){.size = source->size};
    ph_copy_token(payload->name, name);
    ph_job job = {0};
    const ph_status status = ph_digest_input(payload->digest, source, &job);
    if (status != PH_OK)
        *error = job.error;
    return status;
}

/* Chunks are sent from last to first, so if the one at offset 0 is there, all of them are. */
static ph_status send_chunks(ph_payload_transfer transfer, const ph_payload *payload,
                             const ph_input *source, void *chunk, size_t chunk_size,
                             ph_error *error)
{
    for (uint64_t index = ph_divide_up(payload->size, chunk_size); index-- > 0;) {
        uint64_t offset = index * chunk_size;
        ph_text body = {chunk, ph_min(chunk_size, payload->size - offset)};
        PH_TRY(check_not_abandoned(transfer, error));
        PH_TRY(ph_input_read(source, chunk, offset, body.size, error));
        PH_TRY(ph_stream_add(transfer.broker, chunk_subject(transfer, payload, offset).text, body,
                             true, error));
    }
    return PH_OK;
}

ph_status ph_payload_send(ph_payload_transfer transfer, const ph_payload *payload,
                          const ph_input *source, ph_error *error)
{
    bool is_there;
    PH_TRY(ph_stream_has(&is_there, transfer.broker, PH_PAYLOAD_STREAM,
                         chunk_subject(transfer, payload, 0).text, error));
    if (is_there || payload->size == 0)
        return PH_OK;
    size_t chunk_size = ph_min(ph_largest_message(transfer.broker), payload->size);
    ph_buffer chunk = {0};
    PH_TRY(ph_buffer_create(&chunk, chunk_size, 1, error));
    ph_status status = send_chunks(transfer, payload, source, chunk.data, chunk_size, error);
    ph_buffer_free(&chunk);
    return status;
}

ph_status ph_payload_fetch(int descriptor, ph_payload_transfer transfer, const ph_payload *payload,
                           ph_error *error)
{
    uint64_t offset = 0;
    lseek(descriptor, 0, SEEK_SET);
    while (offset < payload->size) {
        natsMsg *message;
        PH_TRY(check_not_abandoned(transfer, error));
        PH_TRY(ph_stream_get(&message, transfer.broker, PH_PAYLOAD_STREAM,
                             chunk_subject(transfer, payload, offset).text, error));
        ph_text chunk = message ? ph_message_text(message) : (ph_text){0};
        const int code = ph_write_all(descriptor, chunk.bytes, chunk.size);
        natsMsg_Destroy(message);
        if (code != 0)
            return ph_fail_system(error, code, "write", "a temporary file");
        if (chunk.size == 0)
            return ph_fail(error, PH_BAD_INPUT, "NATS has no chunk at byte %s of %s",
                           PH_COUNT(offset), PH_COUNT(payload->size));
        offset += chunk.size;
    }
    const ph_input file = {.name = "a temporary file", .size = offset, .descriptor = descriptor};
    ph_payload fetched;
    PH_TRY(ph_payload_describe(&fetched, payload->name, &file, error));
    if (offset != payload->size || strcmp(fetched.digest, payload->digest) != 0)
        return ph_fail(error, PH_BAD_INPUT, "the chunks in NATS do not match their digest");
    return PH_OK;
}

ph_status ph_payload_purge(const ph_broker *broker, const ph_address *owner, const char *name,
                           ph_error *error)
{
    ph_subject chunks =
        ph_name("%s.payload.%s.%s.%s.*", broker->farm, owner->front, owner->job, name);
    return ph_stream_purge(broker, PH_PAYLOAD_STREAM, chunks.text, error);
}
