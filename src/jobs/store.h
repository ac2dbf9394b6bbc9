/* Jobs and their results, in SQLite. A change is on the disk when its call returns.
 * One thread at a time may use a store. */
#ifndef PH_JOBS_STORE_H
#define PH_JOBS_STORE_H

#include "jobs/record.h"
#include "jobs/sql.h"

typedef struct {
    sqlite3 *database;
    char name[PH_ID_LENGTH + 1]; /* Random, and as old as the store. */
} ph_store;

typedef ph_status ph_record_visitor(void *user, const ph_job_record *record, ph_error *error);

/* In memory if `path` is null. Refuses a newer format. Close the store even if this fails. */
ph_status ph_store_open(ph_store *store, const char *path, ph_error *error);
void ph_store_close(ph_store *store);

/* Stamps the store with its format. Doing so again shows whether it can be written. */
ph_status ph_store_touch(ph_store *store, ph_error *error);

ph_status ph_store_insert(ph_store *store, const ph_job_record *record, ph_error *error);

/* These leave the record's id empty if there is no such job. */
ph_status ph_store_find(ph_store *store, ph_job_record *record, const char *id, ph_error *error);
ph_status ph_store_find_request(ph_store *store, ph_job_record *record, const char *request_key,
                                ph_error *error);

/* Saves the state, the failure, the times and the interruptions, and with them one partition's
 * result unless `proved` is null. */
ph_status ph_store_update(ph_store *store, const ph_job_record *record, unsigned partition,
                          const ph_proved *proved, ph_error *error);

/* Saves what the record says about its key, and drops the results made with the old one. */
ph_status ph_store_change_key(ph_store *store, const ph_job_record *record, ph_error *error);

/* Fills zeroed `parts` for a job that is done. Free each even if this fails. */
ph_status ph_store_read_parts(ph_store *store, ph_proved parts[PH_MOST_PARTITIONS],
                              const ph_job_record *record, ph_error *error);

/* Visits up to `most` live jobs, oldest first. The visitor may not use the store. */
ph_status ph_store_visit_live(ph_store *store, size_t most, ph_record_visitor *visit, void *user,
                              ph_error *error);

/* Puts running jobs back in the queue. */
ph_status ph_store_requeue(ph_store *store, bool was_interrupted, ph_error *error);

/* Forgets jobs that ended before this time. */
ph_status ph_store_expire(ph_store *store, double ended_before, ph_error *error);

/* Forgets the jobs that ended longest ago, but never the last, until the store is this small. */
ph_status ph_store_trim(ph_store *store, uint64_t most_bytes, ph_error *error);

#endif
