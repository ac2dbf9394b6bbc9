/* An input on its way to becoming a job. It streams to a file, so memory does not grow with it. */
#ifndef PH_JOBS_UPLOAD_H
#define PH_JOBS_UPLOAD_H

#include "jobs/jobs.h"

#include <sodium.h>

/* All zero before ph_upload_begin. */
typedef struct {
    crypto_generichash_state digest;
    ph_jobs *jobs;
    ph_job_record record;    /* After ph_upload_finish, its id is the job's. */
    const ph_scheme *family; /* Null unless the input chooses the key. */
    int file;
    bool is_open;
    bool is_accepted;
    uint64_t size;
    uint64_t allocated;
    ph_disk_need need; /* Beside the input. */
    /* After the disk has refused it, the input is only counted and hashed. That tells whether it is
     * a repeat, and whether it could ever fit. */
    ph_status refusal;
    ph_error refusal_cause;
    /* Optional, and set after ph_upload_begin. If there is no memory free to choose a family's key,
     * this is called, and may wait. The upload tries again for as long as it returns true. */
    bool (*await_memory)(void *user);
    void *user;
} ph_upload;

typedef struct {
    /* If no key has this name and a family of schemes does, the input chooses the key. */
    const char *circuit;
    ph_priority priority; /* A deadline raises it to high, or if it is in seconds to urgent. */
    /* Optional. A later request with the same key, circuit and input gets this request's job. */
    const char *idempotency_key;
    uint64_t announced_size; /* Zero if it is unknown. */
    bool has_no_deadline;    /* The caller knows this of an input that chooses its key. */
    /* Optional. Names the front end, in up to PH_ORIGIN_LENGTH characters, so that it can tell its
     * jobs from others. Each origin has its own idempotency keys. */
    const char *origin;
    /* If it is not zero, the job is cancelled once nobody has waited for it for so many seconds.
     * The time starts when its last wait ends, or at a restart, so the caller must begin a wait. A
     * repeat of the request with zero makes the job go on to its end. */
    double linger;
} ph_job_request;

/* For a request whose idempotency key is a digest of all of it: finds the job that it repeats, or
 * leaves the record's id empty. A job that another attempt could improve on is not found, and gives
 * up the idempotency key: one that was cancelled, that failed through no fault of its input, or
 * whose proof is under a key that has since been replaced. */
ph_status ph_find_repeated_job(ph_job_record *record, ph_jobs *jobs, const ph_job_request *request,
                               ph_error *error);

/* Makes every check that needs no input. Among its failures are PH_NOT_FOUND for the circuit,
 * PH_TOO_LARGE, PH_NO_SPACE for a full queue or disk, PH_OVER_BUDGET for a disk that is too small,
 * and PH_STOPPING. */
ph_status ph_upload_begin(ph_upload *upload, ph_jobs *jobs, const ph_job_request *request,
                          ph_error *error);

/* A failure closes the upload. */
ph_status ph_upload_append(ph_upload *upload, const void *bytes, size_t size, ph_error *error);

/* Checks the input, and makes it a job or finds the job that it repeats. It closes the upload. */
ph_status ph_upload_finish(ph_upload *upload, ph_error *error);

/* Deletes the input, unless a job has it. It does nothing to an upload that is not open. */
void ph_upload_close(ph_upload *upload);

#endif
