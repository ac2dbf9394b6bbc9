#include "support/random.h"

#include "base/integer.h"

#include <stdatomic.h>

/* A test's circuit may draw values, and setup visits a circuit on several threads at once. */
static _Atomic uint64_t counter;

void random_restart(void)
{
    counter = 0;
}

/* SplitMix64. */
uint64_t random_word(void)
{
    const uint64_t step = 0x9e3779b97f4a7c15;
    uint64_t word = atomic_fetch_add_explicit(&counter, step, memory_order_relaxed) + step;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

uint64_t random_below(uint64_t bound)
{
    return random_word() % bound;
}

void random_bytes(void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
        const uint64_t word = random_word();
        memcpy((uint8_t *)bytes + i, &word, ph_min(sizeof word, size - i));
    }
}

void random_runs(uint64_t *words, size_t count)
{
    uint64_t run = -random_below(2);
    for (size_t i = 0; i < count; i++) {
        words[i] = run;
        while (random_below(2)) {
            words[i] ^= UINT64_MAX << random_below(64);
            run = ~run;
        }
    }
}
