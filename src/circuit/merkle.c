#include "circuit/merkle.h"

#include "circuit/poseidon.h"
#include "circuit/sha256.h"

#include <assert.h>

/* The low two bits of a place among eight. */
typedef struct {
    ph_boolean low;
    ph_boolean high;
    ph_boolean is_first;
    ph_boolean is_last;
} quarter;

/* Child number `place` of four, if `x` goes among these three siblings. */
static ph_number child_of_four(ph_builder *builder, unsigned place, const quarter *at,
                               const ph_number *x, const ph_number siblings[3])
{
    if (place == 0)
        return ph_pick(builder, at->is_first, x, &siblings[0]);
    if (place == 3)
        return ph_pick(builder, at->is_last, x, &siblings[2]);
    if (place == 1) {
        const ph_number if_low = ph_pick(builder, at->low, x, &siblings[0]);
        return ph_pick(builder, at->high, &siblings[1], &if_low);
    }
    const ph_number if_high = ph_pick(builder, at->low, &siblings[2], x);
    return ph_pick(builder, at->high, &if_high, &siblings[1]);
}

void ph_insert(ph_builder *builder, ph_number *children, const ph_number *x, const ph_boolean *bits,
               unsigned bit_count, const ph_number *siblings)
{
    assert(bit_count == 1 || bit_count == 3);
    if (bit_count == 1) {
        children[0] = ph_pick(builder, bits[0], &siblings[0], x);
        children[1] = ph_pick(builder, bits[0], x, &siblings[0]);
        return;
    }
    quarter at = {.low = bits[0], .high = bits[1]};
    at.is_first = ph_and(builder, ph_not(at.low), ph_not(at.high));
    at.is_last = ph_and(builder, at.low, at.high);
    for (unsigned i = 0; i < 4; i++) {
        const ph_number if_here = child_of_four(builder, i, &at, x, siblings);
        children[i] = ph_pick(builder, bits[2], &siblings[i], &if_here);
    }
    for (unsigned i = 0; i < 4; i++) {
        const ph_number if_here = child_of_four(builder, i, &at, x, siblings + 4);
        children[4 + i] = ph_pick(builder, bits[2], &if_here, &siblings[3 + i]);
    }
}

ph_number ph_hash_children(ph_builder *builder, ph_tree_kind kind, const ph_number *children,
                           size_t arity)
{
    if (kind == PH_POSEIDON_TREE)
        return ph_poseidon(builder, children, arity);
    assert(arity == 2);
    ph_boolean message[2 * PH_SHA256_BITS];
    ph_unpack_bytes(builder, message, &children[0]);
    ph_unpack_bytes(builder, message + PH_SHA256_BITS, &children[1]);
    return ph_sha256_number(builder, message, PH_LENGTH(message));
}

void ph_merkle_inclusion(ph_builder *builder, ph_tree tree, const ph_number *root,
                         const ph_number *leaf, uint64_t index, const ph_scalar *siblings)
{
    assert(tree.index_bits <= 64 && (tree.kind == PH_SHA256_TREE || tree.index_bits % 3 != 2));
    ph_boolean index_bits[64];
    ph_number node = *leaf;
    for (unsigned position = 0; position < tree.index_bits;) {
        const unsigned bit_count = ph_level_bits(tree, position);
        const size_t arity = ph_power_of_two(bit_count);
        ph_number others[PH_MOST_ARITY - 1];
        ph_number children[PH_MOST_ARITY];
        ph_new_booleans(builder, index_bits + position, &(uint64_t){index >> position}, bit_count);
        for (size_t i = 0; i + 1 < arity; i++)
            others[i] = ph_new_number(builder, siblings++);
        ph_insert(builder, children, &node, index_bits + position, bit_count, others);
        node = ph_hash_children(builder, tree.kind, children, arity);
        position += bit_count;
    }
    ph_publish_booleans(builder, index_bits, tree.index_bits);
    ph_enforce_equal(builder, &node, root);
}
