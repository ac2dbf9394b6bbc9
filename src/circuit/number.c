#include "circuit/number.h"

#include <assert.h>

ph_number ph_new_number(ph_builder *builder, const ph_scalar *plain)
{
    assert(!ph_has_values(builder) || ph_scalar_is_reduced_var(builder->field, plain));
    ph_mont_scalar value = {{0}};
    if (ph_has_values(builder))
        builder->field->to_montgomery(&value, plain);
    return ph_allocate_number(builder, &value);
}

/* Ends the row A * 1 = x. */
static void equate_with(ph_builder *builder, const ph_number *x)
{
    ph_add_number(builder, PH_C, x);
    ph_enforce_equal_sides(builder, PH_A, PH_C);
}

void ph_enforce_equal(ph_builder *builder, const ph_number *x, const ph_number *y)
{
    ph_add_number(builder, PH_A, x);
    equate_with(builder, y);
}

void ph_publish_number(ph_builder *builder, const ph_number *x)
{
    const ph_number input = ph_allocate_input(builder, &x->value);
    ph_enforce_equal(builder, &input, x);
}

ph_number ph_sum(ph_builder *builder, const ph_number *x, const ph_number *y)
{
    ph_mont_scalar value;
    builder->field->mont_add(&value, &x->value, &y->value);
    const ph_number sum = ph_allocate_number(builder, &value);
    ph_add_number(builder, PH_A, x);
    ph_add_number(builder, PH_A, y);
    equate_with(builder, &sum);
    return sum;
}

ph_number ph_product(ph_builder *builder, const ph_number *x, const ph_number *y)
{
    ph_mont_scalar value = {{0}};
    if (ph_has_values(builder))
        builder->field->mont_mul(&value, &x->value, &y->value);
    const ph_number product = ph_allocate_number(builder, &value);
    ph_add_number(builder, PH_A, x);
    ph_add_number(builder, PH_B, y);
    ph_add_number(builder, PH_C, &product);
    ph_enforce(builder);
    return product;
}

/* (y - x) * condition = y - result */
ph_number ph_pick(ph_builder *builder, ph_boolean condition, const ph_number *x, const ph_number *y)
{
    const ph_number result = ph_allocate_number(builder, condition.value ? &x->value : &y->value);
    ph_add_number(builder, PH_A, y);
    ph_subtract_number(builder, PH_A, x);
    ph_add_boolean(builder, PH_B, condition, 0);
    ph_add_number(builder, PH_C, y);
    ph_subtract_number(builder, PH_C, &result);
    ph_enforce(builder);
    return result;
}

/* 0 * 0 = bits - x */
void ph_unpack(ph_builder *builder, ph_boolean bits[PH_MOST_FIELD_BITS], const ph_number *x)
{
    ph_scalar plain;
    builder->field->from_montgomery(&plain, &x->value);
    ph_new_booleans(builder, bits, plain.word, builder->field_bits);
    for (size_t i = builder->field_bits; i < PH_MOST_FIELD_BITS; i++)
        bits[i] = ph_constant(false);
    ph_add_booleans(builder, PH_C, bits, builder->field_bits, 0);
    ph_subtract_number(builder, PH_C, x);
    ph_enforce(builder);
}

static ph_number pack_into(ph_builder *builder, const ph_boolean *bits, size_t count,
                           ph_number (*allocate)(ph_builder *, const ph_mont_scalar *))
{
    assert(count < builder->field_bits);
    ph_scalar plain = {{0}};
    for (size_t i = 0; i < count; i++)
        plain.word[i / 64] |= (uint64_t)bits[i].value << i % 64;
    ph_mont_scalar value;
    builder->field->to_montgomery(&value, &plain);
    const ph_number packed = allocate(builder, &value);
    ph_add_booleans(builder, PH_A, bits, count, 0);
    equate_with(builder, &packed);
    return packed;
}

ph_number ph_pack(ph_builder *builder, const ph_boolean *bits, size_t count)
{
    return pack_into(builder, bits, count, ph_allocate_number);
}

void ph_publish_booleans(ph_builder *builder, const ph_boolean *bits, size_t count)
{
    const size_t capacity = builder->field_bits - 1;
    for (size_t first = 0; first < count; first += capacity)
        pack_into(builder, bits + first, ph_min(capacity, count - first), ph_allocate_input);
}
