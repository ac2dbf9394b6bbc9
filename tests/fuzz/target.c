#include "target.h"

#include "api/call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEED(kind, curve) proofhouse_file(PH_SEEDS "/" kind "/" curve)
#define OPEN_SAMPLE(curve)                                                                         \
    with_key((fuzz_sample){.r1cs = SEED("r1cs", curve),                                            \
                           .wtns = SEED("wtns", curve),                                            \
                           .vk = SEED("vk", curve),                                                \
                           .signals = SEED("public", curve),                                       \
                           .proof = SEED("proof", curve)},                                         \
             SEED("zkey", curve))

proofhouse_error fuzz_error;

void fuzz_fail(const char *condition)
{
    fprintf(stderr, "failed: %s\nlast message: %s\n", condition, fuzz_error.message);
    abort();
}

bool fuzz_succeeded(proofhouse_status status)
{
    REQUIRE(status == PROOFHOUSE_OK || status == PROOFHOUSE_INVALID ||
            status == PROOFHOUSE_BAD_INPUT || status == PROOFHOUSE_UNSAFE_KEY);
    REQUIRE((status == PROOFHOUSE_OK) == (fuzz_error.message[0] == '\0'));
    for (const char *next = fuzz_error.message; *next; next++)
        REQUIRE((unsigned char)*next >= ' ');
    return status == PROOFHOUSE_OK;
}

bool fuzz_accepted(ph_status status, const ph_error *error)
{
    return fuzz_succeeded(ph_publish(status, error, &fuzz_error));
}

/* One thread keeps the coverage of an input repeatable. */
static fuzz_sample with_key(fuzz_sample sample, proofhouse_input zkey)
{
    REQUIRE(fuzz_succeeded(proofhouse_context_create(&sample.context, 1, NULL, &fuzz_error)));
    REQUIRE(
        fuzz_succeeded(proofhouse_key_open(&sample.key, sample.context, zkey, NULL, &fuzz_error)));
    return sample;
}

int fuzz_with_samples(void (*exercise)(const fuzz_sample *, proofhouse_input), const uint8_t *data,
                      size_t size)
{
    static fuzz_sample bn254;
    static fuzz_sample bls12_381;
    if (!bn254.key) {
        bn254 = OPEN_SAMPLE("bn128");
        bls12_381 = OPEN_SAMPLE("bls12381");
    }
    const proofhouse_input input = proofhouse_bytes("input", data, size);
    char *text = NULL;
    const bool is_described =
        fuzz_succeeded(proofhouse_info(&text, bn254.context, input, &fuzz_error));
    REQUIRE(is_described == (text != NULL));
    proofhouse_free(text);
    exercise(&bn254, input);
    exercise(&bls12_381, input);
    return 0;
}

static proofhouse_input text_input(const char *text)
{
    return proofhouse_bytes("text", text, strlen(text));
}

bool fuzz_prove(const fuzz_sample *sample, const proofhouse_key *key, proofhouse_input wtns)
{
    char *proof = NULL;
    char *signals = NULL;
    char *vk = NULL;
    if (!fuzz_succeeded(proofhouse_prove(&proof, &signals, key, wtns, NULL, &fuzz_error)))
        return false;
    REQUIRE(fuzz_succeeded(proofhouse_export_vk(&vk, key, &fuzz_error)));
    REQUIRE(fuzz_verify(sample, text_input(vk), text_input(signals), text_input(proof)));
    proofhouse_free(vk);
    proofhouse_free(signals);
    proofhouse_free(proof);
    return true;
}

bool fuzz_verify(const fuzz_sample *sample, proofhouse_input vk, proofhouse_input signals,
                 proofhouse_input proof)
{
    return fuzz_succeeded(
        proofhouse_verify(sample->context, vk, signals, proof, NULL, &fuzz_error));
}
