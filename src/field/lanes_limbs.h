/* The limbs of lanes_ifma.h, and what it does with them in plain C.
 *
 * An element is FV_LIMBS limbs of FV_LIMB_BITS bits, each in a 64-bit lane, and the lane radix is
 * 2^(FV_LIMBS * FV_LIMB_BITS). The spare bits let sums skip carries. A vector has two bounds: on
 * its value, in multiples of p, and on its limbs, in multiples of a full limb. */
#ifndef PH_FIELD_LANES_LIMBS_H
#define PH_FIELD_LANES_LIMBS_H

#include "field/fp.h"

#include <assert.h>

#define FV_LANES 8
#define FV_BUTTERFLY_WEIGHT 2
#define FV_TOP (FV_LIMBS - 1)
#define FV_LARGEST_LIMB 256U

/* One limb of each element. */
typedef uint64_t limbs __attribute__((vector_size(8 * FV_LANES)));

typedef struct {
    float value;
    unsigned limb;
} fv_bounds;

#define FV_TIGHT ((fv_bounds){2, 1})

typedef struct {
    limbs limb[FV_LIMBS];
#ifndef NDEBUG
    fv_bounds bounds;
#endif
} fv;

#ifdef NDEBUG
#define FV_CONSTANT_BOUNDS
#else
#define FV_CONSTANT_BOUNDS .bounds = {1, 1}
#endif

typedef fp fv_element;

/* limb[i][j] is limb j of the plain constant times 2^(FV_LIMB_BITS * (i + 1)), modulo p. */
typedef struct {
    uint64_t limb[FV_LIMBS + 1][FV_LIMBS];
} fv_factor;

/* Entry i is each lane's constant times 2^(FV_LIMB_BITS * (i + 2)), modulo p. */
typedef struct {
    fv entry[FV_LIMBS];
} fv_factors;

typedef struct {
    limbs mask;
    limbs inverse;              /* Of p, modulo the limb radix. */
    limbs reciprocal;           /* Of p's top limb, rounded down. */
    limbs bias[FV_LIMBS];       /* 3p, with large limbs. */
    limbs complement[FV_LIMBS]; /* The lane radix minus p. */
    limbs wide_bias[FV_LIMBS];  /* 6p, with limbs that are larger still. */
} fv_constant_table;

/* The address is hidden, or compilers would rebuild each constant from a scalar at every use. */
PH_INLINE const fv_constant_table *fv_constants(void)
{
    static const fv_constant_table table = {FV_MASK_INIT, FV_INVERSE_INIT,    FV_RECIPROCAL_INIT,
                                            FV_BIAS_INIT, FV_COMPLEMENT_INIT, FV_WIDE_BIAS_INIT};
    const fv_constant_table *address = &table;
    __asm__("" : "+r"(address));
    return address;
}

/* Release builds know no bounds, and compute none. */
PH_INLINE fv_bounds fv_bounds_of(const fv *a)
{
#ifdef NDEBUG
    (void)a;
    return FV_TIGHT;
#else
    return a->bounds;
#endif
}

PH_INLINE void fv_set_bounds(fv *r, fv_bounds bounds)
{
#ifdef NDEBUG
    (void)r, (void)bounds;
#else
    assert(bounds.value <= FV_VALUE_BUDGET && bounds.limb <= FV_LARGEST_LIMB);
    r->bounds = bounds;
#endif
}

#define FV_IS_TIGHT(a) ((a)->bounds.value <= 2 && (a)->bounds.limb == 1)

/* Of a product, or of a sum of products under one reduction. */
typedef fv_bounds fv_cost;

PH_INLINE fv_cost fv_cost_of(const fv *a, const fv *b, fv_cost earlier)
{
    const fv_bounds x = fv_bounds_of(a);
    const fv_bounds y = fv_bounds_of(b);
    return (fv_cost){earlier.value + x.value * y.value, earlier.limb + x.limb * y.limb};
}

#define FV_NO_COST ((fv_cost){0, 0})

/* A product that spends little of the budget is little above p. */
PH_INLINE void fv_set_product_bounds(fv *r, fv_cost cost)
{
    assert(cost.value <= FV_VALUE_BUDGET && cost.limb <= FV_LARGEST_LIMB);
    fv_set_bounds(r, (fv_bounds){1 + cost.value / FV_VALUE_BUDGET, 1});
}

/* Element k's words go to lane k, and back. */
PH_INLINE void load_words(limbs words[FP_WORDS], const fp *const sources[FV_LANES]);
PH_INLINE void store_words(fp *const targets[FV_LANES], const limbs words[FP_WORDS]);
/* Takes `source` in the lanes whose bits are set, or in those where `choice` is odd. */
PH_INLINE limbs blend_lanes(limbs target, limbs source, unsigned lanes);
PH_INLINE limbs blend_where_odd(limbs target, limbs source, limbs choice);
PH_INLINE void fv_mul(fv *r, const fv *a, const fv *b);
PH_INLINE void fv_reduce(fv *r, const fv *a);

PH_INLINE limbs limb_low(limbs column)
{
    return column & fv_constants()->mask;
}

PH_INLINE limbs limb_excess(limbs column)
{
    return column >> FV_LIMB_BITS;
}

PH_INLINE void fv_gather(fv *r, const fp *const sources[FV_LANES])
{
    limbs words[FP_WORDS];
    load_words(words, sources);
    PH_UNROLL
    for (int i = 0; i < FV_LIMBS; i++) {
        const int w = i * FV_LIMB_BITS / 64;
        const int shift = i * FV_LIMB_BITS % 64;
        limbs limb = words[w] >> shift;
        if (shift + FV_LIMB_BITS > 64 && w + 1 < FP_WORDS)
            limb |= words[w + 1] << (64 - shift);
        r->limb[i] = i == FV_TOP ? limb : limb_low(limb);
    }
    fv_set_bounds(r, FV_TIGHT);
}

PH_INLINE void fv_scatter_elements(fv_element *const targets[FV_LANES], const fv *a)
{
    assert(FV_IS_TIGHT(a));
    limbs words[FP_WORDS];
    PH_UNROLL
    for (int w = 0; w < FP_WORDS; w++) {
        words[w] = (limbs){0};
        PH_UNROLL
        for (int i = 0; i < FV_LIMBS; i++) {
            const int shift = i * FV_LIMB_BITS - 64 * w;
            if (shift >= 0 && shift < 64)
                words[w] |= a->limb[i] << shift;
            else if (shift < 0 && shift > -FV_LIMB_BITS)
                words[w] |= a->limb[i] >> -shift;
        }
    }
    store_words(targets, words);
}

PH_INLINE void fv_copy(fv *r, const fv *a)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = a->limb[i];
    fv_set_bounds(r, fv_bounds_of(a));
}

PH_INLINE void fv_copy_lanes(fv *target, const fv *source, unsigned lanes)
{
    const fv_bounds x = fv_bounds_of(target);
    const fv_bounds y = fv_bounds_of(source);
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        target->limb[i] = blend_lanes(target->limb[i], source->limb[i], lanes);
    fv_set_bounds(target, (fv_bounds){x.value > y.value ? x.value : y.value,
                                      x.limb > y.limb ? x.limb : y.limb});
}

PH_INLINE void fv_add(fv *r, const fv *a, const fv *b)
{
    const fv_bounds x = fv_bounds_of(a);
    const fv_bounds y = fv_bounds_of(b);
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = a->limb[i] + b->limb[i];
    fv_set_bounds(r, (fv_bounds){x.value + y.value, x.limb + y.limb});
}

PH_INLINE void fv_neg(fv *r, const fv *a)
{
    assert(FV_IS_TIGHT(a));
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        r->limb[i] = fv_constants()->bias[i] - a->limb[i];
    fv_set_bounds(r, (fv_bounds){3, 2});
}

PH_INLINE void fv_sub(fv *r, const fv *a, const fv *b)
{
    fv negated;
    fv_neg(&negated, b);
    fv_add(r, a, &negated);
}

/* Brings the limb bound back to 1. */
PH_INLINE void fv_carry(fv *r, const fv *a)
{
    const fv_bounds x = fv_bounds_of(a);
    limbs column = a->limb[0];
    PH_UNROLL
    for (size_t i = 0; i < FV_TOP; i++) {
        r->limb[i] = limb_low(column);
        column = a->limb[i + 1] + limb_excess(column);
    }
    r->limb[FV_TOP] = column;
    fv_set_bounds(r, (fv_bounds){x.value, 1});
}

/* Carries through `columns` into `r`, and returns what overflows the lane radix. */
PH_INLINE limbs carry_out(limbs r[FV_LIMBS], const limbs columns[FV_LIMBS])
{
    limbs carry = {0};
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const limbs column = columns[i] + carry;
        r[i] = limb_low(column);
        carry = limb_excess(column);
    }
    return carry;
}

/* Adding the complement overflows exactly in the lanes that are at least p. */
PH_INLINE void fv_scatter(fp *const targets[FV_LANES], const fv *a)
{
    assert(FV_IS_TIGHT(a));
    limbs less_p[FV_LIMBS];
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        less_p[i] = a->limb[i] + fv_constants()->complement[i];
    const limbs overflow = carry_out(less_p, less_p);
    fv reduced;
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        reduced.limb[i] = blend_where_odd(a->limb[i], less_p[i], overflow);
    fv_set_bounds(&reduced, FV_TIGHT);
    fv_scatter_elements(targets, &reduced);
}

/* Multiplies by the lane radix over R. With four words that is only 16, and a shift does it. */
PH_INLINE void fv_enter(fv *r, const fv *a)
{
#if FP_WORDS == 4
    enum { SHIFT = FV_LIMBS * FV_LIMB_BITS - FP_WORDS * 64 };
    const fv_bounds x = fv_bounds_of(a);
    fv shifted;
    PH_UNROLL
    for (size_t i = 0; i < FV_LIMBS; i++)
        shifted.limb[i] = a->limb[i] << SHIFT;
    fv_set_bounds(&shifted, (fv_bounds){x.value * (1 << SHIFT), x.limb << SHIFT});
    fv_reduce(r, &shifted);
#else
    static const fv radix_ratio = {.limb = FV_ENTER_INIT, FV_CONSTANT_BOUNDS};
    fv_mul(r, a, &radix_ratio);
#endif
}

PH_INLINE void fv_enter_plain(fv *r, const fv *a)
{
    static const fv radix_squared = {.limb = FV_ENTER_PLAIN_INIT, FV_CONSTANT_BOUNDS};
    fv_mul(r, a, &radix_squared);
}

PH_INLINE void fv_leave(fv *r, const fv *a)
{
    static const fv radix_ratio = {.limb = FV_LEAVE_INIT, FV_CONSTANT_BOUNDS};
    fv_mul(r, a, &radix_ratio);
}

static inline void fv_factor_init(fv_factor *factor, const fp *constant)
{
    static const fp limb_radix = FV_LIMB_RADIX_INIT;
    fp entry;
    fp_mul(&entry, constant, &(fp){{UINT64_C(1) << FV_LIMB_BITS}});
    for (size_t i = 0; i <= FV_LIMBS; i++) {
        PH_UNROLL
        for (size_t j = 0; j < FV_LIMBS; j++)
            factor->limb[i][j] =
                ph_words_bits(entry.word, FP_WORDS, j * FV_LIMB_BITS, FV_LIMB_BITS);
        fp_mul(&entry, &entry, &limb_radix);
    }
}

#endif
