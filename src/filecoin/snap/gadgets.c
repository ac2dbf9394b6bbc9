#include "filecoin/snap/gadgets.h"

#include <assert.h>

enum { MOST_LEAVES = 1 << PH_SNAP_MOST_APEX_BITS };

/* bits * 1 = x */
void ph_snap_unpack(ph_builder *builder, ph_boolean *bits, const ph_number *x, unsigned count)
{
    ph_scalar plain;
    builder->field->from_montgomery(&plain, &x->value);
    ph_new_booleans(builder, bits, plain.word, count);
    ph_add_booleans(builder, PH_A, bits, count, 0);
    ph_add_number(builder, PH_C, x);
    ph_enforce_equal_sides(builder, PH_A, PH_C);
}

/* Allocates a number that equals side A, whose value the caller has found. */
static ph_number allocate_side(ph_builder *builder, const ph_mont_scalar *value)
{
    const ph_number result = ph_allocate_number(builder, value);
    ph_add_number(builder, PH_C, &result);
    ph_enforce_equal_sides(builder, PH_A, PH_C);
    return result;
}

ph_number ph_snap_scale(ph_builder *builder, const ph_number *x, uint64_t factor, uint64_t offset)
{
    const ph_mont_scalar constant = ph_mont_from_u64(builder->field, offset);
    ph_mont_scalar value = ph_mont_from_u64(builder->field, factor);
    builder->field->mont_mul(&value, &value, &x->value);
    builder->field->mont_add(&value, &value, &constant);
    ph_add_known(builder, PH_A,
                 &(ph_known_terms){(uint32_t[]){PH_WIRE_ONE, x->wire},
                                   (ph_scalar[]){{{offset}}, {{factor}}}, 2, &value});
    return allocate_side(builder, &value);
}

/* The top bit picks first, between the two halves. */
ph_number ph_snap_select(ph_builder *builder, const ph_number *numbers, const ph_boolean *bits,
                         unsigned bit_count)
{
    assert(bit_count <= PH_SNAP_MOST_APEX_BITS);
    ph_number left[MOST_LEAVES];
    memcpy(left, numbers, sizeof *left << bit_count);
    while (bit_count-- > 0) {
        const size_t half = ph_power_of_two(bit_count);
        for (size_t i = 0; i < half; i++)
            left[i] = ph_pick(builder, bits[bit_count], &left[half + i], &left[i]);
    }
    return left[0];
}

ph_number ph_snap_apex_root(ph_builder *builder, const ph_number *leaves, unsigned height)
{
    assert(height <= PH_SNAP_MOST_APEX_BITS);
    ph_number level[MOST_LEAVES];
    memcpy(level, leaves, sizeof *level << height);
    while (height-- > 0) {
        for (size_t i = 0; i < ph_power_of_two(height); i++)
            level[i] = ph_hash_children(builder, PH_SHA256_TREE, &level[2 * i], 2);
    }
    return level[0];
}

/* x * bit */
static ph_number keep_if(ph_builder *builder, const ph_number *x, ph_boolean bit)
{
    const ph_number kept =
        ph_allocate_number(builder, bit.value ? &x->value : &(ph_mont_scalar){{0}});
    ph_add_number(builder, PH_A, x);
    ph_add_boolean(builder, PH_B, bit, 0);
    ph_add_number(builder, PH_C, &kept);
    ph_enforce(builder);
    return kept;
}

ph_number ph_snap_prefix(ph_builder *builder, const ph_snap_shape *shape, const ph_boolean *index,
                         const ph_boolean choice[PH_SNAP_PREFIX_CHOICES])
{
    ph_number terms[PH_SNAP_PREFIX_CHOICES];
    for (size_t i = 0; i < PH_SNAP_PREFIX_CHOICES; i++) {
        const unsigned length = shape->prefix_bits[i];
        const ph_number prefix = ph_pack(builder, index + shape->index_bits - length, length);
        terms[i] = keep_if(builder, &prefix, choice[i]);
    }
    ph_mont_scalar sum = {{0}};
    for (size_t i = 0; i < PH_SNAP_PREFIX_CHOICES; i++) {
        builder->field->mont_add(&sum, &sum, &terms[i].value);
        ph_add_number(builder, PH_A, &terms[i]);
    }
    return allocate_side(builder, &sum);
}

void ph_snap_new_siblings(ph_builder *builder, ph_number *siblings, ph_tree tree,
                          const ph_scalar *plain)
{
    for (unsigned position = 0; position < tree.index_bits;) {
        const unsigned bit_count = ph_level_bits(tree, position);
        for (size_t i = 1; i < ph_power_of_two(bit_count); i++)
            *siblings++ = ph_new_number(builder, plain++);
        position += bit_count;
    }
}

void ph_snap_inclusion(ph_builder *builder, ph_tree tree, const ph_number *root,
                       const ph_number *leaf, const ph_boolean *index, const ph_number *siblings)
{
    ph_number node = *leaf;
    for (unsigned position = 0; position < tree.index_bits;) {
        const unsigned bit_count = ph_level_bits(tree, position);
        const size_t arity = ph_power_of_two(bit_count);
        ph_number children[PH_MOST_ARITY];
        ph_insert(builder, children, &node, index + position, bit_count, siblings);
        node = ph_hash_children(builder, tree.kind, children, arity);
        siblings += arity - 1;
        position += bit_count;
    }
    ph_enforce_equal(builder, &node, root);
}
