/* A batch of additions in generated AVX-512 assembly, for affine_template.c. It has the same two
 * passes, but no special cases, so it takes only batches in which every sum's x differs from its
 * addend's. */
#ifndef PH_KERNEL_AFFINE_IFMA_H
#define PH_KERNEL_AFFINE_IFMA_H

#include "kernel/affine_lanes.h"

/* An `fv` without its bounds. Each limb is below the limb radix. */
typedef struct {
    limbs limb[FV_LIMBS];
} ifma_number;

/* What the first pass leaves for FV_LANES additions. A divisor is at most 5p, and the rest are
 * below 2p. */
typedef struct {
    ifma_number earlier_norms; /* The product of all earlier steps' norms. */
    ifma_number x1[CV_PARTS];
    ifma_number divisor_and_norm[2 * CV_PARTS - 1]; /* In G1 a divisor is its own norm. */
} ifma_step;

typedef struct {
    ifma_number of_norm;
    ifma_number of_earlier_norms;
} ifma_inverses;

#define ifma_find_divisors PH_JOIN(FP_SYMBOL(ifma_find_divisors), PH_GROUP)
#define ifma_finish_sums PH_JOIN(FP_SYMBOL(ifma_finish_sums), PH_GROUP)

/* Fills in `step`, from its points and the step before it. It prefetches the points that are
 * LOOK_AHEAD further on in the two arrays. */
void ifma_find_divisors(ifma_step *step, void *const *sums, const void *const *addends);
/* Stores the sums of `step`, and gives the inverses for the step before it. `inverses` and `before`
 * do not overlap. It prefetches FV_LANES `upcoming` points. */
void ifma_finish_sums(const ifma_step *step, void *const *sums, const void *const *addends,
                      const uint8_t *negate, const ifma_inverses *inverses, ifma_inverses *before,
                      void *const *upcoming);

_Static_assert(PH_GROUP == 2 || 2 * sizeof(ifma_step) <= PH_ONE_G1_ADDITION_SCRATCH,
               "one addition takes two steps");

enum { IFMA_NORM = 2 * CV_PARTS - 2 };

/* The kernel's `append` for FV_LANES digits. It returns how many entries it added, but overwrites
 * FV_LANES slots. */
PH_INLINE size_t append_vector(ph_batch *batch, size_t slot, ph_buckets buckets,
                               const lane_point *points, const int32_t *digits)
{
    const __m512i all = _mm512_cvtepi32_epi64(_mm256_loadu_si256((const void *)digits));
    const __mmask8 kept = _mm512_test_epi64_mask(all, all);
    const __m512i digit = _mm512_maskz_compress_epi64(kept, all);
    const limbs bucket = (limbs)_mm512_abs_epi64(digit) - 1;
    const limbs sum = (uintptr_t)buckets.points + bucket * sizeof(lane_point);
    const limbs state = (uintptr_t)buckets.states + bucket * sizeof *buckets.states;
    const limbs addend = (uintptr_t)points + (limbs){0, 1, 2, 3, 4, 5, 6, 7} * sizeof(lane_point);
    _mm512_storeu_si512(&batch->state[slot], (__m512i)state);
    _mm512_storeu_si512(&batch->sum[slot], (__m512i)sum);
    _mm512_storeu_si512(&batch->addend[slot], _mm512_maskz_compress_epi64(kept, (__m512i)addend));
    _mm_storeu_si64(&batch->negate[slot], _mm512_cvtepi64_epi8(_mm512_srli_epi64(digit, 63)));
    return (size_t)__builtin_popcount(kept);
}

PH_INLINE fv fv_of_number(const ifma_number *number, float multiples_of_p)
{
    fv vector;
    memcpy(vector.limb, number->limb, sizeof vector.limb);
    fv_set_bounds(&vector, (fv_bounds){multiples_of_p, 1});
    return vector;
}

PH_INLINE void multiply_into_number(ifma_number *number, const fv *a, const fv *b)
{
    fv product;
    fv_mul(&product, a, b);
    memcpy(number->limb, product.limb, sizeof product.limb);
}

/* Returns false if a divisor may be zero. */
static bool invert_last_step(ifma_inverses *inverses, const ifma_step *last)
{
    const fv earlier_norms = fv_of_number(&last->earlier_norms, 2);
    const fv norm = fv_of_number(&last->divisor_and_norm[IFMA_NORM], 5);
    fv all;
    fv_mul(&all, &earlier_norms, &norm);
    if (fv_suspect_zero(&all) != 0)
        return false;
    fv_invert(&all, &all);
    multiply_into_number(&inverses->of_norm, &all, &earlier_norms);
    multiply_into_number(&inverses->of_earlier_norms, &all, &norm);
    return true;
}

/* Runs a padded batch of `count` vectors. `steps` holds `count` + 1 entries. If it returns false,
 * it has changed no point. */
static bool add_distinct(const ph_batch *batch, const ph_batch *next, size_t count,
                         ifma_step *steps)
{
    if (batch->sum[0] == batch->addend[0]) /* A batch of doublings would waste the first pass. */
        return false;
    /* The running product may start from any value but zero. */
    steps[0].earlier_norms = steps[0].divisor_and_norm[IFMA_NORM] = (ifma_number){{(limbs){0} + 1}};
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * FV_LANES;
        ifma_find_divisors(&steps[i + 1], &batch->sum[first], &batch->addend[first]);
    }
    ifma_inverses inverses[2];
    if (!invert_last_step(&inverses[count % 2], &steps[count]))
        return false;
    for (size_t i = count; i > 0; i--) {
        const size_t first = (i - 1) * FV_LANES;
        prefetch_states(next, (count - i) * FV_LANES);
        ifma_finish_sums(&steps[i], &batch->sum[first], &batch->addend[first],
                         &batch->negate[first], &inverses[i % 2], &inverses[(i - 1) % 2],
                         upcoming_sums(batch, next, (count - i) * FV_LANES));
    }
    return true;
}

#endif
