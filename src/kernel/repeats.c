/* A value counts as repeated once the sample has shown it twice. Missing one, or taking one
 * wrongly, costs only time. */
#include "kernel/repeats.h"

enum {
    RUN = 32, /* Sources are read in runs, one from each stretch of the input. */
    SHORTEST_STRETCH = 4 * RUN,
    MOST_RUNS = 512,
    SAMPLES_PER_VALUE = 4,
    MOST_PROBES = 8,
    /* A merged point saves some 20 additions, and merging costs every point a second reading. */
    MOST_SAMPLES_PER_HIT = 16,
};

typedef struct {
    ph_repeats *repeats;
    const ph_scalar *modulus;
    uint32_t *seen; /* For each hash, a fingerprint of the last value with it. */
    size_t seen_count;
    size_t most_values;
    size_t taken;
    size_t fresh; /* Those taken that are wide, and had not been seen before. */
    size_t hits;  /* Those taken that had been seen before. */
} sample;

static uint64_t mix(uint64_t bits)
{
    bits *= UINT64_C(0x9e3779b97f4a7c15); /* 2^64 over the golden ratio. */
    return bits ^ bits >> 32;
}

static uint64_t hash_of(const ph_scalar *scalar)
{
    uint64_t hash = 0;
    PH_UNROLL
    for (size_t i = 0; i < PH_SCALAR_WORDS; i++)
        hash = mix(hash ^ scalar->word[i]);
    return mix(hash);
}

static bool is_wide(const ph_scalar *scalar)
{
    return (scalar->word[1] | scalar->word[2] | scalar->word[3]) != 0;
}

/* The slot that has the scalar or is free for it, or null. */
static uint16_t *slot_for(const ph_repeats *repeats, const ph_scalar *scalar, uint64_t hash)
{
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        uint16_t *slot = &repeats->slots[(hash + probe) & (repeats->slot_count - 1)];
        if (*slot == 0 || memcmp(&repeats->values[*slot - 1], scalar, sizeof *scalar) == 0)
            return slot;
    }
    return NULL;
}

int ph_repeats_index(const ph_repeats *repeats, const ph_scalar *scalar)
{
    const uint16_t *slot = is_wide(scalar) ? slot_for(repeats, scalar, hash_of(scalar)) : NULL;
    return slot ? *slot - 1 : -1;
}

static void take(sample *s, const ph_scalar *scalar)
{
    s->taken++;
    if (!is_wide(scalar))
        return;
    const uint64_t hash = hash_of(scalar);
    uint32_t *seen = &s->seen[hash & (s->seen_count - 1)];
    const uint32_t fingerprint = (uint32_t)(hash >> 32);
    if (*seen != fingerprint) {
        *seen = fingerprint;
        s->fresh++;
        return;
    }
    ph_scalar folded = *scalar;
    ph_fold_scalar(&folded, s->modulus);
    ph_repeats *repeats = s->repeats;
    uint16_t *slot = is_wide(&folded) ? slot_for(repeats, scalar, hash) : NULL;
    if (slot && *slot == 0 && repeats->count < s->most_values) {
        repeats->values[repeats->count++] = *scalar;
        *slot = (uint16_t)repeats->count;
    }
    s->hits += slot && *slot != 0;
}

/* A run's place in its stretch varies, so that the sample keeps no step with the circuit. */
static void take_runs(sample *s, const ph_scalar_source *scalars, uint64_t stretch)
{
    ph_scalar run[RUN];
    for (uint64_t first = 0; first + stretch <= scalars->count; first += stretch) {
        ph_scalars_read(scalars, run, first + mix(first) % (stretch - RUN + 1), RUN);
        for (size_t i = 0; i < RUN; i++)
            take(s, &run[i]);
    }
    explicit_bzero(run, sizeof run);
}

/* A power of two that no sample of `total` scalars exceeds. */
static size_t sample_room(uint64_t total)
{
    size_t runs = 1;
    while (runs < MOST_RUNS && runs < total / SHORTEST_STRETCH)
        runs *= 2;
    return runs * RUN;
}

size_t ph_repeats_most(uint64_t total)
{
    return sample_room(total) / SAMPLES_PER_VALUE;
}

static size_t lay_out(sample *s, void *memory, uint64_t total)
{
    ph_arena arena = {.base = memory};
    s->most_values = ph_repeats_most(total);
    s->seen_count = 2 * sample_room(total);
    s->repeats->slot_count = sample_room(total);
    s->seen = ph_arena_take(&arena, s->seen_count, sizeof *s->seen);
    s->repeats->slots = ph_arena_take(&arena, s->repeats->slot_count, sizeof *s->repeats->slots);
    s->repeats->values = ph_arena_take(&arena, s->most_values, sizeof *s->repeats->values);
    return arena.used;
}

size_t ph_repeats_bytes(uint64_t total)
{
    return lay_out(&(sample){.repeats = &(ph_repeats){0}}, NULL, total);
}

static ph_status take_sample(sample *s, const ph_msm_input *inputs, size_t input_count,
                             ph_error *error)
{
    *s->repeats = (ph_repeats){0};
    uint64_t total = 0;
    for (size_t i = 0; i < input_count; i++)
        total += inputs[i].scalars.count;
    PH_TRY(ph_buffer_create(&s->repeats->memory, ph_repeats_bytes(total), 1, error));
    lay_out(s, s->repeats->memory.data, total);
    for (size_t i = 0; i < input_count; i++)
        take_runs(s, &inputs[i].scalars, ph_max(SHORTEST_STRETCH, ph_divide_up(total, MOST_RUNS)));
    return PH_OK;
}

ph_status ph_repeats_find(ph_repeats *repeats, const ph_msm_input *inputs, size_t input_count,
                          const ph_scalar *modulus, ph_error *error)
{
    sample s = {.repeats = repeats, .modulus = modulus};
    PH_TRY(take_sample(&s, inputs, input_count, error));
    if (s.hits * MOST_SAMPLES_PER_HIT < s.taken)
        ph_repeats_free(repeats);
    return PH_OK;
}

ph_status ph_find_density(bool *is_dense, const ph_msm_input *input, const ph_scalar *modulus,
                          ph_error *error)
{
    ph_repeats repeats;
    sample s = {.repeats = &repeats, .modulus = modulus};
    PH_TRY(take_sample(&s, input, 1, error));
    ph_repeats_free(&repeats);
    *is_dense = s.fresh > 0 && 2 * s.fresh >= s.taken;
    return PH_OK;
}

void ph_repeats_free(ph_repeats *repeats)
{
    ph_buffer_free(&repeats->memory);
    *repeats = (ph_repeats){0};
}
