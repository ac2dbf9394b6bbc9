/* Any public signals give a verdict or are refused. */
#include "target.h"

static void exercise(const fuzz_sample *sample, proofhouse_input signals)
{
    fuzz_verify(sample, sample->vk, signals, sample->proof);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}
