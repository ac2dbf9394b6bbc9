/* ph_scalar_field, for one field and instruction set. */
#include "field/fp.h"
#include "field/scalar.h"

_Static_assert(sizeof(fp) == sizeof(ph_scalar), "a scalar is an element of this field");

static void add(ph_scalar *sum, const ph_scalar *a, const ph_scalar *b)
{
    fp_add((fp *)sum, (const fp *)a, (const fp *)b);
}

static void sub(ph_scalar *difference, const ph_scalar *a, const ph_scalar *b)
{
    fp_sub((fp *)difference, (const fp *)a, (const fp *)b);
}

static void mul(ph_scalar *product, const ph_scalar *a, const ph_scalar *b)
{
    fp_mul((fp *)product, (const fp *)a, (const fp *)b);
}

static void to_montgomery(ph_scalar *out, const ph_scalar *plain)
{
    fp_to_montgomery((fp *)out, (const fp *)plain);
}

static void from_montgomery(ph_scalar *plain, const ph_scalar *a)
{
    fp_from_montgomery((fp *)plain, (const fp *)a);
}

static void invert(ph_scalar *inverse, const ph_scalar *a)
{
    fp_invert((fp *)inverse, (const fp *)a);
}

static void invert_many_var(ph_scalar *inverses, const ph_scalar *values, size_t count)
{
    fp_invert_many_var((fp *)inverses, (const fp *)values, count);
}

static void power(ph_scalar *out, const ph_scalar *base, const ph_scalar *exponent)
{
    fp_pow((fp *)out, (const fp *)base, exponent->word, ph_scalar_bit_length_var(exponent));
}

static void dot_var(ph_scalar *sum, const ph_terms *terms, const ph_scalar *values)
{
    ph_scalar total = {{0}};
    for (size_t i = 0; i < terms->count; i++) {
        const ph_scalar *value = &values[ph_term_wire(terms, i)];
        if (ph_scalar_is_zero(value))
            continue;
        ph_scalar term = ph_term_coefficient(terms, i);
        mul(&term, &term, value);
        add(&total, &total, &term);
    }
    *sum = total;
}

static void spread(ph_scalar *sums, const ph_terms *terms, const ph_scalar *weight)
{
    for (size_t i = 0; i < terms->count; i++) {
        ph_scalar *sum = &sums[ph_term_wire(terms, i)];
        ph_scalar term = ph_term_coefficient(terms, i);
        mul(&term, &term, weight);
        add(sum, sum, &term);
    }
}

const ph_scalar_field PH_INSTANCE(ph_scalar_field) = {
    .modulus = FP_MODULUS_INIT,
    .one = FP_ONE_INIT,
    .add = add,
    .sub = sub,
    .mul = mul,
    .to_montgomery = to_montgomery,
    .from_montgomery = from_montgomery,
    .invert = invert,
    .invert_many_var = invert_many_var,
    .pow = power,
    .dot_var = dot_var,
    .spread = spread,
};
