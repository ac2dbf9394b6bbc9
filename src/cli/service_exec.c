#include "cli/service_exec.h"

#include "base/signals.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char PROGRAM[] = "proofhouse-service";

const cli_service_command cli_service_commands[] = {
    {"serve", "--keys DIR", "Prove jobs that arrive over HTTP, with resident keys."},
    {"worker", "--nats URL --keys DIR", "Prove for a farm."},
    {"submit", "CIRCUIT INPUT PROOF [PUBLIC]", "Have a service make a proof."},
    {0},
};

bool cli_is_service_command(const char *word)
{
    for (const cli_service_command *command = cli_service_commands; command->name; command++) {
        if (strcmp(word, command->name) == 0)
            return true;
    }
    return false;
}

void cli_become_service(char **argv, ph_error *error)
{
    char path[PATH_MAX + sizeof PROGRAM] = "";
    if (readlink("/proc/self/exe", path, PATH_MAX - 1) < 0) {
        ph_error_set_system(error, errno, "find", "this program through /proc/self/exe");
        return;
    }
    char *slash = strrchr(path, '/');
    memcpy(slash ? slash + 1 : path, PROGRAM, sizeof PROGRAM);
    ph_defer_hangup(true); /* A reload must not kill a service that is loading its libraries. */
    execv(path, argv);
    if (errno == ENOENT)
        ph_error_set(error,
                     "serve, worker and submit need %s, which is missing. Build it with "
                     "-DPROOFHOUSE_SERVICE=ON and its libraries, and keep it beside proofhouse.",
                     path);
    else
        ph_error_set_system(error, errno, "run", path);
}
