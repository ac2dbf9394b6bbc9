/* The commands of proofhouse-service. It is a program of its own, so that a small proof need not
 * load HTTP, SQLite and NATS. */
#ifndef PH_CLI_SERVICE_EXEC_H
#define PH_CLI_SERVICE_EXEC_H

#include "base/status.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    const char *usage;
    const char *summary;
} cli_service_command;

/* Ends with a null name. */
extern const cli_service_command cli_service_commands[];

bool cli_is_service_command(const char *word);

/* Becomes the proofhouse-service that stands beside this program. Returns only if it cannot. */
void cli_become_service(char **argv, ph_error *error);

#endif
