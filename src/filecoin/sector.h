/* The five sector sizes, each with a circuit and parameters of its own. */
#ifndef PH_FILECOIN_SECTOR_H
#define PH_FILECOIN_SECTOR_H

#include "base/status.h"
#include "circuit/merkle.h"

enum { PH_SECTOR_COUNT = 5, PH_NODE_BYTES = 32 };

typedef struct {
    const char *name;
    unsigned index_bits; /* Of a node. */
    unsigned layers;
    unsigned challenges; /* In each partition. */
    unsigned partitions;
    unsigned upper_levels; /* Of trees C and R, which Filecoin stores and lists apart. */
} ph_sector;

extern const ph_sector ph_sectors[PH_SECTOR_COUNT];

/* Takes "32GiB", "32 gib", "32G" or a number of bytes. */
ph_status ph_sector_parse(const ph_sector **sector, const char *text, ph_error *error);

static inline uint64_t ph_sector_bytes(const ph_sector *sector)
{
    return (uint64_t)PH_NODE_BYTES << sector->index_bits;
}

static inline ph_tree ph_sector_tree(const ph_sector *sector, ph_tree_kind kind)
{
    return (ph_tree){kind, sector->index_bits};
}

#define PH_POREP_KEY_PREFIX "v28-stacked-proof-of-replication-"

/* The name, to free(), that Filecoin gives the sector's key files, without an extension. */
ph_status ph_sector_key_name(char **name, const ph_sector *sector, ph_error *error);

/* The path, to free(), that Filecoin gives the sector's "params" or "vk" file in `folder`. */
ph_status ph_sector_key_path(char **path, const ph_sector *sector, const char *folder,
                             const char *extension, ph_error *error);

#endif
