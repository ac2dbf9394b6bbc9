#include "circuit/batch.h"

static const size_t TABLE_INPUTS[] = {2, PH_MOST_ARITY};

ph_status ph_batch_hasher_create(ph_batch_hasher *hasher, const ph_poseidon_kernel *kernel,
                                 ph_error *error)
{
    *hasher = (ph_batch_hasher){.kernel = kernel};
    for (size_t i = 0; i < PH_LENGTH(hasher->tables); i++) {
        const ph_status status =
            ph_buffer_create(&hasher->tables[i], PH_POSEIDON_TABLE_BYTES, 1, error);
        if (status != PH_OK) {
            ph_batch_hasher_free(hasher);
            return status;
        }
        kernel->prepare(hasher->tables[i].data, ph_poseidon_parameters_for(TABLE_INPUTS[i]));
    }
    return PH_OK;
}

void ph_batch_hasher_free(ph_batch_hasher *hasher)
{
    for (size_t i = 0; i < PH_LENGTH(hasher->tables); i++)
        ph_buffer_free(&hasher->tables[i]);
    *hasher = (ph_batch_hasher){0};
}

/* Takes item `place` of each copy's array. */
static uint32_t new_number(ph_copy_batch *batch, const ph_scalar *const *arrays, size_t place)
{
    for (size_t k = 0; k < batch->count; k++)
        batch->copies[k][batch->next_private] = arrays[k][place];
    return batch->next_private++;
}

uint32_t ph_batch_number(ph_copy_batch *batch, const ph_scalar *const *values)
{
    return new_number(batch, values, 0);
}

void ph_batch_publish(ph_copy_batch *batch, uint32_t wire)
{
    for (size_t k = 0; k < batch->count; k++)
        batch->copies[k][batch->next_input] = batch->copies[k][wire];
    batch->next_input++;
}

uint32_t ph_batch_poseidon(ph_copy_batch *batch, const uint32_t *inputs, size_t count)
{
    assert(count == TABLE_INPUTS[0] || count == TABLE_INPUTS[1]);
    const void *table = batch->hasher->tables[count == TABLE_INPUTS[1]].data;
    const uint32_t hash = batch->hasher->kernel->hash(batch->copies, batch->count,
                                                      batch->next_private, inputs, table);
    batch->next_private = hash + 1;
    return hash;
}

/* A bit that is set in the copies whose index has the bits of `pattern` under `mask`. */
static uint32_t new_match(ph_copy_batch *batch, const uint64_t *indices, uint64_t mask,
                          uint64_t pattern)
{
    for (size_t k = 0; k < batch->count; k++)
        batch->copies[k][batch->next_private] = (ph_scalar){{(indices[k] & mask) == pattern}};
    return batch->next_private++;
}

/* Conditions come from the index, which is public. */
static uint32_t pick(ph_copy_batch *batch, uint32_t condition, uint32_t x, uint32_t y)
{
    for (size_t k = 0; k < batch->count; k++) {
        ph_scalar *wires = batch->copies[k];
        wires[batch->next_private] = wires[wires[condition].word[0] ? x : y];
    }
    return batch->next_private++;
}

/* One level of the paths. Its bits are consecutive wires, and so are its siblings. */
typedef struct {
    uint32_t node;
    uint32_t bits;
    uint32_t siblings;
    uint32_t is_first; /* Whether the low two of three bits are 0, and whether they are 3. */
    uint32_t is_last;
} level;

/* This and the next function follow ph_insert. */
static uint32_t child_of_four(ph_copy_batch *batch, const level *at, unsigned place,
                              uint32_t siblings)
{
    if (place == 0)
        return pick(batch, at->is_first, at->node, siblings);
    if (place == 3)
        return pick(batch, at->is_last, at->node, siblings + 2);
    if (place == 1)
        return pick(batch, at->bits + 1, siblings + 1, pick(batch, at->bits, at->node, siblings));
    return pick(batch, at->bits + 1, pick(batch, at->bits, siblings + 2, at->node), siblings + 1);
}

static void insert_among_eight(ph_copy_batch *batch, uint32_t children[8], const level *at)
{
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t if_here = child_of_four(batch, at, i, at->siblings);
        children[i] = pick(batch, at->bits + 2, at->siblings + i, if_here);
    }
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t if_here = child_of_four(batch, at, i, at->siblings + 4);
        children[4 + i] = pick(batch, at->bits + 2, if_here, at->siblings + 3 + i);
    }
}

uint32_t ph_batch_inclusion(ph_copy_batch *batch, ph_tree tree, uint32_t leaf,
                            const uint64_t *indices, const ph_scalar *const *siblings)
{
    assert(tree.kind == PH_POSEIDON_TREE && tree.index_bits % 3 != 2);
    level at = {.node = leaf};
    size_t next_sibling = 0;
    for (unsigned position = 0; position < tree.index_bits;) {
        const unsigned bit_count = ph_level_bits(tree, position);
        const size_t arity = ph_power_of_two(bit_count);
        at.bits = batch->next_private;
        for (unsigned i = position; i < position + bit_count; i++)
            new_match(batch, indices, ph_power_of_two(i), ph_power_of_two(i));
        at.siblings = batch->next_private;
        for (size_t i = 0; i + 1 < arity; i++)
            new_number(batch, siblings, next_sibling++);
        uint32_t children[PH_MOST_ARITY];
        if (arity == 2) {
            children[0] = pick(batch, at.bits, at.siblings, at.node);
            children[1] = pick(batch, at.bits, at.node, at.siblings);
        } else {
            const uint64_t low_two = (uint64_t)3 << position;
            at.is_first = new_match(batch, indices, low_two, 0);
            at.is_last = new_match(batch, indices, low_two, low_two);
            insert_among_eight(batch, children, &at);
        }
        at.node = ph_batch_poseidon(batch, children, arity);
        position += bit_count;
    }
    for (size_t k = 0; k < batch->count; k++)
        batch->copies[k][batch->next_input] = (ph_scalar){{indices[k]}};
    batch->next_input++;
    return at.node;
}
