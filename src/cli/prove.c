#include "api/generator.h"
#include "cli/generator.h"

#include <string.h>

enum { OUTPUT_COUNT = 2 };

/* `module` is null if the input is a witness. */
static proofhouse_status prove_input(cli_run *run, const char *key_path, const char *module,
                                     const char *input)
{
    proofhouse_key *key = NULL;
    proofhouse_generator *generator = NULL;
    ph_output outputs[OUTPUT_COUNT] = {0};
    char *texts[OUTPUT_COUNT] = {NULL};
    proofhouse_status status = cli_open_key(run, &key, key_path);
    if (status == PROOFHOUSE_OK)
        status = cli_open_outputs(run, outputs, run->command->input_count, OUTPUT_COUNT);
    if (status == PROOFHOUSE_OK && module)
        status = cli_open_generator(run, &generator, module);
    if (generator)
        ph_generator_make_room(generator, key);
    if (status == PROOFHOUSE_OK)
        status = module ? proofhouse_fullprove(&texts[0], &texts[1], key, generator,
                                               proofhouse_file(input), run->monitor, &run->error)
                        : proofhouse_prove(&texts[0], &texts[1], key, proofhouse_file(input),
                                           run->monitor, &run->error);
    if (status == PROOFHOUSE_OK) {
        cli_observer_count(run->observer, "proof-bytes", strlen(texts[0]));
        cli_observer_count(run->observer, "public-bytes", strlen(texts[1]));
    }
    proofhouse_generator_close(generator);
    proofhouse_key_close(key);
    return cli_finish_outputs(run, status, outputs, texts, OUTPUT_COUNT);
}

static proofhouse_status prove(cli_run *run)
{
    return prove_input(run, run->files[0], NULL, run->files[1]);
}

static proofhouse_status fullprove(cli_run *run)
{
    return prove_input(run, run->files[2], run->files[1], run->files[0]);
}

#define PROVE                                                                                      \
    .files = "KEY.zkey WITNESS.wtns PROOF.json PUBLIC.json", .summary = "Make a proof.",           \
    .details = "It is verified before anything is written. If that fails, or the disk is full,\n"  \
               "existing outputs stay as they were.",                                              \
    .example = "circuit.zkey witness.wtns proof.json public.json --timings", .input_count = 2,     \
    .output_count = OUTPUT_COUNT,                                                                  \
    .takes = {[CLI_MEMORY_LIMIT] = true, [CLI_DEVICE_MEMORY] = true}, .run = prove

const cli_command cli_prove = {.name = "prove", PROVE};

const cli_command cli_groth16_prove = {
    .name = "groth16 prove",
    .aliases = {"g16p", "zpw", "zksnark proof", "proof"},
    .default_files = {"circuit_final.zkey", "witness.wtns", "proof.json", "public.json"},
    .is_another_name = true,
    PROVE,
};

const cli_command cli_groth16_fullprove = {
    .name = "groth16 fullprove",
    .aliases = {"g16f", "g16i", "fullprove"},
    .files = "INPUT.json CIRCUIT.wasm KEY.zkey PROOF.json PUBLIC.json",
    .default_files = {"input.json", "circuit.wasm", "circuit_final.zkey", "proof.json",
                      "public.json"},
    .summary = "Compute a witness and prove it.",
    .details = "The witness is never written. The first run for a module records a tape in\n"
               "$XDG_CACHE_HOME/proofhouse/tapes, which makes later runs quicker.",
    .example = "input.json circuit_js/circuit.wasm circuit.zkey proof.json public.json",
    .input_count = 3,
    .output_count = OUTPUT_COUNT,
    .takes = {CLI_GENERATOR_OPTIONS, [CLI_DEVICE_MEMORY] = true},
    .run = fullprove,
};
