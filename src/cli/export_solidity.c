#include "circom/json_read.h"
#include "circom/key_trust.h"
#include "circom/solidity.h"
#include "circom/zkey.h"
#include "cli/ceremony.h"

#include <stdlib.h>

static ph_status write_contract(ph_output *output, const ph_verifying_key *key, const char *warning,
                                ph_error *error)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return ph_fail_memory(error);
    ph_write_contract(stream, key, warning);
    const bool has_failed = ferror(stream);
    const ph_status status = fclose(stream) != 0 || has_failed
                                 ? ph_fail_memory(error)
                                 : ph_output_write(output, text, size, error);
    free(text);
    return status == PH_OK ? ph_output_commit(output, 1, error) : status;
}

static ph_status export_from_key(cli_ceremony *ceremony, const ph_zkey *zkey)
{
    cli_run *run = ceremony->run;
    ph_error *error = &ceremony->call.job.error;
    const char *name = zkey->file.input->name;
    PH_TRY(ph_require_evm_curve(zkey->file.shape.curve, name, error));
    ph_key_trust trust;
    PH_TRY(ph_read_key_trust(&trust, &zkey->file, error));
    if (trust.anyone_may_forge && !run->options[CLI_FORCE])
        return ph_fail(error, PH_UNSAFE_KEY,
                       "%s is unsafe to deploy: %s To export it anyway, for tests, pass --force.",
                       name, trust.warning);
    PH_TRY(cli_open_result(&ceremony->output, run->files[1], PH_FILE_SOLIDITY, error));
    PH_TRY(write_contract(&ceremony->output, &zkey->key.verifying, trust.warning, error));
    cli_warn(run, trust.warning);
    if (zkey->file.shape.public_count > PH_MOST_DEPLOYABLE_SIGNALS)
        cli_warn(run, "with so many public signals, the contract may exceed Ethereum's limit of "
                      "24,576 bytes. Let the circuit hash them into one.");
    return PH_OK;
}

static ph_status export_contract(cli_ceremony *ceremony)
{
    ph_call *call = &ceremony->call;
    ph_zkey zkey;
    PH_TRY(ph_zkey_open(&zkey, &call->inputs[0], call->backends, &call->job));
    const ph_status status = export_from_key(ceremony, &zkey);
    ph_zkey_close(&zkey);
    return status;
}

static ph_status print_calldata(const ph_snarkjs_json *signals, const ph_snarkjs_json *document,
                                ph_error *error)
{
    if (signals->kind == PH_SNARKJS_PROOF && document->kind == PH_SNARKJS_PUBLIC)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is a proof, where public signals were expected. The order is public "
                       "signals, proof.",
                       signals->name);
    const ph_curve *curve = &ph_curves_portable[PH_BN254];
    ph_curve_id named = PH_BN254;
    ph_proof proof;
    PH_TRY(ph_snarkjs_curve(&named, document, PH_BN254, error));
    PH_TRY(ph_require_evm_curve(named, document->name, error));
    PH_TRY(ph_snarkjs_read_proof(&proof, document, curve, error));
    PH_TRY(ph_snarkjs_read_public(NULL, signals, curve, error));
    ph_buffer values;
    PH_TRY(ph_buffer_create(&values, signals->outline.list_length, sizeof(ph_scalar), error));
    const ph_status status = ph_snarkjs_read_public(values.data, signals, curve, error);
    if (status == PH_OK)
        ph_write_calldata(stdout, &proof, values.data, signals->outline.list_length);
    ph_buffer_free(&values);
    return status;
}

static ph_status export_calldata(cli_ceremony *ceremony)
{
    ph_call *call = &ceremony->call;
    ph_snarkjs_json documents[2] = {{0}};
    ph_status status = PH_OK;
    for (size_t i = 0; i < 2 && status == PH_OK; i++)
        status = ph_snarkjs_open(&documents[i], &call->inputs[i], &call->job.error);
    if (status == PH_OK)
        status = print_calldata(&documents[0], &documents[1], &call->job.error);
    for (size_t i = 0; i < 2; i++)
        ph_snarkjs_close(&documents[i]);
    return status;
}

const cli_command cli_export_contract = {
    .name = "zkey export solidityverifier",
    .aliases = {"zkesv", "generateverifier"},
    .files = "KEY.zkey FILE.sol",
    .default_files = {"circuit_final.zkey", "verifier.sol"},
    .summary = "Write a Solidity contract that verifies a key's proofs.",
    .details = "It has the name and the interface of snarkjs's contract, under the MIT licence. A\n"
               "key under which anyone can forge proofs needs --force. The curve must be BN254.",
    .example = "circuit_final.zkey verifier.sol",
    .input_count = 1,
    .output_count = 1,
    .takes = {[CLI_FORCE] = true},
    .run = cli_run_ceremony,
    .run_ceremony = export_contract,
};

const cli_command cli_export_calldata = {
    .name = "zkey export soliditycalldata",
    .aliases = {"zkesc", "generatecall"},
    .files = "PUBLIC.json PROOF.json",
    .default_files = {"public.json", "proof.json"},
    .summary = "Print a proof as the arguments of the contract's verifyProof.",
    .details = "The text is the same as snarkjs prints.",
    .example = "public.json proof.json",
    .input_count = 2,
    .run = cli_run_ceremony,
    .run_ceremony = export_calldata,
};
