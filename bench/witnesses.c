/* The time of a witness with the module and its tape in memory, from input JSON to a .wtns.
 * Usage: witnesses CIRCUIT.wasm INPUT.json COUNT [no-tape] */
#include <proofhouse/proofhouse.h>

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>

static proofhouse_status repeat(const proofhouse_generator *generator, const char *input,
                                long count, proofhouse_error *error)
{
    proofhouse_status status = PROOFHOUSE_OK;
    const double start = ph_monotonic_seconds();
    for (long i = 0; i < count && status == PROOFHOUSE_OK; i++) {
        void *wtns = NULL;
        size_t size = 0;
        status = proofhouse_calculate_witness(&wtns, &size, generator, proofhouse_file(input), NULL,
                                              error);
        proofhouse_free(wtns);
    }
    if (status == PROOFHOUSE_OK)
        printf("witness: %.4f ms\n", 1e3 * (ph_monotonic_seconds() - start) / (double)count);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5) {
        fputs("usage: witnesses CIRCUIT.wasm INPUT.json COUNT [no-tape]\n", stderr);
        return EXIT_FAILURE;
    }
    const proofhouse_generator_options options = {.size = sizeof options,
                                                  .records_tape = argc == 4};
    proofhouse_context *context = NULL;
    proofhouse_generator *generator = NULL;
    proofhouse_error error;
    proofhouse_status status = proofhouse_context_create(&context, 1, NULL, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_generator_open(&generator, context, proofhouse_file(argv[1]), &options,
                                           NULL, &error);
    if (status == PROOFHOUSE_OK)
        status = repeat(generator, argv[2], strtol(argv[3], NULL, 10), &error);
    if (status != PROOFHOUSE_OK)
        fprintf(stderr, "witnesses: %s\n", error.message);
    proofhouse_generator_close(generator);
    proofhouse_context_destroy(context);
    return status == PROOFHOUSE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
