/* SHA-256, in hexadecimal. */
#ifndef AS_SUPPORT_HASH_H
#define AS_SUPPORT_HASH_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    char text[65];
} as_digest;

/* Of the value written compactly, with sorted keys. */
as_digest as_hash_json(const json_t *value);

/* Returns false if the file cannot be read. */
bool as_hash_file(as_digest *digest, const char *path);

#endif
