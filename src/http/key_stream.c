#include "http/key_stream.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

struct ph_key_stream {
    ph_key *key;
    uint64_t next_index;
    size_t offset; /* Of what has not been read of `piece`. */
    ph_key_piece piece;
};

ph_status ph_key_stream_create(ph_key_stream **out, ph_key *key, ph_error *error)
{
    const ph_key_info *info = ph_key_describe(key);
    if (!info->scheme->export_key)
        return ph_fail(error, PH_BAD_KEY, "%s is a %s key, which has no verification key",
                       info->name, info->scheme->name);
    *out = calloc(1, sizeof **out);
    if (!*out)
        return ph_fail_memory(error);
    (*out)->key = ph_key_retain(key);
    return PH_OK;
}

ph_status ph_key_stream_read(ph_key_stream *stream, char *out, size_t *size, size_t room,
                             ph_error *error)
{
    const ph_key_info *info = ph_key_describe(stream->key);
    ph_key_piece *piece = &stream->piece;
    for (*size = 0; *size < room;) {
        if (stream->offset == piece->size) {
            stream->offset = 0;
            PH_TRY(info->scheme->export_key(piece, info->opened, stream->next_index++, error));
        }
        if (piece->size == 0)
            break;
        const size_t count = ph_min(room - *size, piece->size - stream->offset);
        memcpy(out + *size, piece->bytes + stream->offset, count);
        stream->offset += count;
        *size += count;
    }
    return PH_OK;
}

void ph_key_stream_destroy(ph_key_stream *stream)
{
    if (stream)
        ph_key_release(stream->key);
    free(stream);
}
