/* Proves a Filecoin sector through libproofhouse, within a memory limit:
 *
 *     cc sector.c $(pkg-config --cflags --libs proofhouse) -o sector
 *     ./sector c1.json parameters > proof.bin */
#include <proofhouse/proofhouse.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: sector C1.json PARAMETERS > PROOF.bin\n", stderr);
        return 2;
    }
    const proofhouse_options options = {.size = sizeof options, .memory_limit = 16ULL << 30};
    proofhouse_context *context = NULL;
    proofhouse_job *job = NULL;
    proofhouse_key *key = NULL;
    proofhouse_error error;

    proofhouse_status status = proofhouse_context_create_with(&context, &options, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_create(&job, context, proofhouse_file(argv[1]), NULL, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_open_key(&key, job, proofhouse_file(argv[2]), NULL, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_job_prove(job, key, NULL, &error);
    if (status == PROOFHOUSE_OK) {
        const proofhouse_result *result = proofhouse_job_result(job);
        fwrite(result->proof, 1, result->proof_size, stdout);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }

    proofhouse_job_destroy(job);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    return status == PROOFHOUSE_OK && fflush(stdout) == 0 ? 0 : 1;
}
