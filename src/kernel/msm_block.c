#include "kernel/msm_block.h"

#include <assert.h>

size_t ph_msm_block_read_scalars(ph_msm_block *raw, const ph_msm_input *input, uint64_t first)
{
    assert(first % PH_MSM_BLOCK == 0 && first < input->scalars.count);
    const size_t count = ph_min(PH_MSM_BLOCK, input->scalars.count - first);
    ph_scalars_read(&input->scalars, raw->scalars, first, count);
    return count;
}

void ph_msm_block_measure(ph_length_counts *counts, const ph_msm_input *input, uint64_t first,
                          const ph_scalar *modulus, ph_msm_block *scratch)
{
    const size_t count = ph_msm_block_read_scalars(scratch, input, first);
    for (size_t i = 0; i < count; i++) {
        assert(ph_words_less_var(scratch->scalars[i].word, modulus->word, PH_SCALAR_WORDS));
        ph_fold_scalar(&scratch->scalars[i], modulus);
        counts->of_length[ph_scalar_bit_length_var(&scratch->scalars[i])]++;
    }
}

void ph_msm_loader_plan(ph_msm_loader *loader, const ph_length_counts *counts, unsigned threads)
{
    const ph_msm_plan *plan = &loader->plan;
    ph_msm_plan_choose(&loader->plan, counts,
                       (ph_msm_setting){threads, loader->kernel->point_bytes, loader->is_lean});
    unsigned windows = 0;
    loader->windows_for_length[0] = 0;
    for (unsigned length = 1; length <= PH_LONGEST_FOLDED; length++) {
        while (windows < plan->window_count && plan->windows[windows].position <= length)
            windows++;
        loader->windows_for_length[length] = (uint8_t)windows;
    }
}

PH_INLINE void store_in_planes(ph_msm_block *block, size_t place, ph_scalar prepared)
{
    PH_UNROLL
    for (size_t k = 0; k < PH_MSM_PLANES; k++)
        block->planes[k][place] = (uint32_t)(prepared.word[k / 2] >> (k % 2 * 32));
}

#ifndef NDEBUG
/* A source that gives the same scalars each time that it is read stays below this length. */
static unsigned planned_bits(const ph_msm_plan *plan)
{
    if (plan->window_count == 0)
        return 0;
    const ph_window top = plan->windows[plan->window_count - 1];
    return top.position + top.width;
}

static bool have_buckets(const int32_t *digits, size_t count, ph_window window)
{
    bool fit = true;
    for (size_t i = 0; i < count; i++)
        fit &= (size_t)__builtin_abs(digits[i]) <= ph_window_buckets(window);
    return fit;
}
#endif

/* Folds the scalars. If the plan splits them, it appends each second half with its point. Returns
 * how many there then are. */
static size_t fold_and_split(ph_msm_block *raw, bool *is_negative, const ph_msm_loader *loader,
                             size_t count)
{
    const size_t point_bytes = loader->kernel->packed_bytes;
    size_t end = count;
    for (size_t i = 0; i < count; i++) {
        ph_scalar *scalar = &raw->scalars[i];
        is_negative[i] = ph_fold_scalar(scalar, loader->modulus);
        if (!loader->plan.splits || ph_scalar_bit_length_var(scalar) <= PH_HALF_BITS)
            continue;
        ph_half_scalar halves[2];
        loader->group->split_scalar(halves, scalar);
        loader->group->rotate(raw->points + end * point_bytes, raw->points + i * point_bytes);
        *scalar = (ph_scalar){{halves[0].magnitude[0], halves[0].magnitude[1]}};
        raw->scalars[end] = (ph_scalar){{halves[1].magnitude[0], halves[1].magnitude[1]}};
        is_negative[end++] = is_negative[i] != halves[1].is_negative;
        is_negative[i] ^= halves[0].is_negative;
    }
    return end;
}

/* A counting sort by the number of windows that each scalar needs. Returns how many it kept. */
static size_t sort(ph_msm_block *block, const ph_msm_loader *loader, ph_msm_block *raw,
                   size_t count)
{
    const size_t point_bytes = loader->kernel->packed_bytes;
    uint8_t windows[PH_MSM_BLOCK];
    bool is_negative[PH_MSM_BLOCK];
    count = fold_and_split(raw, is_negative, loader, count);
    uint16_t next_place[PH_MOST_WINDOWS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const bool is_infinity = ph_is_zero(raw->points + i * point_bytes, point_bytes);
        const unsigned length = is_infinity ? 0 : ph_scalar_bit_length_var(&raw->scalars[i]);
        assert(length < planned_bits(&loader->plan) || length == 0);
        windows[i] = loader->windows_for_length[length];
        next_place[windows[i]]++;
    }
    uint16_t kept = 0;
    for (unsigned needed = loader->plan.window_count; needed > 0; needed--) {
        block->reach[needed - 1] = (uint16_t)(kept + next_place[needed]);
        next_place[needed] = kept;
        kept = block->reach[needed - 1];
    }
    for (size_t i = 0; i < count; i++) {
        if (windows[i] == 0)
            continue;
        const size_t place = next_place[windows[i]]++;
        assert(place < block->reach[windows[i] - 1]);
        store_in_planes(block, place, ph_prepare_digits(&raw->scalars[i], is_negative[i]));
        memcpy(block->points + place * point_bytes, raw->points + i * point_bytes, point_bytes);
    }
    return kept;
}

ph_status ph_msm_block_load(ph_msm_block *block, const ph_msm_loader *loader,
                            const ph_msm_input *input, uint64_t first, ph_msm_block *scratch,
                            ph_error *error)
{
    size_t count = ph_min(ph_msm_block_span(&loader->plan), input->scalars.count - first);
    ph_scalars_read(&input->scalars, scratch->scalars, first, count);
    if (ph_is_zero(scratch->scalars, count * sizeof(ph_scalar)))
        count = 0;
    else
        PH_TRY(ph_read_for_kernel(&input->points, scratch->points, first, count, error));
    ph_enter_points(loader->kernel, block->points, &input->points, block->points,
                    sort(block, loader, scratch, count));
    return PH_OK;
}

typedef uint32_t unsigned_quad __attribute__((vector_size(16), may_alias));
typedef int32_t signed_quad __attribute__((vector_size(16), may_alias));

/* ph_digit of at least `count` scalars from `first`, four at a time. */
static void find_digits(int32_t *digits, const ph_msm_block *block, ph_window window, size_t first,
                        size_t count)
{
    const size_t plane = window.position / 32;
    const unsigned_quad *low = (const unsigned_quad *)&block->planes[plane][first];
    const unsigned_quad *high =
        (const unsigned_quad *)&block->planes[ph_min(plane + 1, PH_MSM_PLANES - 1)][first];
    const unsigned shift = window.position % 32;
    const unsigned spare = 31 - window.width;
    for (size_t i = 0; 4 * i < count; i++) {
        const unsigned_quad bits = low[i] >> shift | high[i] << 1 << (31 - shift);
        ((signed_quad *)digits)[i] = (((signed_quad)(bits << spare) >> spare) + 1) >> 1;
    }
}

void ph_msm_block_add(ph_adder *adder, size_t first_bucket, const ph_msm_block *block,
                      const ph_msm_plan *plan, unsigned window, size_t first, size_t end)
{
    assert(window < plan->window_count && block->reach[window] <= PH_MSM_BLOCK && first % 4 == 0);
    if (first >= block->reach[window])
        return;
    const size_t count = ph_min(end, block->reach[window]) - first;
    _Alignas(signed_quad) int32_t digits[PH_MSM_BLOCK];
    find_digits(digits, block, plan->windows[window], first, count);
    assert(have_buckets(digits, count, plan->windows[window]));
    ph_adder_add_digits(adder, first_bucket, block->points + first * adder->kernel->point_bytes,
                        digits, count);
    explicit_bzero(digits, ph_round_up(count, 4) * sizeof *digits);
}
