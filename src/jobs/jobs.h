/* The life of a job, from its acceptance until its result expires. It knows no protocol. A front
 * end submits jobs through jobs/upload.h. Any thread may call these functions, except where one
 * says otherwise. */
#ifndef PH_JOBS_JOBS_H
#define PH_JOBS_JOBS_H

#include "jobs/disk.h"
#include "jobs/history.h"
#include "jobs/host.h"
#include "jobs/runner.h"
#include "jobs/state.h"
#include "jobs/store.h"

#include <sys/queue.h>

typedef struct ph_jobs ph_jobs;

/* How many jobs with a deadline in minutes may be queued or running, and likewise in seconds. */
enum { PH_PLACES_PER_DEADLINE = 128 };

typedef struct {
    unsigned max_queue; /* Jobs with no deadline that may be queued or running. */
    uint64_t max_input; /* In bytes. */
    double result_lifetime;
    uint64_t result_bytes; /* The oldest results go once the store is larger. Zero for no limit. */
    uint64_t descriptors;  /* For live jobs' inputs, and the keys in use. Zero for no limit. */
    bool needs_tmpdir;     /* A front end spools requests there, even if there is a state folder. */
} ph_jobs_settings;

/* Opens the store, attaches the runner, and resumes the jobs that an earlier process left. It takes
 * over the runner, whatever the outcome, and borrows the host and the state. */
ph_status ph_jobs_create(ph_jobs **out, const ph_jobs_settings *settings, const ph_host *host,
                         ph_state *state, ph_runner *runner, ph_error *error);
/* Jobs that are still live stay in the store. Accepts null. */
void ph_jobs_destroy(ph_jobs *jobs);

/* Expires results, frees disk space, resumes recovered jobs, cancels abandoned ones, and starts
 * costly combining steps. The thread that created the jobs calls it several times a second. */
void ph_jobs_maintain(ph_jobs *jobs);

/* Leaves the record's id empty if there is no such job. */
ph_status ph_jobs_find(ph_jobs *jobs, ph_job_record *record, const char *id, ph_error *error);

/* A job's result. The public inputs may be large, so they stay in the store and are read in pieces.
 * It is all zero when closed, and may not move while it is open. */
typedef struct ph_open_result {
    uint8_t *proof;
    size_t proof_size;
    uint64_t public_size;

    ph_jobs *jobs;
    LIST_ENTRY(ph_open_result) link;
    char id[PH_ID_LENGTH + 1];
    double kept_from; /* Jobs that ended at this time or later do not expire while it is open. */
    sqlite3_blob *handle;
} ph_open_result;

/* If the job is done, this opens `result`, and otherwise leaves it closed. PH_NOT_FOUND means that
 * there is no such job. */
ph_status ph_jobs_fetch(ph_jobs *jobs, ph_job_record *record, ph_open_result *result,
                        const char *id, ph_error *error);
/* Reads some of the public inputs' JSON. It fails if the result was deleted to free memory. */
ph_status ph_result_read_public(ph_open_result *result, void *out, uint64_t offset, size_t size,
                                ph_error *error);
/* Accepts one that is closed. */
void ph_result_close(ph_open_result *result);

/* Does nothing if the job has ended or does not exist. */
ph_status ph_jobs_cancel(ph_jobs *jobs, const char *id, ph_error *error);

/* A wait for a job to end. The caller sets the first three fields, and may wait for other things
 * at the same time, such as its client hanging up. */
typedef struct ph_job_wait {
    const char *id;
    /* Called at most once, from any thread, when the job is not live or the service is stopping. It
     * must be quick, and may not call these functions. */
    void (*wake)(void *user);
    void *user;

    LIST_ENTRY(ph_job_wait) link;
    bool is_woken;
    bool is_interrupted;
} ph_job_wait;

/* If it succeeds, the wait may not move until ph_jobs_end_wait. `wake` may be called at once. */
ph_status ph_jobs_begin_wait(ph_jobs *jobs, ph_job_wait *wait, ph_error *error);
/* Fails with PH_STOPPING if the wait was woken while its job was still live. */
ph_status ph_jobs_end_wait(ph_jobs *jobs, ph_job_wait *wait, ph_error *error);
size_t ph_jobs_count_waits(ph_jobs *jobs);
/* Wakes every wait, now and from now on. */
void ph_jobs_interrupt_waits(ph_jobs *jobs);

/* As ph_store_visit_live. The visitor may not call these functions. */
ph_status ph_jobs_visit_live(ph_jobs *jobs, size_t most, ph_record_visitor *visit, void *user,
                             ph_error *error);

ph_tally ph_jobs_tally(ph_jobs *jobs);
/* Of the jobs of one of the host's schemes. */
ph_tally ph_jobs_tally_scheme(ph_jobs *jobs, const ph_scheme *scheme);
/* A copy to free(), or null if memory ran out. */
ph_history *ph_jobs_copy_history(ph_jobs *jobs);
const ph_jobs_settings *ph_jobs_settings_of(const ph_jobs *jobs);
bool ph_jobs_run_remotely(const ph_jobs *jobs);

/* For a front end that spools a request to a temporary file: allocates the file's space, as
 * ph_disk_allocate does. If that succeeds, call the second function once the file is closed. */
ph_status ph_jobs_begin_spool(ph_jobs *jobs, int file, uint64_t size, ph_disk_margin margin,
                              ph_error *error);
void ph_jobs_end_spool(ph_jobs *jobs);

/* Fails with PH_STOPPING while draining. It fails with PH_IO_ERROR while the store or the runner
 * cannot do its work, or no job could be taken for lack of disk space or descriptors. It passes if
 * jobs that are under way will free the space. */
ph_status ph_jobs_check_health(ph_jobs *jobs, ph_error *error);

/* Fails as ph_jobs_check_health does, and also while there is no key or no worker that can prove.
 * The message names no host and no path. */
ph_status ph_jobs_check_readiness(ph_jobs *jobs, ph_error *error);

/* Fails only if restarting the process would help. It waits for no disk and no network. */
ph_status ph_jobs_check_liveness(ph_jobs *jobs, ph_error *error);

/* As the runner's `check_workers` and `list_workers`. Outside a farm, the check passes and the list
 * is empty. */
ph_status ph_jobs_check_workers(ph_jobs *jobs, ph_error *error);
json_t *ph_jobs_list_workers(ph_jobs *jobs);

/* From now on, new jobs are refused. */
void ph_jobs_drain(ph_jobs *jobs);

/* Whether some job that ended during the drain has not been fetched. */
bool ph_jobs_has_unfetched(ph_jobs *jobs);

#endif
