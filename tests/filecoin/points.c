#include "filecoin/common/points.h"
#include "support/testing.h"

#include <sodium.h>

static ph_point random_point(const ph_group *group)
{
    ph_point point = ph_generator(group);
    group->combine(&point, &point, &(ph_scalar){{random_word()}}, 1);
    return point;
}

static ph_proof random_proof(const ph_curve *curve)
{
    return (ph_proof){random_point(curve->group[PH_G1]), random_point(curve->group[PH_G2]),
                      random_point(curve->group[PH_G1])};
}

/* The generators' x coordinates, imaginary part first. Both have the smaller y. */
static void generators_compress_to_the_standard_bytes(void **state)
{
    const ph_curve *curve = ((const subject *)*state)->curve;
    ph_proof proof = {.a = ph_generator(curve->group[PH_G1]),
                      .b = ph_generator(curve->group[PH_G2])};
    curve->group[PH_G1]->negate(&proof.c, &proof.a);
    uint8_t bytes[PH_FILECOIN_PROOF_BYTES];
    ph_proof_encode(bytes, &proof, curve);
    static const char *const starts[] = {"97f1d3a73197d794", "93e02b6052719f60", "024aa2b2f08f0a91",
                                         "b7f1d3a73197d794"};
    for (size_t i = 0; i < PH_LENGTH(starts); i++) {
        char hex[17];
        assert_string_equal(sodium_bin2hex(hex, sizeof hex, bytes + 48 * i, 8), starts[i]);
    }
}

static void proofs_survive_compression(void **state)
{
    subject *s = *state;
    for (int i = 0; i < 12; i++) {
        const ph_proof proof = random_proof(s->curve);
        uint8_t bytes[PH_FILECOIN_PROOF_BYTES];
        ph_proof decoded;
        ph_proof_encode(bytes, &proof, s->curve);
        assert_ok(ph_proof_decode(&decoded, bytes, s->curve, &s->job.error));
        assert_memory_equal(&decoded, &proof, sizeof proof);
    }
}

static void bytes_that_are_no_point_are_named(void **state)
{
    subject *s = *state;
    static const struct {
        size_t offset;
        uint8_t first;
        uint8_t last;
        const char *message;
    } cases[] = {
        {0, 0x00, 0, "point A is not compressed"},
        {48, 0xc0, 0, "point B is not compressed, or is infinity"},
        {96, 0x1f, 0, "point B has a coordinate outside the field"},
        {144, 0x9f, 0, "point C has a coordinate outside the field"},
        {144, 0x80, 1, "point C is not on the curve"}, /* 1 + 4 is no square. */
    };
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        ph_proof proof = random_proof(s->curve);
        uint8_t bytes[PH_FILECOIN_PROOF_BYTES];
        ph_proof_encode(bytes, &proof, s->curve);
        memset(bytes + cases[i].offset, 0, 48);
        bytes[cases[i].offset] = cases[i].first;
        bytes[cases[i].offset + 47] = cases[i].last;
        assert_int_equal(ph_proof_decode(&proof, bytes, s->curve, &s->job.error), PH_INVALID);
        assert_mentions(s->job.error, cases[i].message);
    }
}

static void uncompressed_points_convert_in_place_up_to_a_bad_one(void **state)
{
    const subject *s = *state;
    const size_t size = s->group->point_bytes;
    uint8_t points[3 * sizeof(ph_point)] = {0};
    uint8_t bytes[sizeof points];
    for (size_t i = 0; i < 3; i += 2) {
        const ph_point point = random_point(s->group);
        memcpy(points + i * size, &point, size);
    }
    memcpy(bytes, points, sizeof points);
    ph_points_encode(bytes, 3, s->group);
    assert_int_equal(bytes[size], 0x40);
    assert_int_equal(ph_points_decode(bytes, 3, s->group), 3);
    assert_memory_equal(bytes, points, sizeof points);

    ph_points_encode(bytes, 3, s->group);
    bytes[2 * size] |= 0x80;
    assert_int_equal(ph_points_decode(bytes, 3, s->group), 2);
}

int main(void)
{
    const struct CMUnitTest proofs[] = {
        cmocka_unit_test(generators_compress_to_the_standard_bytes),
        cmocka_unit_test(proofs_survive_compression),
        cmocka_unit_test(bytes_that_are_no_point_are_named),
    };
    const struct CMUnitTest arrays[] = {
        cmocka_unit_test(uncompressed_points_convert_in_place_up_to_a_bad_one),
    };
    return RUN_ON(ON_FASTEST | ON_BLS12_381, proofs) +
               RUN_ON(ON_FASTEST | ON_BLS12_381 | ON_BOTH_GROUPS, arrays) !=
           0;
}
