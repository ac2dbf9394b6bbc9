/* What the pipeline did: the latest spans for the status page, and all of them for --trace and for
 * the file that ASSAY_TRACE names. */
#ifndef PH_JOBS_RECORDER_H
#define PH_JOBS_RECORDER_H

#include "jobs/record.h"

enum { PH_RECENT_SPANS = 160 };

typedef struct ph_recorder ph_recorder;

typedef struct {
    char job[PH_SHOWN_ID_LENGTH + 1];
    ph_stage_span span; /* Its own `job` is null. */
} ph_recorded_span;

/* `trace` is the path of a file to overwrite, or null. */
ph_status ph_recorder_create(ph_recorder **out, const char *trace, ph_error *error);
/* Accepts null. */
void ph_recorder_destroy(ph_recorder *recorder);

/* These two are for ph_engine_settings, with the recorder as `user`. If a trace cannot be written,
 * that is logged and the trace ends. A fallback from a GPU is logged too. */
void ph_recorder_observe(void *user, const ph_stage_span *span);
void ph_recorder_observe_activity(void *user, const char *job, const ph_activity *activity);

/* Copies the latest spans of admitted tasks, oldest first, and returns their number. */
size_t ph_recorder_recent(ph_recorder *recorder, ph_recorded_span out[PH_RECENT_SPANS]);

#endif
