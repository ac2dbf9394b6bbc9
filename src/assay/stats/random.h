/* Seeded draws. Each depends only on a seed and an index, so a resumed run gets the same ones. */
#ifndef AS_STATS_RANDOM_H
#define AS_STATS_RANDOM_H

#include <stdint.h>

/* SplitMix64. */
static inline uint64_t as_draw(uint64_t seed, uint64_t index)
{
    uint64_t x = seed + (index + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

/* Uniform in (0, 1]. */
static inline double as_draw_fraction(uint64_t seed, uint64_t index)
{
    return (double)((as_draw(seed, index) >> 11) + 1) * 0x1p-53;
}

#endif
