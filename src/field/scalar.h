/* Either curve's scalar field, for code that is not a template. */
#ifndef PH_FIELD_SCALAR_H
#define PH_FIELD_SCALAR_H

#include "base/integer.h"
#include "field/words.h"

enum { PH_SCALAR_WORDS = 4 };

/* Below the modulus r. Whether it is plain or in Montgomery form (R = 2^256) is part of each
 * function's contract. A product of one of each kind is plain. */
typedef struct {
    uint64_t word[PH_SCALAR_WORDS];
} ph_scalar;

/* A linear combination where a file has it: `count` records, `stride` bytes apart, each a 32-bit
 * wire and then a coefficient. Records need no alignment. */
typedef struct {
    const uint8_t *records;
    size_t stride;
    size_t count;
} ph_terms;

enum { PH_TERM_BYTES = sizeof(uint32_t) + sizeof(ph_scalar) };

/* Outputs may alias inputs. Constant time unless noted. */
typedef struct {
    ph_scalar modulus;
    ph_scalar one; /* In Montgomery form. */
    void (*add)(ph_scalar *sum, const ph_scalar *a, const ph_scalar *b);
    void (*sub)(ph_scalar *difference, const ph_scalar *a, const ph_scalar *b);
    /* a * b / R */
    void (*mul)(ph_scalar *product, const ph_scalar *a, const ph_scalar *b);
    void (*to_montgomery)(ph_scalar *out, const ph_scalar *plain);
    void (*from_montgomery)(ph_scalar *plain, const ph_scalar *a);
    /* Montgomery form. Zero gives zero. */
    void (*invert)(ph_scalar *inverse, const ph_scalar *a);
    /* Montgomery form: `count` >= 1 nonzero values, in arrays that do not overlap. */
    void (*invert_many_var)(ph_scalar *inverses, const ph_scalar *values, size_t count);
    /* Montgomery form. Time depends on the exponent, a plain integer. */
    void (*pow)(ph_scalar *power, const ph_scalar *base, const ph_scalar *exponent);
    /* The sum of coefficient * values[wire] / R. */
    void (*dot_var)(ph_scalar *sum, const ph_terms *terms, const ph_scalar *values);
    /* Adds coefficient * weight / R to sums[wire], for each term. */
    void (*spread)(ph_scalar *sums, const ph_terms *terms, const ph_scalar *weight);
} ph_scalar_field;

static inline uint32_t ph_term_wire(const ph_terms *terms, size_t index)
{
    return ph_load_u32(terms->records + index * terms->stride);
}

static inline ph_scalar ph_term_coefficient(const ph_terms *terms, size_t index)
{
    ph_scalar coefficient;
    memcpy(&coefficient, terms->records + index * terms->stride + sizeof(uint32_t),
           sizeof coefficient);
    return coefficient;
}

static inline bool ph_scalar_is_reduced_var(const ph_scalar_field *field, const ph_scalar *a)
{
    return ph_words_less_var(a->word, field->modulus.word, PH_SCALAR_WORDS);
}

static inline bool ph_scalar_equal(const ph_scalar *a, const ph_scalar *b)
{
    return ph_words_equal(a->word, b->word, PH_SCALAR_WORDS);
}

static inline bool ph_scalar_is_zero(const ph_scalar *a)
{
    return ph_scalar_equal(a, &(ph_scalar){{0}});
}

/* In Montgomery form. */
static inline ph_scalar ph_scalar_from_u64(const ph_scalar_field *field, uint64_t value)
{
    ph_scalar result = {{value}};
    field->to_montgomery(&result, &result);
    return result;
}

/* In Montgomery form. */
static inline ph_scalar ph_scalar_pow(const ph_scalar_field *field, const ph_scalar *base,
                                      uint64_t exponent)
{
    ph_scalar power;
    field->pow(&power, base, &(ph_scalar){{exponent}});
    return power;
}

/* In Montgomery form. */
static inline ph_scalar ph_scalar_inverse_var(const ph_scalar_field *field, const ph_scalar *a)
{
    ph_scalar inverse;
    field->invert_many_var(&inverse, a, 1);
    return inverse;
}

static inline unsigned ph_scalar_bit_length_var(const ph_scalar *a)
{
    unsigned top = PH_SCALAR_WORDS - 1;
    while (top > 0 && a->word[top] == 0)
        top--;
    return 64 * top + ph_bit_length(a->word[top]);
}

#endif
