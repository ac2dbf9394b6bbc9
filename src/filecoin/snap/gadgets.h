/* The gadgets that only SnapDeals uses. Bits are listed lowest first. */
#ifndef PH_FILECOIN_SNAP_GADGETS_H
#define PH_FILECOIN_SNAP_GADGETS_H

#include "filecoin/snap/update.h"

/* Gives the `count` bits of `x`, which must have no more. The row differs from ph_unpack's. */
void ph_snap_unpack(ph_builder *builder, ph_boolean *bits, const ph_number *x, unsigned count);

/* factor * x + offset */
ph_number ph_snap_scale(ph_builder *builder, const ph_number *x, uint64_t factor, uint64_t offset);

/* The one of 2^bit_count numbers whose place the bits spell, for up to PH_SNAP_MOST_APEX_BITS. */
ph_number ph_snap_select(ph_builder *builder, const ph_number *numbers, const ph_boolean *bits,
                         unsigned bit_count);

/* The root of the SHA-256 tree over 2^height leaves, for a height of up to as many. */
ph_number ph_snap_apex_root(ph_builder *builder, const ph_number *leaves, unsigned height);

/* The prefix of a node's index, of the length for which `choice` has its one bit set. */
ph_number ph_snap_prefix(ph_builder *builder, const ph_snap_shape *shape, const ph_boolean *index,
                         const ph_boolean choice[PH_SNAP_PREFIX_CHOICES]);

/* Allocates all of a path's siblings, from their plain values. */
void ph_snap_new_siblings(ph_builder *builder, ph_number *siblings, ph_tree tree,
                          const ph_scalar *plain);

/* Requires that the siblings lead from `leaf` to `root`. Unlike ph_merkle_inclusion, it is given
 * the wires of the index and the siblings, and adds no public input. */
void ph_snap_inclusion(ph_builder *builder, ph_tree tree, const ph_number *root,
                       const ph_number *leaf, const ph_boolean *index, const ph_number *siblings);

#endif
