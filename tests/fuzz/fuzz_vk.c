/* Any verification key gives a verdict or is refused. */
#include "target.h"

static void exercise(const fuzz_sample *sample, proofhouse_input vk)
{
    fuzz_verify(sample, vk, sample->signals, sample->proof);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}
