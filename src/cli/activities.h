/* What a command did with devices, for --timings, --trace and ASSAY_TRACE. */
#ifndef PH_CLI_ACTIVITIES_H
#define PH_CLI_ACTIVITIES_H

#include "base/activity.h"

#include <jansson.h>
#include <pthread.h>

/* Start from {.lock = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t lock;
    double seconds[PH_ACTIVITY_KIND_COUNT];
    uint64_t bytes[PH_ACTIVITY_KIND_COUNT];
    json_t *events; /* An array to add them to, or null. */
} cli_activities;

/* From any thread. A fallback also prints a warning. */
void cli_note_activity(cli_activities *activities, const ph_activity *activity, double origin);

/* Prints each kind's total on standard error, if a device was used. */
void cli_report_activities(const cli_activities *activities);

#endif
