/* ph_affine_kernel, for one group and instruction set. The kernel's form has the lane radix.
 *
 * With slope = (y1 - y2)/(x1 - x2), the sum is x3 = slope^2 - x1 - x2, y3 = slope (x1 - x3) - y1.
 * A forward pass multiplies the divisors together, one inversion follows, and a backward pass peels
 * off each divisor's inverse: six products an addition in G1. */
#include "base/integer.h"
#include "kernel/affine_lanes.h"

/* The emulated copy of IFMA is built without ADX, and cannot run the assembly. */
#define HAS_ASSEMBLY (PH_USE_IFMA && PH_USE_ADX)
#if HAS_ASSEMBLY
#include "kernel/affine_ifma.h"
#endif

#include <assert.h>

enum { MOST_STEPS = PH_BATCH_CAPACITY / FV_LANES };

/* What the forward pass leaves for FV_LANES additions. */
typedef struct {
    cv x1;
    cv_divisor divisor;
    fv product;         /* Of the norms up to and including these. */
    unsigned doubled;   /* Lanes that add a point to itself. */
    unsigned cancelled; /* Lanes that add a point to its negative. */
} pending;

/* A vector of additions whose slopes are known. */
typedef struct {
    cv slope;
    cv minus_y1;
    cv run; /* x1 - x3 */
} sloped;

/* Converts the last point first, so that the larger kernel form can overwrite the packed one. */
static void enter(void *points, const void *packed, size_t count, bool is_plain)
{
    const size_t total = count * AFFINE_PARTS;
    for (size_t i = ph_round_up(total, FV_LANES); i > 0;) {
        i -= FV_LANES;
        fv_element *targets[FV_LANES];
        PH_UNROLL
        for (size_t lane = 0; lane < FV_LANES; lane++)
            targets[lane] = (fv_element *)points + ph_min(i + lane, total - 1);
        fv loaded;
        fv entered;
        fv_load(&loaded, (const fp *)packed + i, total - i);
        if (is_plain)
            fv_enter_plain(&entered, &loaded);
        else
            fv_enter(&entered, &loaded);
        fv_scatter_elements(targets, &entered);
    }
}

static void leave(void *packed, const void *points, size_t count)
{
    const size_t total = count * AFFINE_PARTS;
    for (size_t i = 0; i < total; i += FV_LANES) {
        const fv_element *sources[FV_LANES];
        PH_UNROLL
        for (size_t lane = 0; lane < FV_LANES; lane++)
            sources[lane] = (const fv_element *)points + ph_min(i + lane, total - 1);
        fv loaded;
        fv left;
        fv_gather_elements(&loaded, sources);
        fv_leave(&left, &loaded);
        fv_store((fp *)packed + i, &left, total - i);
    }
}

static void enter_montgomery(void *points, const void *packed, size_t count)
{
    enter(points, packed, count, false);
}

static void enter_plain(void *points, const void *packed, size_t count)
{
    enter(points, packed, count, true);
}

/* Never reads the target, which is often not in the cache. */
static void copy(void *target, const void *source, bool negate)
{
    lane_point *to = target;
    const lane_point *from = source;
    FOR_EACH_PART (i) {
        to->axis[X_AXIS][i] = from->axis[X_AXIS][i];
        fv_element_negate_if(&to->axis[Y_AXIS][i], &from->axis[Y_AXIS][i], negate);
    }
}

static void rotate(void *rotated, const void *points, size_t count)
{
    static const fp cube_root = GROUP_CONSTANT(CUBE_ROOT);
    fv factor;
    fv_splat(&factor, &cube_root);
    memcpy(rotated, points, count * sizeof(lane_point));
    for (size_t i = 0; i < count; i += FV_LANES) {
        void *targets[FV_LANES];
        PH_UNROLL
        for (size_t lane = 0; lane < FV_LANES; lane++)
            targets[lane] = (lane_point *)rotated + ph_min(i + lane, count - 1);
        cv x;
        cv_gather(&x, (const void *const *)targets, X_AXIS);
        cv_scale(&x, &x, &factor);
        cv_scatter(targets, X_AXIS, &x);
    }
}

static void append(ph_batch *batch, ph_buckets buckets, const void *points, const int32_t *digits,
                   size_t count)
{
    const lane_point *point = points;
    size_t slot = batch->count;
    size_t i = 0;
#if HAS_ASSEMBLY
    for (; i + FV_LANES <= count; i += FV_LANES)
        slot += append_vector(batch, slot, buckets, &point[i], &digits[i]);
#endif
    for (; i < count; i++) {
        if (digits[i] == 0)
            continue;
        const size_t bucket = (size_t)__builtin_abs(digits[i]) - 1;
        batch->state[slot] = &buckets.states[bucket];
        batch->sum[slot] = (lane_point *)buckets.points + bucket;
        batch->addend[slot] = &point[i];
        batch->negate[slot++] = digits[i] < 0;
    }
    batch->count = slot;
}

PH_INLINE void prefetch_points(const ph_batch *batch, size_t first)
{
    PH_UNROLL
    for (size_t i = first; i < first + FV_LANES; i++) {
        PH_UNROLL
        for (size_t offset = 0; offset < sizeof(lane_point); offset += PH_CACHE_LINE) {
            __builtin_prefetch((const uint8_t *)batch->sum[i] + offset);
            __builtin_prefetch((const uint8_t *)batch->addend[i] + offset);
        }
    }
}

/* These sums are not used until the next batch, so they go only to the second-level cache. */
PH_INLINE void prefetch_upcoming(void *const *sums)
{
    PH_UNROLL
    for (size_t i = 0; i < FV_LANES; i++) {
        PH_UNROLL
        for (size_t offset = 0; offset < sizeof(lane_point); offset += PH_CACHE_LINE)
            __builtin_prefetch((const uint8_t *)sums[i] + offset, 0, 2);
    }
}

PH_INLINE unsigned negated_lanes(const ph_batch *batch, size_t first)
{
    unsigned lanes = 0;
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane++)
        lanes |= (unsigned)batch->negate[first + lane] << lane;
    return lanes;
}

/* `rise` becomes y1 - y2. Its operands are local, so that they stay in registers. */
PH_INLINE void find_rise(cv *rise, cv *minus_y1, const ph_batch *batch, size_t first)
{
    cv y1;
    cv y2;
    cv_gather(&y1, (const void *const *)&batch->sum[first], Y_AXIS);
    cv_gather(&y2, &batch->addend[first], Y_AXIS);
    cv_negate_lanes(&y2, ~negated_lanes(batch, first) & FV_ALL_LANES);
    cv_add(rise, &y1, &y2);
    cv_neg(minus_y1, &y1);
}

/* Where x1 = x2, the divisor becomes the tangent's 2y, or for a sum to be discarded, just 1. */
static __attribute__((noinline)) void replace_zero_divisors(pending *step, const ph_batch *batch,
                                                            size_t first)
{
    cv rise;
    cv replacement;
    find_rise(&rise, &replacement, batch, first);
    cv_gather(&replacement, (const void *const *)&batch->sum[first], Y_AXIS);
    if (memcmp(&batch->sum[first], &batch->addend[first], FV_LANES * sizeof(void *)) == 0 &&
        negated_lanes(batch, first) == 0) {
        step->doubled = FV_ALL_LANES;
    } else {
        const unsigned equal_x = cv_zero_lanes(&step->divisor.value);
        step->doubled = equal_x & cv_zero_lanes(&rise) & ~cv_zero_lanes(&replacement);
        step->cancelled = equal_x & ~step->doubled;
    }
    cv_add(&replacement, &replacement, &replacement);
    cv_copy_lanes(&step->divisor.value, &replacement, step->doubled);
    fv_load(&replacement.part[0], &FP_ONE, 1);
    fv_copy_lanes(&step->divisor.value.part[0], &replacement.part[0], step->cancelled);
}

static void find_divisor(pending *step, const ph_batch *batch, size_t first)
{
    prefetch_points(batch, first + LOOK_AHEAD);
    cv_gather(&step->x1, (const void *const *)&batch->sum[first], X_AXIS);
    cv x2;
    cv_gather(&x2, &batch->addend[first], X_AXIS);
    cv_sub(&step->divisor.value, &step->x1, &x2);
    step->doubled = step->cancelled = 0;
    if (__builtin_expect(fv_suspect_zero(&step->divisor.value.part[0]) != 0, 0))
        replace_zero_divisors(step, batch, first);
    cv_update_norm(&step->divisor);
}

/* In lanes that double a point, the slope is 3 x1^2 / 2y. Their divisor is then reset to zero,
 * because store_x reads it as x1 - x2. */
static __attribute__((noinline)) void divide_with_tangents(cv *slope, pending *step,
                                                           const fv *inverse_norm)
{
    cv zero;
    cv square;
    cv tripled;
    FOR_EACH_PART (i)
        fv_load(&zero.part[i], &FP_ZERO, 1);
    cv_sqr_add(&square, &step->x1, &zero);
    cv_add(&tripled, &square, &square);
    cv_add(&tripled, &tripled, &square);
    cv_reduce(&tripled, &tripled);
    cv_copy_lanes(slope, &tripled, step->doubled);
    cv_divide(slope, slope, &step->divisor, inverse_norm);
    cv_copy_lanes(&step->divisor.value, &zero, step->doubled);
}

/* `slope` holds the rise. */
PH_INLINE void find_slope(cv *slope, pending *step, const fv *inverse_norm)
{
    if (__builtin_expect(step->doubled != 0, 0))
        divide_with_tangents(slope, step, inverse_norm);
    else
        cv_divide(slope, slope, &step->divisor, inverse_norm);
}

PH_INLINE void store_x(sloped *line, const pending *step, void *const *sums)
{
    cv x3;
    cv_sub(&x3, &step->divisor.value, &step->x1);
    cv_sub(&x3, &x3, &step->x1);
    cv_sqr_add(&x3, &line->slope, &x3);
    cv_scatter(sums, X_AXIS, &x3);
    cv_sub(&line->run, &step->x1, &x3);
}

PH_INLINE void store_y(const sloped *line, const pending *step, void *const *sums)
{
    cv y3;
    cv_mul_add(&y3, &line->run, &line->slope, &line->minus_y1);
    cv_scatter(sums, Y_AXIS, &y3);
    for (unsigned lanes = step->cancelled; lanes != 0; lanes &= lanes - 1)
        memset(sums[__builtin_ctz(lanes)], 0, sizeof(lane_point));
}

/* Each round finds one vector's slopes, and finishes the vector before. A product then never needs
 * the result of the one just before it, and the processor can overlap the two. */
static void add_backwards(pending *steps, size_t count, const ph_batch *batch, const ph_batch *next)
{
    if (count == 0)
        __builtin_unreachable();
    sloped lines[2];
    fv remaining;
    fv_invert(&remaining, &steps[count - 1].product);
    for (size_t i = count; i-- > 0;) {
        sloped *line = &lines[i % 2];
        sloped *before = &lines[(i + 1) % 2];
        void *const *sums_before = &batch->sum[(i + 1) * FV_LANES];
        prefetch_states(next, (count - 1 - i) * FV_LANES);
        prefetch_upcoming(upcoming_sums(batch, next, (count - 1 - i) * FV_LANES));
        fv inverse_norm;
        if (i > 0)
            fv_mul(&inverse_norm, &steps[i - 1].product, &remaining);
        else
            inverse_norm = remaining;
        find_rise(&line->slope, &line->minus_y1, batch, i * FV_LANES);
        if (i + 1 < count)
            store_x(before, &steps[i + 1], sums_before);
        if (i > 0)
            fv_mul(&remaining, cv_norm(&steps[i].divisor), &remaining);
        find_slope(&line->slope, &steps[i], &inverse_norm);
        if (i + 1 < count)
            store_y(before, &steps[i + 1], sums_before);
    }
    store_x(&lines[0], &steps[0], batch->sum);
    store_y(&lines[0], &steps[0], batch->sum);
}

static bool add(ph_batch *batch, const ph_batch *next, void *scratch)
{
    pending *steps = scratch;
    const size_t count = ph_divide_up(batch->count, FV_LANES);
    pad(batch);
#if HAS_ASSEMBLY
    _Static_assert((MOST_STEPS + 1) * sizeof(ifma_step) <= MOST_STEPS * sizeof(pending),
                   "the steps of the assembly fit in scratch_bytes");
    if (add_distinct(batch, next, count, scratch))
        return false;
#endif
    unsigned cancelled = 0;
    for (size_t i = 0; i < count; i++) {
        find_divisor(&steps[i], batch, i * FV_LANES);
        cancelled |= steps[i].cancelled;
        if (i == 0)
            fv_reduce(&steps[0].product, cv_norm(&steps[0].divisor));
        else
            fv_mul(&steps[i].product, cv_norm(&steps[i].divisor), &steps[i - 1].product);
    }
    add_backwards(steps, count, batch, next);
    return cancelled != 0;
}

_Static_assert(sizeof(lane_point) <= sizeof(ph_kernel_point), "there is room for any point");

const ph_affine_kernel PH_INSTANCE(ph_affine_kernel) = {
    .point_bytes = sizeof(lane_point),
    .packed_bytes = sizeof(affine),
    .scratch_bytes = MOST_STEPS * sizeof(pending),
    .enter = enter_montgomery,
    .enter_plain = enter_plain,
    .leave = leave,
    .copy = copy,
    .rotate = rotate,
    .append = append,
    .add = add,
};
