#include "curve/curve.h"

#define DECLARE_INSTANCES(curve, isa)                                                              \
    extern const ph_scalar_field ph_scalar_field_##curve##_##isa;                                  \
    extern const ph_group ph_group_##curve##_g1_##isa, ph_group_##curve##_g2_##isa;                \
    extern const ph_pairing ph_pairing_##curve##_##isa

#define INSTANCES(curve, isa)                                                                      \
    &ph_scalar_field_##curve##_##isa,                                                              \
        {&ph_group_##curve##_g1_##isa, &ph_group_##curve##_g2_##isa}, &ph_pairing_##curve##_##isa

#define DEFINE_CURVES(isa)                                                                         \
    DECLARE_INSTANCES(bn254, isa);                                                                 \
    DECLARE_INSTANCES(bls12_381, isa);                                                             \
    const ph_curve ph_curves_##isa[PH_CURVE_COUNT] = {                                             \
        {PH_BN254, "BN254", 4, 28, INSTANCES(bn254, isa)},                                         \
        {PH_BLS12_381, "BLS12-381", 6, 32, INSTANCES(bls12_381, isa)},                             \
    }

DEFINE_CURVES(portable);
#ifdef __x86_64__
DEFINE_CURVES(adx);
#endif

const char *ph_point_fault_text(ph_point_fault fault)
{
    static const char *const texts[] = {
        [PH_POINT_VALID] = "is valid",
        [PH_POINT_NOT_REDUCED] = "has a coordinate outside the field",
        [PH_POINT_OFF_CURVE] = "is not on the curve",
        [PH_POINT_OUTSIDE_SUBGROUP] = "is not in the prime-order subgroup",
    };
    return texts[fault];
}

ph_point ph_generator(const ph_group *group)
{
    ph_point generator = {{0}};
    memcpy(&generator, group->generator, group->point_bytes);
    return generator;
}

void ph_point_add_var(const ph_group *group, ph_point *sum, const ph_point *a, const ph_point *b)
{
    group->shifted_sum_var(sum, (const ph_point[]){*a, *b}, (const unsigned[]){0, 0}, 2);
}
