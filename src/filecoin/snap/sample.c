/* The challenges come from the new commitment, so all three trees must exist before any is known.
 * The old replica and the data are made up, and the new replica is their true encoding. */
#include "filecoin/snap/sample.h"

#include "circuit/poseidon.h"
#include "filecoin/common/bincode.h"
#include "filecoin/common/request.h"
#include "filecoin/snap/sample_tree.h"
#include "filecoin/snap/update.h"

typedef struct {
    const ph_sample_order *order;
    ph_snap_shape shape;
    ph_scalar comm_c;
    ph_scalar commitments[PH_SNAP_TREES];
    ph_periodic_tree trees[PH_SNAP_TREES];
} sample;

static ph_scalar invent(uint64_t what, uint64_t where)
{
    const uint64_t place[] = {what, where};
    return ph_truncated_sha256(place, sizeof place);
}

static void invent_leaves(sample *s, ph_snap_tree which)
{
    const ph_periodic_tree *t = &s->trees[which];
    for (size_t place = 0; place < ph_periodic_level_size(t->tree, 0); place++)
        *ph_periodic_node(t, 0, ph_periodic_first_leaf(t->tree, 0, place)) = invent(which, place);
}

/* new = old + data * rho, which needs the other two commitments. */
static void encode_leaves(sample *s)
{
    const ph_scalar_field *field = s->order->field;
    const ph_tree tree = s->trees[PH_R_NEW].tree;
    const unsigned shift = tree.index_bits - s->shape.prefix_bits[s->shape.prefix_choice];
    const ph_scalar phi = ph_poseidon_randomness_value(
        field, (ph_scalar[]){s->commitments[PH_D_NEW], s->commitments[PH_R_OLD]});
    ph_mont_scalar rho = {{0}};
    for (size_t place = 0; place < ph_periodic_level_size(tree, 0); place++) {
        const uint64_t leaf = ph_periodic_first_leaf(tree, 0, place);
        if (leaf % ph_power_of_two(shift) == 0) {
            const ph_scalar plain =
                ph_poseidon_randomness_value(field, (ph_scalar[]){phi, {{leaf >> shift}}});
            field->to_montgomery(&rho, &plain);
        }
        ph_scalar *encoded = ph_periodic_node(&s->trees[PH_R_NEW], 0, leaf);
        field->mixed_mul(encoded, ph_periodic_node(&s->trees[PH_D_NEW], 0, leaf), &rho);
        field->add(encoded, encoded, ph_periodic_node(&s->trees[PH_R_OLD], 0, leaf));
    }
}

static ph_status make_trees(sample *s, ph_job *job)
{
    const ph_scalar_field *field = s->order->field;
    for (ph_snap_tree which = 0; which < PH_SNAP_TREES; which++) {
        ph_periodic_tree *t = &s->trees[which];
        PH_TRY(ph_periodic_tree_create(
            t, ph_sector_tree(s->order->sector, ph_snap_tree_kind(which)), &job->error));
        if (which == PH_R_NEW)
            encode_leaves(s);
        else
            invent_leaves(s, which);
        PH_TRY(ph_periodic_tree_hash(t, field, job));
        const ph_scalar root = *ph_periodic_node(t, t->tree.index_bits, 0);
        s->commitments[which] =
            which == PH_D_NEW ? root : ph_poseidon_value(field, (ph_scalar[]){s->comm_c, root}, 2);
    }
    return PH_OK;
}

static void write_partition(ph_bincode_writer *writer, const sample *s, unsigned partition)
{
    const ph_snap_shape *shape = &s->shape;
    const unsigned below_apex = ph_snap_bits_below_apex(shape);
    const uint64_t apex_count = ph_power_of_two(shape->apex_bits);
    ph_bincode_write_scalar(writer, &s->comm_c);
    ph_bincode_write_u64(writer, apex_count);
    for (uint64_t i = partition * apex_count; i < (partition + 1) * apex_count; i++)
        ph_bincode_write_scalar(writer,
                                ph_periodic_node(&s->trees[PH_D_NEW], below_apex, i << below_apex));
    uint64_t nodes[PH_SNAP_MOST_CHALLENGES];
    ph_snap_challenges(nodes, shape, &s->commitments[PH_R_NEW], partition, s->order->field);
    ph_bincode_write_u64(writer, shape->challenges);
    for (unsigned i = 0; i < shape->challenges; i++) {
        for (ph_snap_tree which = 0; which < PH_SNAP_TREES; which++) {
            ph_merkle_proof proof;
            ph_periodic_tree_open(&proof, &s->trees[which], nodes[i]);
            ph_bincode_write_merkle_proof(writer, &proof, s->order->sector,
                                          ph_snap_tree_kind(which));
        }
    }
}

static ph_request_bytes given_bytes(const ph_scalar *value)
{
    ph_request_bytes given = {.is_given = true};
    memcpy(given.bytes, value, sizeof given.bytes);
    return given;
}

static ph_status write_request(ph_output *output, const sample *s, const ph_bincode_writer *proofs)
{
    const ph_filecoin_request request = {
        .kind = s->order->kind,
        .registered_proof = (uint64_t)(s->order->sector - ph_sectors),
        .miner = s->order->miner,
        .comm_r_old = given_bytes(&s->commitments[PH_R_OLD]),
        .comm_r_new = given_bytes(&s->commitments[PH_R_NEW]),
        .comm_d_new = given_bytes(&s->commitments[PH_D_NEW]),
    };
    return ph_sample_write_request(output, &request, proofs, ph_snap_partitions(&s->shape));
}

static ph_status write_sample(ph_output *output, const sample *s, ph_error *error)
{
    ph_bincode_writer writer = {.error = error};
    for (unsigned k = 0; k < ph_snap_partitions(&s->shape); k++)
        write_partition(&writer, s, k);
    const ph_status status = write_request(output, s, &writer);
    ph_buffer_free(&writer.buffer);
    return status;
}

ph_status ph_snap_write_sample(ph_output *output, const ph_sample_order *order, ph_job *job)
{
    sample s = {order, ph_snap_shape_of(order->sector), .comm_c = invent(PH_SNAP_TREES, 0)};
    ph_job_phase(job, "trees");
    ph_status status = make_trees(&s, job);
    if (status == PH_OK) {
        ph_job_phase(job, "write");
        status = write_sample(output, &s, &job->error);
    }
    for (ph_snap_tree which = 0; which < PH_SNAP_TREES; which++)
        ph_buffer_free(&s.trees[which].nodes);
    return status;
}
