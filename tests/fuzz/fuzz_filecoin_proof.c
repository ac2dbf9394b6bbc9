/* 192 bytes are refused, or are the only encoding of three points on their curves. */
#include "filecoin/common/points.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ph_curve *curve = &ph_curves_portable[PH_BLS12_381];
    uint8_t bytes[PH_FILECOIN_PROOF_BYTES];
    ph_proof proof;
    ph_error error;
    if (size < sizeof bytes || !fuzz_accepted(ph_proof_decode(&proof, data, curve, &error), &error))
        return 0;
    REQUIRE(curve->group[PH_G1]->check_curve_var(&proof.a) == PH_POINT_VALID);
    REQUIRE(curve->group[PH_G2]->check_curve_var(&proof.b) == PH_POINT_VALID);
    REQUIRE(curve->group[PH_G1]->check_curve_var(&proof.c) == PH_POINT_VALID);
    ph_proof_encode(bytes, &proof, curve);
    REQUIRE(memcmp(bytes, data, sizeof bytes) == 0);
    return 0;
}
