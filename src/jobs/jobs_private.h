/* What jobs.c, job_events.c and recovery.c share. */
#ifndef PH_JOBS_JOBS_PRIVATE_H
#define PH_JOBS_JOBS_PRIVATE_H

#include "jobs/jobs.h"
#include "jobs/runner.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct ph_waiter {
    LIST_ENTRY(ph_waiter) link;
    const char *id;
    int bell; /* An eventfd. */
} ph_waiter;

typedef struct {
    char id[PH_ID_LENGTH + 1];
    bool is_suspect;
} ph_leftover;

/* The jobs of an earlier process that are yet to be resumed. */
typedef struct {
    ph_leftover *items;
    size_t count;
    size_t capacity;
    size_t cursor;             /* No suspect before it is still waiting. */
    const char *running_alone; /* The id of a suspect, or null. */
} ph_leftovers;

struct ph_jobs {
    const ph_host *host;
    const ph_state *state;
    uint64_t result_bytes;  /* Zero for no limit. */
    ph_leftovers leftovers; /* Only for the thread that tends. */

    /* It guards the rest, and is never held in a call to the runner. */
    pthread_mutex_t lock;
    ph_runner *runner;
    ph_store store;
    ph_tally tally;
    LIST_HEAD(, ph_waiter) waiters;
    json_t *unclaimed; /* A set of ids. Null until the drain. */
    bool is_draining;
    bool is_dismissing;
    bool is_store_failing;
    double store_failed_at;
};

ph_runner_events ph_jobs_events(ph_jobs *jobs);

bool ph_jobs_is_live(void *jobs, const char *id);

/* Says whether the store could take the news. */
bool ph_jobs_fail(ph_jobs *jobs, const char *id, const char *message);

/* Hands the missing partitions to the runner. If it refuses them, the job fails. */
void ph_jobs_dispatch(ph_jobs *jobs, const ph_job_record *record, ph_key *key, int input,
                      bool is_recovered);

/* With the lock held: keeps the outcome of using the store for /healthz, and logs when it changes.
 */
void ph_jobs_note_store(ph_jobs *jobs, ph_status status, const ph_error *error);

/* Before the runner exists: counts the jobs of an earlier process, and sweeps up after it. */
ph_status ph_jobs_find_leftovers(ph_jobs *jobs, ph_error *error);
void ph_jobs_resume_leftovers(ph_jobs *jobs);

#endif
