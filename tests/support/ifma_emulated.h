/* field/ifma.h in plain C, from Intel's descriptions of the instructions. */
#ifndef PH_TESTS_IFMA_EMULATED_H
#define PH_TESTS_IFMA_EMULATED_H

#define FOR_EACH_LANE(k) for (size_t k = 0; (k) < FV_LANES; (k)++)

static inline limbs add_part(limbs sum, limbs a, limbs b, unsigned shift)
{
    const uint64_t mask = (UINT64_C(1) << 52) - 1;
    FOR_EACH_LANE (k)
        sum[k] +=
            (uint64_t)(__extension__(unsigned __int128)(a[k] & mask) * (b[k] & mask) >> shift) &
            mask;
    return sum;
}

static __attribute__((noinline, unused)) limbs add_low(limbs sum, limbs a, limbs b)
{
    return add_part(sum, a, b, 0);
}

static __attribute__((noinline, unused)) limbs add_high(limbs sum, limbs a, limbs b)
{
    return add_part(sum, a, b, 52);
}

static inline limbs permute(limbs first, limbs second, limbs order)
{
    FOR_EACH_LANE (k)
        order[k] = order[k] < FV_LANES ? first[order[k]] : second[order[k] - FV_LANES];
    return order;
}

static inline limbs interleave_even(limbs a, limbs b)
{
    return permute(a, b, (limbs){0, 8, 2, 10, 4, 12, 6, 14});
}

static inline limbs interleave_odd(limbs a, limbs b)
{
    return permute(a, b, (limbs){1, 9, 3, 11, 5, 13, 7, 15});
}

static inline limbs blend_lanes(limbs target, limbs source, unsigned lanes)
{
    FOR_EACH_LANE (k)
        target[k] = lanes >> k & 1 ? source[k] : target[k];
    return target;
}

static inline unsigned lanes_below(limbs a, limbs bound)
{
    unsigned lanes = 0;
    FOR_EACH_LANE (k)
        lanes |= (unsigned)(a[k] < bound[k]) << k;
    return lanes;
}

static inline limbs load_halves(const uint64_t *low, const uint64_t *high)
{
    return (limbs){low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]};
}

static inline void store_halves(uint64_t *low, uint64_t *high, limbs words)
{
    FOR_EACH_LANE (k)
        (k < 4 ? low : high)[k % 4] = words[k];
}

#endif
