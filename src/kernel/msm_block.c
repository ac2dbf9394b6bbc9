#include "kernel/msm_block.h"

enum { POINTS_AHEAD = 32 };

static size_t read_scalars(ph_msm_block *raw, const ph_msm_input *input, uint64_t first)
{
    const size_t count = ph_min(PH_MSM_BLOCK, input->scalars.count - first);
    ph_scalars_read(&input->scalars, raw->scalars, first, count);
    return count;
}

void ph_msm_block_measure(ph_length_counts *counts, const ph_msm_input *input, uint64_t first,
                          const ph_scalar *modulus, ph_msm_block *scratch)
{
    const size_t count = read_scalars(scratch, input, first);
    for (size_t i = 0; i < count; i++) {
        ph_fold_scalar(&scratch->scalars[i], modulus);
        counts->of_length[ph_scalar_bit_length_var(&scratch->scalars[i])]++;
    }
}

void ph_msm_loader_plan(ph_msm_loader *loader, const ph_length_counts *counts, unsigned threads)
{
    const ph_msm_plan *plan = &loader->plan;
    ph_msm_plan_choose(&loader->plan, counts, threads, loader->is_lean);
    unsigned windows = 0;
    loader->windows_for_length[0] = 0;
    for (unsigned length = 1; length <= PH_LONGEST_FOLDED; length++) {
        while (windows < plan->window_count && plan->windows[windows].position <= length)
            windows++;
        loader->windows_for_length[length] = (uint8_t)windows;
    }
}

/* A counting sort by the number of windows that each scalar needs. Returns how many it kept. */
static size_t sort(ph_msm_block *block, const ph_msm_loader *loader, ph_msm_block *raw,
                   size_t count)
{
    const size_t point_bytes = loader->kernel->point_bytes;
    uint8_t windows[PH_MSM_BLOCK];
    bool is_folded[PH_MSM_BLOCK];
    uint16_t next_place[PH_MOST_WINDOWS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        is_folded[i] = ph_fold_scalar(&raw->scalars[i], loader->modulus);
        const bool is_infinity = ph_is_zero(raw->points + i * point_bytes, point_bytes);
        const unsigned length = is_infinity ? 0 : ph_scalar_bit_length_var(&raw->scalars[i]);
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
        block->scalars[place] = ph_prepare_digits(&raw->scalars[i]);
        loader->kernel->copy(block->points + place * point_bytes, raw->points + i * point_bytes,
                             is_folded[i]);
    }
    return kept;
}

ph_status ph_msm_block_load(ph_msm_block *block, const ph_msm_loader *loader,
                            const ph_msm_input *input, uint64_t first, ph_msm_block *scratch,
                            ph_error *error)
{
    size_t count = read_scalars(scratch, input, first);
    if (ph_is_zero(scratch->scalars, count * sizeof(ph_scalar)))
        count = 0;
    else
        PH_TRY(input->points.read(input->points.data, scratch->points, first, count, error));
    loader->kernel->enter(block->points, sort(block, loader, scratch, count));
    return PH_OK;
}

PH_INLINE void prefetch_into_second_level(const uint8_t *point, size_t point_bytes)
{
    for (size_t offset = 0; offset < point_bytes; offset += PH_CACHE_LINE)
        __builtin_prefetch(point + offset, 0, 2);
}

/* The adder copies some points at once, too irregularly for the hardware to foresee. */
PH_INLINE void prefetch_point_ahead(const ph_msm_block *block, size_t index, size_t point_bytes)
{
    const uint8_t *ahead =
        block->points + ph_min(index + POINTS_AHEAD, PH_MSM_BLOCK - 1) * point_bytes;
    for (size_t offset = 0; offset < point_bytes; offset += PH_CACHE_LINE)
        __builtin_prefetch(ahead + offset);
}

/* Queues points for as long as their buckets are full and free, and returns where it stopped. It
 * works on copies of the adder's members, which every store would otherwise make it read again.
 * Fetching each bucket now spares the kernel a burst of misses that it has no work to hide. */
static size_t queue_run(ph_adder *adder, const ph_msm_block *block, ph_window window, size_t first,
                        size_t end)
{
    const size_t point_bytes = adder->kernel->point_bytes;
    const ph_buckets buckets = adder->buckets;
    size_t slot = adder->batch.count;
    size_t i = first;
    for (end = ph_min(end, first + PH_BATCH_CAPACITY - 1 - slot - adder->spill_count); i < end;
         i++) {
        const int32_t digit = ph_digit(&block->scalars[i], window);
        const uint32_t bucket = (uint32_t)__builtin_abs(digit) - 1;
        if (digit == 0 || buckets.states[bucket] != PH_BUCKET_FULL)
            break;
        uint8_t *sum = buckets.points + bucket * point_bytes;
        prefetch_into_second_level(sum, point_bytes);
        prefetch_point_ahead(block, i, point_bytes);
        buckets.states[bucket] = PH_BUCKET_BUSY;
        adder->batch.sum[slot] = sum;
        adder->batch.addend[slot] = block->points + i * point_bytes;
        adder->batch.negate[slot] = digit < 0;
        adder->batch_buckets[slot++] = bucket;
    }
    adder->batch.count = slot;
    return i;
}

void ph_msm_block_add(ph_adder *adder, const ph_msm_block *block, const ph_msm_plan *plan,
                      unsigned window)
{
    const ph_window place = plan->windows[window];
    const size_t point_bytes = adder->kernel->point_bytes;
    const size_t count = block->reach[window];
    for (size_t i = 0; (i = queue_run(adder, block, place, i, count)) < count; i++) {
        const int32_t digit = ph_digit(&block->scalars[i], place);
        prefetch_point_ahead(block, i, point_bytes);
        if (digit != 0)
            ph_adder_add(adder, (uint32_t)__builtin_abs(digit) - 1, block->points + i * point_bytes,
                         digit < 0);
    }
}
