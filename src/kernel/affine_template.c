/* ph_affine_kernel, for one group and instruction set. The kernel's form has the lane radix, and
 * coordinates below 2p.
 *
 * With slope = (y2 - y1)/(x2 - x1), the sum is x3 = slope^2 - x1 - x2, y3 = slope (x1 - x3) - y1.
 * A forward pass multiplies the divisors together, one inversion follows, and a backward pass peels
 * off each divisor's inverse: six products an addition in G1. */
#include "base/integer.h"
#include "base/memory.h"
#include "kernel/affine_kernel.h"
#include "kernel/coord_lanes.h"

#include <assert.h>

enum { LOOK_AHEAD = 24 }; /* In additions. */
_Static_assert(LOOK_AHEAD + FV_LANES <= PH_BATCH_PADDING, "prefetching reads the padding");

/* What the forward pass leaves for FV_LANES additions. */
typedef struct {
    cv x1;
    cv x2;
    cv_divisor divisor;
    fv product;         /* Of the norms up to and including these. */
    unsigned doubled;   /* Lanes that add a point to itself. */
    unsigned cancelled; /* Lanes that add a point to its negative. */
} pending;

static void enter(void *points, size_t count)
{
    fp *parts = points;
    const size_t total = FV_LANES > 1 ? count * AFFINE_PARTS : 0;
    for (size_t i = 0; i < total; i += FV_LANES) {
        fv value;
        fv_load(&value, &parts[i], total - i);
        fv_enter(&value, &value);
        fv_store(&parts[i], &value, total - i);
    }
}

static void leave(void *points, size_t count)
{
    fp *parts = points;
    const size_t total = FV_LANES > 1 ? count * AFFINE_PARTS : 0;
    for (size_t i = 0; i < total; i += FV_LANES) {
        fv value;
        fv_load(&value, &parts[i], total - i);
        fv_leave(&value, &value);
        fv_store(&parts[i], &value, total - i);
    }
}

/* Never reads the target, which is often not in the cache. */
static void copy(void *target, const void *source, bool negate)
{
    affine *to = target;
    const affine *from = source;
    const uint64_t mask = ph_mask(negate);
    to->x = from->x;
    FOR_EACH_PART (i) {
        fp part;
        fp negated;
        fp_reduce_once(&part, (const fp *)&from->y + i);
        fp_neg(&negated, &part);
        PH_UNROLL
        for (size_t w = 0; w < FP_WORDS; w++)
            ((fp *)&to->y)[i].word[w] = part.word[w] ^ ((part.word[w] ^ negated.word[w]) & mask);
    }
}

static void normalize(coord *a)
{
    FOR_EACH_PART (i)
        fp_reduce_once((fp *)a + i, (fp *)a + i);
}

static void find_equal_x(pending *step, const ph_batch *batch, size_t first)
{
    for (size_t lane = 0; lane < FV_LANES; lane++) {
        affine p = *(const affine *)batch->sum[first + lane];
        affine q;
        copy(&q, batch->addend[first + lane], batch->negate[first + lane]);
        normalize(&p.x);
        normalize(&q.x);
        if (!coord_equal(&p.x, &q.x))
            continue;
        normalize(&p.y);
        normalize(&q.y);
        const bool is_doubling = coord_equal(&p.y, &q.y) && !coord_is_zero(&p.y);
        *(is_doubling ? &step->doubled : &step->cancelled) |= 1U << lane;
    }
}

/* Where x1 = x2, the divisor becomes the tangent's 2y, or for a sum to be discarded, just 1. */
static __attribute__((noinline)) void replace_zero_divisors(pending *step, const ph_batch *batch,
                                                            size_t first)
{
    find_equal_x(step, batch, first);
    cv replacement;
    cv_gather(&replacement, (const void *const *)&batch->sum[first], Y_AXIS);
    cv_add(&replacement, &replacement, &replacement);
    cv_copy_lanes(&step->divisor.value, &replacement, step->doubled);
    fv_load(&replacement.part[0], &FP_ONE, 1);
    fv_copy_lanes(&step->divisor.value.part[0], &replacement.part[0], step->cancelled);
}

PH_INLINE void prefetch(const ph_batch *batch, size_t first)
{
    PH_UNROLL
    for (size_t i = first; i < first + FV_LANES; i++) {
        PH_UNROLL
        for (size_t offset = 0; offset < sizeof(affine); offset += PH_CACHE_LINE) {
            __builtin_prefetch((const uint8_t *)batch->sum[i] + offset);
            __builtin_prefetch((const uint8_t *)batch->addend[i] + offset);
        }
    }
}

static void find_divisor(pending *step, const ph_batch *batch, size_t first)
{
    prefetch(batch, first + LOOK_AHEAD);
    cv_gather(&step->x1, (const void *const *)&batch->sum[first], X_AXIS);
    cv_gather(&step->x2, &batch->addend[first], X_AXIS);
    cv_sub(&step->divisor.value, &step->x2, &step->x1);
    step->doubled = step->cancelled = 0;
    if (__builtin_expect(fv_suspect_zero(&step->divisor.value.part[0]) != 0, 0))
        replace_zero_divisors(step, batch, first);
    cv_update_norm(&step->divisor);
}

static __attribute__((noinline)) void use_tangents(cv *rise, const pending *step)
{
    cv square;
    cv tripled;
    cv_sqr(&square, &step->x1);
    cv_add(&tripled, &square, &square);
    cv_add(&tripled, &tripled, &square);
    cv_copy_lanes(rise, &tripled, step->doubled);
}

PH_INLINE unsigned negated_lanes(const ph_batch *batch, size_t first)
{
    unsigned lanes = 0;
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane++)
        lanes |= (unsigned)batch->negate[first + lane] << lane;
    return lanes;
}

static void store_sum(const pending *step, const fv *inverse_norm, const ph_batch *batch,
                      size_t first)
{
    void *const *sums = &batch->sum[first];
    cv y1;
    cv slope;
    cv_gather(&y1, (const void *const *)sums, Y_AXIS);
    cv_gather(&slope, &batch->addend[first], Y_AXIS);
    cv_negate_lanes(&slope, negated_lanes(batch, first));
    cv_sub(&slope, &slope, &y1);
    if (__builtin_expect(step->doubled != 0, 0))
        use_tangents(&slope, step);
    cv_divide(&slope, &slope, &step->divisor, inverse_norm);

    cv result;
    cv_sqr(&result, &slope);
    cv_sub(&result, &result, &step->x1);
    cv_sub(&result, &result, &step->x2);
    cv_reduce_and_scatter(sums, X_AXIS, &result);
    cv_sub(&result, &step->x1, &result);
    cv_mul(&result, &result, &slope);
    cv_sub(&result, &result, &y1);
    cv_reduce_and_scatter(sums, Y_AXIS, &result);

    for (unsigned lanes = step->cancelled; lanes != 0; lanes &= lanes - 1)
        memset(sums[__builtin_ctz(lanes)], 0, sizeof(affine));
}

/* Spare lanes repeat the last addition, and so store the same sum again. */
static void pad(ph_batch *batch)
{
    const size_t last = batch->count - 1;
    for (size_t i = batch->count; i < batch->count + FV_LANES + LOOK_AHEAD; i++) {
        batch->sum[i] = batch->sum[last];
        batch->addend[i] = batch->addend[last];
        batch->negate[i] = batch->negate[last];
    }
}

static bool add(ph_batch *batch, void *scratch)
{
    pending *steps = scratch;
    const size_t count = ph_divide_up(batch->count, FV_LANES);
    pad(batch);
    unsigned cancelled = 0;
    for (size_t i = 0; i < count; i++) {
        find_divisor(&steps[i], batch, i * FV_LANES);
        cancelled |= steps[i].cancelled;
        if (i == 0)
            fv_reduce(&steps[0].product, cv_norm(&steps[0].divisor));
        else
            fv_mul(&steps[i].product, cv_norm(&steps[i].divisor), &steps[i - 1].product);
    }
    fv remaining;
    fv_invert(&remaining, &steps[count - 1].product);
    for (size_t i = count - 1; i > 0; i--) {
        fv inverse_norm;
        fv_mul(&inverse_norm, &steps[i - 1].product, &remaining);
        fv_mul(&remaining, cv_norm(&steps[i].divisor), &remaining);
        store_sum(&steps[i], &inverse_norm, batch, i * FV_LANES);
    }
    store_sum(&steps[0], &remaining, batch, 0);
    return cancelled != 0;
}

const ph_affine_kernel PH_INSTANCE(ph_affine_kernel) = {
    .point_bytes = sizeof(affine),
    .scratch_bytes = PH_BATCH_CAPACITY / FV_LANES * sizeof(pending),
    .enter = enter,
    .leave = leave,
    .copy = copy,
    .add = add,
};
