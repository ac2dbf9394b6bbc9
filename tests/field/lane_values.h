/* Makes and reads vectors limb by limb, so that tests reach the very bounds of lanes.h. */
#ifndef PH_TESTS_LANE_VALUES_H
#define PH_TESTS_LANE_VALUES_H

#include "field/lanes.h"
#include "field/template.h"

typedef struct {
    unsigned value;
    unsigned limb;
} bounds;

static const bounds REDUCED = {1, 1};
static const bounds TIGHT = {2, 1};

#if FV_LANES > 1

#define LANE_RADIX big_power_of_two((size_t)FV_LIMBS *FV_LIMB_BITS)

enum { LARGEST_LIMB = FV_LARGEST_LIMB, TOP_POSITION = FV_TOP * FV_LIMB_BITS };

/* The first value out of bounds. A loose vector can equal its bound, as -0 is 3p. */
static inline big value_limit(bounds within)
{
    return big_add(big_mul(P, BIG(within.value)), BIG(within.value > TIGHT.value));
}

static inline uint64_t limb_limit(bounds within)
{
    return (uint64_t)within.limb << FV_LIMB_BITS;
}

static inline uint64_t *limb_at(const fv *a, size_t index, size_t lane)
{
    return (uint64_t *)&a->limb[index] + lane;
}

static inline big lane_value(const fv *a, size_t lane)
{
    big value = BIG(0);
    for (size_t i = FV_LIMBS; i-- > 0;)
        value = big_add(big_shift_up(value, FV_LIMB_BITS), BIG(*limb_at(a, i, lane)));
    return value;
}

/* Each limb borrows from the next, half of the time as much as it may. */
static inline void set_lane(fv *a, size_t lane, big value, bounds within)
{
    for (size_t i = 0; i < FV_TOP; i++) {
        const uint64_t low = value.word[0] % ph_power_of_two(FV_LIMB_BITS);
        const big wanted = BIG(random_below(2) ? within.limb - 1 : random_below(within.limb));
        value = big_shift_down(value, FV_LIMB_BITS);
        const big borrowed = big_less(value, wanted) ? value : wanted;
        value = big_sub(value, borrowed);
        *limb_at(a, i, lane) = low + (borrowed.word[0] << FV_LIMB_BITS);
    }
    *limb_at(a, FV_TOP, lane) = value.word[0];
    fv_set_bounds(a, (fv_bounds){(float)within.value, within.limb});
}

/* Every limb as large as the bounds allow. */
static inline void saturate_lane(fv *a, size_t lane, bounds within)
{
    for (size_t i = 0; i < FV_LIMBS; i++)
        *limb_at(a, i, lane) = i < FV_TOP ? limb_limit(within) - 1 : 0;
    const big room = big_sub(value_limit(within), big_add(lane_value(a, lane), BIG(1)));
    *limb_at(a, FV_TOP, lane) = big_shift_down(room, TOP_POSITION).word[0];
}

static inline bool limbs_are_within(const fv *a, size_t lane, bounds within)
{
    for (size_t i = 0; i < FV_LIMBS; i++) {
        if (*limb_at(a, i, lane) >= limb_limit(within))
            return false;
    }
    return true;
}

#else /* A single lane is always reduced, whatever its bounds. */

#define LANE_RADIX RADIX

enum { LARGEST_LIMB = 8 };

static inline big value_limit(bounds within)
{
    (void)within;
    return P;
}

static inline big lane_value(const fv *a, size_t lane)
{
    return big_from_fp(a[lane]);
}

static inline void set_lane(fv *a, size_t lane, big value, bounds within)
{
    (void)within;
    a[lane] = fp_from_big(mod_reduce(value, P));
}

static inline void saturate_lane(fv *a, size_t lane, bounds within)
{
    set_lane(a, lane, big_sub(P, BIG(1)), within);
}

static inline bool limbs_are_within(const fv *a, size_t lane, bounds within)
{
    (void)a, (void)lane, (void)within;
    return true;
}

#endif

/* Values are awkward, saturated, or beside a multiple of p. */
static inline fv awkward_fv(bounds within)
{
    const big limit = value_limit(within);
    fv a;
    for (size_t lane = 0; lane < FV_LANES; lane++) {
        const big multiple = big_mul(P, BIG(random_below(within.value + 1)));
        const big beside = mod_sub(big_add(multiple, BIG(1)), BIG(random_below(3)), limit);
        set_lane(&a, lane, random_below(4) ? big_awkward_below(limit) : beside, within);
        if (random_below(3) == 0)
            saturate_lane(&a, lane, within);
    }
    return a;
}

static inline void assert_lane(const fv *a, size_t lane, big residue, bounds within)
{
    assert_big_equal(mod_reduce(lane_value(a, lane), P), mod_reduce(residue, P));
    assert_true(big_less(lane_value(a, lane), value_limit(within)));
    assert_true(limbs_are_within(a, lane, within));
}

#endif
