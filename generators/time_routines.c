/* The stopwatch of tune_order.py. All operands are zero, since the time of a routine does not
 * depend on its values. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <x86intrin.h>

enum { LIMBS = 8, LANES = 4, VECTORS = 16, CALLS = 64, CALLS_PER_CHAIN = 4 };

typedef struct {
    _Alignas(32) double limb[LIMBS][LANES];
} vector;

typedef void routine(vector *, vector *, vector *, vector *, vector *, vector *);

void time_routines(uint64_t *ticks, routine *const *routines, size_t count, unsigned rounds,
                   bool is_chained);

static uint64_t time_once(routine *run, bool is_chained)
{
    /* The spare ones let a routine read a table of factors from any of the others. */
    static vector inputs[VECTORS + LIMBS + 1];
    static vector outputs[VECTORS];
    _mm_lfence();
    const uint64_t start = __rdtsc();
    for (size_t i = 0; i < CALLS; i++) {
        vector *in = &inputs[i % VECTORS];
        const bool waits = is_chained && i % CALLS_PER_CHAIN == 1;
        run(&outputs[i % VECTORS], in, waits ? &outputs[(i - 1) % VECTORS] : in + 1, in + 2, in + 3,
            in + 4);
    }
    _mm_lfence();
    return __rdtsc() - start;
}

/* Fills `ticks` with a row of `count` times for each round. If `is_chained`, every fourth call
 * needs the result of the call before, as in a batch of affine additions. */
void time_routines(uint64_t *ticks, routine *const *routines, size_t count, unsigned rounds,
                   bool is_chained)
{
    for (size_t i = 0; i < rounds * count; i++) {
        time_once(routines[i % count], is_chained); /* This fills the micro-op cache. */
        ticks[i] = time_once(routines[i % count], is_chained);
    }
}
