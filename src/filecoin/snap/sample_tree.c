#include "filecoin/snap/sample_tree.h"

#include "circuit/poseidon.h"

#include <assert.h>

enum { TOP_BITS = 11, LOW_BITS = 3 };

/* The bits of a leaf's index that a node depends on are `low_count` from the level's position, and
 * all from `top_start`. */
typedef struct {
    unsigned low_count;
    unsigned top_start;
} dependence;

static dependence dependence_at(ph_tree tree, unsigned position)
{
    const unsigned top_start = tree.index_bits > TOP_BITS ? tree.index_bits - TOP_BITS : 0;
    const unsigned low_end = (unsigned)ph_min(LOW_BITS, top_start);
    return (dependence){position < low_end ? low_end - position : 0,
                        (unsigned)ph_max(top_start, position)};
}

size_t ph_periodic_level_size(ph_tree tree, unsigned position)
{
    const dependence on = dependence_at(tree, position);
    return ph_power_of_two(on.low_count + tree.index_bits - on.top_start);
}

uint64_t ph_periodic_first_leaf(ph_tree tree, unsigned position, size_t place)
{
    const dependence on = dependence_at(tree, position);
    return place >> on.low_count << on.top_start | place % ph_power_of_two(on.low_count)
                                                       << position;
}

ph_scalar *ph_periodic_node(const ph_periodic_tree *t, unsigned position, uint64_t leaf)
{
    const dependence on = dependence_at(t->tree, position);
    const size_t place =
        leaf >> on.top_start << on.low_count | (leaf >> position) % ph_power_of_two(on.low_count);
    return (ph_scalar *)t->nodes.data + t->level_starts[position] + place;
}

ph_status ph_periodic_tree_create(ph_periodic_tree *t, ph_tree tree, ph_error *error)
{
    assert(tree.index_bits < PH_LENGTH(t->level_starts));
    *t = (ph_periodic_tree){.tree = tree};
    size_t count = 0;
    for (unsigned position = 0; position <= tree.index_bits;
         position += ph_level_bits(tree, position)) {
        t->level_starts[position] = count;
        count += ph_periodic_level_size(tree, position);
    }
    return ph_buffer_create(&t->nodes, count, sizeof(ph_scalar), error);
}

/* Gives the node at `position` above `leaf` among its siblings, and returns how many they are. */
static size_t gather(ph_scalar children[PH_MOST_ARITY], const ph_periodic_tree *t,
                     unsigned position, uint64_t leaf)
{
    const size_t arity = ph_power_of_two(ph_level_bits(t->tree, position));
    const uint64_t first = leaf & ~((arity - 1) << position);
    for (size_t i = 0; i < arity; i++)
        children[i] = *ph_periodic_node(t, position, first | i << position);
    return arity;
}

ph_status ph_periodic_tree_hash(ph_periodic_tree *t, const ph_scalar_field *field, ph_job *job)
{
    for (unsigned position = 0; position < t->tree.index_bits;) {
        const unsigned above = position + ph_level_bits(t->tree, position);
        for (size_t place = 0; place < ph_periodic_level_size(t->tree, above); place++) {
            const uint64_t leaf = ph_periodic_first_leaf(t->tree, above, place);
            ph_scalar children[PH_MOST_ARITY];
            const size_t arity = gather(children, t, position, leaf);
            *ph_periodic_node(t, above, leaf) =
                t->tree.kind == PH_SHA256_TREE
                    ? ph_truncated_sha256(children, arity * sizeof *children)
                    : ph_poseidon_value(field, children, arity);
        }
        PH_TRY(ph_job_poll(job));
        position = above;
    }
    return PH_OK;
}

void ph_periodic_tree_open(ph_merkle_proof *proof, const ph_periodic_tree *t, uint64_t leaf)
{
    proof->root = *ph_periodic_node(t, t->tree.index_bits, leaf);
    proof->leaf = *ph_periodic_node(t, 0, leaf);
    proof->path.index = leaf;
    ph_scalar *sibling = proof->path.siblings;
    for (unsigned position = 0; position < t->tree.index_bits;
         position += ph_level_bits(t->tree, position)) {
        ph_scalar children[PH_MOST_ARITY];
        const size_t arity = gather(children, t, position, leaf);
        for (size_t i = 0; i < arity; i++) {
            if (i != (leaf >> position) % arity)
                *sibling++ = children[i];
        }
    }
}
