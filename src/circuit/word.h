/* Gadgets on 32-bit words. */
#ifndef PH_CIRCUIT_WORD_H
#define PH_CIRCUIT_WORD_H

#include "circuit/boolean.h"

enum { PH_WORD_BITS = 32, PH_MOST_ADDENDS = 10 };

typedef struct {
    ph_boolean bits[PH_WORD_BITS]; /* Lowest first. */
    /* While a template is recorded: where a replay finds the bits that are not constant. */
    uint32_t slot;
    uint32_t rotation;
} ph_word;

ph_word ph_word_constant(uint32_t value);
ph_word ph_new_word(ph_builder *builder, uint32_t value);
uint32_t ph_word_value(const ph_word *x);

/* To the right, by less than 32. Neither adds a row. */
ph_word ph_word_rotate(const ph_word *x, unsigned distance);
ph_word ph_word_shift(const ph_word *x, unsigned distance);

ph_word ph_word_xor(ph_builder *builder, const ph_word *x, const ph_word *y);
ph_word ph_word_choice(ph_builder *builder, const ph_word *x, const ph_word *y, const ph_word *z);
ph_word ph_word_majority(ph_builder *builder, const ph_word *x, const ph_word *y, const ph_word *z);

/* The sum of 2 to PH_MOST_ADDENDS words, modulo 2^32. Its equality is a packed one. */
ph_word ph_word_sum(ph_builder *builder, const ph_word *addends, size_t count);

#endif
