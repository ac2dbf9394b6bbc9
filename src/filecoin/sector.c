#include "filecoin/sector.h"

#include <ctype.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool names(const ph_sector *sector, const char *text)
{
    char *unit = NULL;
    char *own_unit = NULL;
    const uint64_t number = strtoull(text, &unit, 10);
    if (*unit == '\0')
        return number == ph_sector_bytes(sector);
    unit += *unit == ' ';
    return number == strtoull(sector->name, &own_unit, 10) &&
           (strcasecmp(unit, own_unit) == 0 || (toupper(*unit) == *own_unit && unit[1] == '\0'));
}

ph_status ph_sector_parse(const ph_sector **sector, const char *text, ph_error *error)
{
    for (*sector = ph_sectors; *sector < ph_sectors + PH_SECTOR_COUNT; ++*sector) {
        if (names(*sector, text))
            return PH_OK;
    }
    *sector = NULL;
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "\"%s\" is no sector size. They are 2KiB, 8MiB, 512MiB, 32GiB and 64GiB.", text);
}

/* The name ends in the SHA-256 of a description of the sizes, which must be exactly this. */
ph_status ph_sector_key_name(char **name, const ph_sector *sector, ph_error *error)
{
    char tree[64];
    char description[512];
    snprintf(tree, sizeof tree, "merkletree-poseidon_hasher-8-%d-%d",
             sector->upper_levels > 0 ? 8 : 0, sector->upper_levels > 1 ? 2 : 0);
    snprintf(description, sizeof description,
             "layered_drgporep::PublicParams{ graph: stacked_graph::StackedGraph{"
             "expansion_degree: 8 base_graph: drgraph::BucketGraph{size: %" PRIu64
             "; degree: 6; hasher: poseidon_hasher} }, challenges: LayerChallenges { layers: %u, "
             "max_count: %u }, tree: %s }",
             ph_power_of_two(sector->index_bits), sector->layers, sector->challenges, tree);
    uint8_t hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof hash + 1];
    crypto_hash_sha256(hash, (const uint8_t *)description, strlen(description));
    sodium_bin2hex(hex, sizeof hex, hash, sizeof hash);
    if (asprintf(name, PH_POREP_KEY_PREFIX "%s-sha256_hasher-%s", tree, hex) >= 0)
        return PH_OK;
    *name = NULL;
    return ph_fail_memory(error);
}

ph_status ph_sector_key_path(char **path, const ph_sector *sector, const char *folder,
                             const char *extension, ph_error *error)
{
    char *name = NULL;
    PH_TRY(ph_sector_key_name(&name, sector, error));
    const char *separator = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
    if (asprintf(path, "%s%s%s.%s", folder, separator, name, extension) < 0)
        *path = NULL;
    free(name);
    return *path ? PH_OK : ph_fail_memory(error);
}
