#include "circom/ceremony/setup.h"
#include "cli/ceremony.h"

/* Scripts that run again replace their keys, so this is no error. */
static void warn_of_lost_contributions(cli_ceremony *ceremony)
{
    ph_input old = {0};
    ph_ceremony_key key = {0};
    ph_error text;
    if (ceremony->output.target && ph_input_open(&old, ceremony->output.name, &text) == PH_OK &&
        ph_zkey_file_open(&key.file, &old, &text) == PH_OK &&
        ph_key_history_read(&key.history, &key.file, &text) == PH_OK && key.history.count > 0) {
        ph_error_set(&text, "%s has %s contribution%s, and will be replaced by a key with none.",
                     old.name, PH_COUNT(key.history.count), PH_PLURAL(key.history.count));
        cli_warn(ceremony->run, text.message);
    }
    ph_key_history_free(&key.history);
    ph_input_close(&old);
}

static ph_status set_up(cli_ceremony *ceremony)
{
    ph_job *job = &ceremony->call.job;
    ph_r1cs r1cs;
    ph_ceremony_hash hash;
    PH_TRY(ph_r1cs_open(&r1cs, &ceremony->call.inputs[0], &job->error));
    PH_TRY(cli_ceremony_read_ptau(ceremony, 1));
    PH_TRY(cli_ceremony_open_output(ceremony));
    warn_of_lost_contributions(ceremony);
    PH_TRY(ph_ceremony_setup(&ceremony->output, &hash, &r1cs, &ceremony->ptau,
                             cli_ceremony_cpu(ceremony, r1cs.curve), job));
    PH_TRY(cli_ceremony_commit_output(ceremony));
    cli_ceremony_print_hash(ceremony, "Circuit hash: ", &hash);
    cli_warn(ceremony->run, ph_ptau_warning(&ceremony->ptau));
    return PH_OK;
}

const cli_command cli_groth16_setup = {
    .name = "groth16 setup",
    .aliases = {"g16s", "zkn", "zkey new"},
    .files = "CIRCUIT.r1cs FILE.ptau KEY.zkey",
    .default_files = {"circuit.r1cs", "powersoftau.ptau", "circuit_0000.zkey"},
    .summary = "Start a ceremony: make a circuit's initial key from a published .ptau.",
    .details = "The key is the same as snarkjs's, byte for byte. Anyone can forge proofs under it\n"
               "until it has had `zkey contribute`.",
    .example = "circuit.r1cs powers.ptau circuit_0000.zkey",
    .input_count = 2,
    .output_count = 1,
    .takes = {[CLI_MEMORY_LIMIT] = true},
    .run = cli_run_ceremony,
    .run_ceremony = set_up,
};
