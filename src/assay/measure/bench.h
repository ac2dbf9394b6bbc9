/* The workbench: the launchers, and the scratch files that commands write to. */
#ifndef AS_MEASURE_BENCH_H
#define AS_MEASURE_BENCH_H

#include "assay/measure/launcher.h"

/* All zero when closed. */
typedef struct {
    as_launcher measured;
    as_launcher hooks; /* Apart, so that a server started by a hook is no part of a sample. */
    char *scratch;
    char *output;
    char *errors;
    char *trace;
    char *trace_variable; /* ASSAY_TRACE=trace */
    char *hook_output;
    char *hook_errors;
    const char *folders[AS_ARM_COUNT]; /* Where each arm's commands run. */
} as_bench;

/* Call this early: see as_launcher_start. */
ph_status as_bench_open(as_bench *bench, ph_error *error);
void as_bench_close(as_bench *bench);

typedef struct {
    const char *role; /* For messages: "--prepare". */
    const char *command;
    as_arm_id arm;
    const char *subject; /* A file to check, as its standard input and ASSAY_OUTPUT, or null. */
    double timeout;
} as_hook;

/* Runs a shell command, unless it is null, outside any timing, with ASSAY_ARM and ASSAY_OUTPUT set.
 * If it fails, returns PH_INVALID with the last line that it printed. */
ph_status as_run_hook(const as_bench *bench, as_hook hook, ph_error *error);

#endif
