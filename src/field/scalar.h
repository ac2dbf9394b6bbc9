/* Either curve's scalar field, for code that is not a template. */
#ifndef PH_FIELD_SCALAR_H
#define PH_FIELD_SCALAR_H

#include "base/integer.h"
#include "field/words.h"

enum { PH_SCALAR_WORDS = 4 };

/* An integer below the modulus r. Contracts call it plain, to set it apart from the next type. */
typedef struct {
    uint64_t word[PH_SCALAR_WORDS];
} ph_scalar;

/* A scalar x in Montgomery form: the words hold x * R modulo r, with R = 2^256. */
typedef struct {
    uint64_t word[PH_SCALAR_WORDS];
} ph_mont_scalar;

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
    ph_mont_scalar one;
    void (*to_montgomery)(ph_mont_scalar *out, const ph_scalar *plain);
    void (*from_montgomery)(ph_scalar *plain, const ph_mont_scalar *a);

    void (*add)(ph_scalar *sum, const ph_scalar *a, const ph_scalar *b);
    void (*sub)(ph_scalar *difference, const ph_scalar *a, const ph_scalar *b);
    /* A product needs at least one factor in Montgomery form, and has the form of the other. */
    void (*mixed_mul)(ph_scalar *product, const ph_scalar *a, const ph_mont_scalar *b);

    void (*mont_add)(ph_mont_scalar *sum, const ph_mont_scalar *a, const ph_mont_scalar *b);
    void (*mont_sub)(ph_mont_scalar *difference, const ph_mont_scalar *a, const ph_mont_scalar *b);
    void (*mont_mul)(ph_mont_scalar *product, const ph_mont_scalar *a, const ph_mont_scalar *b);
    /* Zero gives zero. */
    void (*invert)(ph_mont_scalar *inverse, const ph_mont_scalar *a);
    /* For `count` >= 1 nonzero values, in arrays that do not overlap. */
    void (*invert_many_var)(ph_mont_scalar *inverses, const ph_mont_scalar *values, size_t count);
    /* Time depends on the exponent. */
    void (*pow)(ph_mont_scalar *power, const ph_mont_scalar *base, const ph_scalar *exponent);

    /* The sum of coefficient * values[wire], divided by R^2. A .zkey stores its coefficients
     * multiplied by R^2, so that this gives the true sum. */
    void (*dot_var)(ph_mont_scalar *sum, const ph_terms *terms, const ph_scalar *values);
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

static inline bool ph_mont_are_reduced_var(const ph_scalar_field *field,
                                           const ph_mont_scalar *values, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        if (!ph_words_less_var(values[i].word, field->modulus.word, PH_SCALAR_WORDS))
            return false;
    }
    return true;
}

static inline bool ph_scalar_equal(const ph_scalar *a, const ph_scalar *b)
{
    return ph_words_equal(a->word, b->word, PH_SCALAR_WORDS);
}

static inline bool ph_scalar_is_zero(const ph_scalar *a)
{
    return ph_scalar_equal(a, &(ph_scalar){{0}});
}

static inline bool ph_mont_equal(const ph_mont_scalar *a, const ph_mont_scalar *b)
{
    return ph_words_equal(a->word, b->word, PH_SCALAR_WORDS);
}

/* The plain scalar a * R, which has the same words as `a`. This is the only cast between the two
 * types. It is not a conversion: for that, use from_montgomery. */
static inline ph_scalar ph_mont_times_radix(const ph_mont_scalar *a)
{
    ph_scalar product;
    memcpy(product.word, a->word, sizeof product.word);
    return product;
}

static inline ph_mont_scalar ph_mont_from_u64(const ph_scalar_field *field, uint64_t value)
{
    ph_mont_scalar result;
    field->to_montgomery(&result, &(ph_scalar){{value}});
    return result;
}

static inline ph_mont_scalar ph_mont_pow(const ph_scalar_field *field, const ph_mont_scalar *base,
                                         uint64_t exponent)
{
    ph_mont_scalar power;
    field->pow(&power, base, &(ph_scalar){{exponent}});
    return power;
}

static inline ph_mont_scalar ph_mont_inverse_var(const ph_scalar_field *field,
                                                 const ph_mont_scalar *a)
{
    ph_mont_scalar inverse;
    field->invert_many_var(&inverse, a, 1);
    return inverse;
}

static inline unsigned ph_scalar_bit_length_var(const ph_scalar *a)
{
    unsigned below = 0;
    uint64_t top = a->word[0];
    PH_UNROLL
    for (unsigned i = 1; i < PH_SCALAR_WORDS; i++) {
        below = a->word[i] != 0 ? 64 * i : below;
        top = a->word[i] != 0 ? a->word[i] : top;
    }
    return below + ph_bit_length(top);
}

#endif
