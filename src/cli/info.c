#include "api/call.h"
#include "base/json.h"
#include "circom/r1cs.h"
#include "cli/command.h"

#include <inttypes.h>
#include <stdlib.h>

/* A count is a number. A fingerprint or a name stays text, even if it has no letter. */
static json_t *parse_value(const char *name, const char *text)
{
    const size_t digits = strspn(text, "0123456789");
    const bool is_count = digits > 0 && digits < 19 && !text[digits] &&
                          !strstr(name, "fingerprint") && !strstr(name, "name");
    return is_count ? json_integer(strtoll(text, NULL, 10)) : ph_json_text(text);
}

/* Each line of "name: value" becomes a member, with underscores in its name. It changes `lines`. */
static ph_status convert_to_json(char **out, char *lines, ph_error *error)
{
    json_t *object = json_object();
    for (char *line; object && (line = strsep(&lines, "\n"));) {
        char *colon = strstr(line, ": ");
        if (!colon)
            continue;
        *colon = '\0';
        for (char *blank; (blank = strchr(line, ' '));)
            *blank = '_';
        if (json_object_set_new(object, line, parse_value(line, colon + 2)) != 0) {
            json_decref(object);
            object = NULL;
        }
    }
    return ph_json_print(out, object, error);
}

static proofhouse_status info(cli_run *run)
{
    char *text = NULL, *json = NULL;
    ph_error cause;
    proofhouse_status status =
        proofhouse_info(&text, run->context, proofhouse_file(run->files[0]), &run->error);
    if (status == PROOFHOUSE_OK && run->options[CLI_JSON])
        status = cli_result(run, convert_to_json(&json, text, &cause), &cause);
    if (status == PROOFHOUSE_OK)
        cli_print(run, json ? json : text);
    free(json);
    proofhouse_free(text);
    return status;
}

const cli_command cli_info = {
    .name = "info",
    .files = "FILE",
    .summary =
        "Describe a key, witness, circuit, .ptau, module, proof, public signals or Filecoin input.",
    .details =
        "The format is told from the content. A witness's values are never shown. A proving\n"
        "key and its verification key have the same fingerprint.",
    .example = "circuit.zkey",
    .input_count = 1,
    .takes = {[CLI_JSON] = true},
    .run = info,
};

/* Scripts look for snarkjs's labels. */
static proofhouse_status describe_as_snarkjs(cli_run *run)
{
    const proofhouse_input file = proofhouse_file(run->files[0]);
    ph_call call;
    ph_r1cs r1cs;
    ph_status status = ph_call_begin(&call, run->context, NULL, &file, 1);
    if (status == PH_OK)
        status = ph_r1cs_open(&r1cs, call.inputs, &call.job.error);
    if (status == PH_OK)
        printf("Curve: %s\n# of Wires: %" PRIu32 "\n# of Constraints: %" PRIu32
               "\n# of Private Inputs: %" PRIu32 "\n# of Public Inputs: %" PRIu32
               "\n# of Labels: %" PRIu64 "\n# of Outputs: %" PRIu32 "\n",
               r1cs.curve == PH_BN254 ? "bn-128" : "bls12-381", r1cs.wire_count,
               r1cs.constraint_count, r1cs.private_input_count, r1cs.public_input_count,
               r1cs.label_count, r1cs.output_count);
    return ph_call_end(&call, status, &run->error);
}

const cli_command cli_r1cs_info = {
    .name = "r1cs info",
    .aliases = {"ri"},
    .files = "CIRCUIT.r1cs",
    .default_files = {"circuit.r1cs"},
    .is_another_name = true,
    .summary = "Describe a circuit.",
    .details = "It prints the lines that snarkjs does.",
    .example = "circuit.r1cs",
    .input_count = 1,
    .run = describe_as_snarkjs,
};
