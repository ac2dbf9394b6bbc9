/* A job, as the store has it. */
#ifndef PH_JOBS_RECORD_H
#define PH_JOBS_RECORD_H

#include "engine/engine.h"

#include <jansson.h>
#include <limits.h>

/* Whoever has a job's id can read and cancel it, so logs, traces and pages show only its start. */
enum { PH_ID_LENGTH = 32, PH_SHOWN_ID_LENGTH = 8, PH_DIGEST_LENGTH = 64 };

enum { PH_ORIGIN_LENGTH = 15 };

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
    char fingerprint[PH_FINGERPRINT_LENGTH + 1]; /* Of the key. */
    char kind[32];                               /* The statement's. */
    unsigned partitions;
    unsigned proved; /* How many of them have a result. */
    ph_priority priority;
    ph_job_state state;
    /* These three describe a failed job. Store format 1 recorded no fault, so a job that failed
     * then has PH_NO_FAULT. */
    ph_fault fault;
    bool is_unsatisfied;
    ph_error failure;
    double accepted_at; /* On ph_wall_seconds. */
    double ended_at;    /* The same. Only the store and the history set it. */
    unsigned crashes;   /* Of the service while this job ran, since its last result. */
    ph_times times;
    /* Both are empty if the request had no idempotency key. The first is a hash of that key. The
     * second is a hash of the circuit and the input, keyed so that it cannot be used to test a
     * guess at the witness. */
    char request_key[PH_DIGEST_LENGTH + 1];
    char request_digest[PH_DIGEST_LENGTH + 1];
    char origin[PH_ORIGIN_LENGTH + 1]; /* These two are as in ph_job_request. */
    double linger;
    uint64_t result_bytes; /* The most that its result takes. The store does not keep this. */
} ph_job_record;

/* 128 random bits in hexadecimal. */
void ph_new_id(char id[PH_ID_LENGTH + 1]);
bool ph_is_id(const char *text);

/* The `code` that clients see in a failed job. */
static inline const char *ph_failure_code(bool is_unsatisfied)
{
    return is_unsatisfied ? "unsatisfied" : "could_not_prove";
}

/* A new object of what replies and the log both say about a job, or null if memory ran out. It has
 * neither the id nor the result. */
json_t *ph_record_json(const ph_job_record *record);

/* The time since the job was accepted. */
double ph_record_age(const ph_job_record *record);

static inline bool ph_record_is_live(const ph_job_record *record)
{
    return record->id[0] && record->state <= PH_JOB_RUNNING;
}

#endif
