#include "filecoin/snap/circuit.h"

#include "circuit/poseidon.h"
#include "filecoin/snap/gadgets.h"

typedef struct {
    ph_builder *builder;
    ph_snap_shape shape;
    unsigned index; /* Of the partition. */
    const ph_snap_partition *given;

    ph_boolean selector[PH_SNAP_MOST_PARTITION_BITS + PH_SNAP_PREFIX_CHOICES];
    ph_number partition;
    ph_number commitments[PH_SNAP_TREES];
    ph_number phi;                  /* The seed of every rho. */
    ph_number roots[PH_SNAP_TREES]; /* Tree D's is not set, because it is its commitment. */
    ph_number apex_leaves[1 << PH_SNAP_MOST_APEX_BITS];
    ph_boolean nodes[PH_SNAP_MOST_CHALLENGES][32];
} wires;

/* If a row has failed by now, and nothing was blamed before, this names the cause. */
#define blame_if_unsatisfied(w, format, ...)                                                       \
    ((w)->builder->is_unsatisfied                                                                  \
         ? ph_builder_fail((w)->builder, PH_INVALID, "partition %u" format, (w)->index,            \
                           __VA_ARGS__)                                                            \
         : (void)0)

static ph_number new_public(ph_builder *builder, const ph_scalar *plain)
{
    const ph_number number = ph_new_number(builder, plain);
    ph_publish_number(builder, &number);
    return number;
}

static ph_number draw(ph_builder *builder, const ph_number *first, const ph_number *second)
{
    return ph_poseidon_randomness(builder, (ph_number[]){*first, *second});
}

static void open_inputs(wires *w, const ph_scalar inputs[PH_SNAP_INPUTS])
{
    ph_builder *builder = w->builder;
    const ph_number selector = new_public(builder, &inputs[0]);
    ph_snap_unpack(builder, w->selector, &selector,
                   w->shape.partition_bits + PH_SNAP_PREFIX_CHOICES);
    w->partition = ph_pack(builder, w->selector, w->shape.partition_bits);
    for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++)
        w->commitments[tree] = new_public(builder, &inputs[1 + tree]);
    w->phi = draw(builder, &w->commitments[PH_D_NEW], &w->commitments[PH_R_OLD]);
}

static void check_comm_r(wires *w, const ph_number *comm_c, ph_snap_tree tree)
{
    const ph_number hash = ph_poseidon(w->builder, (ph_number[]){*comm_c, w->roots[tree]}, 2);
    ph_enforce_equal(w->builder, &hash, &w->commitments[tree]);
    blame_if_unsatisfied(w, ": comm_%s is not the hash of comm_c and the root of proof_%s",
                         PH_SNAP_TREE_NAMES[tree], PH_SNAP_TREE_NAMES[tree]);
}

/* The top of tree D is the same for all of a partition's challenges, so it is checked once. */
static void open_commitments(wires *w)
{
    ph_builder *builder = w->builder;
    const ph_merkle_proof *first = w->given->proofs[0];
    const ph_number comm_c = ph_new_number(builder, &w->given->comm_c);
    w->roots[PH_R_OLD] = ph_new_number(builder, &first[PH_R_OLD].root);
    w->roots[PH_R_NEW] = ph_new_number(builder, &first[PH_R_NEW].root);
    for (size_t i = 0; i < ph_power_of_two(w->shape.apex_bits); i++)
        w->apex_leaves[i] = ph_new_number(builder, &w->given->apex_leaves[i]);
    const ph_tree top = {PH_SHA256_TREE, w->shape.partition_bits};
    ph_number siblings[PH_SNAP_MOST_PARTITION_BITS];
    ph_snap_new_siblings(builder, siblings, top,
                         first[PH_D_NEW].path.siblings + ph_snap_bits_in_partition(&w->shape));

    check_comm_r(w, &comm_c, PH_R_OLD);
    check_comm_r(w, &comm_c, PH_R_NEW);
    const ph_number apex_root = ph_snap_apex_root(builder, w->apex_leaves, w->shape.apex_bits);
    ph_snap_inclusion(builder, top, &w->commitments[PH_D_NEW], &apex_root, w->selector, siblings);
    blame_if_unsatisfied(w, ": the apex leaves%s do not lead to comm_d_new",
                         top.index_bits ? " and the top of proof_d_new in challenge 0" : "");
}

/* The wires for what ph_snap_challenges gives. */
static void draw_challenges(wires *w)
{
    ph_builder *builder = w->builder;
    const unsigned width = ph_snap_bits_in_partition(&w->shape);
    const unsigned per_digest = ph_snap_challenges_per_digest(&w->shape);
    ph_boolean bits[PH_MOST_FIELD_BITS];
    for (unsigned i = 0; i < w->shape.challenges; i++) {
        if (i % per_digest == 0) {
            const ph_number number = ph_snap_scale(
                builder, &w->partition, ph_snap_digests_per_partition(&w->shape), i / per_digest);
            const ph_number digest = draw(builder, &w->commitments[PH_R_NEW], &number);
            ph_snap_unpack(builder, bits, &digest, builder->field_bits);
        }
        memcpy(w->nodes[i], bits + (size_t)(i % per_digest) * width, width * sizeof *bits);
        memcpy(w->nodes[i] + width, w->selector, w->shape.partition_bits * sizeof *bits);
    }
}

/* Tree D's path ends at an apex leaf. */
static void include(wires *w, unsigned challenge, ph_snap_tree which, const ph_number *root,
                    const ph_number *leaf)
{
    const ph_tree tree = {ph_snap_tree_kind(which), which == PH_D_NEW
                                                        ? ph_snap_bits_below_apex(&w->shape)
                                                        : w->shape.index_bits};
    ph_number siblings[PH_MOST_SIBLINGS];
    ph_snap_new_siblings(w->builder, siblings, tree,
                         w->given->proofs[challenge][which].path.siblings);
    ph_snap_inclusion(w->builder, tree, root, leaf, w->nodes[challenge], siblings);
    blame_if_unsatisfied(
        w, ", challenge %u: the leaf and Merkle path of proof_%s do not lead to %s", challenge,
        PH_SNAP_TREE_NAMES[which], which == PH_D_NEW ? "its apex leaf" : "its root");
}

/* The circuit has no use for the new leaf that is stated, but it tells a wrong encoding from a
 * wrong path. */
static void check_encoding(wires *w, unsigned challenge, const ph_number *encoded)
{
    ph_scalar plain;
    w->builder->field->from_montgomery(&plain, &encoded->value);
    if (ph_has_values(w->builder) &&
        !ph_scalar_equal(&plain, &w->given->proofs[challenge][PH_R_NEW].leaf))
        ph_builder_fail(w->builder, PH_INVALID,
                        "partition %u, challenge %u: the leaf of proof_r_new is not the encoding "
                        "of the leaves of proof_r_old and proof_d_new",
                        w->index, challenge);
}

static void open_challenge(wires *w, unsigned challenge)
{
    ph_builder *builder = w->builder;
    const ph_merkle_proof *given = w->given->proofs[challenge];
    const ph_boolean *node = w->nodes[challenge];
    const ph_number prefix =
        ph_snap_prefix(builder, &w->shape, node, w->selector + w->shape.partition_bits);
    const ph_number rho = draw(builder, &w->phi, &prefix);
    const ph_number old = ph_new_number(builder, &given[PH_R_OLD].leaf);
    const ph_number data = ph_new_number(builder, &given[PH_D_NEW].leaf);
    const ph_number scaled = ph_product(builder, &data, &rho);
    const ph_number encoded = ph_sum(builder, &old, &scaled);

    include(w, challenge, PH_R_OLD, &w->roots[PH_R_OLD], &old);
    check_encoding(w, challenge, &encoded);
    include(w, challenge, PH_R_NEW, &w->roots[PH_R_NEW], &encoded);
    const ph_number apex_leaf = ph_snap_select(
        builder, w->apex_leaves, node + ph_snap_bits_below_apex(&w->shape), w->shape.apex_bits);
    include(w, challenge, PH_D_NEW, &apex_leaf, &data);
}

static void build(ph_builder *builder, const void *data)
{
    static ph_snap_partition blank; /* It is not const, which would put its zeros in the binary. */
    const ph_partition *partition = data;
    const ph_snap_update *update = partition->vanilla->opened;
    wires w = {.builder = builder,
               .shape = ph_snap_shape_of(partition->vanilla->sector),
               .index = partition->index,
               .given = update ? ph_snap_partition_at(update, partition->index) : &blank};
    ph_scalar inputs[PH_SNAP_INPUTS] = {0};
    if (update)
        ph_snap_inputs(inputs, partition);
    open_inputs(&w, inputs);
    open_commitments(&w);
    draw_challenges(&w);
    for (unsigned i = 0; i < w.shape.challenges && builder->status == PH_OK; i++) {
        open_challenge(&w, i);
        if (builder->status == PH_OK)
            ph_builder_note(builder, ph_job_poll(builder->job));
    }
}

ph_circuit ph_snap_circuit(const ph_partition *partition, const ph_scalar_field *field)
{
    return (ph_circuit){.field = field, .build = build, .data = partition};
}

void ph_snap_inputs(ph_scalar *inputs, const ph_partition *partition)
{
    const ph_snap_shape shape = ph_snap_shape_of(partition->vanilla->sector);
    const ph_snap_update *update = partition->vanilla->opened;
    inputs[0] = (ph_scalar){
        {partition->index | ph_power_of_two(shape.partition_bits + shape.prefix_choice)}};
    memcpy(inputs + 1, update->commitments, sizeof update->commitments);
}
