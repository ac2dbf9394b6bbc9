/* Small operations on machine integers. */
#ifndef PH_BASE_INTEGER_H
#define PH_BASE_INTEGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(size_t) == 8,
               "Proofhouse needs a 64-bit little-endian machine");

#define PH_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t ph_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t ph_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t ph_divide_up(uint64_t dividend, uint64_t divisor)
{
    return dividend / divisor + (dividend % divisor != 0);
}

static inline uint64_t ph_round_up(uint64_t value, uint64_t multiple)
{
    return ph_divide_up(value, multiple) * multiple;
}

static inline uint64_t ph_power_of_two(unsigned exponent)
{
    return UINT64_C(1) << exponent;
}

/* Zero for zero, otherwise one more than the position of the highest set bit. */
static inline unsigned ph_bit_length(uint64_t value)
{
    return 64 - (unsigned)__builtin_clzll(value | 1) - (value == 0);
}

/* Reverses the low `bits` bits of `value`, for bits < 64, and drops the rest. */
static inline uint64_t ph_reverse_bits(uint64_t value, unsigned bits)
{
    value = __builtin_bswap64(value);
    value = (value >> 4 & 0x0f0f0f0f0f0f0f0f) | (value & 0x0f0f0f0f0f0f0f0f) << 4;
    value = (value >> 2 & 0x3333333333333333) | (value & 0x3333333333333333) << 2;
    value = (value >> 1 & 0x5555555555555555) | (value & 0x5555555555555555) << 1;
    return value >> 1 >> (63 - bits);
}

/* Little-endian loads from any address. */
static inline uint32_t ph_load_u32(const void *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t ph_load_u64(const void *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* `size` is a nonzero multiple of 8. Stops at the first set bit, so it is not for secrets. */
static inline bool ph_is_zero(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += 8) {
        if (ph_load_u64((const uint8_t *)bytes + i) != 0)
            return false;
    }
    return true;
}

#endif
