#include "filecoin/snap/decode.h"

#include "base/text.h"
#include "circuit/poseidon.h"
#include "curve/curve.h"
#include "filecoin/common/bincode.h"

#include <stdio.h>

static const ph_scalar_field *scalar_field(void)
{
    return ph_curves_portable[PH_BLS12_381].fr;
}

static ph_status read_commitments(ph_scalar commitments[PH_SNAP_TREES],
                                  const ph_filecoin_request *request, ph_error *error)
{
    const ph_request_bytes *const given[PH_SNAP_TREES] = {[PH_R_OLD] = &request->comm_r_old,
                                                          [PH_D_NEW] = &request->comm_d_new,
                                                          [PH_R_NEW] = &request->comm_r_new};
    for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++) {
        if (!given[tree]->is_given)
            return ph_fail(error, PH_BAD_INPUT, "the SnapDeals request has no comm_%s",
                           PH_SNAP_TREE_NAMES[tree]);
        memcpy(&commitments[tree], given[tree]->bytes, sizeof commitments[tree]);
        if (!ph_scalar_is_reduced_var(scalar_field(), &commitments[tree]))
            return ph_fail(error, PH_BAD_INPUT,
                           "comm_%s is out of range: as a little-endian number, it is not below "
                           "the modulus of the field",
                           PH_SNAP_TREE_NAMES[tree]);
    }
    return PH_OK;
}

/* Puts the partition in front of a failure's message. */
static ph_status in_partition(unsigned index, ph_status status, ph_error *error)
{
    if (status != PH_OK)
        ph_error_prefix(error, "partition %u: ", index);
    return status;
}

static ph_status read_partition(ph_snap_partition *partition, const ph_sector *sector,
                                unsigned index, const ph_text *text, ph_error *error)
{
    const ph_snap_shape shape = ph_snap_shape_of(sector);
    ph_bincode_reader reader = {.bytes = text->bytes, .size = text->size, .error = error};
    partition->comm_c = ph_bincode_read_scalar(&reader, "comm_c");
    ph_bincode_read_length(&reader, ph_power_of_two(shape.apex_bits), "the list of apex leaves");
    for (size_t i = 0; i < ph_power_of_two(shape.apex_bits); i++)
        partition->apex_leaves[i] = ph_bincode_read_scalar(&reader, "an apex leaf");
    ph_bincode_read_length(&reader, shape.challenges, "the list of challenges");
    PH_TRY(in_partition(index, reader.status, error));
    for (unsigned i = 0; i < shape.challenges; i++) {
        for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++) {
            char name[64];
            snprintf(name, sizeof name, "partition %u, challenge %u: proof_%s", index, i,
                     PH_SNAP_TREE_NAMES[tree]);
            ph_bincode_read_merkle_proof(&partition->proofs[i][tree], &reader, sector,
                                         ph_snap_tree_kind(tree), name);
        }
    }
    PH_TRY(reader.status);
    return in_partition(index, ph_bincode_read_end(&reader), error);
}

/* Filecoin lists the commitments in several orders, so the message points out a swap. */
static ph_status check_commitments(const ph_scalar commitments[PH_SNAP_TREES],
                                   const ph_snap_partition *partition, ph_error *error)
{
    for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++) {
        const ph_scalar root = partition->proofs[0][tree].root;
        const ph_scalar found =
            tree == PH_D_NEW
                ? root
                : ph_poseidon_value(scalar_field(), (ph_scalar[]){partition->comm_c, root}, 2);
        if (ph_scalar_equal(&found, &commitments[tree]))
            continue;
        const char *name = PH_SNAP_TREE_NAMES[tree];
        for (ph_snap_tree other = 0; other < PH_SNAP_TREES; other++) {
            if (ph_scalar_equal(&found, &commitments[other]))
                return ph_fail(error, PH_INVALID,
                               "proof_%s belongs to the value given as comm_%s, not to comm_%s. "
                               "Are the commitments swapped?",
                               name, PH_SNAP_TREE_NAMES[other], name);
        }
        return ph_fail(error, PH_INVALID, "comm_%s is not %sthe root of proof_%s", name,
                       tree == PH_D_NEW ? "" : "the hash of comm_c and ", name);
    }
    return PH_OK;
}

static ph_status check_challenges(const ph_snap_update *update, const ph_snap_shape *shape,
                                  unsigned index, ph_error *error)
{
    const ph_snap_partition *partition = ph_snap_partition_at(update, index);
    uint64_t nodes[PH_SNAP_MOST_CHALLENGES];
    ph_snap_challenges(nodes, shape, &update->commitments[PH_R_NEW], index, scalar_field());
    for (unsigned i = 0; i < shape->challenges; i++) {
        for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++) {
            const ph_merkle_proof *proof = &partition->proofs[i][tree];
            const char *fault = NULL;
            if (proof->path.index >> ph_snap_bits_in_partition(shape) != index)
                fault = "opens a node of another partition. Are the vanilla proofs in order?";
            else if (proof->path.index != nodes[i])
                fault = "opens another node than the one that the network derives from comm_r_new";
            else if (!ph_scalar_equal(&proof->root, &partition->proofs[0][tree].root))
                fault = "states another root than it does in challenge 0";
            if (fault)
                return ph_fail(error, PH_INVALID, "partition %u, challenge %u: proof_%s %s", index,
                               i, PH_SNAP_TREE_NAMES[tree], fault);
        }
    }
    return PH_OK;
}

static ph_status decode_partition(ph_snap_update *update, const ph_sector *sector, unsigned index,
                                  const ph_text *text, ph_error *error)
{
    const ph_snap_shape shape = ph_snap_shape_of(sector);
    ph_snap_partition *partition = ph_snap_partition_at(update, index);
    PH_TRY(read_partition(partition, sector, index, text, error));
    PH_TRY(in_partition(index, check_commitments(update->commitments, partition, error), error));
    return check_challenges(update, &shape, index, error);
}

ph_status ph_snap_decode(ph_snap_update *update, const ph_sector *sector,
                         const ph_filecoin_request *request, ph_error *error)
{
    const ph_snap_shape shape = ph_snap_shape_of(sector);
    const unsigned count = ph_snap_partitions(&shape);
    *update = (ph_snap_update){0};
    PH_TRY(read_commitments(update->commitments, request, error));
    if (request->proof_count != count)
        return ph_fail(error, PH_BAD_INPUT,
                       "the request has %s vanilla proof%s, but SnapDeals at %s needs %u: one for "
                       "each partition",
                       PH_COUNT(request->proof_count), PH_PLURAL(request->proof_count),
                       sector->name, count);
    PH_TRY(ph_buffer_create(&update->partitions, count, sizeof(ph_snap_partition), error));
    for (unsigned k = 0; k < count; k++) {
        const ph_status status = decode_partition(update, sector, k, &request->proofs[k], error);
        if (status != PH_OK) {
            ph_buffer_free(&update->partitions);
            return status;
        }
    }
    return PH_OK;
}
