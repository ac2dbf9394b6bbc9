#include "circuit/boolean.h"

static ph_boolean negate_if(ph_boolean x, bool condition)
{
    return condition ? ph_not(x) : x;
}

/* (1 - x) * x = 0 */
ph_boolean ph_new_boolean(ph_builder *builder, bool value)
{
    const ph_boolean x = ph_allocate_bit(builder, value);
    ph_add_boolean(builder, PH_A, ph_not(x), 0);
    ph_add_boolean(builder, PH_B, x, 0);
    ph_enforce(builder);
    return x;
}

void ph_new_booleans(ph_builder *builder, ph_boolean *out, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = ph_new_boolean(builder, ph_words_bit(words, i));
}

/* Of a negated operand and a plain one, the plain one goes in A. */
static void order_operands(ph_boolean *x, ph_boolean *y)
{
    if (x->is_negated && !y->is_negated) {
        const ph_boolean negated = *x;
        *x = *y;
        *y = negated;
    }
}

/* 2x * y = x + y - result, on the wires themselves. Negations pass to the result. */
ph_boolean ph_xor(ph_builder *builder, ph_boolean x, ph_boolean y)
{
    if (ph_is_constant(x))
        return negate_if(y, x.value);
    if (ph_is_constant(y))
        return negate_if(x, y.value);
    order_operands(&x, &y);
    const bool is_negated = x.is_negated != y.is_negated;
    x = negate_if(x, x.is_negated);
    y = negate_if(y, y.is_negated);
    const ph_boolean result = ph_allocate_bit(builder, x.value != y.value);
    ph_add_boolean(builder, PH_A, x, 1);
    ph_add_boolean(builder, PH_B, y, 0);
    ph_add_boolean(builder, PH_C, x, 0);
    ph_add_boolean(builder, PH_C, y, 0);
    ph_subtract_boolean(builder, PH_C, result);
    ph_enforce(builder);
    return negate_if(result, is_negated);
}

ph_boolean ph_and(ph_builder *builder, ph_boolean x, ph_boolean y)
{
    if (ph_is_constant(x))
        return x.value ? y : x;
    if (ph_is_constant(y))
        return y.value ? x : y;
    order_operands(&x, &y);
    const ph_boolean result = ph_allocate_bit(builder, x.value & y.value);
    ph_add_boolean(builder, PH_A, x, 0);
    ph_add_boolean(builder, PH_B, y, 0);
    ph_add_boolean(builder, PH_C, result, 0);
    ph_enforce(builder);
    return result;
}

/* condition ? x : constant */
static ph_boolean choose_or_constant(ph_builder *builder, ph_boolean condition, ph_boolean x,
                                     bool constant)
{
    return negate_if(ph_and(builder, condition, negate_if(x, constant)), constant);
}

/* (y - z) * x = result - z. A constant true x does not fold. */
ph_boolean ph_choice(ph_builder *builder, ph_boolean x, ph_boolean y, ph_boolean z)
{
    if (ph_is_constant(x) && !x.value)
        return z;
    if (ph_is_constant(z) && !(ph_is_constant(y) && !y.value))
        return choose_or_constant(builder, x, y, z.value);
    if (ph_is_constant(y))
        return choose_or_constant(builder, ph_not(x), z, y.value);
    const ph_boolean result = ph_allocate_bit(builder, (x.value & y.value) | (!x.value & z.value));
    ph_add_boolean(builder, PH_A, y, 0);
    ph_subtract_boolean(builder, PH_A, z);
    ph_add_boolean(builder, PH_B, x, 0);
    ph_add_boolean(builder, PH_C, result, 0);
    ph_subtract_boolean(builder, PH_C, z);
    ph_enforce(builder);
    return result;
}

/* An AND if the constant is false, and an OR if it is true. */
static ph_boolean majority_with(ph_builder *builder, ph_boolean x, ph_boolean y, bool constant)
{
    return negate_if(ph_and(builder, negate_if(x, constant), negate_if(y, constant)), constant);
}

/* (2yz - y - z) * x = yz - result */
ph_boolean ph_majority(ph_builder *builder, ph_boolean x, ph_boolean y, ph_boolean z)
{
    if (ph_is_constant(x))
        return majority_with(builder, y, z, x.value);
    if (ph_is_constant(y))
        return majority_with(builder, x, z, y.value);
    if (ph_is_constant(z))
        return majority_with(builder, x, y, z.value);
    const ph_boolean result = ph_allocate_bit(builder, x.value + y.value + z.value >= 2);
    const ph_boolean both = ph_and(builder, y, z);
    ph_add_boolean(builder, PH_A, both, 1);
    ph_subtract_boolean(builder, PH_A, y);
    ph_subtract_boolean(builder, PH_A, z);
    ph_add_boolean(builder, PH_B, x, 0);
    ph_add_boolean(builder, PH_C, both, 0);
    ph_subtract_boolean(builder, PH_C, result);
    ph_enforce(builder);
    return result;
}

void ph_add_booleans(ph_builder *builder, ph_side side, const ph_boolean *bits, size_t count,
                     unsigned power)
{
    for (unsigned i = 0; i < count; i++)
        ph_add_boolean(builder, side, bits[i], power + i);
}

void ph_enforce_equal_sides(ph_builder *builder, ph_side left, ph_side right)
{
    ph_add_boolean(builder, PH_B, ph_constant(true), 0);
    ph_enforce_sides(builder, left, right);
}
