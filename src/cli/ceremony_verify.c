#include "circom/ceremony/ptau_records.h"
#include "circom/ceremony/verify_ptau.h"
#include "circom/key_trust.h"
#include "cli/ceremony.h"

static ph_status judge(cli_ceremony *ceremony, const ph_input *file, ph_status status)
{
    if (status == PH_INVALID)
        ph_error_prefix(&ceremony->call.job.error, "%s is not valid: ", file->name);
    return status;
}

static void print_beacon(const ph_origin *origin)
{
    if (origin->is_beacon)
        printf("Beacon generator: %s\nBeacon iterations Exp: %u\n",
               ph_to_hex(origin->beacon, origin->beacon_size).text, origin->exponent);
}

/* The labels and the order, newest first, are snarkjs's, since scripts look for them. */
static ph_status report_key(cli_ceremony *ceremony, ph_status status, const char *verdict)
{
    const ph_ceremony_key *key = &ceremony->keys[0];
    PH_TRY(judge(ceremony, key->file.input, status));
    const ph_curve *curve = &ph_curves_portable[key->file.shape.curve];
    cli_ceremony_print_hash(ceremony, "Circuit Hash: ", &key->history.circuit_hash);
    for (size_t i = key->history.count; i-- > 0;) {
        const ph_key_record *record = &key->history.records[i];
        const ph_ceremony_hash hash = ph_contribution_hash(record, curve);
        printf("contribution #%zu %s", i + 1, ph_printable_name(&record->origin).text);
        cli_ceremony_print_hash(ceremony, ":", &hash);
        print_beacon(&record->origin);
    }
    puts(verdict);
    if (ceremony->ptau.input)
        cli_warn(ceremony->run, ph_ptau_warning(&ceremony->ptau));
    cli_warn(ceremony->run, ph_judge_key(&key->file, &key->history).warning);
    return PH_OK;
}

static ph_status verify_from_circuit(cli_ceremony *ceremony)
{
    ph_job *job = &ceremony->call.job;
    const ph_input *circuit = &ceremony->call.inputs[0];
    ph_file_identity first;
    ph_file_identity last;
    PH_TRY(ph_identify_file(&first, circuit, &job->error));
    PH_TRY(ph_identify_file(&last, &ceremony->call.inputs[2], &job->error));
    if (first.kind == PH_FILE_ZKEY && last.kind == PH_FILE_ZKEY)
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s is a key, where a circuit was expected. `proofhouse zkey verify init` "
                       "starts from an initial key.",
                       circuit->name);
    ph_r1cs r1cs;
    PH_TRY(ph_r1cs_open(&r1cs, circuit, &job->error));
    PH_TRY(cli_ceremony_read_ptau(ceremony, 1));
    PH_TRY(cli_ceremony_read_key(ceremony, &ceremony->keys[0], 2));
    const ph_status status = ph_verify_key_from_circuit(
        &ceremony->keys[0], &r1cs, &ceremony->ptau, cli_ceremony_cpu(ceremony, r1cs.curve), job);
    return report_key(ceremony, status, "ZKey Ok!");
}

static ph_status verify_from_initial(cli_ceremony *ceremony)
{
    ph_ceremony_key *initial = &ceremony->keys[1];
    PH_TRY(cli_ceremony_read_key(ceremony, initial, 0));
    PH_TRY(cli_ceremony_read_ptau(ceremony, 1));
    PH_TRY(cli_ceremony_read_key(ceremony, &ceremony->keys[0], 2));
    const ph_status status = ph_verify_key_from_initial(
        &ceremony->keys[0], initial, &ceremony->ptau,
        cli_ceremony_cpu(ceremony, initial->file.shape.curve), &ceremony->call.job);
    return report_key(ceremony, status, "ZKey Ok!");
}

static ph_status verify_alone(cli_ceremony *ceremony)
{
    ph_ceremony_key *key = &ceremony->keys[0];
    PH_TRY(cli_ceremony_read_key(ceremony, key, 0));
    const ph_status status = ph_verify_key_alone(
        key, cli_ceremony_cpu(ceremony, key->file.shape.curve), &ceremony->call.job);
    return report_key(ceremony, status,
                      "The contributions are valid. The key was not compared with its circuit.");
}

static ph_status verify_powers(cli_ceremony *ceremony)
{
    const ph_ptau *ptau = &ceremony->ptau;
    PH_TRY(cli_ceremony_read_ptau(ceremony, 0));
    const ph_cpu *cpu = cli_ceremony_cpu(ceremony, ptau->curve);
    PH_TRY(judge(ceremony, ptau->input, ph_verify_ptau(ptau, cpu, &ceremony->call.job)));
    cli_observer_erase(ceremony->run->observer);
    for (size_t i = ptau->history.count; i-- > 0;) {
        const ph_ptau_record *record = &ptau->history.records[i];
        const ph_ceremony_hash response = ph_response_hash(record, cpu->backend.curve);
        printf("Contribution #%zu: %s\n", i + 1, ph_printable_name(&record->origin).text);
        cli_ceremony_print_hash(ceremony, "Next Challenge: ", &record->next_challenge);
        cli_ceremony_print_hash(ceremony, "Response Hash:", &response);
        print_beacon(&record->origin);
    }
    puts("Powers of Tau Ok!");
    if (!ptau->is_prepared)
        cli_warn(ceremony->run, "the .ptau is not prepared for phase 2, so `groth16 setup` cannot "
                                "use it yet. `snarkjs powersoftau prepare phase2` prepares it.");
    cli_warn(ceremony->run, ph_ptau_warning(ptau));
    return PH_OK;
}

#define VERIFY(function)                                                                           \
    .takes = {[CLI_MEMORY_LIMIT] = true}, .run = cli_run_ceremony, .run_ceremony = (function)

const cli_command cli_zkey_verify = {
    .name = "zkey verify",
    .aliases = {"zkv", "zkvr", "zkey verify r1cs"},
    .files = "CIRCUIT.r1cs FILE.ptau KEY.zkey",
    .default_files = {"circuit.r1cs", "powersoftau.ptau", "circuit_final.zkey"},
    .summary = "Check that a key comes from a circuit and a .ptau, and list its contributions.",
    .details = "It warns if no contribution is secret. `powersoftau verify` checks the .ptau.",
    .example = "circuit.r1cs powers.ptau circuit_final.zkey",
    .input_count = 3,
    VERIFY(verify_from_circuit),
};

const cli_command cli_zkey_verify_init = {
    .name = "zkey verify init",
    .aliases = {"zkvi"},
    .files = "INITIAL.zkey FILE.ptau KEY.zkey",
    .default_files = {"circuit_0000.zkey", "powersoftau.ptau", "circuit_final.zkey"},
    .summary = "The same, and quicker, from an initial key that you trust.",
    .details = "INITIAL.zkey is the output of `groth16 setup`.",
    .example = "circuit_0000.zkey powers.ptau circuit_final.zkey",
    .input_count = 3,
    VERIFY(verify_from_initial),
};

const cli_command cli_zkey_verify_contributions = {
    .name = "zkey verify contributions",
    .files = "KEY.zkey",
    .summary = "Check a key's points and its chain of contributions, with no other file.",
    .details = "This does not show that the key is sound, or which circuit it is for. Only\n"
               "`zkey verify` does. snarkjs lacks this command.",
    .example = "circuit_final.zkey",
    .input_count = 1,
    VERIFY(verify_alone),
};

const cli_command cli_powersoftau_verify = {
    .name = "powersoftau verify",
    .aliases = {"ptv"},
    .files = "FILE.ptau",
    .summary = "Check a .ptau, and list its contributions.",
    .details = "It checks every point of the file, and warns if no contribution is secret.",
    .example = "powers.ptau",
    .input_count = 1,
    VERIFY(verify_powers),
};
