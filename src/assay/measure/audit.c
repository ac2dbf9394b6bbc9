#include "assay/measure/audit.h"

#include "assay/measure/command.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/kernel_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each of these appends a status to the file named by the first argument. Neither changes what the
 * command does. Status 141 is SIGPIPE, which is how `yes | head` ends when all is well. */
#define WATCH_COMMANDS "assay_log=$1; shift; set -E; trap 'echo $? >>\"$assay_log\"' ERR; "
#define WATCH_STAGES                                                                               \
    "assay_stages() { while [ $# -gt 1 ]; do "                                                     \
    "case $1 in 0 | 141) ;; *) echo \"$1\" >>\"$assay_log\" ;; esac; shift; done; }; "             \
    "trap 'assay_stages \"${PIPESTATUS[@]}\"' DEBUG EXIT; "

#define LOG_NAME "statuses"

enum { FIRST_SHELL_STATUS = 126 };

bool as_needs_audit(const as_sampler *sampler, bool is_warmup)
{
    const as_plan *plan = &sampler->c->plan;
    bool may_hide = false;
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const char *command = plan->command[arm] ? plan->command[arm] : "";
        may_hide |= strchr(command, '|') ||
                    (is_warmup && (strpbrk(command, ";\n`") || strstr(command, "$(")));
    }
    return may_hide && sampler->uses_shell && (!plan->check || plan->suite) &&
           !as_plan_is_service(plan);
}

static bool has_nothing_to_compare(const as_plan *plan, as_run run)
{
    return run.output == AS_NO_OUTPUT || plan->ignore_output || plan->suite;
}

/* grep and diff give their answer as a status. So a failure that is silent and leaves an output to
 * compare counts only if it is one of the shell's own, for a missing command or a signal. */
static int find_failure(const as_plan *plan, as_run run, const char *folder)
{
    const int status = (int)as_number_after(as_read_kernel_file(folder, LOG_NAME).text, "");
    const bool matters = status >= FIRST_SHELL_STATUS || run.errors != AS_NO_ERRORS ||
                         has_nothing_to_compare(plan, run);
    return run.outcome == AS_COMPLETED && matters ? status : 0;
}

ph_status as_take_audited_sample(const as_sampler *sampler, as_sample *sample, int *failure,
                                 as_arm_id arm, const char *variable, ph_error *error)
{
    as_case *c = sampler->c;
    const char *command = sampler->words[arm][2]; /* It follows "/bin/sh" and "-c". */
    char *bash = as_locate_file("bash", ".", true);
    char *log = as_path_in(sampler->bench->scratch, LOG_NAME);
    char *script =
        as_format("%s%s%s", WATCH_COMMANDS, strchr(command, '|') ? WATCH_STAGES : "", command);
    char *words[] = {"sh", "-O", "xpg_echo", "-c", script, "/bin/sh", log, NULL};
    as_sampler watched = *sampler;
    if (bash) {
        watched.words[arm] = words;
        watched.programs[arm] = bash;
    }
    unlink(log);
    const ph_status status = as_take_sample(&watched, sample, arm, variable, 0, error);
    *failure = status == PH_OK ? find_failure(&c->plan, sample->run, sampler->bench->scratch) : 0;
    if (status == PH_OK && !bash && strchr(command, '|') &&
        has_nothing_to_compare(&c->plan, sample->run))
        as_case_note_doubt(
            c,
            "without bash, a failure inside a pipeline cannot be seen. Install it, or add --check");
    free(script);
    free(log);
    free(bash);
    return status;
}
