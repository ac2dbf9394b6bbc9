#include "jobs/store.h"

#include "base/integer.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

#define SELECT_JOBS                                                                                \
    "SELECT id, circuit, scheme, fingerprint, partitions, kind, priority, state, is_unsatisfied,"  \
    " failure, accepted_at, interruptions, request_key, request_digest,"                           \
    " (SELECT sum(1 << part) FROM results WHERE job = id),"                                        \
    " queued, filling, loading, synthesising, proving FROM jobs "

enum {
    ID,
    CIRCUIT,
    SCHEME,
    FINGERPRINT,
    PARTITIONS,
    KIND,
    PRIORITY,
    STATE,
    IS_UNSATISFIED,
    FAILURE,
    ACCEPTED_AT,
    INTERRUPTIONS,
    REQUEST_KEY,
    REQUEST_DIGEST,
    PROVED,
    FIRST_TIME,
};

#define COPY_COLUMN(field, row, column)                                                            \
    snprintf((field), sizeof(field), "%s", ph_sql_text((row), (column)))

static ph_status fail_damaged(ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT, "the job store is damaged");
}

static ph_status read_record(void *out, sqlite3_stmt *row, ph_error *error)
{
    ph_job_record *record = out;
    COPY_COLUMN(record->id, row, ID);
    COPY_COLUMN(record->circuit, row, CIRCUIT);
    COPY_COLUMN(record->fingerprint, row, FINGERPRINT);
    COPY_COLUMN(record->failure.message, row, FAILURE);
    COPY_COLUMN(record->request_key, row, REQUEST_KEY);
    COPY_COLUMN(record->request_digest, row, REQUEST_DIGEST);
    record->scheme = ph_find_scheme(ph_sql_text(row, SCHEME));
    record->partitions = (unsigned)sqlite3_column_int(row, PARTITIONS);
    record->kind = ph_find_name(PH_INPUT_KIND_NAMES, PH_INPUT_KIND_COUNT, ph_sql_text(row, KIND));
    record->priority =
        ph_find_name(PH_PRIORITY_NAMES, PH_PRIORITY_COUNT, ph_sql_text(row, PRIORITY));
    record->state = ph_find_name(PH_JOB_STATE_NAMES, PH_JOB_STATE_COUNT, ph_sql_text(row, STATE));
    record->is_unsatisfied = sqlite3_column_int(row, IS_UNSATISFIED);
    record->accepted_at = sqlite3_column_double(row, ACCEPTED_AT);
    record->interruptions = (unsigned)sqlite3_column_int(row, INTERRUPTIONS);
    for (int stage = 0; stage < PH_STAGE_COUNT; stage++)
        record->times.in[stage] = sqlite3_column_double(row, FIRST_TIME + stage);
    if (!ph_is_id(record->id) || !record->scheme || record->partitions < 1 ||
        record->partitions > PH_MOST_PARTITIONS || record->kind == PH_INPUT_KIND_COUNT ||
        record->priority == PH_PRIORITY_COUNT || record->state == PH_JOB_STATE_COUNT)
        return fail_damaged(error);
    const uint64_t proved = (uint64_t)sqlite3_column_int64(row, PROVED);
    record->missing = (uint32_t)((ph_power_of_two(record->partitions) - 1) & ~proved);
    return PH_OK;
}

ph_status ph_store_insert(ph_store *store, const ph_job_record *record, ph_error *error)
{
    return ph_sql_run(
        store->database,
        "INSERT INTO jobs (id, circuit, scheme, fingerprint, partitions, kind, priority, state,"
        " accepted_at, request_key, request_digest)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, 'queued', ?, nullif(?, ''), ?)",
        PH_SQL_VALUES(
            PH_SQL_TEXT(record->id), PH_SQL_TEXT(record->circuit),
            PH_SQL_TEXT(record->scheme->name), PH_SQL_TEXT(record->fingerprint),
            PH_SQL_INTEGER(record->partitions), PH_SQL_TEXT(PH_INPUT_KIND_NAMES[record->kind]),
            PH_SQL_TEXT(PH_PRIORITY_NAMES[record->priority]), PH_SQL_REAL(record->accepted_at),
            PH_SQL_TEXT(record->request_key), PH_SQL_TEXT(record->request_digest)),
        error);
}

ph_status ph_store_find(ph_store *store, ph_job_record *record, const char *id, ph_error *error)
{
    *record = (ph_job_record){0};
    return ph_sql_query(store->database, SELECT_JOBS "WHERE id = ?", PH_SQL_VALUES(PH_SQL_TEXT(id)),
                        read_record, record, error);
}

ph_status ph_store_find_request(ph_store *store, ph_job_record *record, const char *request_key,
                                ph_error *error)
{
    *record = (ph_job_record){0};
    return ph_sql_query(store->database, SELECT_JOBS "WHERE request_key = ?",
                        PH_SQL_VALUES(PH_SQL_TEXT(request_key)), read_record, record, error);
}

static ph_status update_row(ph_store *store, const ph_job_record *record, ph_error *error)
{
    const double *times = record->times.in;
    const double ended_at = ph_record_is_live(record) ? 0 : ph_wall_seconds();
    return ph_sql_run(
        store->database,
        "UPDATE jobs SET state = ?, is_unsatisfied = ?, failure = ?, ended_at = nullif(?, 0),"
        " interruptions = ?, queued = ?, filling = ?, loading = ?, synthesising = ?, proving = ?"
        " WHERE id = ?",
        PH_SQL_VALUES(PH_SQL_TEXT(PH_JOB_STATE_NAMES[record->state]),
                      PH_SQL_INTEGER(record->is_unsatisfied), PH_SQL_TEXT(record->failure.message),
                      PH_SQL_REAL(ended_at), PH_SQL_INTEGER(record->interruptions),
                      PH_SQL_REAL(times[PH_QUEUED]), PH_SQL_REAL(times[PH_FILLING]),
                      PH_SQL_REAL(times[PH_LOADING]), PH_SQL_REAL(times[PH_SYNTHESIZING]),
                      PH_SQL_REAL(times[PH_PROVING]), PH_SQL_TEXT(record->id)),
        error);
}

ph_status ph_store_update(ph_store *store, const ph_job_record *record, unsigned partition,
                          const ph_proved *proved, ph_error *error)
{
    PH_TRY(ph_sql_script(store->database, "BEGIN IMMEDIATE", error));
    ph_status status = update_row(store, record, error);
    if (status == PH_OK && proved)
        status = ph_sql_run(store->database, "INSERT INTO results VALUES (?, ?, ?, ?)",
                            PH_SQL_VALUES(PH_SQL_TEXT(record->id), PH_SQL_INTEGER(partition),
                                          PH_SQL_BLOB(proved->proof, proved->proof_size),
                                          PH_SQL_TEXT(proved->public_json)),
                            error);
    return ph_sql_conclude(store->database, status, error);
}

ph_status ph_store_change_key(ph_store *store, const ph_job_record *record, ph_error *error)
{
    PH_TRY(ph_sql_run(store->database, "DELETE FROM results WHERE job = ?",
                      PH_SQL_VALUES(PH_SQL_TEXT(record->id)), error));
    return ph_sql_run(store->database,
                      "UPDATE jobs SET fingerprint = ?, partitions = ? WHERE id = ?",
                      PH_SQL_VALUES(PH_SQL_TEXT(record->fingerprint),
                                    PH_SQL_INTEGER(record->partitions), PH_SQL_TEXT(record->id)),
                      error);
}

static ph_status read_part(void *out, sqlite3_stmt *row, ph_error *error)
{
    const int partition = sqlite3_column_int(row, 0);
    const void *proof = sqlite3_column_blob(row, 1);
    if (partition < 0 || partition >= PH_MOST_PARTITIONS || !proof)
        return fail_damaged(error);
    ph_proved *part = (ph_proved *)out + partition;
    part->proof_size = (size_t)sqlite3_column_bytes(row, 1);
    part->proof = calloc(part->proof_size + 1, 1);
    part->public_json = strdup(ph_sql_text(row, 2));
    if (!part->proof || !part->public_json)
        return ph_fail_memory(error);
    memcpy(part->proof, proof, part->proof_size);
    return PH_OK;
}

ph_status ph_store_read_parts(ph_store *store, ph_proved parts[PH_MOST_PARTITIONS],
                              const ph_job_record *record, ph_error *error)
{
    if (record->missing)
        return fail_damaged(error);
    return ph_sql_query(store->database, "SELECT part, proof, public FROM results WHERE job = ?",
                        PH_SQL_VALUES(PH_SQL_TEXT(record->id)), read_part, parts, error);
}

typedef struct {
    ph_record_visitor *visit;
    void *user;
} visitor;

static ph_status visit_row(void *out, sqlite3_stmt *row, ph_error *error)
{
    const visitor *guest = out;
    ph_job_record record;
    PH_TRY(read_record(&record, row, error));
    return guest->visit(guest->user, &record, error);
}

ph_status ph_store_visit_live(ph_store *store, size_t most, ph_record_visitor *visit, void *user,
                              ph_error *error)
{
    return ph_sql_query(store->database,
                        SELECT_JOBS "WHERE ended_at IS NULL ORDER BY number LIMIT ?",
                        PH_SQL_VALUES(PH_SQL_INTEGER(ph_min(most, INT64_MAX))), visit_row,
                        &(visitor){visit, user}, error);
}

ph_status ph_store_requeue(ph_store *store, bool was_interrupted, ph_error *error)
{
    return ph_sql_run(store->database,
                      "UPDATE jobs SET state = 'queued', interruptions = interruptions + ?"
                      " WHERE ended_at IS NULL AND state = 'running'",
                      PH_SQL_VALUES(PH_SQL_INTEGER(was_interrupted)), error);
}

/* Looking first spares an idle service a write lock several times a second. Deleting a few at a
 * time keeps a large backlog from holding up the jobs. */
ph_status ph_store_expire(ph_store *store, double ended_before, ph_error *error)
{
    const ph_sql_value *values = PH_SQL_VALUES(PH_SQL_REAL(ended_before));
    int64_t is_due = 0;
    PH_TRY(ph_sql_query(store->database, "SELECT EXISTS (SELECT 1 FROM jobs WHERE ended_at < ?)",
                        values, ph_sql_read_integer, &is_due, error));
    if (!is_due)
        return PH_OK;
    return ph_sql_run(store->database,
                      "DELETE FROM jobs WHERE number IN"
                      " (SELECT number FROM jobs WHERE ended_at < ? LIMIT 2000)",
                      values, error);
}

ph_status ph_store_trim(ph_store *store, uint64_t most_bytes, ph_error *error)
{
    do {
        int64_t used = 0;
        PH_TRY(ph_sql_query(store->database,
                            "SELECT (page_count - freelist_count) * page_size"
                            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                            NULL, ph_sql_read_integer, &used, error));
        if ((uint64_t)used <= most_bytes)
            break;
        PH_TRY(ph_sql_run(store->database,
                          "DELETE FROM jobs WHERE number = (SELECT number FROM jobs WHERE"
                          " ended_at < (SELECT max(ended_at) FROM jobs) ORDER BY ended_at LIMIT 1)",
                          NULL, error));
    } while (sqlite3_changes(store->database) > 0);
    return PH_OK;
}
