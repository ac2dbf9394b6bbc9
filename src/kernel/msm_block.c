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

/* Lists the scalars that are not zero. It has no branch, which a witness of zeros and ones would
 * often mispredict. */
static size_t list_nonzero(uint16_t *indices, const ph_scalar *scalars, size_t count)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        indices[listed] = (uint16_t)i;
        listed += !ph_scalar_is_zero(&scalars[i]);
    }
    return listed;
}

/* Shortens the list to the points that are not infinity, again without a branch. On a curve of odd
 * order, only infinity has a y of zero. */
static size_t list_finite(uint16_t *indices, const uint8_t *points, size_t point_bytes,
                          size_t count)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *point = points + indices[i] * point_bytes;
        uint64_t bits = 0;
        for (size_t offset = point_bytes / 2; offset < point_bytes; offset += 16)
            bits |= ph_load_u64(point + offset) | ph_load_u64(point + offset + 8);
        indices[listed] = indices[i];
        listed += bits != 0;
    }
    return listed;
}

/* Folds the listed scalars. If the plan splits one, its second half and second point go in the
 * upper half of the block, and at the end of the list. Returns the list's new length. */
static size_t fold_and_split(ph_msm_block *raw, uint16_t *indices, bool *is_negative,
                             const ph_msm_loader *loader, size_t count)
{
    const size_t point_bytes = loader->kernel->packed_bytes;
    size_t end = count;
    for (size_t i = 0; i < count; i++) {
        ph_scalar *scalar = &raw->scalars[indices[i]];
        is_negative[i] = ph_fold_scalar(scalar, loader->modulus);
        if (!loader->plan.splits || ph_scalar_bit_length_var(scalar) <= PH_HALF_BITS)
            continue;
        const size_t second = indices[i] + ph_msm_block_span(&loader->plan);
        ph_half_scalar halves[2];
        loader->group->split_scalar(halves, scalar);
        loader->group->rotate(raw->points + second * point_bytes,
                              raw->points + indices[i] * point_bytes);
        *scalar = (ph_scalar){{halves[0].magnitude[0], halves[0].magnitude[1]}};
        raw->scalars[second] = (ph_scalar){{halves[1].magnitude[0], halves[1].magnitude[1]}};
        indices[end] = (uint16_t)second;
        is_negative[end++] = is_negative[i] != halves[1].is_negative;
        is_negative[i] ^= halves[0].is_negative;
    }
    return end;
}

/* A counting sort of the listed scalars, by the number of windows that each needs. Returns how many
 * it kept. */
static size_t sort(ph_msm_block *block, const ph_msm_loader *loader, ph_msm_block *raw,
                   uint16_t *indices, size_t count)
{
    const size_t point_bytes = loader->kernel->packed_bytes;
    uint8_t windows[PH_MSM_BLOCK];
    bool is_negative[PH_MSM_BLOCK];
    count = fold_and_split(raw, indices, is_negative, loader, count);
    uint16_t next_place[PH_MOST_WINDOWS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const unsigned length = ph_scalar_bit_length_var(&raw->scalars[indices[i]]);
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
        const size_t place = next_place[windows[i]]++, index = indices[i];
        assert(place < block->reach[windows[i] - 1]);
        store_in_planes(block, place, ph_prepare_digits(&raw->scalars[index], is_negative[i]));
        memcpy(block->points + place * point_bytes, raw->points + index * point_bytes, point_bytes);
    }
    return kept;
}

ph_status ph_msm_block_load(ph_msm_block *block, const ph_msm_loader *loader,
                            const ph_msm_input *input, uint64_t first, ph_msm_block *scratch,
                            ph_error *error)
{
    const size_t count = ph_min(ph_msm_block_span(&loader->plan), input->scalars.count - first);
    ph_scalars_read(&input->scalars, scratch->scalars, first, count);
    uint16_t indices[PH_MSM_BLOCK];
    size_t kept = list_nonzero(indices, scratch->scalars, count);
    if (kept > 0)
        PH_TRY(ph_read_for_kernel(&input->points, scratch->points, first, count, error));
    kept = list_finite(indices, scratch->points, loader->kernel->packed_bytes, kept);
    kept = sort(block, loader, scratch, indices, kept);
    ph_enter_points(loader->kernel, block->points, &input->points, block->points, kept);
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
