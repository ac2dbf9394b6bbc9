/* A request's body, on its way to becoming a job. It streams to a file, so memory stays flat. */
#ifndef PH_JOBS_UPLOAD_H
#define PH_JOBS_UPLOAD_H

#include "jobs/jobs.h"

#include <sodium.h>

/* Start from the first three fields. */
typedef struct {
    const ph_host *host;
    const ph_state *state;
    ph_jobs *jobs;

    ph_job_record record; /* After ph_upload_finish, its id is the job's. */
    int file;
    bool has_file;
    bool is_accepted;
    uint64_t size;
    crypto_generichash_state digest;
} ph_upload;

/* Makes every refusal that needs no body. `idempotency_key` may be null, and `announced_size` is
 * zero if unknown. Close the upload even if this fails. */
ph_problem ph_upload_begin(ph_upload *upload, const char *circuit, ph_priority priority,
                           const char *idempotency_key, uint64_t announced_size, ph_error *error);

ph_problem ph_upload_append(ph_upload *upload, const void *bytes, size_t size, ph_error *error);

/* Checks the body, and makes it a job or finds the job that it repeats. */
ph_problem ph_upload_finish(ph_upload *upload, ph_error *error);

/* Deletes the body, unless a job has it. It may be called again. */
void ph_upload_close(ph_upload *upload);

/* ph_keyring_find, for a request. */
ph_problem ph_find_circuit(ph_key **key, const ph_host *host, const char *name, ph_error *error);

#endif
