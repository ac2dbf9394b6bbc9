/* The bearer token, and other small files that no message may quote. */
#ifndef PH_BASE_SECRET_H
#define PH_BASE_SECRET_H

#include "base/memory.h"

#define PH_TOKEN_VARIABLE "PROOFHOUSE_TOKEN"

/* Reads a text file into a new buffer, as a string in UTF-8. The buffer may be larger than that. */
ph_status ph_read_secret_text(ph_buffer *out, const char *path, ph_error *error);

/* Takes the token from the file if `path` is not null, or else from the environment, without the
 * white space around it. The buffer is empty if there is none. */
ph_status ph_read_token(ph_buffer *token, const char *path, ph_error *error);

#endif
