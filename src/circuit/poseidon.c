/* The rows are those of neptune's legacy circuit: each S-box gets a wire for its input, which is a
 * linear form in earlier S-boxes' outputs. generators/poseidon.py lists those forms, and also
 * factors the matrices, which is the quick way to their values. */
#include "circuit/poseidon.h"

#include "circuit/poseidon_parameters.h"

#include <assert.h>

enum { WIDEST = PH_MOST_POSEIDON_INPUTS + 1, MOST_SBOXES = 8 * WIDEST + PH_MOST_PARTIAL_ROUNDS };

#include "generated/poseidon.h"

typedef struct {
    ph_builder *builder; /* Null for the hash alone. */
    const ph_scalar_field *field;
    const ph_poseidon_parameters *of;
    bool has_values;
    const ph_mont_scalar *next_key;
    const ph_linear_form *next_form;
    ph_mont_scalar state[WIDEST];
    uint32_t outputs[MOST_SBOXES];
    size_t output_count;
} sponge;

const ph_poseidon_parameters *ph_poseidon_parameters_for(size_t input_count)
{
    for (size_t i = 0; i < PH_LENGTH(POSEIDON_PARAMETERS); i++) {
        if (POSEIDON_PARAMETERS[i].width == input_count + 1)
            return &POSEIDON_PARAMETERS[i];
    }
    return NULL;
}

static void add_keyed(ph_builder *builder, ph_side side, const ph_number *x,
                      const ph_mont_scalar *key)
{
    ph_add_number(builder, side, x);
    if (key)
        ph_add_constant(builder, side, key);
}

static void constrain_sbox(sponge *s, const ph_number *x, const ph_mont_scalar powers[3],
                           const ph_mont_scalar *key_before, const ph_mont_scalar *key_after)
{
    ph_builder *builder = s->builder;
    const ph_number square = ph_allocate_number(builder, &powers[0]);
    add_keyed(builder, PH_A, x, key_before);
    add_keyed(builder, PH_B, x, key_before);
    ph_add_number(builder, PH_C, &square);
    ph_enforce(builder);

    const ph_number fourth = ph_allocate_number(builder, &powers[1]);
    ph_add_number(builder, PH_A, &square);
    ph_add_number(builder, PH_B, &square);
    ph_add_number(builder, PH_C, &fourth);
    ph_enforce(builder);

    const ph_number output = ph_allocate_number(builder, &powers[2]);
    add_keyed(builder, PH_A, x, key_before);
    ph_add_number(builder, PH_B, &fourth);
    ph_add_number(builder, PH_C, &output);
    if (key_after)
        ph_subtract_constant(builder, PH_C, key_after);
    ph_enforce(builder);
    s->outputs[s->output_count++] = output.wire;
}

/* (x + key_before)^5 + key_after. Either key may be null. */
static ph_mont_scalar apply_sbox(sponge *s, const ph_number *x, const ph_mont_scalar *key_before,
                                 const ph_mont_scalar *key_after)
{
    ph_mont_scalar powers[3] = {0};
    if (s->has_values) {
        ph_mont_scalar base = x->value;
        if (key_before)
            s->field->mont_add(&base, &base, key_before);
        s->field->mont_mul(&powers[0], &base, &base);
        s->field->mont_mul(&powers[1], &powers[0], &powers[0]);
        s->field->mont_mul(&powers[2], &powers[1], &base);
        if (key_after)
            s->field->mont_add(&powers[2], &powers[2], key_after);
    }
    if (s->builder)
        constrain_sbox(s, x, powers, key_before, key_after);
    return powers[2];
}

/* Gives an element of the state a wire, which equals the next linear form. */
static ph_number allocate_element(sponge *s, size_t index)
{
    if (!s->builder)
        return (ph_number){.value = s->state[index]};
    const ph_linear_form *form = s->next_form++;
    const ph_number element = ph_allocate_number(s->builder, &s->state[index]);
    ph_add_known(s->builder, PH_A,
                 &(ph_known_terms){s->outputs + form->first_output,
                                   s->of->coefficients + form->first_coefficient, form->count,
                                   &element.value});
    ph_add_number(s->builder, PH_C, &element);
    ph_enforce_equal_sides(s->builder, PH_A, PH_C);
    return element;
}

static void substitute(sponge *s, size_t count, bool has_keys)
{
    for (size_t i = 0; i < count; i++) {
        const ph_number element = allocate_element(s, i);
        s->state[i] = apply_sbox(s, &element, NULL, has_keys ? s->next_key++ : NULL);
    }
}

static void add_product(const sponge *s, ph_mont_scalar *sum, const ph_mont_scalar *x,
                        const ph_mont_scalar *y)
{
    ph_mont_scalar product;
    s->field->mont_mul(&product, x, y);
    s->field->mont_add(sum, sum, &product);
}

static ph_mont_scalar dot_state(const sponge *s, const ph_mont_scalar *row)
{
    ph_mont_scalar sum = {{0}};
    for (size_t i = 0; i < s->of->width; i++)
        add_product(s, &sum, &row[i], &s->state[i]);
    return sum;
}

static void mix(sponge *s, const ph_mont_scalar *matrix)
{
    if (!s->has_values)
        return;
    ph_mont_scalar mixed[WIDEST] = {0};
    for (size_t i = 0; i < s->of->width; i++)
        mixed[i] = dot_state(s, matrix + i * s->of->width);
    memcpy(s->state, mixed, sizeof mixed);
}

/* The matrix is the identity outside its first row and column. */
static void mix_sparsely(sponge *s, size_t round)
{
    if (!s->has_values)
        return;
    const size_t width = s->of->width;
    const ph_mont_scalar *entries = s->of->sparse + round * (2 * width - 1);
    const ph_mont_scalar first = dot_state(s, entries);
    for (size_t i = 1; i < width; i++)
        add_product(s, &s->state[i], &entries[width + i - 1], &s->state[0]);
    s->state[0] = first;
}

static ph_number hash(sponge *s, const ph_number *inputs)
{
    const size_t width = s->of->width;
    const ph_mont_scalar *keys = s->of->keys;
    s->next_key = keys + 2 * width;
    s->next_form = s->of->forms;
    s->outputs[s->output_count++] = PH_WIRE_ONE;
    s->state[0] = s->of->tag_output;
    for (size_t i = 1; i < width; i++)
        s->state[i] = apply_sbox(s, &inputs[i - 1], &keys[i], &keys[width + i]);
    for (size_t round = 1; round < PH_HALF_FULL_ROUNDS; round++) {
        mix(s, s->of->mix);
        substitute(s, width, true);
    }
    mix(s, s->of->mix_before_partial);
    for (size_t round = 0; round < s->of->partial_rounds; round++) {
        substitute(s, 1, true);
        mix_sparsely(s, round);
    }
    for (size_t round = 1; round <= PH_HALF_FULL_ROUNDS; round++) {
        substitute(s, width, round < PH_HALF_FULL_ROUNDS);
        mix(s, s->of->mix);
    }
    return allocate_element(s, 1);
}

static ph_number hash_wires(ph_builder *builder, const ph_poseidon_parameters *of,
                            const ph_number *inputs)
{
    static const ph_scalar modulus = POSEIDON_MODULUS_INIT;
    sponge s = {.builder = builder,
                .field = builder->field,
                .of = of,
                .has_values = ph_has_values(builder)};
    if (s.of && ph_scalar_equal(&builder->field->modulus, &modulus))
        return hash(&s, inputs);
    ph_builder_fail(builder, PH_BAD_ARGUMENT, "Poseidon takes 2, 8 or 11 scalars of BLS12-381");
    return (ph_number){0};
}

static ph_scalar hash_values(const ph_scalar_field *field, const ph_poseidon_parameters *of,
                             const ph_scalar *inputs)
{
    assert(of);
    ph_number numbers[PH_MOST_POSEIDON_INPUTS] = {0};
    for (size_t i = 0; i + 1 < of->width; i++)
        field->to_montgomery(&numbers[i].value, &inputs[i]);
    sponge s = {.field = field, .of = of, .has_values = true};
    const ph_number result = hash(&s, numbers);
    ph_scalar digest;
    field->from_montgomery(&digest, &result.value);
    return digest;
}

ph_number ph_poseidon(ph_builder *builder, const ph_number *inputs, size_t count)
{
    return hash_wires(builder, ph_poseidon_parameters_for(count), inputs);
}

ph_scalar ph_poseidon_value(const ph_scalar_field *field, const ph_scalar *inputs, size_t count)
{
    return hash_values(field, ph_poseidon_parameters_for(count), inputs);
}

ph_number ph_poseidon_randomness(ph_builder *builder, const ph_number inputs[2])
{
    return hash_wires(builder, &RANDOMNESS_PARAMETERS, inputs);
}

ph_scalar ph_poseidon_randomness_value(const ph_scalar_field *field, const ph_scalar inputs[2])
{
    return hash_values(field, &RANDOMNESS_PARAMETERS, inputs);
}
