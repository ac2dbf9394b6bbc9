/* A circuit that a witness satisfies can be set up. */
#include "target.h"

static void exercise(const fuzz_sample *sample, proofhouse_input r1cs)
{
    if (fuzz_succeeded(proofhouse_check(sample->context, r1cs, sample->wtns, NULL, &fuzz_error)))
        REQUIRE(fuzz_succeeded(
            proofhouse_setup(sample->context, r1cs, "/dev/null", true, NULL, &fuzz_error)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}
