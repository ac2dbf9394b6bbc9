/* An opened leaf of one of a sector's Merkle trees. Values are plain. */
#ifndef PH_FILECOIN_COMMON_PATH_H
#define PH_FILECOIN_COMMON_PATH_H

#include "filecoin/common/sector.h"

enum { PH_MOST_SIBLINGS = 71 };

typedef struct {
    uint64_t index;
    ph_scalar siblings[PH_MOST_SIBLINGS]; /* From the leaf up. */
} ph_path;

typedef struct {
    ph_scalar root;
    ph_scalar leaf;
    ph_path path;
} ph_merkle_proof;

#endif
