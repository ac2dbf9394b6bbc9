#include "circuit/word.h"

#include "circuit/packed.h"
#include "circuit/tape.h"

#include <assert.h>

ph_word ph_word_constant(uint32_t value)
{
    ph_word result = {0};
    for (unsigned i = 0; i < PH_WORD_BITS; i++)
        result.bits[i] = ph_constant(value >> i & 1);
    return result;
}

ph_word ph_new_word(ph_builder *builder, uint32_t value)
{
    ph_word result = {0};
    ph_new_booleans(builder, result.bits, &(uint64_t){value}, PH_WORD_BITS);
    if (builder->tape) /* A tape could not know the value. */
        builder->tape->is_unplayable = true;
    return result;
}

uint32_t ph_word_value(const ph_word *x)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < PH_WORD_BITS; i++)
        value |= (uint32_t)x->bits[i].value << i;
    return value;
}

ph_word ph_word_rotate(const ph_word *x, unsigned distance)
{
    assert(distance < PH_WORD_BITS);
    ph_word result = {.slot = x->slot, .rotation = (x->rotation + distance) % PH_WORD_BITS};
    for (unsigned i = 0; i < PH_WORD_BITS; i++)
        result.bits[i] = x->bits[(i + distance) % PH_WORD_BITS];
    return result;
}

ph_word ph_word_shift(const ph_word *x, unsigned distance)
{
    ph_word result = ph_word_rotate(x, distance);
    for (unsigned i = PH_WORD_BITS - distance; i < PH_WORD_BITS; i++)
        result.bits[i] = ph_constant(false);
    return result;
}

ph_word ph_word_xor(ph_builder *builder, const ph_word *x, const ph_word *y)
{
    ph_word result = {0};
    for (unsigned i = 0; i < PH_WORD_BITS; i++)
        result.bits[i] = ph_xor(builder, x->bits[i], y->bits[i]);
    if (builder->tape)
        result.slot = ph_tape_add(builder, PH_STEP_XOR, (ph_word[]){*x, *y}, 2);
    return result;
}

static ph_word apply_to_three(ph_builder *builder, ph_step_kind kind, const ph_word *x,
                              const ph_word *y, const ph_word *z)
{
    ph_word result = {0};
    for (unsigned i = 0; i < PH_WORD_BITS; i++)
        result.bits[i] = (kind == PH_STEP_CHOICE ? ph_choice : ph_majority)(builder, x->bits[i],
                                                                            y->bits[i], z->bits[i]);
    if (builder->tape)
        result.slot = ph_tape_add(builder, kind, (ph_word[]){*x, *y, *z}, 3);
    return result;
}

ph_word ph_word_choice(ph_builder *builder, const ph_word *x, const ph_word *y, const ph_word *z)
{
    return apply_to_three(builder, PH_STEP_CHOICE, x, y, z);
}

ph_word ph_word_majority(ph_builder *builder, const ph_word *x, const ph_word *y, const ph_word *z)
{
    return apply_to_three(builder, PH_STEP_MAJORITY, x, y, z);
}

/* The total gets the bits that any `count` words would need, though some may be constant. */
static void constrain_sum(ph_builder *builder, ph_word *result, uint64_t total,
                          const ph_word *addends, size_t count)
{
    ph_boolean bits[64];
    const unsigned width = ph_bit_length(count * UINT32_MAX);
    ph_new_booleans(builder, bits, &total, width);
    const unsigned power = ph_packed_reserve(builder, width);
    for (size_t i = 0; i < count; i++)
        ph_add_booleans(builder, PH_PACKED_LEFT, addends[i].bits, PH_WORD_BITS, power);
    ph_add_booleans(builder, PH_PACKED_RIGHT, bits, width, power);
    memcpy(result->bits, bits, sizeof result->bits);
}

ph_word ph_word_sum(ph_builder *builder, const ph_word *addends, size_t count)
{
    if (count < 2 || count > PH_MOST_ADDENDS) {
        ph_builder_fail(builder, PH_BAD_ARGUMENT, "a sum takes 2 to %d words", PH_MOST_ADDENDS);
        return ph_word_constant(0);
    }
    uint64_t total = 0;
    bool is_constant = true;
    for (size_t i = 0; i < count; i++) {
        total += ph_word_value(&addends[i]);
        for (unsigned j = 0; j < PH_WORD_BITS && is_constant; j++)
            is_constant = ph_is_constant(addends[i].bits[j]);
    }
    ph_word result = ph_word_constant((uint32_t)total);
    if (!is_constant)
        constrain_sum(builder, &result, total, addends, count);
    if (builder->tape)
        result.slot = ph_tape_add(builder, PH_STEP_SUM, addends, count);
    return result;
}
