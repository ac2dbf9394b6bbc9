#include "base/cores.h"
#include "base/integer.h"
#include "cli/command.h"

#include <sys/stat.h>

enum { KEY_BYTES_PER_THREAD = 8 << 10 };

/* A small key has only a millisecond or two of work, and threads cost more to start and wake than
 * they save. Beyond that, the work grows with the key's input points. */
static unsigned default_threads(const char *const *files)
{
    struct stat key;
    if (strcmp(files[0], "-") == 0 || stat(files[0], &key) != 0 || !S_ISREG(key.st_mode))
        return 0;
    const uint64_t useful = (uint64_t)key.st_size / KEY_BYTES_PER_THREAD + 1;
    return useful == 1 ? 1 : (unsigned)ph_min(useful, ph_usable_cores());
}

static proofhouse_status verify(cli_run *run)
{
    const proofhouse_status status = proofhouse_verify(
        run->context, proofhouse_file(run->files[0]), proofhouse_file(run->files[1]),
        proofhouse_file(run->files[2]), run->monitor, &run->error);
    if (status == PROOFHOUSE_OK) /* Scripts look for snarkjs's word. */
        cli_print(run, cli_is_from_snarkjs(run->command) ? "OK!\n" : "valid\n");
    return status;
}

#define VERIFY                                                                                     \
    .files = "VK.json PUBLIC.json PROOF.json", .summary = "Check a proof.",                        \
    .details =                                                                                     \
        "A number out of range, a point off the curve or outside its subgroup, or a wrong\n"       \
        "count of public signals makes the proof invalid.",                                        \
    .example = "vk.json public.json proof.json", .input_count = 3,                                 \
    .default_threads = default_threads, .run = verify

const cli_command cli_verify = {.name = "verify", VERIFY};

const cli_command cli_groth16_verify = {
    .name = "groth16 verify",
    .aliases = {"g16v"},
    .default_files = {"verification_key.json", "public.json", "proof.json"},
    .is_another_name = true,
    VERIFY,
};
