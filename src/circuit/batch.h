/* Writes the wires of a few copies of a repeated circuit side by side, with no rows.
 *
 * Each function appends the wires that one gadget allocates, in the gadget's order. Wires are
 * numbered as in one copy alone, so a number stands for one value in each copy. */
#ifndef PH_CIRCUIT_BATCH_H
#define PH_CIRCUIT_BATCH_H

#include "circuit/merkle.h"
#include "circuit/poseidon_kernel.h"

enum { PH_BATCH_COPIES = 8 };

/* The kernel, and its tables for 2 and for 8 inputs. All zero when empty. */
typedef struct {
    const ph_poseidon_kernel *kernel;
    ph_buffer tables[2];
} ph_batch_hasher;

ph_status ph_batch_hasher_create(ph_batch_hasher *hasher, const ph_poseidon_kernel *kernel,
                                 ph_error *error);
void ph_batch_hasher_free(ph_batch_hasher *hasher);

typedef struct {
    uint64_t first; /* The number of the first copy. */
    size_t count;
    ph_scalar *copies[PH_BATCH_COPIES]; /* Each one's plain wires. */
    uint32_t next_input;
    uint32_t next_private;
    const ph_batch_hasher *hasher;
} ph_copy_batch;

/* The arrays that these take have an item for each copy of the batch. */

/* ph_new_number. */
uint32_t ph_batch_number(ph_copy_batch *batch, const ph_scalar *const *values);

/* ph_publish_number. */
void ph_batch_publish(ph_copy_batch *batch, uint32_t wire);

/* ph_poseidon, of 2 or 8 inputs. */
uint32_t ph_batch_poseidon(ph_copy_batch *batch, const uint32_t *inputs, size_t count);

/* ph_merkle_inclusion in a Poseidon tree. Returns the node that the paths lead to, which the caller
 * must compare with the root. */
uint32_t ph_batch_inclusion(ph_copy_batch *batch, ph_tree tree, uint32_t leaf,
                            const uint64_t *indices, const ph_scalar *const *siblings);

/* Whether two wires are equal in one copy, counted from the batch's first. */
static inline bool ph_batch_equal(const ph_copy_batch *batch, size_t copy, uint32_t x, uint32_t y)
{
    return ph_scalar_equal(&batch->copies[copy][x], &batch->copies[copy][y]);
}

#endif
