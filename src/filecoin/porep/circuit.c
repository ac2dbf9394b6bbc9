#include "filecoin/porep/circuit.h"

#include "circuit/poseidon.h"
#include "circuit/sha256.h"

/* A label's message is the replica's id, then the layer and the node in 32 bytes, then parents. */
enum { NODE_BITS = 64, LAYER_BITS = 32, MESSAGE_PARTS = 2 + PH_LABEL_PARENTS };

typedef struct {
    ph_builder *builder;
    const ph_porep *porep;
    ph_boolean replica_id[PH_SHA256_BITS];
    ph_number comm_d;
    ph_number comm_c;
    ph_number comm_r_last;

    /* The challenge under way. */
    unsigned number;
    const ph_challenge *given;
    ph_boolean node[NODE_BITS];
    ph_number parents[PH_PARENTS][PH_MOST_LAYERS];
    ph_number labels[PH_MOST_LAYERS];
} opening;

#define blame(o, format, ...)                                                                      \
    ph_builder_fail((o)->builder, PH_INVALID, "partition %u, challenge %u: " format,               \
                    (o)->porep->partition, (o)->number, __VA_ARGS__)

/* Returns false if some row has failed by now. */
static bool include(opening *o, const ph_number *root, const ph_number *leaf, const ph_path *path)
{
    const ph_tree_kind kind = root == &o->comm_d ? PH_SHA256_TREE : PH_POSEIDON_TREE;
    ph_merkle_inclusion(o->builder, ph_sector_tree(o->porep->sector, kind), root, leaf, path->index,
                        path->siblings);
    return !o->builder->is_unsatisfied;
}

static bool include_column(opening *o, const ph_number *labels, const ph_path *path)
{
    const ph_number hash = ph_poseidon(o->builder, labels, o->porep->sector->layers);
    return include(o, &o->comm_c, &hash, path);
}

static void open_parent(opening *o, size_t parent)
{
    const ph_column *given = &o->given->parents[parent];
    for (unsigned layer = 0; layer < o->porep->sector->layers; layer++)
        o->parents[parent][layer] = ph_new_number(o->builder, &given->labels[layer]);
    const bool is_drg = parent < PH_DRG_PARENTS;
    if (!include_column(o, o->parents[parent], &given->path))
        blame(o,
              "a label or the Merkle path of %s_parents[%zu] is wrong: they do not lead to comm_c",
              is_drg ? "drg" : "exp", is_drg ? parent : parent - PH_DRG_PARENTS);
}

/* Layers count from 0 here, and from 1 in the message. */
static ph_number make_label(opening *o, unsigned layer)
{
    ph_boolean message[MESSAGE_PARTS][PH_SHA256_BITS];
    memcpy(message[0], o->replica_id, sizeof message[0]);
    for (unsigned i = 0; i < PH_SHA256_BITS; i++)
        message[1][i] = ph_constant(i < LAYER_BITS && (layer + 1) >> (LAYER_BITS - 1 - i) & 1);
    for (unsigned i = 0; i < NODE_BITS; i++)
        message[1][LAYER_BITS + i] = o->node[NODE_BITS - 1 - i];
    const size_t distinct = ph_parents_in_layer(layer);
    for (size_t i = 0; i < distinct; i++)
        ph_unpack_bytes(o->builder, message[2 + i], &o->parents[i][ph_parent_layer(i, layer)]);
    for (size_t i = distinct; i < PH_LABEL_PARENTS; i++)
        memcpy(message[2 + i], message[2 + i % distinct], sizeof message[0]);
    return ph_sha256_number(o->builder, (const ph_boolean *)message,
                            (size_t)MESSAGE_PARTS * PH_SHA256_BITS);
}

/* The circuit has no use for the labels that phase 1 states, but they show which layer is wrong. */
static void make_labels(opening *o)
{
    ph_new_booleans(o->builder, o->node, &o->given->node, NODE_BITS);
    ph_publish_booleans(o->builder, o->node, NODE_BITS);
    for (unsigned layer = 0; layer < o->porep->sector->layers; layer++) {
        o->labels[layer] = make_label(o, layer);
        ph_scalar plain;
        o->builder->field->from_montgomery(&plain, &o->labels[layer].value);
        if (ph_has_values(o->builder) && !ph_scalar_equal(&plain, &o->given->column.labels[layer]))
            blame(o, "the label in layer %u is not the hash of the replica id and its parents",
                  layer + 1);
    }
}

/* No row ties these together, but Filecoin's verifier expects one index for all. */
static void check_indices(opening *o)
{
    const ph_challenge *given = o->given;
    const char *stray = given->in_d.index != given->node          ? "comm_d_proofs"
                        : given->in_r.index != given->node        ? "comm_r_last_proof"
                        : given->column.path.index != given->node ? "c_x"
                                                                  : NULL;
    if (stray && ph_has_values(o->builder))
        blame(o, "the Merkle path of %s does not start at the challenged node", stray);
}

static void open_challenge(opening *o)
{
    const ph_challenge *given = o->given;
    check_indices(o);
    const ph_number data = ph_new_number(o->builder, &given->data);
    if (!include(o, &o->comm_d, &data, &given->in_d))
        blame(o, "the leaf and Merkle path of %s do not lead to comm_d", "comm_d_proofs");
    for (size_t parent = 0; parent < PH_PARENTS; parent++)
        open_parent(o, parent);
    make_labels(o);
    const ph_number replica = ph_sum(o->builder, &o->labels[o->porep->sector->layers - 1], &data);
    if (!include(o, &o->comm_r_last, &replica, &given->in_r))
        blame(o, "the Merkle path of %s does not lead from the encoded node to comm_r_last",
              "comm_r_last_proof");
    if (!include_column(o, o->labels, &given->column.path))
        blame(o, "the Merkle path of %s does not lead from the node's labels to comm_c", "c_x");
}

static ph_number new_public(ph_builder *builder, const ph_scalar *plain)
{
    const ph_number number = ph_new_number(builder, plain);
    ph_publish_number(builder, &number);
    return number;
}

static void open_commitments(opening *o, const ph_phase1 *phase1)
{
    ph_builder *builder = o->builder;
    const ph_number replica_id = new_public(builder, &phase1->replica_id);
    ph_unpack_bytes(builder, o->replica_id, &replica_id);
    o->comm_d = new_public(builder, &phase1->comm_d);
    const ph_number comm_r = new_public(builder, &phase1->comm_r);
    o->comm_r_last = ph_new_number(builder, &phase1->comm_r_last);
    o->comm_c = ph_new_number(builder, &phase1->comm_c);
    const ph_number hash = ph_poseidon(builder, (ph_number[]){o->comm_c, o->comm_r_last}, 2);
    ph_enforce_equal(builder, &comm_r, &hash);
    if (builder->is_unsatisfied)
        ph_builder_fail(builder, PH_INVALID,
                        "comm_r is not the hash of the roots of trees C and R");
}

static void build(ph_builder *builder, const void *data)
{
    static const ph_phase1 no_phase1;
    static const ph_challenge no_challenge;
    const ph_porep *porep = data;
    opening o = {.builder = builder, .porep = porep, .given = &no_challenge};
    open_commitments(&o, porep->phase1 ? porep->phase1 : &no_phase1);
    for (; o.number < porep->sector->challenges && builder->status == PH_OK; o.number++) {
        if (porep->phase1)
            o.given = ph_challenge_at(porep->phase1, porep->partition, o.number);
        open_challenge(&o);
        if (builder->status == PH_OK)
            ph_builder_note(builder, ph_job_poll(builder->job));
    }
}

ph_circuit ph_porep_circuit(const ph_porep *porep, const ph_scalar_field *field)
{
    return (ph_circuit){.field = field, .build = build, .data = porep};
}

void ph_porep_inputs(ph_scalar *inputs, const ph_phase1 *phase1, unsigned partition)
{
    *inputs++ = phase1->replica_id;
    *inputs++ = phase1->comm_d;
    *inputs++ = phase1->comm_r;
    for (unsigned i = 0; i < phase1->sector->challenges; i++) {
        const ph_challenge *challenge = ph_challenge_at(phase1, partition, i);
        *inputs++ = (ph_scalar){{challenge->in_d.index}};
        for (size_t parent = 0; parent < PH_PARENTS; parent++)
            *inputs++ = (ph_scalar){{challenge->parents[parent].path.index}};
        *inputs++ = (ph_scalar){{challenge->node}};
        *inputs++ = (ph_scalar){{challenge->in_r.index}};
        *inputs++ = (ph_scalar){{challenge->column.path.index}};
    }
}

static void build_partition(ph_builder *builder, const void *data)
{
    const ph_partition *partition = data;
    build(builder,
          &(ph_porep){partition->vanilla->sector, partition->vanilla->opened, partition->index});
}

ph_circuit ph_porep_partition_circuit(const ph_partition *partition, const ph_scalar_field *field)
{
    return (ph_circuit){.field = field, .build = build_partition, .data = partition};
}

void ph_porep_partition_inputs(ph_scalar *inputs, const ph_partition *partition)
{
    ph_porep_inputs(inputs, partition->vanilla->opened, partition->index);
}
