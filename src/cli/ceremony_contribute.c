#include "base/arguments.h"
#include "base/json.h"
#include "circom/ceremony/contribute.h"
#include "circom/ceremony/draws.h"
#include "cli/ceremony.h"

#include <strings.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { LONGEST_NAME = 64 };

/* snarkjs keeps a name's first 64 UTF-16 units, and replaces half a pair with U+FFFD. */
static ph_status read_name(ph_origin *origin, cli_run *run, ph_error *error)
{
    const char *name = run->options[CLI_NAME] ? run->options[CLI_NAME] : "";
    json_t *checked = json_string(name);
    const bool is_text = checked != NULL;
    json_decref(checked);
    if (!is_text)
        return ph_fail(error, PH_BAD_ARGUMENT, "the name is not valid UTF-8");
    char *next = origin->name;
    for (size_t units = 0; *name && units < LONGEST_NAME;) {
        const size_t size = ph_max((size_t)__builtin_clz(~((unsigned)(uint8_t)*name << 24)), 1);
        units += size == 4 ? 2 : 1;
        if (units > LONGEST_NAME) {
            memcpy(next, "\xef\xbf\xbd", 4);
            break;
        }
        next = mempcpy(next, name, size);
        name += size;
    }
    if (*name)
        cli_warn(run, "a name has room for 64 characters, so the rest of this one is left out.");
    return PH_OK;
}

static ph_status apply(cli_ceremony *ceremony, ph_contribution *contribution)
{
    ph_job *job = &ceremony->call.job;
    ph_ceremony_key *key = &ceremony->keys[0];
    PH_TRY(read_name(&contribution->origin, ceremony->run, &job->error));
    PH_TRY(cli_ceremony_read_key(ceremony, key, 0));
    PH_TRY(cli_ceremony_open_output(ceremony));
    contribution->key = &key->file;
    contribution->history = &key->history;
    ph_receipt receipt;
    const ph_status status = ph_contribute(&ceremony->output, &receipt, contribution,
                                           cli_ceremony_cpu(ceremony, key->file.shape.curve), job);
    if (status == PH_INVALID) {
        ph_error_prefix(&job->error,
                        "%s is damaged or unsafe to contribute to: ", key->file.input->name);
        return PH_BAD_INPUT;
    }
    PH_TRY(status);
    PH_TRY(cli_ceremony_commit_output(ceremony));
    cli_ceremony_print_hash(ceremony, "Circuit Hash: ", &key->history.circuit_hash);
    cli_ceremony_print_hash(ceremony, "Contribution Hash: ", &receipt.hash);
    cli_warn(ceremony->run, receipt.warning);
    return PH_OK;
}

static ph_status read_entropy(cli_ceremony *ceremony, ph_contribution *contribution)
{
    ph_input *typed = &ceremony->call.inputs[1];
    ph_error *error = &ceremony->call.job.error;
    if (isatty(STDIN_FILENO))
        fputs("Type some random text. End it with Enter, and then Ctrl-D.\n", stderr);
    PH_TRY(ph_input_open(typed, "/dev/stdin", error));
    if (typed->size == 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "--entropy is -, but standard input gave nothing");
    PH_TRY(ph_buffer_create(&ceremony->entropy, typed->size, 1, error));
    contribution->entropy = ceremony->entropy.data;
    contribution->entropy_size = typed->size;
    return ph_input_read(typed, ceremony->entropy.data, 0, typed->size, error);
}

static ph_status contribute(cli_ceremony *ceremony)
{
    prctl(PR_SET_DUMPABLE, 0); /* A core dump or a debugger would see the secret. */
    const char *entropy = ceremony->run->options[CLI_ENTROPY];
    ph_contribution contribution = {.entropy = entropy,
                                    .entropy_size = entropy ? strlen(entropy) : 0};
    if (entropy && strcmp(entropy, "-") == 0)
        PH_TRY(read_entropy(ceremony, &contribution));
    PH_TRY(apply(ceremony, &contribution));
    if (!entropy)
        fputs("proofhouse: with no --entropy, the secret came from the system's generator alone.\n",
              stderr);
    return PH_OK;
}

static ph_status read_beacon(ph_origin *origin, const char *digits, ph_error *error)
{
    digits += strncasecmp(digits, "0x", 2) == 0 ? 2 : 0;
    size_t size = 0;
    if (sodium_hex2bin(origin->beacon, sizeof origin->beacon, digits, strlen(digits), NULL, &size,
                       NULL) != 0 ||
        size == 0)
        return ph_fail(
            error, PH_BAD_ARGUMENT,
            "the beacon must be from 1 to %d bytes, with two hexadecimal digits for each",
            PH_LONGEST_TAG);
    origin->beacon_size = (uint8_t)size;
    return PH_OK;
}

static ph_status add_beacon(cli_ceremony *ceremony)
{
    const char *const *words = ceremony->run->files + 2;
    ph_error *error = &ceremony->call.job.error;
    ph_contribution contribution = {.origin.is_beacon = true};
    unsigned exponent = 0;
    PH_TRY(read_beacon(&contribution.origin, words[0], error));
    PH_TRY(ph_option_count(&exponent, "EXPONENT", words[1], PH_LEAST_BEACON_EXPONENT,
                           PH_MOST_BEACON_EXPONENT, error));
    contribution.origin.exponent = (uint8_t)exponent;
    return apply(ceremony, &contribution);
}

const cli_command cli_zkey_contribute = {
    .name = "zkey contribute",
    .aliases = {"zkc"},
    .files = "OLD.zkey NEW.zkey",
    .summary = "Add a secret contribution to a key.",
    .details =
        "The secret always includes the system's randomness, and is wiped afterwards. Publish\n"
        "the contribution's hash, so that others can look for it in the final key.",
    .example = "circuit_0000.zkey circuit_0001.zkey --name=Alice",
    .input_count = 1,
    .output_count = 1,
    .takes = {[CLI_NAME] = true, [CLI_ENTROPY] = true, [CLI_MEMORY_LIMIT] = true},
    .run = cli_run_ceremony,
    .run_ceremony = contribute,
};

const cli_command cli_zkey_beacon = {
    .name = "zkey beacon",
    .aliases = {"zkb"},
    .files = "OLD.zkey NEW.zkey HASH EXPONENT",
    .summary = "End a ceremony with a contribution from a public random value.",
    .details = "HASH is that value in hexadecimal. It is hashed 2^EXPONENT times, for an EXPONENT\n"
               "from 10 to 40. A beacon is public, so it does not replace a secret contribution.",
    .example = "circuit_0001.zkey circuit_final.zkey 0102030405060708 10",
    .input_count = 1,
    .output_count = 1,
    .last_word_count = 2,
    .takes = {[CLI_NAME] = true, [CLI_MEMORY_LIMIT] = true},
    .run = cli_run_ceremony,
    .run_ceremony = add_beacon,
};
