#include "api/check.h"
#include "base/input.h"
#include "cli/generator.h"

#include <stdlib.h>

enum { CIRCUIT, SUBJECT, WITNESS, FILE_COUNT };

/* A failing constraint is printed afterwards, clear of the progress bar. */
static proofhouse_status check_file(bool *was_key, cli_run *run, proofhouse_input circuit,
                                    proofhouse_input subject)
{
    char room[PATH_MAX], *explanation = NULL;
    size_t size = 0;
    ph_check_request request = {.symbols = cli_find_symbols(room, run, run->files[CIRCUIT]),
                                .shows_values = run->options[CLI_SHOW_VALUES] != NULL};
    if (request.symbols || request.shows_values)
        request.out = open_memstream(&explanation, &size);
    const proofhouse_status status =
        ph_check(run->context, circuit, subject, &request, run->monitor, &run->error);
    if (request.out && fclose(request.out) == 0 && explanation)
        cli_print(run, explanation);
    free(explanation);
    *was_key = request.was_key;
    return status;
}

static proofhouse_status check_one_file(bool *was_key, cli_run *run)
{
    return check_file(was_key, run, proofhouse_file(run->files[CIRCUIT]),
                      proofhouse_file(run->files[SUBJECT]));
}

/* The witness satisfies the circuit, so if it gives no proof, the key is at fault. */
static proofhouse_status try_proof(cli_run *run, const proofhouse_input inputs[FILE_COUNT])
{
    proofhouse_key *key = NULL;
    char *proof = NULL, *signals = NULL;
    proofhouse_status status =
        proofhouse_key_open(&key, run->context, inputs[SUBJECT], run->monitor, &run->error);
    if (status == PROOFHOUSE_OK)
        status =
            proofhouse_prove(&proof, &signals, key, inputs[WITNESS], run->monitor, &run->error);
    proofhouse_free(proof);
    proofhouse_free(signals);
    proofhouse_key_close(key);
    if (status != PROOFHOUSE_INVALID)
        return status;
    ph_error cause;
    return cli_result(run,
                      ph_fail(&cause, PH_INVALID,
                              "%s was not made from %s, or is damaged: %s satisfies the circuit, "
                              "but gives no valid proof under the key",
                              run->files[SUBJECT], run->files[CIRCUIT], run->files[WITNESS]),
                      &cause);
}

/* A pipe can be read only once, so its bytes are kept in `kept`. */
static ph_status keep_pipes(proofhouse_input inputs[FILE_COUNT], ph_input kept[FILE_COUNT],
                            const cli_run *run, ph_error *error)
{
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *path = run->files[i];
        PH_TRY(ph_input_open(&kept[i], path, error));
        inputs[i] = kept[i].bytes ? proofhouse_bytes(path, kept[i].bytes, kept[i].size)
                                  : proofhouse_file(path);
    }
    return PH_OK;
}

static proofhouse_status check_key_and_witness(cli_run *run)
{
    proofhouse_input inputs[FILE_COUNT] = {0};
    ph_input kept[FILE_COUNT] = {0};
    ph_error cause;
    bool was_key = false;
    proofhouse_status status = cli_result(run, keep_pipes(inputs, kept, run, &cause), &cause);
    if (status == PROOFHOUSE_OK)
        status = check_file(&was_key, run, inputs[CIRCUIT], inputs[SUBJECT]);
    if (status == PROOFHOUSE_OK && was_key)
        status = check_file(&was_key, run, inputs[CIRCUIT], inputs[WITNESS]);
    if (status == PROOFHOUSE_OK)
        status = try_proof(run, inputs);
    for (size_t i = 0; i < FILE_COUNT; i++)
        ph_input_close(&kept[i]);
    if (status == PROOFHOUSE_OK)
        cli_print(run, "the key matches the circuit, and proves the witness\n");
    return status;
}

static proofhouse_status check(cli_run *run)
{
    if (run->files[WITNESS])
        return check_key_and_witness(run);
    bool was_key;
    const proofhouse_status status = check_one_file(&was_key, run);
    if (status == PROOFHOUSE_OK)
        cli_print(run, was_key ? "the key has the circuit's shape, and its matrices A and B.\n"
                                 "A key does not hold matrix C: name a witness too, to test that.\n"
                               : "satisfied\n");
    return status;
}

const cli_command cli_check = {
    .name = "check",
    .files = "CIRCUIT.r1cs [KEY.zkey] [WITNESS.wtns]",
    .summary = "Check a witness or a key against its circuit.",
    .details =
        "It names the first constraint that the witness fails, or in which the key differs.\n"
        "They count from 0, in the order of `snarkjs r1cs print`. With a .sym, it prints a\n"
        "failing constraint in the signals' names.",
    .example = "circuit.r1cs witness.wtns",
    .input_count = 3,
    .optional_count = 1,
    .takes = {[CLI_SYMBOLS] = true, [CLI_SHOW_VALUES] = true},
    .run = check,
};

/* Scripts look for snarkjs's words. */
static proofhouse_status check_as_snarkjs(cli_run *run)
{
    bool was_key;
    const proofhouse_status status = check_one_file(&was_key, run);
    ph_error cause;
    if (was_key)
        return cli_result(
            run,
            ph_fail(&cause, PH_BAD_INPUT,
                    "%s is a proving key (.zkey), where a witness (.wtns) was expected",
                    run->files[SUBJECT]),
            &cause);
    if (status == PROOFHOUSE_OK)
        cli_print(run, "WITNESS IS CORRECT\n");
    return status;
}

const cli_command cli_wtns_check = {
    .name = "wtns check",
    .aliases = {"wchk"},
    .files = "CIRCUIT.r1cs WITNESS.wtns",
    .default_files = {"circuit.r1cs", "witness.wtns"},
    .is_another_name = true,
    .summary = "Check a witness, and name the first constraint that it fails.",
    .details = "With a .sym, it prints that constraint in the signals' names.",
    .example = "circuit.r1cs witness.wtns",
    .input_count = 2,
    .takes = {[CLI_SYMBOLS] = true, [CLI_SHOW_VALUES] = true},
    .run = check_as_snarkjs,
};
