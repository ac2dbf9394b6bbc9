#include "filecoin/snap/update.h"

#include "circuit/poseidon.h"

const char *const PH_SNAP_TREE_NAMES[PH_SNAP_TREES] = {"r_old", "d_new", "r_new"};

ph_snap_shape ph_snap_shape_of(const ph_sector *sector)
{
    const unsigned bits = sector->index_bits;
    const uint64_t bytes = ph_sector_bytes(sector);
    if (bytes <= 2 << 10)
        return (ph_snap_shape){bits,
                               .partition_bits = 0,
                               .apex_bits = 3,
                               .challenges = 10,
                               .prefix_bits = {1, 1, 1, 1, 1, 1},
                               .prefix_choice = 0};
    const bool is_small = bytes <= 8 << 20;
    return (ph_snap_shape){bits,
                           .partition_bits = is_small ? 2 : PH_SNAP_MOST_PARTITION_BITS,
                           .apex_bits = PH_SNAP_MOST_APEX_BITS,
                           .challenges = is_small ? 10 : PH_SNAP_MOST_CHALLENGES,
                           .prefix_bits = {7, 8, 9, 10, 11, 12},
                           .prefix_choice = 3};
}

/* Digests are numbered across all partitions. */
void ph_snap_challenges(uint64_t *nodes, const ph_snap_shape *shape, const ph_scalar *comm_r_new,
                        unsigned partition, const ph_scalar_field *field)
{
    const unsigned width = ph_snap_bits_in_partition(shape);
    const unsigned per_digest = ph_snap_challenges_per_digest(shape);
    const unsigned first_digest = partition * ph_snap_digests_per_partition(shape);
    ph_scalar digest = {{0}};
    for (unsigned i = 0; i < shape->challenges; i++) {
        if (i % per_digest == 0)
            digest = ph_poseidon_randomness_value(
                field, (ph_scalar[]){*comm_r_new, {{first_digest + i / per_digest}}});
        nodes[i] = (uint64_t)partition << width;
        for (unsigned bit = 0, from = i % per_digest * width; bit < width; bit++, from++)
            nodes[i] |= (digest.word[from / 64] >> from % 64 & 1) << bit;
    }
}
