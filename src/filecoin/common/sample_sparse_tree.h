/* A made-up Merkle tree of which only some paths are hashed. Every node off them is invented. */
#ifndef PH_FILECOIN_COMMON_SAMPLE_SPARSE_TREE_H
#define PH_FILECOIN_COMMON_SAMPLE_SPARSE_TREE_H

#include "filecoin/common/path.h"

/* A plain value that looks random, and depends only on the arguments. */
ph_scalar ph_invent(uint64_t what, uint64_t where, uint64_t detail);

/* A path being filled in, and the node that it has reached. */
typedef struct {
    ph_path *path;
    ph_scalar value;
} ph_climber;

typedef struct {
    const ph_scalar_field *field;
    uint64_t which; /* The `what` of its invented nodes. */
    ph_tree tree;
    ph_climber *climbers;
    size_t count;
} ph_sparse_tree;

/* Each climber starts with its index and its leaf, and those of one index have the same leaf. Fills
 * in their siblings, and reorders the climbers. */
ph_scalar ph_sparse_tree_root(const ph_sparse_tree *t);

#endif
