/* What SnapDeals proves: that new data was encoded into a sealed sector. Values are plain. */
#ifndef PH_FILECOIN_SNAP_UPDATE_H
#define PH_FILECOIN_SNAP_UPDATE_H

#include "base/memory.h"
#include "filecoin/common/path.h"

enum {
    PH_SNAP_MOST_PARTITION_BITS = 4,
    PH_SNAP_MOST_APEX_BITS = 7,
    PH_SNAP_MOST_CHALLENGES = 86,
    PH_SNAP_PREFIX_CHOICES = 6,
};

/* From its top, a node's index has the partition, then one of the partition's apex leaves, which
 * are inner nodes of tree D, and then the path below that. */
typedef struct {
    unsigned index_bits;
    unsigned partition_bits;
    unsigned apex_bits;
    unsigned challenges; /* In each partition. */
    /* Nodes whose indices have the same prefix share a factor, rho. The circuit supports these
     * lengths of prefix, and a public input chooses one. The network always chooses the same. */
    unsigned prefix_bits[PH_SNAP_PREFIX_CHOICES];
    unsigned prefix_choice;
} ph_snap_shape;

ph_snap_shape ph_snap_shape_of(const ph_sector *sector);

static inline unsigned ph_snap_partitions(const ph_snap_shape *shape)
{
    return 1U << shape->partition_bits;
}

static inline unsigned ph_snap_bits_in_partition(const ph_snap_shape *shape)
{
    return shape->index_bits - shape->partition_bits;
}

static inline unsigned ph_snap_bits_below_apex(const ph_snap_shape *shape)
{
    return ph_snap_bits_in_partition(shape) - shape->apex_bits;
}

/* Challenges are cut from the low 254 bits of digests. */
static inline unsigned ph_snap_challenges_per_digest(const ph_snap_shape *shape)
{
    return 254 / ph_snap_bits_in_partition(shape);
}

static inline unsigned ph_snap_digests_per_partition(const ph_snap_shape *shape)
{
    return (unsigned)ph_divide_up(shape->challenges, ph_snap_challenges_per_digest(shape));
}

/* In the order of both the vanilla proofs and the public inputs, which is not that of gRPC. */
typedef enum { PH_R_OLD, PH_D_NEW, PH_R_NEW, PH_SNAP_TREES } ph_snap_tree;

/* Filecoin's names for the trees, which follow "comm_" and "proof_". */
extern const char *const PH_SNAP_TREE_NAMES[PH_SNAP_TREES];

static inline ph_tree_kind ph_snap_tree_kind(ph_snap_tree tree)
{
    return tree == PH_D_NEW ? PH_SHA256_TREE : PH_POSEIDON_TREE;
}

/* One partition's vanilla proof. */
typedef struct {
    ph_scalar comm_c;
    ph_scalar apex_leaves[1 << PH_SNAP_MOST_APEX_BITS];
    ph_merkle_proof proofs[PH_SNAP_MOST_CHALLENGES][PH_SNAP_TREES];
} ph_snap_partition;

typedef struct {
    ph_scalar commitments[PH_SNAP_TREES];
    ph_buffer partitions;
} ph_snap_update;

static inline ph_snap_partition *ph_snap_partition_at(const ph_snap_update *update, size_t index)
{
    return (ph_snap_partition *)update->partitions.data + index;
}

/* Gives the `shape->challenges` nodes that the network challenges in this partition. */
void ph_snap_challenges(uint64_t *nodes, const ph_snap_shape *shape, const ph_scalar *comm_r_new,
                        unsigned partition, const ph_scalar_field *field);

#endif
