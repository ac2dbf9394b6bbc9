/* Blocks that repeat. Each is recorded once for each shape of its inputs, and then replayed at an
 * offset: to count it, to evaluate it, to mark its wires in a key's density, or to pass over rows
 * that a visitor does not want. */
#ifndef PH_CIRCUIT_TEMPLATE_H
#define PH_CIRCUIT_TEMPLATE_H

#include "circuit/word.h"

enum { PH_MOST_BLOCK_WORDS = 24 };

/* `build` makes its outputs from its inputs and constants, by the functions of word.h alone. */
typedef struct {
    void (*build)(ph_builder *builder, ph_word *outputs, const ph_word *inputs);
    size_t input_count;
    size_t output_count;
} ph_block;

/* Does what `build` would, between two flushes of the packed equalities. The arrays are apart. */
void ph_run_block(ph_builder *builder, const ph_block *block, ph_word *outputs,
                  const ph_word *inputs);

void ph_templates_free(ph_builder *builder);

#endif
