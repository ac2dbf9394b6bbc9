/* An input on its way to becoming a job. It streams to a file, so memory does not grow with it. */
#ifndef PH_JOBS_UPLOAD_H
#define PH_JOBS_UPLOAD_H

#include "jobs/jobs.h"

#include <sodium.h>

/* All zero before ph_upload_begin. */
typedef struct {
    ph_jobs *jobs;
    ph_job_record record;    /* After ph_upload_finish, its id is the job's. */
    const ph_scheme *family; /* Null unless the input chooses the key. */
    int file;
    bool is_open;
    bool is_accepted;
    uint64_t size;
    crypto_generichash_state digest;
} ph_upload;

typedef struct {
    /* If no key has this name and a family of schemes does, the input chooses the key. */
    const char *circuit;
    ph_priority priority;
    /* Optional. A later request with the same key, circuit and input gets this request's job. */
    const char *idempotency_key;
    uint64_t announced_size; /* Zero if it is unknown. */
} ph_job_request;

/* Makes every check that needs no input. Among its failures are PH_NOT_FOUND for the circuit,
 * PH_TOO_LARGE, PH_NO_SPACE for a full queue, and PH_STOPPING. */
ph_status ph_upload_begin(ph_upload *upload, ph_jobs *jobs, const ph_job_request *request,
                          ph_error *error);

/* A failure closes the upload. */
ph_status ph_upload_append(ph_upload *upload, const void *bytes, size_t size, ph_error *error);

/* Checks the input, and makes it a job or finds the job that it repeats. It closes the upload. */
ph_status ph_upload_finish(ph_upload *upload, ph_error *error);

/* Deletes the input, unless a job has it. It does nothing to an upload that is not open. */
void ph_upload_close(ph_upload *upload);

#endif
