#include "kernel/sources.h"

#include <assert.h>

enum { WORD_BITS = 64 };

/* How many of the rising `values` are below `bound`. */
static size_t count_below(const uint64_t *values, size_t count, uint64_t bound)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (values[middle] < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void read_dense(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    memcpy(out, (const ph_scalar *)data + first, count * sizeof *out);
}

ph_scalar_source ph_scalars_dense(const ph_scalar *values, uint64_t count)
{
    return (ph_scalar_source){.read = read_dense, .data = values, .count = count};
}

size_t ph_wide_before(const ph_bit_values *values, uint64_t index)
{
    return count_below(values->wide_indices, values->wide_count, index);
}

static void read_bits(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const ph_bit_values *values = data;
    for (size_t i = 0; i < count; i++)
        out[i] = (ph_scalar){{ph_words_bit(values->bits, first + i)}};
    for (size_t i = ph_wide_before(values, first);
         i < values->wide_count && values->wide_indices[i] < first + count; i++)
        out[values->wide_indices[i] - first] = values->wide_values[i];
}

#ifndef NDEBUG
static bool are_rising_below(const uint64_t *values, size_t count, uint64_t bound)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] >= (i + 1 < count ? values[i + 1] : bound))
            return false;
    }
    return true;
}
#endif

ph_scalar_source ph_scalars_from_bits(const ph_bit_values *values)
{
    assert(are_rising_below(values->wide_indices, values->wide_count, values->count));
    return (ph_scalar_source){.read = read_bits, .data = values, .count = values->count};
}

const ph_bit_values *ph_scalars_as_bits(const ph_scalar_source *source)
{
    const ph_bit_values *values = source->read == read_bits ? source->data : NULL;
    return values && values->count == source->count ? values : NULL;
}

ph_status ph_density_create(ph_density *density, const uint64_t *mask, uint64_t length,
                            ph_error *error)
{
    assert(length % WORD_BITS == 0 || mask[length / WORD_BITS] >> length % WORD_BITS == 0);
    *density = (ph_density){0};
    const uint64_t words = ph_divide_up(length, WORD_BITS);
    PH_TRY(ph_buffer_create(&density->ranks, words, sizeof(uint64_t), error));
    density->mask = mask;
    density->length = length;
    uint64_t *ranks = density->ranks.data;
    for (uint64_t i = 0; i < words; i++) {
        ranks[i] = density->kept;
        density->kept += (uint64_t)__builtin_popcountll(mask[i]);
    }
    return PH_OK;
}

void ph_density_free(ph_density *density)
{
    ph_buffer_free(&density->ranks);
    *density = (ph_density){0};
}

static void read_masked(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const ph_masked_values *values = data;
    const ph_density *density = values->density;
    const uint64_t *ranks = density->ranks.data;
    const uint64_t end = first + count;
    const uint64_t words = ph_divide_up(density->length, WORD_BITS);
    ph_scalar block[WORD_BITS];
    for (uint64_t word = count_below(ranks, words, first + 1) - 1;
         word < words && ranks[word] < end; word++) {
        const uint64_t start = word * WORD_BITS;
        ph_scalars_read(&values->all, block, start, ph_min(WORD_BITS, density->length - start));
        uint64_t rank = ranks[word];
        for (uint64_t mask = density->mask[word]; mask && rank < end; mask &= mask - 1, rank++) {
            if (rank >= first)
                out[rank - first] = block[__builtin_ctzll(mask)];
        }
    }
}

/* How many the density keeps from this position on, which is below its length. */
static uint64_t kept_from(const ph_density *density, uint64_t position)
{
    const uint64_t word = position / WORD_BITS;
    const uint64_t earlier = density->mask[word] & (ph_power_of_two(position % WORD_BITS) - 1);
    return density->kept - ((const uint64_t *)density->ranks.data)[word] -
           (uint64_t)__builtin_popcountll(earlier);
}

ph_scalar_source ph_scalars_masked(const ph_masked_values *values)
{
    const ph_density *density = values->density;
    const ph_repeating_tail whole = values->all.tail;
    assert(values->all.count == density->length);
    ph_scalar_source source = {.read = read_masked, .data = values, .count = density->kept};
    const uint64_t length = whole.length ? kept_from(density, density->length - whole.length) : 0;
    if (length > 0) {
        assert(kept_from(density, density->length - whole.runs * whole.length) ==
               whole.runs * length);
        source.tail = (ph_repeating_tail){length, whole.runs};
    }
    return source;
}

static ph_status read_packed(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    (void)error;
    const ph_packed_points *points = data;
    memcpy(out, points->bytes + first * points->point_bytes, count * points->point_bytes);
    return PH_OK;
}

ph_point_source ph_points_in_memory(const ph_packed_points *points, uint64_t count)
{
    return (ph_point_source){.read = read_packed, .data = points, .count = count};
}
