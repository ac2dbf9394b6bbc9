/* ph_scalar_field, for one field and instruction set. */
#include "field/fp.h"
#include "field/scalar.h"

_Static_assert(sizeof(fp) == sizeof(ph_scalar) && sizeof(fp) == sizeof(ph_mont_scalar),
               "either type of scalar is an element of this field");

/* The arithmetic on the words is the same for both types. */
#define DEFINE_BINARY(name, operation, result_type, left_type, right_type)                         \
    static void name(result_type result[1], const left_type *a, const right_type *b)               \
    {                                                                                              \
        operation((fp *)result, (const fp *)a, (const fp *)b);                                     \
    }

DEFINE_BINARY(add, fp_add, ph_scalar, ph_scalar, ph_scalar)
DEFINE_BINARY(sub, fp_sub, ph_scalar, ph_scalar, ph_scalar)
DEFINE_BINARY(mixed_mul, fp_mul, ph_scalar, ph_scalar, ph_mont_scalar)
DEFINE_BINARY(mont_add, fp_add, ph_mont_scalar, ph_mont_scalar, ph_mont_scalar)
DEFINE_BINARY(mont_sub, fp_sub, ph_mont_scalar, ph_mont_scalar, ph_mont_scalar)
DEFINE_BINARY(mont_mul, fp_mul, ph_mont_scalar, ph_mont_scalar, ph_mont_scalar)

static void to_montgomery(ph_mont_scalar *out, const ph_scalar *plain)
{
    fp_to_montgomery((fp *)out, (const fp *)plain);
}

static void from_montgomery(ph_scalar *plain, const ph_mont_scalar *a)
{
    fp_from_montgomery((fp *)plain, (const fp *)a);
}

static void invert(ph_mont_scalar *inverse, const ph_mont_scalar *a)
{
    fp_invert((fp *)inverse, (const fp *)a);
}

static void invert_many_var(ph_mont_scalar *inverses, const ph_mont_scalar *values, size_t count)
{
    fp_invert_many_var((fp *)inverses, (const fp *)values, count);
}

static void power(ph_mont_scalar *out, const ph_mont_scalar *base, const ph_scalar *exponent)
{
    fp_pow((fp *)out, (const fp *)base, exponent->word, ph_scalar_bit_length_var(exponent));
}

static void dot_var(ph_mont_scalar *sum, const ph_terms *terms, const ph_scalar *values)
{
    ph_mont_scalar total = {{0}};
    for (size_t i = 0; i < terms->count; i++) {
        const ph_scalar *value = &values[ph_term_wire(terms, i)];
        if (ph_scalar_is_zero(value))
            continue;
        const ph_scalar coefficient = ph_term_coefficient(terms, i);
        ph_mont_scalar term;
        fp_mul((fp *)&term, (const fp *)&coefficient, (const fp *)value);
        mont_add(&total, &total, &term);
    }
    *sum = total;
}

const ph_scalar_field PH_INSTANCE(ph_scalar_field) = {
    .modulus = FP_MODULUS_INIT,
    .one = FP_ONE_INIT,
    .to_montgomery = to_montgomery,
    .from_montgomery = from_montgomery,
    .add = add,
    .sub = sub,
    .mixed_mul = mixed_mul,
    .mont_add = mont_add,
    .mont_sub = mont_sub,
    .mont_mul = mont_mul,
    .invert = invert,
    .invert_many_var = invert_many_var,
    .pow = power,
    .dot_var = dot_var,
};
