/* A tape lists the word gadgets that a block called, and what constant folding left of each.
 * Playing it gives the same wires and rows from 32-bit operations, a word at a time. */
#ifndef PH_CIRCUIT_TAPE_H
#define PH_CIRCUIT_TAPE_H

#include "circuit/word.h"

/* Which bits of a word are wires, and which are negated. That also fixes the constants. */
typedef struct {
    uint32_t variable;
    uint32_t negated;
} ph_word_shape;

ph_word_shape ph_shape_of(const ph_word *x);

typedef enum { PH_STEP_XOR, PH_STEP_CHOICE, PH_STEP_MAJORITY, PH_STEP_SUM } ph_step_kind;

/* All zero at first, but for `slot_count`, which starts at the number of the block's inputs. */
struct ph_tape {
    ph_buffer steps;
    size_t step_count;
    uint32_t slot_count;
    ph_circuit_size noted; /* What the builder had used after the last step. */
    bool is_unplayable;    /* The block did something that playing does not cover. */
};

/* Notes the gadget that has just run on builder->tape. Returns the slot for its result. */
uint32_t ph_tape_add(ph_builder *builder, ph_step_kind kind, const ph_word *operands, size_t count);

/* Appends the block's wires and rows to an evaluation that has room for them, and ends its packed
 * equalities. `slots` starts with the inputs' values, and gets each step's. */
void ph_tape_play(ph_builder *builder, const ph_tape *tape, uint32_t *slots);

/* A word's value, once its slot is known. */
static inline uint32_t ph_slot_value(uint32_t slot_value, unsigned rotation, ph_word_shape shape)
{
    const uint32_t rotated = slot_value >> rotation | slot_value << (-rotation % PH_WORD_BITS);
    return (rotated & shape.variable) | ~(shape.variable | shape.negated);
}

#endif
