/* The life of a job, from its acceptance until its result expires. Any thread may call these. */
#ifndef PH_JOBS_JOBS_H
#define PH_JOBS_JOBS_H

#include "jobs/host.h"
#include "jobs/problem.h"
#include "jobs/state.h"
#include "jobs/store.h"
#include "jobs/tally.h"

typedef struct ph_jobs ph_jobs;

/* Opens the store, starts the runner, and resumes what an earlier process left. Destroy the jobs
 * even if this fails. */
ph_status ph_jobs_create(ph_jobs **out, const ph_host *host, const ph_state *state,
                         ph_error *error);
/* Jobs that are still live stay in the store. Accepts null. */
void ph_jobs_destroy(ph_jobs *jobs);

/* Expires results, and resumes jobs that were held back. One thread calls it, every so often. */
void ph_jobs_tend(ph_jobs *jobs);

/* Whether ph_jobs_accept would take a new job just now. */
ph_problem ph_jobs_check_room(ph_jobs *jobs, ph_error *error);

/* Finds the job of an earlier request with this Idempotency-Key, or leaves the id empty. */
ph_problem ph_jobs_find_request(ph_jobs *jobs, ph_job_record *earlier, const char *request_key,
                                ph_error *error);

/* Stores a job whose input is in the state, and starts it. If another request with the same
 * Idempotency-Key came first, it only finds that one's job; otherwise `earlier` has no id. */
ph_problem ph_jobs_accept(ph_jobs *jobs, ph_job_record *earlier, const ph_job_record *record,
                          ph_key *key, int input, ph_error *error);

/* A job that has ended, or does not exist, stays as it is. */
ph_problem ph_jobs_cancel(ph_jobs *jobs, const char *id, ph_error *error);

/* Waits until the job is not live. `is_gone` is set if the socket's peer hung up first. */
ph_problem ph_jobs_await(ph_jobs *jobs, bool *is_gone, const char *id, int socket, ph_error *error);

ph_problem ph_jobs_present(ph_jobs *jobs, json_t **document, const char *id, ph_error *error);

/* As ph_store_visit_live. The visitor may not call any of these. */
ph_status ph_jobs_visit_live(ph_jobs *jobs, size_t most, ph_record_visitor *visit, void *user,
                             ph_error *error);

ph_tally ph_jobs_tally(ph_jobs *jobs);

/* Fails while draining, and while the store or the runner cannot do its work. */
ph_problem ph_jobs_check_health(ph_jobs *jobs, ph_error *error);

/* From now on, new jobs are refused. */
void ph_jobs_drain(ph_jobs *jobs);

/* Whether some job that ended during the drain has not been fetched. */
bool ph_jobs_has_unclaimed(ph_jobs *jobs);

/* From now on, ph_jobs_await does not wait. */
void ph_jobs_dismiss_waiters(ph_jobs *jobs);

#endif
