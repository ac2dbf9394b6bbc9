#include "assay/support/hash.h"

#include <sodium.h>
#include <stdio.h>

static as_digest finish(crypto_hash_sha256_state *state)
{
    unsigned char bytes[crypto_hash_sha256_BYTES];
    as_digest digest;
    crypto_hash_sha256_final(state, bytes);
    sodium_bin2hex(digest.text, sizeof digest.text, bytes, sizeof bytes);
    return digest;
}

static int absorb(const char *bytes, size_t size, void *state)
{
    return crypto_hash_sha256_update(state, (const unsigned char *)bytes, size);
}

as_digest as_hash_json(const json_t *value)
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    json_dump_callback(value, absorb, &state, JSON_COMPACT | JSON_SORT_KEYS);
    return finish(&state);
}

bool as_hash_file(as_digest *digest, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    char block[1 << 16];
    while (!feof(file) && !ferror(file))
        absorb(block, fread(block, 1, sizeof block, file), &state);
    const bool is_whole = !ferror(file);
    fclose(file);
    *digest = finish(&state);
    return is_whole;
}
