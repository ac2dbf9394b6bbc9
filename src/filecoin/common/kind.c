#include "filecoin/common/kind.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

ph_status ph_filecoin_key_path(char **path, const ph_filecoin_kind *kind, const ph_sector *sector,
                               const char *folder, const char *extension, ph_error *error)
{
    char *name = NULL;
    PH_TRY(kind->key_name(&name, sector, error));
    const char *separator = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    if (asprintf(path, "%s%s%s.%s", folder, separator, name, extension) < 0)
        *path = NULL;
    free(name);
    return *path ? PH_OK : ph_fail_memory(error);
}

ph_status ph_filecoin_key_name(char **name, const char *prefix, const ph_sector *sector,
                               const char *suffix, const char *description, ph_error *error)
{
    uint8_t hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1];
    crypto_hash_sha256(hash, (const uint8_t *)description, strlen(description));
    sodium_bin2hex(hex, sizeof hex, hash, sizeof hash);
    if (asprintf(name, "%s%s%s-%s", prefix, ph_sector_tree_name(sector), suffix, hex) >= 0)
        return PH_OK;
    *name = NULL;
    return ph_fail_memory(error);
}
