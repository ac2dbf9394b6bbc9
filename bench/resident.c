/* The in-process rate: proofs one after another through the library, with the key and the witness
 * in memory. Usage: resident KEY.zkey WITNESS.wtns COUNT [BACKEND [PRECOMPUTE_MIB [WARM_UP]]]
 * WARM_UP is a number of proofs that come first, and are not timed.
 * With memory to precompute in, it first proves twice, and waits for that work to end. */
#include <proofhouse/proofhouse.h>

#include "base/input.h"
#include "base/timeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static ph_status read_whole(ph_buffer *bytes, const char *path, ph_error *error)
{
    ph_input input;
    ph_status status = ph_input_open(&input, path, error);
    if (status == PH_OK)
        status = ph_buffer_create(bytes, input.size, 1, error);
    if (status == PH_OK)
        status = ph_input_read(&input, bytes->data, 0, input.size, error);
    ph_input_close(&input);
    return status;
}

static proofhouse_status prove_repeatedly(const proofhouse_key *key, const ph_buffer *witness,
                                          long count, proofhouse_error *error)
{
    proofhouse_status status = PROOFHOUSE_OK;
    for (long i = 0; i < count && status == PROOFHOUSE_OK; i++) {
        char *proof = NULL;
        char *signals = NULL;
        status = proofhouse_prove(&proof, &signals, key,
                                  proofhouse_bytes("the witness", witness->data, witness->size),
                                  NULL, error);
        proofhouse_free(proof);
        proofhouse_free(signals);
    }
    return status;
}

static void await_idleness(void)
{
    for (clock_t before = 0; clock() - before > CLOCKS_PER_SEC / 100; usleep(100000))
        before = clock();
}

static int measure(const ph_buffer *zkey, const ph_buffer *witness, long count, long warm_up,
                   const proofhouse_options *options)
{
    proofhouse_context *context = NULL;
    proofhouse_key *key = NULL;
    proofhouse_error error;
    proofhouse_status status = proofhouse_context_create_with(&context, options, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_key_open(
            &key, context, proofhouse_bytes("the key", zkey->data, zkey->size), NULL, &error);
    if (status == PROOFHOUSE_OK && options->precompute_memory > 0) {
        status = prove_repeatedly(key, witness, 2, &error);
        await_idleness();
    }
    if (status == PROOFHOUSE_OK)
        status = prove_repeatedly(key, witness, warm_up, &error);
    const double start = ph_monotonic_seconds();
    if (status == PROOFHOUSE_OK)
        status = prove_repeatedly(key, witness, count, &error);
    if (status == PROOFHOUSE_OK)
        printf("proofs a second: %.5f\n", (double)count / (ph_monotonic_seconds() - start));
    else
        fprintf(stderr, "resident: %s\n", error.message);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    return status == PROOFHOUSE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    ph_buffer zkey = {0};
    ph_buffer witness = {0};
    ph_error error = {
        "usage: resident KEY.zkey WITNESS.wtns COUNT [BACKEND [PRECOMPUTE_MIB [WARM_UP]]]"};
    int exit_status = EXIT_FAILURE;
    const proofhouse_options options = {.size = sizeof options,
                                        .backend = argc > 4 ? argv[4] : NULL,
                                        .precompute_memory =
                                            argc > 5 ? strtoull(argv[5], NULL, 10) << 20 : 0};
    if (argc >= 4 && argc <= 7 && read_whole(&zkey, argv[1], &error) == PH_OK &&
        read_whole(&witness, argv[2], &error) == PH_OK)
        exit_status = measure(&zkey, &witness, strtol(argv[3], NULL, 10),
                              argc > 6 ? strtol(argv[6], NULL, 10) : 0, &options);
    else
        fprintf(stderr, "resident: %s\n", error.message);
    ph_buffer_free(&zkey);
    ph_buffer_free(&witness);
    return exit_status;
}
