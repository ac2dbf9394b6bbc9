/* Any proof gives a verdict or is refused. */
#include "target.h"

static void exercise(const fuzz_sample *sample, proofhouse_input proof)
{
    fuzz_verify(sample, sample->vk, sample->signals, proof);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}
