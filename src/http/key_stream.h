/* A verifying key as the body of a reply. It is made in pieces, as the client reads it. */
#ifndef PH_HTTP_KEY_STREAM_H
#define PH_HTTP_KEY_STREAM_H

#include "engine/key.h"

typedef struct ph_key_stream ph_key_stream;

/* Retains the key, so the stream goes on if its file is replaced. */
ph_status ph_key_stream_create(ph_key_stream **out, ph_key *key, ph_error *error);

/* Gives up to `room` more bytes, and none once the key has ended. */
ph_status ph_key_stream_read(ph_key_stream *stream, char *out, size_t *size, size_t room,
                             ph_error *error);

/* Accepts null. */
void ph_key_stream_destroy(ph_key_stream *stream);

#endif
