/* A witness proves exactly when it passes the check. */
#include "target.h"

static void exercise(const fuzz_sample *sample, proofhouse_input wtns)
{
    const bool is_satisfied =
        fuzz_succeeded(proofhouse_check(sample->context, sample->r1cs, wtns, NULL, &fuzz_error));
    REQUIRE(fuzz_prove(sample, sample->key, wtns) == is_satisfied);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}
