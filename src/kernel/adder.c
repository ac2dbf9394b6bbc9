#include "kernel/adder.h"

#include "base/integer.h"
#include "kernel/windows.h"

#include <assert.h>

enum { WORD_BITS = 64 };

static ph_adder *lay_out(ph_arena *arena, const ph_affine_kernel *kernel)
{
    ph_adder *adder = ph_arena_take(arena, 1, sizeof *adder);
    ph_batch *batches = ph_arena_take(arena, 2, sizeof *batches);
    uint8_t *spills = ph_arena_take(arena, (size_t)2 * PH_BATCH_CAPACITY, kernel->point_bytes);
    void *scratch = ph_arena_take(arena, 1, kernel->scratch_bytes);
    if (adder) {
        adder->batch = &batches[0];
        adder->waiting = &batches[1];
        adder->spills[0].copies = spills;
        adder->spills[1].copies = spills + PH_BATCH_CAPACITY * kernel->point_bytes;
        adder->scratch = scratch;
    }
    return adder;
}

size_t ph_adder_bytes(const ph_affine_kernel *kernel)
{
    ph_arena measure = {0};
    lay_out(&measure, kernel);
    return measure.used;
}

__attribute__((nonnull)) ph_adder *ph_adder_start(void *memory, const ph_affine_kernel *kernel,
                                                  ph_buckets buckets)
{
    assert((uintptr_t)memory % PH_CACHE_LINE == 0);
    ph_adder *adder = lay_out(&(ph_arena){.base = memory}, kernel);
    adder->kernel = kernel;
    adder->buckets = buckets;
    adder->batch->count = adder->waiting->count = 0;
    adder->filling = 0;
    adder->spill_count = 0;
    return adder;
}

/* Gives a slot its own copy of its point. */
static void *take_copy(ph_adder *adder, size_t slot)
{
    assert(slot < adder->spill_count);
    ph_spills *spills = &adder->spills[adder->filling];
    ph_spill *spill = &spills->slots[slot];
    uint8_t *copy = spills->copies + slot * adder->kernel->point_bytes;
    adder->kernel->copy(copy, spill->point, spill->negate);
    spill->point = copy;
    spill->negate = false;
    return copy;
}

void ph_adder_place(ph_adder *adder, uint32_t bucket, const void *point, bool negate)
{
    assert(ph_adder_room(adder) > 0);
    uint16_t *state = &adder->buckets.states[bucket];
    if (*state == PH_BUCKET_FULL) {
        ph_adder_queue(adder, bucket, ph_adder_bucket(adder, bucket), point, negate);
    } else if (*state == PH_BUCKET_EMPTY) {
        adder->kernel->copy(ph_adder_bucket(adder, bucket), point, negate);
        *state = PH_BUCKET_FULL;
    } else if (*state == PH_BUCKET_BUSY) {
        const size_t slot = adder->spill_count++;
        adder->spills[adder->filling].slots[slot] = (ph_spill){point, bucket, negate};
        *state = (uint16_t)(PH_BUCKET_SPILLED + slot);
    } else {
        const size_t slot = (size_t)*state - PH_BUCKET_SPILLED;
        assert(adder->spills[adder->filling].slots[slot].bucket == bucket);
        void *sum = take_copy(adder, slot);
        ph_adder_queue(adder, bucket, sum, point, negate);
    }
}

#ifndef NDEBUG
/* Every bucket that the batch or a spill slot names is marked as taken. */
static bool are_buckets_busy(const ph_adder *adder)
{
    const uint16_t *states = adder->buckets.states;
    bool are_busy = true;
    for (size_t i = 0; i < adder->batch->count; i++)
        are_busy &= *adder->batch->state[i] >= PH_BUCKET_BUSY;
    for (size_t i = 0; i < adder->spill_count; i++)
        are_busy &= states[adder->spills[adder->filling].slots[i].bucket] >= PH_BUCKET_BUSY;
    return are_busy;
}
#endif

/* Marks the buckets of up to 64 entries as busy, and returns a bit for each entry whose bucket was
 * not full and free. No processor could predict which those are, so there is no branch on it. No
 * address depends on it either, which would make each load wait for the one before. */
static uint64_t claim_buckets(uint16_t *const *states, size_t count)
{
    uint64_t refused = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint16_t state = *states[i];
        const bool is_free = state == PH_BUCKET_FULL;
        *states[i] = (uint16_t)(state + is_free * (PH_BUCKET_BUSY - PH_BUCKET_FULL));
        refused = 2 * refused + !is_free;
    }
    return refused;
}

static uint32_t bucket_of(const ph_adder *adder, size_t slot)
{
    return (uint32_t)(adder->batch->state[slot] - adder->buckets.states);
}

/* Takes an entry out of the batch, whose last entry fills the gap, and places it the slow way. */
static void place_again(ph_adder *adder, size_t slot)
{
    ph_batch *batch = adder->batch;
    const ph_spill entry = {batch->addend[slot], bucket_of(adder, slot), batch->negate[slot]};
    const size_t last = --batch->count;
    batch->sum[slot] = batch->sum[last];
    batch->addend[slot] = batch->addend[last];
    batch->negate[slot] = batch->negate[last];
    batch->state[slot] = batch->state[last];
    ph_adder_place(adder, entry.bucket, entry.point, entry.negate);
}

/* Makes the waiting entries the batch. Going from the last entry down, a gap is only ever filled by
 * one that has its bucket. */
static void admit_waiting(ph_adder *adder)
{
    ph_batch *batch = adder->waiting;
    adder->waiting = adder->batch;
    adder->waiting->count = 0;
    adder->batch = batch;
    for (size_t end = batch->count, count = 0; end > 0; end -= count) {
        count = ph_min(end, WORD_BITS);
        uint64_t refused = claim_buckets(&batch->state[end - count], count);
        for (; refused != 0; refused &= refused - 1)
            place_again(adder, end - 1 - (size_t)__builtin_ctzll(refused));
    }
}

/* Runs the batch and frees its buckets. Returns whether any sum became infinity. */
static bool run_batch(ph_adder *adder)
{
    assert(are_buckets_busy(adder));
    const size_t count = adder->batch->count;
    uint16_t *const *states = adder->batch->state;
    const bool any_cancelled =
        count > 0 && adder->kernel->add(adder->batch, adder->waiting, adder->scratch);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        *states[i] = PH_BUCKET_FULL;
    for (size_t i = 0; any_cancelled && i < count; i++) {
        if (ph_is_zero(ph_adder_bucket(adder, bucket_of(adder, i)), adder->kernel->point_bytes))
            *states[i] = PH_BUCKET_EMPTY;
    }
    return any_cancelled;
}

/* Each waiting entry and each returning slot takes at most one place in the next batch. This is how
 * many more may wait, so that the next batch still has room afterwards. */
static size_t waiting_room(const ph_adder *adder)
{
    assert(adder->waiting->count + adder->spill_count < PH_BATCH_CAPACITY);
    return PH_BATCH_CAPACITY - 1 - adder->waiting->count - adder->spill_count;
}

void ph_adder_flush(ph_adder *adder)
{
    const size_t point_bytes = adder->kernel->point_bytes;
    const bool any_cancelled = run_batch(adder);
    const ph_spills *returning = &adder->spills[adder->filling];
    const size_t returning_count = adder->spill_count;
    adder->spill_count = 0;
    adder->filling ^= 1;
    admit_waiting(adder);
    for (size_t i = 0; i < returning_count; i++) {
        const ph_spill *spill = &returning->slots[i];
        const bool is_copy = spill->point == returning->copies + i * point_bytes;
        if (any_cancelled && is_copy && ph_is_zero(spill->point, point_bytes))
            continue;
        const size_t next_slot = adder->spill_count;
        ph_adder_place(adder, spill->bucket, spill->point, spill->negate);
        if (is_copy && adder->spill_count > next_slot) /* The next flush writes over it. */
            take_copy(adder, next_slot);
    }
    assert(ph_adder_room(adder) > 0);
}

void ph_adder_finish(ph_adder *adder)
{
    while (adder->batch->count + adder->waiting->count > 0)
        ph_adder_flush(adder);
    assert(adder->spill_count == 0);
}

void ph_adder_add_digits(ph_adder *adder, size_t first_bucket, const uint8_t *points,
                         const int32_t *digits, size_t count)
{
    const ph_buckets table = {ph_adder_bucket(adder, first_bucket),
                              &adder->buckets.states[first_bucket]};
    while (count > 0) {
        const size_t taken = ph_min(count, waiting_room(adder));
        adder->kernel->append(adder->waiting, table, points, digits, taken);
        if (waiting_room(adder) == 0)
            ph_adder_flush(adder);
        points += taken * adder->kernel->point_bytes;
        digits += taken;
        count -= taken;
    }
}

/* The curves have odd order, so no double is infinity, and no bucket changes its state. */
void ph_adder_double(ph_adder *adder, size_t first, size_t count)
{
    ph_batch *batch = adder->batch;
    assert(batch->count == 0 && adder->waiting->count == 0);
    for (size_t i = first; i < first + count; i++) {
        batch->addend[batch->count] = batch->sum[batch->count] = ph_adder_bucket(adder, i);
        batch->negate[batch->count] = false;
        batch->count += adder->buckets.states[i] == PH_BUCKET_FULL;
        if (batch->count == PH_BATCH_CAPACITY || (batch->count > 0 && i + 1 == first + count)) {
            adder->kernel->add(batch, NULL, adder->scratch);
            batch->count = 0;
        }
    }
}

void ph_adder_fold(ph_adder *adder, size_t table, size_t size, size_t half, size_t first,
                   size_t count)
{
    for (size_t start = 0; start < size; start = 2 * ph_max(start, half)) {
        for (size_t i = table + start + first; i < table + start + first + count; i++) {
            if (adder->buckets.states[i + half] != PH_BUCKET_EMPTY)
                ph_adder_add(adder, (uint32_t)i, ph_adder_bucket(adder, i + half), false);
        }
    }
}

void ph_adder_weigh(const ph_adder *adder, ph_point *sum, const ph_group *group, size_t table,
                    unsigned width)
{
    assert(width <= PH_WIDEST_WINDOW);
    ph_point parts[PH_WIDEST_WINDOW] = {0};
    unsigned shifts[PH_WIDEST_WINDOW] = {0};
    for (unsigned i = 0; i < width; i++) {
        shifts[i] = i > 0 ? i - 1 : 0;
        ph_adder_read(adder, &parts[i], table + ph_power_of_two(i) / 2, 1);
    }
    group->shifted_sum_var(sum, parts, shifts, width);
    explicit_bzero(parts, sizeof parts);
}

void ph_adder_read(const ph_adder *adder, void *packed, size_t first, size_t count)
{
    assert(adder->batch->count == 0 && adder->waiting->count == 0);
    for (size_t i = first; i < first + count; i++) {
        assert(adder->buckets.states[i] <= PH_BUCKET_FULL);
        if (adder->buckets.states[i] == PH_BUCKET_EMPTY)
            memset(ph_adder_bucket(adder, i), 0, adder->kernel->point_bytes);
    }
    adder->kernel->leave(packed, ph_adder_bucket(adder, first), count);
}
