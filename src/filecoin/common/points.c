#include "filecoin/common/points.h"

enum { BASE_WORDS = 6, ELEMENT_BYTES = 8 * BASE_WORDS };
enum { IS_COMPRESSED = 0x80, IS_INFINITY = 0x40, IS_LARGER = 0x20 };

static size_t coordinate_words(const ph_group *group)
{
    return group->point_bytes / 2 / sizeof(uint64_t);
}

/* Reversing a whole coordinate also swaps its real and imaginary parts. The ranges are apart. */
static void reverse(void *out, const void *in, size_t words)
{
    for (size_t i = 0; i < words; i++) {
        const uint64_t word = __builtin_bswap64(ph_load_u64((const uint8_t *)in + 8 * i));
        memcpy((uint8_t *)out + 8 * (words - 1 - i), &word, sizeof word);
    }
}

static void reverse_both(void *out, const void *in, size_t words)
{
    reverse(out, in, words);
    reverse((uint8_t *)out + 8 * words, (const uint8_t *)in + 8 * words, words);
}

static bool is_infinity(const uint8_t *bytes, size_t size, uint8_t flags)
{
    return ph_load_u64(bytes) == flags && ph_is_zero(bytes + 8, size - 8);
}

/* Reads one element of the base field, and returns whether it is below the modulus. A set flag puts
 * the first one out of range. */
PH_INLINE bool decode_element(uint64_t *words, const uint8_t *bytes, const uint64_t *modulus)
{
    PH_UNROLL
    for (size_t i = 0; i < BASE_WORDS; i++)
        words[i] = __builtin_bswap64(ph_load_u64(bytes + 8 * (BASE_WORDS - 1 - i)));
    return words[BASE_WORDS - 1] < modulus[BASE_WORDS - 1] ||
           ph_words_less_var(words, modulus, BASE_WORDS);
}

/* The file has a coordinate's imaginary part first. */
PH_INLINE size_t decode_plain(uint8_t *bytes, size_t count, size_t parts, const uint64_t *modulus)
{
    const size_t point_bytes = 2 * parts * ELEMENT_BYTES;
    for (size_t i = 0; i < count; i++, bytes += point_bytes) {
        if (is_infinity(bytes, point_bytes, IS_INFINITY))
            bytes[0] = 0;
        uint64_t words[4 * BASE_WORDS];
        PH_UNROLL
        for (size_t k = 0; k < 2 * parts; k++) {
            if (!decode_element(words + (k ^ (parts - 1)) * BASE_WORDS, bytes + k * ELEMENT_BYTES,
                                modulus))
                return i;
        }
        PH_UNROLL
        for (size_t w = 0; w < 2 * parts * BASE_WORDS; w++)
            memcpy(bytes + 8 * w, &words[w], 8);
    }
    return count;
}

size_t ph_points_decode_plain(void *points, size_t count, const ph_group *group)
{
    return coordinate_words(group) == BASE_WORDS ? decode_plain(points, count, 1, group->modulus)
                                                 : decode_plain(points, count, 2, group->modulus);
}

size_t ph_points_decode(void *points, size_t count, const ph_group *group)
{
    const size_t good = ph_points_decode_plain(points, count, group);
    ph_point point = {{0}};
    for (size_t i = 0; i < good; i++) {
        uint8_t *bytes = (uint8_t *)points + i * group->point_bytes;
        memcpy(&point, bytes, group->point_bytes);
        group->from_plain(&point, &point);
        memcpy(bytes, &point, group->point_bytes);
    }
    return good;
}

void ph_points_encode(void *points, size_t count, const ph_group *group)
{
    ph_point point = {{0}};
    for (size_t i = 0; i < count; i++) {
        uint8_t *bytes = (uint8_t *)points + i * group->point_bytes;
        memcpy(&point, bytes, group->point_bytes);
        group->to_plain(&point, &point);
        reverse_both(bytes, &point, coordinate_words(group));
        if (ph_point_is_infinity_var(group, &point))
            bytes[0] = IS_INFINITY;
    }
}

static bool has_larger_y(const ph_point *point, const ph_group *group)
{
    const size_t words = coordinate_words(group);
    ph_point plain;
    ph_point negated;
    group->negate(&negated, point);
    group->to_plain(&negated, &negated);
    group->to_plain(&plain, point);
    return ph_words_less_var(&negated.word[words], &plain.word[words], words);
}

static uint8_t *compress(uint8_t *bytes, const ph_point *point, const ph_group *group)
{
    ph_point encoded = *point;
    ph_points_encode(&encoded, 1, group);
    memcpy(bytes, &encoded, group->point_bytes / 2);
    bytes[0] |= has_larger_y(point, group) ? IS_COMPRESSED | IS_LARGER : IS_COMPRESSED;
    return bytes + group->point_bytes / 2;
}

void ph_proof_encode(uint8_t bytes[PH_FILECOIN_PROOF_BYTES], const ph_proof *proof,
                     const ph_curve *curve)
{
    uint8_t *rest = compress(bytes, &proof->a, curve->group[PH_G1]);
    rest = compress(rest, &proof->b, curve->group[PH_G2]);
    compress(rest, &proof->c, curve->group[PH_G1]);
}

/* Consumes its bytes. */
static ph_status decompress(ph_point *point, const uint8_t **bytes, const ph_group *group,
                            char name, ph_error *error)
{
    const size_t size = group->point_bytes / 2;
    const uint8_t flags = **bytes;
    *point = (ph_point){{0}};
    memcpy(point, *bytes, size);
    *bytes += size;
    if (!(flags & IS_COMPRESSED) || (flags & IS_INFINITY))
        return ph_fail(error, PH_INVALID, "point %c is not compressed, or is infinity", name);
    point->word[0] &= ~(uint64_t)(IS_COMPRESSED | IS_LARGER);
    if (ph_points_decode(point, 1, group) == 0)
        return ph_fail(error, PH_INVALID, "point %c %s", name,
                       ph_point_fault_text(PH_POINT_NOT_REDUCED));
    if (!group->solve_for_y_var(point))
        return ph_fail(error, PH_INVALID, "point %c %s", name,
                       ph_point_fault_text(PH_POINT_OFF_CURVE));
    if (has_larger_y(point, group) != ((flags & IS_LARGER) != 0))
        group->negate(point, point);
    return PH_OK;
}

ph_status ph_proof_decode(ph_proof *proof, const uint8_t bytes[PH_FILECOIN_PROOF_BYTES],
                          const ph_curve *curve, ph_error *error)
{
    const uint8_t *rest = bytes;
    PH_TRY(decompress(&proof->a, &rest, curve->group[PH_G1], 'A', error));
    PH_TRY(decompress(&proof->b, &rest, curve->group[PH_G2], 'B', error));
    return decompress(&proof->c, &rest, curve->group[PH_G1], 'C', error);
}
