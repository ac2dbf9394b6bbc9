/* Jobs and their results, in SQLite. Outside a transaction, a change is on the disk when its call
 * returns. One thread at a time may use a store. Damage is reported as PH_IO_ERROR, and a
 * full disk as PH_NO_SPACE. It may not move while it is open. */
#ifndef PH_JOBS_STORE_H
#define PH_JOBS_STORE_H

#include "jobs/record.h"
#include "jobs/sql.h"

/* How long a write waits for another process, such as an operator's, that is using the file. */
enum { PH_STORE_BUSY_MILLISECONDS = 2000 };

typedef struct {
    sqlite3 *database;
    const ph_scheme *const *schemes;
    char name[PH_ID_LENGTH + 1]; /* It is random, and was chosen when the store was created. */
    int log_pages;               /* In the write-ahead log, and perhaps not yet in the database. */
} ph_store;

/* store_format.c */

/* The store is in memory if `path` is null. An older format is migrated, and a newer one refused.
 * It borrows the list of schemes, which ends with null. */
ph_status ph_store_open(ph_store *store, const char *path, const ph_scheme *const *schemes,
                        ph_error *error);
void ph_store_close(ph_store *store);

/* Writes the format's version. Writing it again is a way to test that the store can be written. */
ph_status ph_store_touch(ph_store *store, ph_error *error);

ph_status ph_store_fail_damaged(ph_error *error);

/* store_space.c. SQLite's own checkpoints are off, because it would not report their failure. */

void ph_store_watch_log(ph_store *store);
bool ph_store_has_long_log(const ph_store *store);

/* Copies the write-ahead log into the database. A log that is unusually long is always truncated.
 * It does not wait for another process that is reading the store. */
ph_status ph_store_checkpoint(ph_store *store, bool must_truncate, ph_error *error);

/* Whether ph_store_shrink is worth calling. */
ph_status ph_store_can_shrink(ph_store *store, bool *can_shrink, ph_error *error);
/* Gives some of the space of deleted jobs back to the file system, at the next checkpoint. */
ph_status ph_store_shrink(ph_store *store, ph_error *error);

/* Deletes the jobs that ended longest ago, until the store is this small. It keeps the latest, and
 * the one with the id `spared`. */
ph_status ph_store_trim(ph_store *store, uint64_t most_bytes, const char *spared, ph_error *error);

/* store.c */

ph_status ph_store_insert(ph_store *store, const ph_job_record *record, ph_error *error);

/* These leave the record's id empty if there is no such job. */
ph_status ph_store_find(ph_store *store, ph_job_record *record, const char *id, ph_error *error);
ph_status ph_store_find_request(ph_store *store, ph_job_record *record, const char *request_key,
                                ph_error *error);

/* Frees the job's idempotency key for another job. */
ph_status ph_store_forget_request(ph_store *store, const char *id, ph_error *error);

ph_status ph_store_clear_linger(ph_store *store, const char *id, ph_error *error);

/* Saves the state, the failure, the times, and the counts of results and crashes. */
ph_status ph_store_update(ph_store *store, const ph_job_record *record, ph_error *error);

/* Saves the fingerprint and the number of partitions, and deletes the job's results. */
ph_status ph_store_change_key(ph_store *store, const ph_job_record *record, ph_error *error);

typedef ph_status ph_record_visitor(void *user, const ph_job_record *record, ph_error *error);

/* Visits up to `most` live jobs, oldest first. The visitor may not use the store. */
ph_status ph_store_visit_live(ph_store *store, size_t most, ph_record_visitor *visit, void *user,
                              ph_error *error);

typedef struct {
    bool is_proving_remote; /* Skip jobs whose partitions were still being proved elsewhere. */
    bool has_crashed;       /* Count a crash against each job. */
} ph_requeue;

/* Puts the jobs that were running in this store's last process back in the queue. */
ph_status ph_store_requeue(ph_store *store, ph_requeue how, ph_error *error);

ph_status ph_store_has_expired(ph_store *store, bool *has_expired, double ended_before,
                               ph_error *error);

/* Deletes a limited number of the jobs that ended before this time, so that a large backlog neither
 * holds up other jobs nor needs much disk space. */
ph_status ph_store_expire(ph_store *store, double ended_before, ph_error *error);

/* store_results.c. A part is one partition's result. A job that is done has no parts, only the
 * result that they were combined into. */

ph_status ph_store_add_part(ph_store *store, const char *id, unsigned partition,
                            const ph_result *part, ph_error *error);
ph_status ph_store_lacks_part(ph_store *store, bool *is_lacking, const char *id, unsigned partition,
                              ph_error *error);

/* Sets is_proved[k] for each partition k that has a part, and leaves the others as they are. */
ph_status ph_store_list_proved(ph_store *store, bool *is_proved, unsigned partitions,
                               const char *id, ph_error *error);

/* Reads all of a job's parts into a new array, for ph_results_free. */
ph_status ph_store_read_parts(ph_store *store, ph_result **parts, const ph_job_record *record,
                              ph_error *error);

/* The next two must run within a transaction. This one replaces the job's parts with `result`. */
ph_status ph_store_set_result(ph_store *store, const char *id, const ph_result *result,
                              ph_error *error);

/* Replaces the parts with what the scheme's quick `combine` makes of them. If that step fails, the
 * call still succeeds, and `combined` and `error` say why. */
ph_status ph_store_combine_parts(ph_store *store, ph_status *combined, const ph_job_record *record,
                                 ph_error *error);

/* Gives the proof of a job that is done, to free(), with a zero byte after it. */
ph_status ph_store_read_proof(ph_store *store, uint8_t **proof, size_t *size, const char *id,
                              ph_error *error);

/* Opens the public inputs of a job that is done. Close the handle before the next write, because it
 * prevents checkpoints. */
ph_status ph_store_open_public(ph_store *store, sqlite3_blob **text, const char *id,
                               ph_error *error);

#endif
