/* The five sector sizes. */
#ifndef PH_FILECOIN_COMMON_SECTOR_H
#define PH_FILECOIN_COMMON_SECTOR_H

#include "base/status.h"
#include "circuit/merkle.h"

enum { PH_SECTOR_COUNT = 5, PH_NODE_BYTES = 32 };

typedef struct {
    const char *name;
    unsigned index_bits; /* Of a node. */
    unsigned layers;     /* This and the next two are PoRep's. */
    unsigned challenges; /* In each partition. */
    unsigned partitions;
    unsigned upper_levels; /* Of trees C and R, which Filecoin stores and lists apart. */
} ph_sector;

extern const ph_sector ph_sectors[PH_SECTOR_COUNT];

/* Takes "32GiB", "32 gib", "32G" or a number of bytes. */
ph_status ph_sector_parse(const ph_sector **sector, const char *text, ph_error *error);

/* SHA-256 cut to 254 bits, which is how Filecoin fits a digest in a node. */
ph_scalar ph_truncated_sha256(const void *message, size_t size);

static inline uint64_t ph_sector_bytes(const ph_sector *sector)
{
    return (uint64_t)PH_NODE_BYTES << sector->index_bits;
}

static inline ph_tree ph_sector_tree(const ph_sector *sector, ph_tree_kind kind)
{
    return (ph_tree){kind, sector->index_bits};
}

/* What Filecoin calls the shape of trees C and R, in the names of key files. */
static inline const char *ph_sector_tree_name(const ph_sector *sector)
{
    static const char *const NAMES[] = {"merkletree-poseidon_hasher-8-0-0",
                                        "merkletree-poseidon_hasher-8-8-0",
                                        "merkletree-poseidon_hasher-8-8-2"};
    return NAMES[sector->upper_levels];
}

#endif
