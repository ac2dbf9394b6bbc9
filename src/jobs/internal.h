/* What the files behind jobs/jobs.h and jobs/upload.h share. */
#ifndef PH_JOBS_INTERNAL_H
#define PH_JOBS_INTERNAL_H

#include "jobs/jobs.h"

#include <pthread.h>

typedef struct {
    char id[PH_ID_LENGTH + 1];
    bool must_run_alone; /* It was running at several crashes, and may have caused them. */
} ph_recovered_job;

/* The jobs of an earlier process that are yet to be resumed. */
typedef struct {
    ph_recovered_job *items;
    size_t count;
    size_t capacity;
    size_t cursor;             /* Where to look for the next job that must run alone. */
    const char *running_alone; /* An id, or null. */
    size_t next;               /* Where to look for the next of the other jobs. */
} ph_recovery;

/* The disk space that live jobs need in order to finish. */
typedef struct {
    json_t *by_id; /* In bytes. It is null if the store is in memory. */
    uint64_t sum;
    uint64_t largest;
    size_t largest_count; /* How many jobs need just that much. */
} ph_claims;

struct ph_jobs {
    ph_jobs_settings settings;
    const ph_host *host;
    ph_state *state;
    ph_runner *runner;
    ph_disk disk;        /* Its lock is taken after the one below. */
    atomic_uint uploads; /* Files that are being received, and hold disk space. */
    bool is_starting;    /* No input is open yet, and there is only one thread. */

    /* Only the thread that calls ph_jobs_maintain uses these two. */
    ph_recovery recovery;
    ph_runner *combiner;

    /* The lock guards the rest, and is never held in a call to a runner. */
    pthread_mutex_t lock;
    ph_store store;
    ph_tally tally;
    ph_tally *scheme_tallies; /* One for each of the host's schemes. */
    ph_history history;
    LIST_HEAD(, ph_job_wait) waits;
    /* For each lingering job that nobody waits for, by id: when to cancel it, on
     * ph_monotonic_seconds. */
    json_t *abandoned;
    LIST_HEAD(, ph_pending_combine) pending_combines;
    LIST_HEAD(, ph_unstored_failure) unstored_failures;
    LIST_HEAD(, ph_open_result) open_results;
    double expired_before; /* On ph_wall_seconds. Jobs that ended earlier are due for deletion. */
    ph_claims claims;
    double last_ended_at; /* On ph_monotonic_seconds. */
    json_t *unfetched;    /* A set of ids. It is null until the drain. */
    bool is_draining;
    bool interrupts_waits;
    bool is_store_failing;
    double store_failed_at;
};

/* jobs.c */

/* Takes the jobs as `user`. If the store cannot be read it says yes, so that nothing is deleted. */
bool ph_jobs_is_live(void *user, const char *id);

/* As ph_store_requeue, while no runner is attached. */
ph_status ph_jobs_requeue(ph_jobs *jobs, ph_requeue how, ph_error *error);

/* With the lock held: fails with PH_STOPPING during the drain. */
ph_status ph_jobs_check_not_draining(const ph_jobs *jobs, ph_error *error);

/* With the lock held: the tally of one of the host's schemes. */
ph_tally *ph_jobs_scheme_tally(const ph_jobs *jobs, const ph_scheme *scheme);

/* With the lock held: counts a live job that is new to this process. */
void ph_jobs_count_in(ph_jobs *jobs, const ph_job_record *record);

/* writing.c */

ph_status ph_jobs_open_store(ph_jobs *jobs, ph_error *error);

/* One transaction. It may be run again after it has failed. */
typedef ph_status ph_store_change(ph_store *store, void *user, ph_error *error);

/* With the lock held: makes a change that stores about so many bytes of results, and notes whether
 * the store works. If the disk is full, it frees part of the reserve and tries again. Every write
 * to the store goes through here. */
ph_status ph_jobs_write(ph_jobs *jobs, ph_store_change *change, void *user, uint64_t bytes,
                        ph_error *error);

/* With the lock held: records for the health check whether the store works, and logs a change. */
void ph_jobs_note_store(ph_jobs *jobs, ph_status status, const ph_error *error);

/* With the lock held: keeps a store that is in memory within the settings' `result_bytes`. */
void ph_jobs_trim(ph_jobs *jobs);

/* Deletes expired jobs, gives their space back, and tests a store that has failed. */
void ph_jobs_maintain_store(ph_jobs *jobs);

/* reading.c, all with the lock held. */

/* Closes the open results' handles, which are opened again at the next read. */
void ph_jobs_suspend_reads(ph_jobs *jobs);
/* Gives a time no later than `ended_before`, before which no open result's job ended. */
double ph_jobs_spare_open_results(const ph_jobs *jobs, double ended_before);
/* The id of the largest open result, or an empty text. */
const char *ph_jobs_largest_open_result(const ph_jobs *jobs);

/* room.c */

/* Fails with PH_STOPPING or PH_NO_SPACE if the queue or the descriptors have no place for a job of
 * this scheme now. The second is for a caller that holds the lock. */
ph_status ph_jobs_check_room(ph_jobs *jobs, const ph_scheme *scheme, ph_error *error);
ph_status ph_jobs_check_room_locked(ph_jobs *jobs, const ph_scheme *scheme, ph_error *error);

/* Whether descriptors are left for another job with no deadline, beside so many open inputs. */
bool ph_jobs_has_descriptors(const ph_jobs *jobs, uint64_t inputs);

ph_disk_margin ph_jobs_margin(const ph_jobs *jobs, const ph_scheme *scheme);

/* What a new job with a result of this size needs beside its input. */
ph_disk_need ph_jobs_disk_need(ph_jobs *jobs, ph_disk_margin margin, uint64_t result_bytes);

/* With the lock held: adds a new job's result to the reserve, or fails as ph_disk_grow does. */
ph_status ph_jobs_claim(ph_jobs *jobs, const ph_job_record *record, ph_error *error);
/* With the lock held: the same for a job that was accepted before, whether or not there is room. */
void ph_jobs_reclaim(ph_jobs *jobs, const char *id, uint64_t result_bytes);
void ph_jobs_drop_claim(ph_jobs *jobs, const char *id);

/* While starting: fills the reserve. If that leaves too little to finish any one job, it moves
 * inputs off the disk. */
void ph_jobs_restore_reserve(ph_jobs *jobs);

/* accept.c */

/* Finds the job of an earlier request with this idempotency key, or leaves the id empty. */
ph_status ph_jobs_find_request(ph_jobs *jobs, ph_job_record *earlier, const char *request_key,
                               ph_error *error);

/* Sets what the record says about its key and its statement. */
ph_status ph_record_plan(ph_job_record *record, const ph_key *key, const ph_statement *statement,
                         ph_error *error);

/* Stores a job whose input is in the state, and starts it. If another request with the same
 * idempotency key came first, it only finds that job. Otherwise `earlier` has no id. */
ph_status ph_jobs_accept(ph_jobs *jobs, ph_job_record *earlier, const ph_job_record *record,
                         ph_key *key, ph_statement *statement, ph_error *error);

/* Hands a stored job to the runner. If that fails, so does the job. */
void ph_jobs_dispatch(ph_jobs *jobs, const ph_job_record *record, ph_key *key,
                      ph_statement *statement, bool is_recovered);

/* events.c */

ph_runner_events ph_jobs_events(ph_jobs *jobs);

/* If the store cannot be written, the failure is kept for ph_jobs_retry_failures. */
void ph_jobs_fail(ph_jobs *jobs, const char *id, ph_status status, const ph_error *cause);
void ph_jobs_retry_failures(ph_jobs *jobs);
void ph_jobs_free_failures(ph_jobs *jobs);

/* Cancels the job if ph_jobs_is_overdue still says so once the lock is held. */
void ph_jobs_cancel_overdue(ph_jobs *jobs, const char *id);

/* lingering.c */

/* With the lock held: if the job lingers and nobody waits for it, its time starts again. */
void ph_jobs_note_waits(ph_jobs *jobs, const ph_job_record *record);

/* With the lock held: whether nobody has waited for the job for as long as it may linger. */
bool ph_jobs_is_overdue(const ph_jobs *jobs, const char *id);

/* A request with this `linger` has found the job of an earlier one. */
ph_status ph_jobs_join(ph_jobs *jobs, ph_job_record *record, double linger, ph_error *error);

void ph_jobs_cancel_abandoned(ph_jobs *jobs);

/* waits.c */

/* With the lock held. */
bool ph_jobs_is_awaited(const ph_jobs *jobs, const char *id);

/* With the lock held: the job has ended. */
void ph_jobs_wake_waits(ph_jobs *jobs, const char *id);

/* combining.c */

/* For a scheme whose `combine` is costly: keeps the key and the statement until the job ends. */
ph_status ph_jobs_expect_combine(ph_jobs *jobs, const ph_dispatch *dispatch, ph_error *error);
/* With the lock held: such a job has all its partitions, or has ended. */
void ph_jobs_flag_combine(ph_jobs *jobs, const char *id);
void ph_jobs_advance_combines(ph_jobs *jobs);
/* Call it after both runners have been destroyed. */
void ph_jobs_free_combines(ph_jobs *jobs);

/* recovery.c */

/* Before the runner is attached: lists the live jobs in the store, and deletes other inputs. */
ph_status ph_jobs_begin_recovery(ph_jobs *jobs, ph_error *error);
void ph_jobs_advance_recovery(ph_jobs *jobs);
/* The runner's event `change_key`. It takes the jobs as `user`. */
bool ph_jobs_change_key(void *user, const char *id, const ph_key *old, const ph_statement *parsed);

#endif
