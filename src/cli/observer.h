/* Watches a command: times its phases, writes them to ASSAY_TRACE, and shows progress on a
 * terminal. */
#ifndef PH_CLI_OBSERVER_H
#define PH_CLI_OBSERVER_H

#include <assay/span.h>
#include <proofhouse/proofhouse.h>

#include "base/timeline.h"
#include "cli/activities.h"

/* The lines that stand in for the progress bar, where standard error is not a terminal. */
typedef enum { CLI_LOG_NOTHING, CLI_LOG_SLOW_PHASES, CLI_LOG_EVERY_PHASE } cli_progress_log;

typedef struct {
    ph_timeline timeline;
    cli_activities activities;
    assay_span whole;
    assay_span phase;
    cli_progress_log log;
    bool is_showing;
    double next_draw;
    proofhouse_job *job; /* If not null, the bar also counts its partitions. */
} cli_observer;

/* Starts the clock, and returns a monitor that feeds the observer. */
proofhouse_monitor cli_observer_start(cli_observer *observer, const char *command,
                                      cli_progress_log log);

/* For a context's on_device_event. `user` is the observer. */
void cli_observer_device_event(void *user, const proofhouse_device_event *event);

/* Ends the last phase and the command, and removes the progress bar. */
void cli_observer_finish(cli_observer *observer);

/* Starts a phase of the command's own, or with null, ends the last one. */
void cli_observer_phase(cli_observer *observer, const char *name);

/* Notes the size of a result: "proof-bytes" or "public-bytes". */
void cli_observer_count(cli_observer *observer, const char *name, size_t bytes);

/* Removes the progress bar, if it is showing. */
void cli_observer_erase(cli_observer *observer);

/* Prints a table of the phases on standard error. Those of one name are added up. */
void cli_observer_report(const cli_observer *observer, const proofhouse_context *context);

#endif
