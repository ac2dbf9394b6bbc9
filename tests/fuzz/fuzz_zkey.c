/* Any key is refused, gives no proof, or gives one that verifies. */
#include "target.h"

static void exercise(const fuzz_sample *sample, proofhouse_input zkey)
{
    proofhouse_key *key = NULL;
    if (fuzz_succeeded(proofhouse_key_open(&key, sample->context, zkey, NULL, &fuzz_error)))
        fuzz_prove(sample, key, sample->wtns);
    proofhouse_key_close(key);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}
