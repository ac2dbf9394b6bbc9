/* Eight lanes in AVX-512 IFMA, for lanes.h: 5 or 8 limbs of 52 bits. The multiplier reads just 52
 * bits, so a product first carries its operands. */
#ifndef PH_FIELD_LANES_IFMA_H
#define PH_FIELD_LANES_IFMA_H

#include "field/lanes_limbs.h"

#include PH_IFMA_HEADER

/* Transposes words `first` to `first` + 3. Six words take two rounds, which overlap. */
PH_INLINE void load_four_words(limbs words[FP_WORDS], const fp *const sources[FV_LANES],
                               size_t first)
{
    limbs even[2];
    limbs odd[2];
    PH_UNROLL
    for (size_t half = 0; half < 2; half++) {
        const fp *const *four = sources + 4 * half;
        const limbs left = load_halves(&four[0]->word[first], &four[2]->word[first]);
        const limbs right = load_halves(&four[1]->word[first], &four[3]->word[first]);
        even[half] = interleave_even(left, right);
        odd[half] = interleave_odd(left, right);
    }
    const limbs lower = {0, 1, 4, 5, 8, 9, 12, 13};
    const limbs upper = {2, 3, 6, 7, 10, 11, 14, 15};
    words[first] = permute(even[0], even[1], lower);
    words[first + 1] = permute(odd[0], odd[1], lower);
    words[first + 2] = permute(even[0], even[1], upper);
    words[first + 3] = permute(odd[0], odd[1], upper);
}

PH_INLINE void store_four_words(fp *const targets[FV_LANES], const limbs words[FP_WORDS],
                                size_t first)
{
    const limbs orders[2] = {{0, 1, 8, 9, 2, 3, 10, 11}, {4, 5, 12, 13, 6, 7, 14, 15}};
    PH_UNROLL
    for (size_t half = 0; half < 2; half++) {
        fp *const *four = targets + 4 * half;
        const limbs even = permute(words[first], words[first + 2], orders[half]);
        const limbs odd = permute(words[first + 1], words[first + 3], orders[half]);
        store_halves(&four[0]->word[first], &four[2]->word[first], interleave_even(even, odd));
        store_halves(&four[1]->word[first], &four[3]->word[first], interleave_odd(even, odd));
    }
}

PH_INLINE void load_words(limbs words[FP_WORDS], const fp *const sources[FV_LANES])
{
    if (FP_WORDS > 4)
        load_four_words(words, sources, FP_WORDS - 4);
    load_four_words(words, sources, 0);
}

PH_INLINE void store_words(fp *const targets[FV_LANES], const limbs words[FP_WORDS])
{
    if (FP_WORDS > 4)
        store_four_words(targets, words, FP_WORDS - 4);
    store_four_words(targets, words, 0);
}

PH_INLINE limbs blend_where_odd(limbs target, limbs source, limbs choice)
{
    return blend_lanes(target, source, lanes_below((limbs){0}, choice & 1));
}

/* Unreduced: each column holds a few dozen halves of limb products. */
typedef struct {
    limbs column[2 * FV_LIMBS];
} wide;

/* Adds a * b, from column `first` up. All low halves go first, since a column's two are serial. */
PH_INLINE void add_row(wide *sum, size_t first, const limbs a[FV_LIMBS], limbs b, size_t first_limb)
{
    PH_UNROLL
    for (size_t i = first_limb; i < FV_LIMBS; i++)
        sum->column[first + i] = add_low(sum->column[first + i], a[i], b);
    PH_UNROLL
    for (size_t i = first_limb; i < FV_LIMBS; i++)
        sum->column[first + i + 1] = add_high(sum->column[first + i + 1], a[i], b);
}

/* The multiplier ignores a limb's excess, so that need only be passed on, and not cleared. */
PH_INLINE fv as_operand(const fv *a)
{
    fv operand = *a;
    PH_UNROLL
    for (size_t i = 1; i < FV_LIMBS; i++)
        operand.limb[i] += limb_excess(operand.limb[i - 1]);
    return operand;
}

PH_INLINE void add_product(wide *sum, const fv *a, const fv *b)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        add_row(sum, i, a->limb, b->limb[i], 0);
}

/* The sum of the operands' squares. */
PH_INLINE wide sum_of_squares(const fv *operands, size_t count)
{
    wide sum = {0};
    PH_UNROLL
    for (size_t i = 0; i < count * FV_LIMBS; i++)
        add_row(&sum, i % FV_LIMBS, operands[i / FV_LIMBS].limb,
                operands[i / FV_LIMBS].limb[i % FV_LIMBS], i % FV_LIMBS + 1);
    PH_UNROLL
    for (size_t i = 0; i < (size_t)2 * FV_LIMBS; i++)
        sum.column[i] += sum.column[i];
    PH_UNROLL
    for (size_t i = 0; i < count * FV_LIMBS; i++) {
        const limbs limb = operands[i / FV_LIMBS].limb[i % FV_LIMBS];
        limbs *columns = &sum.column[2 * (i % FV_LIMBS)];
        columns[0] = add_low(columns[0], limb, limb);
        columns[1] = add_high(columns[1], limb, limb);
    }
    return sum;
}

/* Montgomery's reduction by `rows` limbs. A column that is cancelled rounds up to the next multiple
 * of the limb radix, so its carry needs no product. The result is not carried. */
PH_INLINE fv cancel_rows(wide *sum, size_t rows)
{
    static const limbs table[FV_LIMBS + 1] = FV_MODULUS_AND_NEGATED_INVERSE_INIT;
    const limbs *modulus = table;
    __asm__("" : "+r"(modulus));
    PH_UNROLL
    for (size_t i = 0; i < rows; i++) {
        const limbs multiple = add_low((limbs){0}, sum->column[i], modulus[FV_LIMBS]);
        const limbs carry = limb_excess(sum->column[i] + fv_constants()->mask);
        const limbs above = add_high(carry, modulus[0], multiple);
        add_row(sum, i, modulus, multiple, 1);
        sum->column[i + 1] += above;
    }
    fv columns;
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        columns.limb[i] = sum->column[rows + i];
    fv_set_bounds(&columns, FV_TIGHT);
    return columns;
}

PH_INLINE void reduce_rows(fv *r, wide *sum, size_t rows)
{
    const fv columns = cancel_rows(sum, rows);
    fv_carry(r, &columns);
}

PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b)
{
    const fv_cost cost = fv_cost_of(a, b, FV_NO_COST);
    const fv x = as_operand(a);
    const fv y = as_operand(b);
    wide product = {0};
    add_product(&product, &x, &y);
    reduce_rows(r, &product, FV_LIMBS);
    fv_set_product_bounds(r, cost);
}

PH_INLINE void fv_sqr(fv *r, const fv *a)
{
    const fv x = as_operand(a);
    wide square = sum_of_squares(&x, 1);
    reduce_rows(r, &square, FV_LIMBS);
    fv_set_product_bounds(r, fv_cost_of(&x, &x, FV_NO_COST));
}

/* The top limb gives a quotient that is at most one too small. Adding that many complements and
 * dropping the overflow subtracts that many p. */
PH_INLINE void fv_reduce(fv *r, const fv *a)
{
    wide sum = {0};
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        sum.column[i] = a->limb[i];
    const limbs quotient = add_high((limbs){0}, a->limb[FV_TOP], fv_constants()->reciprocal);
    add_row(&sum, 0, fv_constants()->complement, quotient, 0);
    carry_out(r->limb, sum.column);
    fv_set_bounds(r, FV_TIGHT);
}

/* If the value is k * p, its lowest limb divided by p, modulo the limb radix, is the small k. */
PH_INLINE unsigned fv_suspect_zero(const fv *a)
{
    assert(a->bounds.value <= 8);
    return lanes_below(add_low((limbs){0}, a->limb[0], fv_constants()->inverse), (limbs){0} + 9);
}

/* a * b + c * d of operands, under one reduction. */
PH_INLINE void fv_mul_sum(fv *r, const fv *a, const fv *b, const fv *c, const fv *d)
{
    const fv_cost cost = {fv_cost_of(a, b, fv_cost_of(c, d, FV_NO_COST)).value, 1};
    wide sum = {0};
    add_product(&sum, a, b);
    add_product(&sum, c, d);
    reduce_rows(r, &sum, FV_LIMBS);
    fv_set_product_bounds(r, cost);
}

PH_INLINE void fv_complex_mul(fv *r_real, fv *r_imaginary, const fv *a_real, const fv *a_imaginary,
                              const fv *b_real, const fv *b_imaginary)
{
    const fv x = as_operand(a_real);
    const fv y = as_operand(a_imaginary);
    fv negated;
    fv real;
    fv_neg(&negated, b_imaginary);
    negated = as_operand(&negated);
    fv_mul_sum(&real, &x, b_real, &y, &negated);
    fv_mul_sum(r_imaginary, &x, b_imaginary, &y, b_real);
    *r_real = real;
}

PH_INLINE void fv_complex_norm(fv *r, const fv *a_real, const fv *a_imaginary)
{
    const fv parts[2] = {as_operand(a_real), as_operand(a_imaginary)};
    const fv_cost cost =
        fv_cost_of(&parts[0], &parts[0], fv_cost_of(&parts[1], &parts[1], FV_NO_COST));
    wide sum = sum_of_squares(parts, 2);
    reduce_rows(r, &sum, FV_LIMBS);
    fv_set_product_bounds(r, (fv_cost){cost.value, 1});
}

/* The sum of limb i times entry i + rows - 1. That is the product, moved up by `rows` limbs. */
PH_INLINE wide times_factor(const fv *a, const fv_factor *factor, size_t rows)
{
    const fv x = as_operand(a);
    wide sum = {0};
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++) {
        limbs entry[FV_LIMBS];
        PH_UNROLL
        for (size_t j = 0; j < FV_LIMBS; j++)
            entry[j] = (limbs){0} + factor->limb[i + rows - 1][j];
        add_row(&sum, 0, entry, x.limb[i], 0);
    }
    return sum;
}

PH_INLINE void fv_mul_factor(fv *r, const fv *a, const fv_factor *factor)
{
    wide sum = times_factor(a, factor, 2);
    reduce_rows(r, &sum, 2);
    fv_set_product_bounds(r, (fv_cost){1, 1});
}

/* The product gets one row of reduction and no carries. It is below p for each full limb of `high`,
 * a fraction of p for its top limb, and p for the row. That is below 6p. */
PH_INLINE void fv_butterfly(fv *low, fv *high, const fv_factor *factor)
{
    assert(high->bounds.value <= 0.99F * FV_VALUE_BUDGET);
    wide sum = times_factor(high, factor, 1);
    const fv product = cancel_rows(&sum, 1);
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const limbs limb = low->limb[i];
        low->limb[i] = limb + product.limb[i];
        high->limb[i] = limb + fv_constants()->wide_bias[i] - product.limb[i];
    }
    const fv_bounds before = fv_bounds_of(low);
    const fv_bounds after = {before.value + 6, before.limb + FV_WIDE_LIMB + 1};
    fv_set_bounds(low, after);
    fv_set_bounds(high, after);
}

static inline void fv_factors_init(fv_factors *factors, const fv *constants)
{
    static const fv limb_radix = {.limb = FV_ENTERED_LIMB_RADIX_INIT, FV_CONSTANT_BOUNDS};
    static const fv two_limbs = {.limb[2] = {1, 1, 1, 1, 1, 1, 1, 1}, FV_CONSTANT_BOUNDS};
    for (size_t i = 0; i < FV_LIMBS; i++)
        fv_mul(&factors->entry[i], i > 0 ? &factors->entry[i - 1] : constants,
               i > 0 ? &limb_radix : &two_limbs);
}

PH_INLINE void fv_mul_factors(fv *a, const fv_factors *factors)
{
    assert(FV_IS_TIGHT(a));
    wide sum = {0};
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        add_row(&sum, 0, factors->entry[i].limb, a->limb[i], 0);
    reduce_rows(a, &sum, 2);
    fv_set_product_bounds(a, (fv_cost){1, 1});
}

#endif
