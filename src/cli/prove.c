#include "cli/command.h"

#include <string.h>

enum { KEY, WITNESS, FIRST_OUTPUT, OUTPUT_COUNT = 2 };

static proofhouse_status prove(cli_run *run)
{
    proofhouse_key *key = NULL;
    ph_output outputs[OUTPUT_COUNT] = {0};
    char *texts[OUTPUT_COUNT] = {NULL};
    proofhouse_status status = cli_open_key(run, &key);
    if (status == PROOFHOUSE_OK)
        status = cli_open_outputs(run, outputs, FIRST_OUTPUT, OUTPUT_COUNT);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_prove(&texts[0], &texts[1], key, proofhouse_file(run->files[WITNESS]),
                                  run->monitor, &run->error);
    if (status == PROOFHOUSE_OK) {
        cli_observer_count(run->observer, "proof-bytes", strlen(texts[0]));
        cli_observer_count(run->observer, "public-bytes", strlen(texts[1]));
    }
    proofhouse_key_close(key);
    return cli_finish_outputs(run, status, outputs, texts, OUTPUT_COUNT);
}

const cli_command cli_prove = {
    .name = "prove",
    .files = "KEY.zkey WITNESS.wtns PROOF.json PUBLIC.json",
    .summary = "Make a proof.",
    .details = "It is verified before anything is written. If that fails, or the disk is full,\n"
               "existing outputs stay as they were.",
    .example = "circuit.zkey witness.wtns proof.json public.json --timings",
    .input_count = FIRST_OUTPUT,
    .output_count = OUTPUT_COUNT,
    .takes = {[CLI_MEMORY_LIMIT] = true, [CLI_DEVICE_MEMORY] = true},
    .run = prove,
};
