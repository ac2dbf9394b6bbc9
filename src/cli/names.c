#include "cli/names.h"

#include "base/integer.h"

#include <strings.h>

/* The commands of snarkjs 0.7.6 that we lack, with their short forms. */
static const char *const LACKING[] = {
    "powersoftau new",
    "powersoftau contribute",
    "powersoftau export",
    "powersoftau challenge",
    "powersoftau import",
    "powersoftau beacon",
    "powersoftau prepare",
    "powersoftau convert",
    "powersoftau truncate",
    "ptn",
    "ptc",
    "ptec",
    "ptcc",
    "ptir",
    "ptb",
    "pt2",
    "ptcv",
    "ptt",
    "ptej",
    "r1cs print",
    "rp",
    "print",
    "r1cs export json",
    "rej",
    "wtns debug",
    "wd",
    "zkey export bellman",
    "zkeb",
    "zkey bellman contribute",
    "zkbc",
    "zkey import bellman",
    "zkib",
    "zkey export json",
    "zkej",
    "plonk",
    "pks",
    "pkp",
    "pkf",
    "pkv",
    "fflonk",
    "ffs",
    "ffp",
    "fff",
    "ffv",
    "file info",
    "fi",
};

/* The name's number of words if the words start with it, and otherwise zero. */
static size_t match(const char *name, bool ignores_case, const char *const *words, size_t count)
{
    for (size_t i = 0; name && i < count; i++) {
        const size_t length = strcspn(name, " ");
        if (strlen(words[i]) != length ||
            (ignores_case ? strncasecmp : strncmp)(name, words[i], length) != 0)
            return 0;
        if (!name[length])
            return i + 1;
        name += length + 1;
    }
    return 0;
}

const cli_command *cli_find_command(size_t *used, const char *const *words, size_t count)
{
    const cli_command *found = NULL;
    *used = 0;
    for (const cli_command *const *command = cli_commands; *command; command++) {
        for (size_t i = 0; i <= PH_LENGTH((*command)->aliases); i++) {
            const char *name = i == 0 ? (*command)->name : (*command)->aliases[i - 1];
            const size_t length = match(name, cli_is_from_snarkjs(*command), words, count);
            if (length > *used) {
                *used = length;
                found = *command;
            }
        }
    }
    return found;
}

bool cli_is_family(const char *word)
{
    for (const cli_command *const *command = cli_commands; *command; command++) {
        if (cli_is_in_family(*command, word))
            return true;
    }
    return false;
}

ph_status cli_refuse_if_lacking(const char *const *words, size_t count, ph_error *error)
{
    for (size_t i = 0; i < PH_LENGTH(LACKING); i++) {
        if (match(LACKING[i], true, words, count) > 0)
            return ph_fail(
                error, PH_BAD_ARGUMENT,
                "`%s` is a snarkjs command that proofhouse does not have, so run it with "
                "snarkjs.",
                LACKING[i]);
    }
    return PH_OK;
}
