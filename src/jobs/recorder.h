/* What the pipeline did: the latest stretches for the status page, and all of them for --trace and
 * for the file that ASSAY_TRACE names. */
#ifndef PH_JOBS_RECORDER_H
#define PH_JOBS_RECORDER_H

#include "engine/engine.h"

/* Whoever has a job's id can read and cancel it, so logs, traces and pages show only its start. */
enum { PH_SHOWN_ID_LENGTH = 8, PH_RECENT_STRETCHES = 160 };

typedef struct ph_recorder ph_recorder;

typedef struct {
    char job[PH_SHOWN_ID_LENGTH + 1];
    ph_stretch stretch; /* Its own `job` is null. */
} ph_recorded;

/* `trace` is a path, or null. Destroy the recorder even if this fails. */
ph_status ph_recorder_create(ph_recorder **recorder, const char *trace, ph_error *error);
/* Accepts null. */
void ph_recorder_destroy(ph_recorder *recorder);

/* For ph_engine_settings, with the recorder as `user`. A trace that cannot be written is given up,
 * with a line in the log. */
void ph_recorder_observe(void *user, const ph_stretch *stretch);

/* A fallback also goes to the log. */
void ph_recorder_observe_activity(void *user, const char *job, const ph_activity *activity);

/* Copies the latest stretches of admitted partitions, oldest first, and returns their number. */
size_t ph_recorder_recent(ph_recorder *recorder, ph_recorded out[PH_RECENT_STRETCHES]);

#endif
