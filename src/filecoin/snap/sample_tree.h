/* A whole Merkle tree of any sector, in a few megabytes, because its leaves are periodic. A leaf
 * depends only on the top 11 and the low 3 bits of its index. The top bits cover the partition, the
 * apex leaf and the prefix that rho depends on. */
#ifndef PH_FILECOIN_SNAP_SAMPLE_TREE_H
#define PH_FILECOIN_SNAP_SAMPLE_TREE_H

#include "base/job.h"
#include "filecoin/common/path.h"

/* A level is named by its position: how many bits of a leaf's index lie below it. It holds each of
 * its distinct nodes once, in order. */
typedef struct {
    ph_tree tree;
    size_t level_starts[33];
    ph_buffer nodes;
} ph_periodic_tree;

/* The caller sets the leaves, calls ph_periodic_tree_hash, and frees `nodes`. */
ph_status ph_periodic_tree_create(ph_periodic_tree *t, ph_tree tree, ph_error *error);
ph_status ph_periodic_tree_hash(ph_periodic_tree *t, const ph_scalar_field *field, ph_job *job);

/* How many distinct nodes a level has, and the first leaf below the one at `place`. */
size_t ph_periodic_level_size(ph_tree tree, unsigned position);
uint64_t ph_periodic_first_leaf(ph_tree tree, unsigned position, size_t place);

/* The node of that level that is above `leaf`, or is that leaf. */
ph_scalar *ph_periodic_node(const ph_periodic_tree *t, unsigned position, uint64_t leaf);

void ph_periodic_tree_open(ph_merkle_proof *proof, const ph_periodic_tree *t, uint64_t leaf);

#endif
