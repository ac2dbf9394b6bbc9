#include "filecoin/common/sample_sparse_tree.h"

#include "circuit/poseidon.h"

#include <stdlib.h>

ph_scalar ph_invent(uint64_t what, uint64_t where, uint64_t detail)
{
    const uint64_t place[] = {what, where, detail};
    return ph_truncated_sha256(place, sizeof place);
}

static int compare_leaves(const void *a, const void *b)
{
    const uint64_t first = ((const ph_climber *)a)->path->index;
    const uint64_t second = ((const ph_climber *)b)->path->index;
    return (first > second) - (first < second);
}

/* Takes the climbers that share the first one's next node up to it. Returns how many did. */
static size_t climb(const ph_sparse_tree *t, ph_climber *first, unsigned position,
                    size_t siblings_below)
{
    const unsigned bits = ph_level_bits(t->tree, position);
    const size_t arity = ph_power_of_two(bits);
    const uint64_t parent = first->path->index >> position >> bits;
    ph_scalar children[PH_MOST_ARITY];
    for (size_t i = 0; i < arity; i++)
        children[i] = ph_invent(t->which, parent * arity + i, position);
    ph_climber *end = first;
    for (; end < t->climbers + t->count && end->path->index >> position >> bits == parent; end++)
        children[(end->path->index >> position) % arity] = end->value;
    const ph_scalar hash = t->tree.kind == PH_SHA256_TREE
                               ? ph_truncated_sha256(children, arity * sizeof *children)
                               : ph_poseidon_value(t->field, children, arity);
    for (ph_climber *c = first; c < end; c++) {
        const size_t own = (c->path->index >> position) % arity;
        for (size_t i = 0; i + 1 < arity; i++)
            c->path->siblings[siblings_below + i] = children[i + (i >= own)];
        c->value = hash;
    }
    return (size_t)(end - first);
}

ph_scalar ph_sparse_tree_root(const ph_sparse_tree *t)
{
    qsort(t->climbers, t->count, sizeof *t->climbers, compare_leaves);
    size_t siblings_below = 0;
    for (unsigned position = 0; position < t->tree.index_bits;) {
        for (size_t i = 0; i < t->count;)
            i += climb(t, &t->climbers[i], position, siblings_below);
        siblings_below += ph_power_of_two(ph_level_bits(t->tree, position)) - 1;
        position += ph_level_bits(t->tree, position);
    }
    return t->climbers[0].value;
}
