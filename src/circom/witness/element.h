/* circom's values and operators. Time depends on the values.
 *
 * An element has the 40 bytes that it has in a module's memory, so a module's constants need no
 * conversion. It is in one of three forms: a small integer, plain, or Montgomery. An operator takes
 * any form, and may convert its operands in place, which never changes their values. */
#ifndef PH_CIRCOM_WITNESS_ELEMENT_H
#define PH_CIRCOM_WITNESS_ELEMENT_H

#include "field/scalar.h"

/* A module aligns its elements to only 4 bytes, and a damaged one not at all. */
typedef struct __attribute__((packed, may_alias)) {
    /* The top two bits are the flags below. A small integer is the low 32 bits, plus 2^32 times
     * the next 30, both signed. circom's own short values are the case where those 30 are zero. */
    uint64_t header;
    uint64_t word[PH_SCALAR_WORDS];
} ph_element;

/* The value is in `word`, and not in the header. */
#define PH_WIDE (UINT64_C(1) << 63)
/* `word` has the value in Montgomery form. A small integer may have that too. */
#define PH_MONTGOMERY (UINT64_C(1) << 62)

/* A small integer is at least -PH_SMALL_LIMIT, and below PH_SMALL_LIMIT. */
#define PH_SMALL_LIMIT (INT64_C(1) << 60)

/* Tapes hold these numbers. */
typedef enum {
    PH_ADD,
    PH_SUB,
    PH_MUL,
    PH_DIV, /* x / 0 is 0. */
    PH_POW,
    /* These two give 0 for a divisor of 0. circom fails then, so the caller checks first. */
    PH_QUOTIENT,
    PH_REMAINDER,
    /* Shift counts and comparisons take a value above r/2 as negative. */
    PH_SHIFT_LEFT,
    PH_SHIFT_RIGHT,
    PH_EQUAL,
    PH_UNEQUAL,
    PH_LESS,
    PH_GREATER,
    PH_AT_MOST,
    PH_AT_LEAST,
    PH_BIT_AND,
    PH_BIT_OR,
    PH_BIT_XOR,
    PH_AND,
    PH_OR,
    /* These ignore their second operand. */
    PH_NEGATE,
    PH_BIT_NOT,
    PH_NOT,
    /* These are not circom's. They give the second operand if the first is true, or is false, and
     * otherwise 0. */
    PH_WHEN,
    PH_UNLESS,
    PH_OPERATOR_COUNT,
} ph_operator;

typedef void ph_operation(const ph_scalar_field *field, ph_element *result, ph_element *a,
                          ph_element *b);

/* They take any operands, and the result may be one of them. ph_apply is quicker. */
extern ph_operation *const PH_OPERATIONS[PH_OPERATOR_COUNT];

void ph_element_set(const ph_scalar_field *field, ph_element *element, const ph_scalar *plain);
ph_scalar ph_element_plain(const ph_scalar_field *field, ph_element *element);
ph_mont_scalar ph_element_montgomery(const ph_scalar_field *field, ph_element *element);

/* The low 32 bits, in two's complement if the value is above r/2. */
uint32_t ph_element_index(const ph_scalar_field *field, ph_element *element);

PH_INLINE bool ph_is_small(const ph_element *element)
{
    return element->header < PH_WIDE;
}

PH_INLINE bool ph_are_small(const ph_element *a, const ph_element *b)
{
    return (a->header | b->header) < PH_WIDE;
}

PH_INLINE int64_t ph_small_value(const ph_element *element)
{
    const uint64_t header = element->header;
    return ((int64_t)(header << 2) >> 2) - (int64_t)(header << 1 & UINT64_C(1) << 32);
}

PH_INLINE bool ph_equals_small(const ph_element *element, int64_t value)
{
    return ph_is_small(element) && ph_small_value(element) == value;
}

PH_INLINE bool ph_fits_small(int64_t value)
{
    return (uint64_t)value + PH_SMALL_LIMIT < 2 * (uint64_t)PH_SMALL_LIMIT;
}

PH_INLINE void ph_set_small(ph_element *element, int64_t value)
{
    const uint64_t bits = (uint64_t)value;
    element->header = (bits + (bits << 1 & UINT64_C(1) << 32)) << 2 >> 2;
}

PH_INLINE bool ph_is_true(const ph_element *element)
{
    if (ph_is_small(element))
        return element->header << 2 != 0;
    return (element->word[0] | element->word[1] | element->word[2] | element->word[3]) != 0;
}

/* It moves a word at a time, because a wider load would wait for the stores that it spans. */
PH_INLINE void ph_element_copy(ph_element *target, const ph_element *source)
{
    const uint64_t header = source->header;
    if (header >= PH_MONTGOMERY) {
        PH_UNROLL
        for (size_t i = 0; i < PH_SCALAR_WORDS; i++)
            target->word[i] = source->word[i];
    }
    target->header = header;
}

/* Returns false if the result needs more than small integers. */
PH_INLINE bool ph_apply_to_small(int64_t *result, ph_operator op, int64_t a, int64_t b)
{
    const bool are_natural = (a | b) >= 0;
    switch (op) {
    case PH_ADD:
        *result = a + b;
        return ph_fits_small(*result);
    case PH_SUB:
        *result = a - b;
        return ph_fits_small(*result);
    case PH_MUL:
        return !__builtin_mul_overflow(a, b, result) && ph_fits_small(*result);
    case PH_QUOTIENT:
        *result = b > 0 ? a / b : 0;
        return are_natural;
    case PH_REMAINDER:
        *result = b > 0 ? a % b : 0;
        return are_natural;
    case PH_SHIFT_LEFT:
        *result = (int64_t)((uint64_t)a << (b & 63));
        return are_natural && b < 60 && a < PH_SMALL_LIMIT >> b;
    case PH_SHIFT_RIGHT:
        *result = (uint64_t)b < 64 ? a >> b : 0;
        return are_natural;
    case PH_EQUAL:
    case PH_UNEQUAL:
        *result = (a == b) == (op == PH_EQUAL);
        return true;
    case PH_LESS:
    case PH_AT_LEAST:
        *result = (a < b) == (op == PH_LESS);
        return true;
    case PH_GREATER:
    case PH_AT_MOST:
        *result = (a > b) == (op == PH_GREATER);
        return true;
    case PH_BIT_AND:
        *result = a & b;
        return are_natural;
    case PH_BIT_OR:
        *result = a | b;
        return are_natural;
    case PH_BIT_XOR:
        *result = a ^ b;
        return are_natural;
    default:
        return false;
    }
}

/* Applies the operator if everything is small, and returns whether it was. */
PH_INLINE bool ph_apply_if_small(ph_operator op, ph_element *result, const ph_element *a,
                                 const ph_element *b)
{
    int64_t value;
    if (!ph_are_small(a, b) || !ph_apply_to_small(&value, op, ph_small_value(a), ph_small_value(b)))
        return false;
    ph_set_small(result, value);
    return true;
}

PH_INLINE void ph_apply(const ph_scalar_field *field, ph_operator op, ph_element *result,
                        ph_element *a, ph_element *b)
{
    if (!ph_apply_if_small(op, result, a, b))
        PH_OPERATIONS[op](field, result, a, b);
}

#endif
