/* Makes and reads vectors limb by limb, so that tests reach the very bounds of lanes.h. */
#ifndef PH_TESTS_LANE_VALUES_H
#define PH_TESTS_LANE_VALUES_H

#include "field/lanes.h"
#include "field/template.h"

#if PH_USE_AVX2

#define LANE_RADIX BIG(1)
#define HALF_LIMB (INT64_C(1) << (FV_LIMB_BITS - 1))

static inline int64_t limb_of(const fp *a, size_t index)
{
    return (int64_t)ph_words_bits(a->word, FP_WORDS, index * FV_LIMB_BITS, FV_LIMB_BITS);
}

static inline int64_t random_within(int64_t most)
{
    return (int64_t)random_below((uint64_t)(2 * most + 1)) - most;
}

static inline big lane_value(const fv *a, size_t lane)
{
    big value = BIG(0);
    for (size_t i = FV_LIMBS; i-- > 0;) {
        const double limb = a->limb[i][lane];
        const big magnitude = BIG((uint64_t)__builtin_fabs(limb));
        assert_true(limb == (double)(int64_t)limb);
        value = (limb < 0 ? mod_sub : mod_add)(big_shift_up(value, FV_LIMB_BITS), magnitude, P);
    }
    return value;
}

static inline void set_lane(fv *a, size_t lane, big value, unsigned weight)
{
    const fp words = fp_from_big(value);
    const int64_t multiple = random_within(2 * (int64_t)weight - 1);
    int64_t carry = 0;
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const int64_t column = limb_of(&words, i) + multiple * limb_of(&FP_MODULUS, i) + carry;
        carry = ((column + HALF_LIMB) >> FV_LIMB_BITS) + random_within((weight - 1) / 2);
        a->limb[i][lane] = (double)(i < FV_TOP ? column - carry * 2 * HALF_LIMB : column);
    }
    fv_set_weight(a, weight);
}

/* The limbs are nearly as large as the weight allows, and half of the time have one sign. */
static inline void saturate_lane(fv *a, size_t lane, unsigned weight)
{
    const uint64_t signs = random_below(2) ? -random_below(2) : random_below(1 << FV_LIMBS);
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const int64_t most = weight * (i < FV_TOP ? HALF_LIMB : 2 * limb_of(&FP_MODULUS, i) - 1);
        a->limb[i][lane] = (double)(most - (int64_t)random_below(2)) * (signs >> i & 1 ? -1 : 1);
    }
}

static inline bool is_tight(const fv *a, size_t lane)
{
    for (size_t i = 0; i < FV_LIMBS; i++) {
        const int64_t most = i < FV_TOP ? HALF_LIMB : 2 * limb_of(&FP_MODULUS, i) + 2;
        if (__builtin_fabs(a->limb[i][lane]) > (double)most)
            return false;
    }
    return true;
}

#elif PH_USE_IFMA

#define LANE_RADIX big_power_of_two((size_t)FV_LIMBS *FV_LIMB_BITS)

/* Each vector that is subtracted from a tight one adds 3 to the value bound, and 2 to the other. */
static inline unsigned value_bound(unsigned weight)
{
    return 3 * weight - 1;
}

static inline unsigned limb_bound(unsigned weight)
{
    return 2 * weight - 1;
}

static inline uint64_t *limb_at(const fv *a, size_t index, size_t lane)
{
    return (uint64_t *)&a->limb[index] + lane;
}

static inline big unreduced_value(const fv *a, size_t lane)
{
    big value = BIG(0);
    for (size_t i = FV_LIMBS; i-- > 0;)
        value = big_add(big_shift_up(value, FV_LIMB_BITS), BIG(*limb_at(a, i, lane)));
    return value;
}

static inline big lane_value(const fv *a, size_t lane)
{
    return mod_reduce(unreduced_value(a, lane), P);
}

/* Each limb borrows from the next, half of the time as much as it may. */
static inline void set_lane(fv *a, size_t lane, big value, unsigned weight)
{
    const unsigned limbs_worth = limb_bound(weight);
    value = big_add(value, big_mul(P, BIG(random_below(value_bound(weight)))));
    for (size_t i = 0; i < FV_TOP; i++) {
        const uint64_t low = value.word[0] % ph_power_of_two(FV_LIMB_BITS);
        const big wanted = BIG(random_below(2) ? limbs_worth - 1 : random_below(limbs_worth));
        value = big_shift_down(value, FV_LIMB_BITS);
        const big borrowed = big_less(value, wanted) ? value : wanted;
        value = big_sub(value, borrowed);
        *limb_at(a, i, lane) = low + (borrowed.word[0] << FV_LIMB_BITS);
    }
    *limb_at(a, FV_TOP, lane) = value.word[0];
    fv_set_bounds(a, (fv_bounds){(float)value_bound(weight), limbs_worth});
}

/* Every limb is as large as the weight allows. */
static inline void saturate_lane(fv *a, size_t lane, unsigned weight)
{
    for (size_t i = 0; i < FV_LIMBS; i++)
        *limb_at(a, i, lane) = i < FV_TOP ? ((uint64_t)limb_bound(weight) << FV_LIMB_BITS) - 1 : 0;
    const big room =
        big_sub(big_mul(P, BIG(value_bound(weight))), big_add(unreduced_value(a, lane), BIG(1)));
    *limb_at(a, FV_TOP, lane) = big_shift_down(room, (size_t)FV_TOP * FV_LIMB_BITS).word[0];
}

static inline bool is_tight(const fv *a, size_t lane)
{
    for (size_t i = 0; i < FV_LIMBS; i++) {
        if (*limb_at(a, i, lane) >> FV_LIMB_BITS)
            return false;
    }
    return big_less(unreduced_value(a, lane), big_add(P, P));
}

#else /* A single lane is always reduced, whatever its weight. */

#define LANE_RADIX RADIX

static inline big lane_value(const fv *a, size_t lane)
{
    return big_from_fp(a[lane]);
}

static inline void set_lane(fv *a, size_t lane, big value, unsigned weight)
{
    (void)weight;
    a[lane] = fp_from_big(value);
}

static inline void saturate_lane(fv *a, size_t lane, unsigned weight)
{
    set_lane(a, lane, big_sub(P, BIG(1)), weight);
}

static inline bool is_tight(const fv *a, size_t lane)
{
    return fp_is_reduced_var(&a[lane]);
}

#endif

/* Values are awkward, saturated, or beside a multiple of p. */
static inline fv awkward_fv(unsigned weight)
{
    fv a;
    for (size_t lane = 0; lane < FV_LANES; lane++) {
        const big beside = mod_sub(BIG(1), BIG(random_below(3)), P);
        set_lane(&a, lane, random_below(4) ? big_awkward_below(P) : beside, weight);
        if (random_below(3) == 0)
            saturate_lane(&a, lane, weight);
    }
    return a;
}

static inline void assert_lane(const fv *a, size_t lane, big residue)
{
    assert_big_equal(lane_value(a, lane), mod_reduce(residue, P));
}

static inline void assert_tight_lane(const fv *a, size_t lane, big residue)
{
    assert_lane(a, lane, residue);
    assert_true(is_tight(a, lane));
}

#endif
