/* Merkle inclusion, in Filecoin's two kinds of tree. */
#ifndef PH_CIRCUIT_MERKLE_H
#define PH_CIRCUIT_MERKLE_H

#include "circuit/number.h"

enum { PH_MOST_ARITY = 8 };

/* A SHA-256 tree is binary. A Poseidon tree has eight children a node, but for a root with two. */
typedef enum { PH_SHA256_TREE, PH_POSEIDON_TREE } ph_tree_kind;

typedef struct {
    ph_tree_kind kind;
    unsigned index_bits; /* At most 64. In a Poseidon tree, 0 or 1 modulo 3. */
} ph_tree;

/* How many bits of a leaf's index belong to the level that starts at bit `position`. */
static inline unsigned ph_level_bits(ph_tree tree, unsigned position)
{
    return tree.kind == PH_POSEIDON_TREE && tree.index_bits - position >= 3 ? 3 : 1;
}

static inline unsigned ph_tree_levels(ph_tree tree)
{
    return tree.kind == PH_POSEIDON_TREE ? (tree.index_bits + 2) / 3 : tree.index_bits;
}

/* Puts `x` among its 2^bit_count - 1 siblings, at the place that 1 or 3 bits spell. */
void ph_insert(ph_builder *builder, ph_number *children, const ph_number *x, const ph_boolean *bits,
               unsigned bit_count, const ph_number *siblings);

/* The node above these children, of which a SHA-256 tree has two. */
ph_number ph_hash_children(ph_builder *builder, ph_tree_kind kind, const ph_number *children,
                           size_t arity);

/* Requires that the plain `siblings`, listed from the leaf up, lead from `leaf` to `root`. The
 * index becomes a public input. */
void ph_merkle_inclusion(ph_builder *builder, ph_tree tree, const ph_number *root,
                         const ph_number *leaf, uint64_t index, const ph_scalar *siblings);

#endif
