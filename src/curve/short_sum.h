/* A sum of multiples of a few public points, by Straus's method: each scalar is cut into sparse
 * signed digits, and all of them share one run of doublings. */
#ifndef PH_CURVE_SHORT_SUM_H
#define PH_CURVE_SHORT_SUM_H

#include "curve/jacobian.h"
#include "field/scalar.h"

enum { SHORT_SUM_TERMS = 16, DIGIT_BITS = 5, MOST_DIGITS = 64 * PH_SCALAR_WORDS + DIGIT_BITS };

typedef struct {
    int8_t digits[MOST_DIGITS]; /* Lowest first. Each is zero, or odd and below 16 in size. */
    jacobian multiples[1 << (DIGIT_BITS - 2)];
} short_term;

/* Returns the number of digits up to the last that is not zero. */
static inline size_t short_term_init_var(short_term *term, const affine *point,
                                         const ph_scalar *scalar)
{
    const size_t bits = ph_scalar_bit_length_var(scalar);
    size_t length = 0;
    int largest = 0;
    int carry = 0;
    memset(term->digits, 0, sizeof term->digits);
    for (size_t at = 0; at < bits || carry != 0;) {
        const int window =
            (int)ph_words_bits(scalar->word, PH_SCALAR_WORDS, at, DIGIT_BITS) + carry;
        if (window % 2 == 0) {
            at++;
            continue;
        }
        carry = window >> (DIGIT_BITS - 1);
        const int digit = window - (carry << DIGIT_BITS);
        const int size = carry ? -digit : digit;
        largest = size > largest ? size : largest;
        term->digits[at] = (int8_t)digit;
        length = at + 1;
        at += DIGIT_BITS;
    }
    const jacobian base = jacobian_from_affine_var(point);
    jacobian_odd_multiples_var(term->multiples, &base, largest);
    return length;
}

/* For up to SHORT_SUM_TERMS points. */
static inline jacobian short_sum_var(const affine *points, const ph_scalar *scalars, size_t count)
{
    short_term terms[SHORT_SUM_TERMS];
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length = ph_max(length, short_term_init_var(&terms[i], &points[i], &scalars[i]));
    jacobian sum = jacobian_infinity();
    while (length-- > 0) {
        jacobian_double(&sum);
        for (size_t i = 0; i < count; i++)
            jacobian_add_digit_var(&sum, terms[i].multiples, terms[i].digits[length]);
    }
    return sum;
}

#endif
