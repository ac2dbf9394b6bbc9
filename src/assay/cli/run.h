#ifndef AS_CLI_RUN_H
#define AS_CLI_RUN_H

#include "assay/cli/command.h"

/* Fails if an export would replace a file that a case declares, or that its commands name. */
ph_status as_spare_case_files(as_invocation *invocation);

#endif
