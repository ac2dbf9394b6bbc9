/* What the fuzz targets share. Each gives its input to the library beside valid companions. */
#ifndef PH_TESTS_FUZZ_TARGET_H
#define PH_TESTS_FUZZ_TARGET_H

#include <proofhouse/proofhouse.h>

#include "base/status.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which libFuzzer reports as a finding. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))
_Noreturn void fuzz_fail(const char *condition);

/* The files of one whole run, from make_seeds.py. */
typedef struct {
    proofhouse_context *context;
    proofhouse_key *key;
    proofhouse_input r1cs, wtns, vk, signals, proof;
} fuzz_sample;

/* Calls `exercise` with the input and each curve's sample, after describing the input. */
int fuzz_with_samples(void (*exercise)(const fuzz_sample *, proofhouse_input), const uint8_t *data,
                      size_t size);

extern proofhouse_error fuzz_error;

/* Whether a call that was given &fuzz_error succeeded. A failure must blame the input, in a message
 * that is safe to print. */
bool fuzz_succeeded(proofhouse_status status);

/* The same, for a function below the public API. */
bool fuzz_accepted(ph_status status, const ph_error *error);

/* Whether a proof was made. If so, it must verify under the key's own verification key. */
bool fuzz_prove(const fuzz_sample *sample, const proofhouse_key *key, proofhouse_input wtns);

/* Whether the proof is valid. */
bool fuzz_verify(const fuzz_sample *sample, proofhouse_input vk, proofhouse_input signals,
                 proofhouse_input proof);

#endif
