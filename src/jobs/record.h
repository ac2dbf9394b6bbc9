/* A job, as the store has it and as a client sees it. */
#ifndef PH_JOBS_RECORD_H
#define PH_JOBS_RECORD_H

#include "engine/engine.h"

#include <limits.h>

enum { PH_ID_LENGTH = 32, PH_DIGEST_LENGTH = 64 };

typedef enum {
    PH_JOB_QUEUED,
    PH_JOB_RUNNING,
    PH_JOB_DONE,
    PH_JOB_FAILED,
    PH_JOB_CANCELLED,
    PH_JOB_STATE_COUNT,
} ph_job_state;

extern const char *const PH_JOB_STATE_NAMES[PH_JOB_STATE_COUNT];

typedef struct {
    char id[PH_ID_LENGTH + 1]; /* Empty where no job was found. */
    char circuit[NAME_MAX + 1];
    const ph_scheme *scheme;
    char fingerprint[sizeof((ph_key_about){0}.fingerprint)];
    unsigned partitions;
    uint32_t missing; /* Bit k is set while partition k has no result. */
    ph_input_kind kind;
    ph_priority priority;
    ph_job_state state;
    bool is_unsatisfied;
    ph_error failure;
    double accepted_at;     /* On ph_wall_seconds. */
    unsigned interruptions; /* Processes that died while it ran, since its last result. */
    ph_times times;
    /* Both empty without an Idempotency-Key. The first is a hash of that key. The second, of the
     * circuit and the body, is keyed by it, so that it cannot serve to guess a witness. */
    char request_key[PH_DIGEST_LENGTH + 1];
    char request_digest[PH_DIGEST_LENGTH + 1];
} ph_job_record;

/* 128 random bits in hexadecimal. */
void ph_new_id(char id[PH_ID_LENGTH + 1]);
bool ph_is_id(const char *text);

double ph_wall_seconds(void);

static inline bool ph_record_is_live(const ph_job_record *record)
{
    return record->id[0] && record->state <= PH_JOB_RUNNING;
}

/* Sets what the record says about its key, with every partition missing. */
void ph_record_use_key(ph_job_record *record, const ph_key *key);

/* The place of `name` in `names`, or `count`. */
unsigned ph_find_name(const char *const *names, unsigned count, const char *name);

/* A new document, or null for lack of memory. `parts` is read only if the job is done. */
json_t *ph_record_present(const ph_job_record *record, const ph_proved *parts);

#endif
