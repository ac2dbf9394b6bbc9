#include "jobs/store.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/names.h"

#include <stdio.h>

#define SELECT_JOBS                                                                                \
    "SELECT id, circuit, scheme, fingerprint, partitions, kind, priority, state, is_unsatisfied,"  \
    " failure, accepted_at, interruptions, request_key, request_digest, proved, fault,"            \
    " origin, linger, ended_at, queued, filling, loading, synthesising, proving FROM jobs "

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
    FAULT,
    ORIGIN,
    LINGER,
    ENDED_AT,
    FIRST_TIME,
};

#define COPY_COLUMN(field, row, column)                                                            \
    snprintf((field), sizeof(field), "%s", ph_sql_text((row), (column)))

typedef struct {
    const ph_store *store;
    ph_job_record *record;    /* Each row is read into this. */
    ph_record_visitor *visit; /* Optional. */
    void *user;
} record_reader;

static ph_status read_record(void *out, sqlite3_stmt *row, ph_error *error)
{
    const record_reader *reader = out;
    ph_job_record *record = reader->record;
    COPY_COLUMN(record->id, row, ID);
    COPY_COLUMN(record->circuit, row, CIRCUIT);
    COPY_COLUMN(record->fingerprint, row, FINGERPRINT);
    COPY_COLUMN(record->kind, row, KIND);
    COPY_COLUMN(record->failure.message, row, FAILURE);
    COPY_COLUMN(record->request_key, row, REQUEST_KEY);
    COPY_COLUMN(record->request_digest, row, REQUEST_DIGEST);
    COPY_COLUMN(record->origin, row, ORIGIN);
    record->scheme = ph_scheme_named(reader->store->schemes, ph_sql_text(row, SCHEME));
    record->partitions = (unsigned)sqlite3_column_int(row, PARTITIONS);
    record->proved = (unsigned)sqlite3_column_int(row, PROVED);
    record->fault = ph_find_name(PH_FAULT_NAMES, PH_FAULT_COUNT, ph_sql_text(row, FAULT));
    record->priority =
        ph_find_name(PH_PRIORITY_NAMES, PH_PRIORITY_COUNT, ph_sql_text(row, PRIORITY));
    record->state = ph_find_name(PH_JOB_STATE_NAMES, PH_JOB_STATE_COUNT, ph_sql_text(row, STATE));
    record->is_unsatisfied = sqlite3_column_int(row, IS_UNSATISFIED);
    record->accepted_at = sqlite3_column_double(row, ACCEPTED_AT);
    record->ended_at = sqlite3_column_double(row, ENDED_AT);
    record->linger = sqlite3_column_double(row, LINGER);
    record->crashes = (unsigned)sqlite3_column_int(row, INTERRUPTIONS);
    for (int stage = 0; stage < PH_STAGE_COUNT; stage++)
        record->times.in[stage] = sqlite3_column_double(row, FIRST_TIME + stage);
    if (!ph_is_id(record->id) || !record->scheme || record->partitions < 1 ||
        record->partitions > PH_MOST_PARTITIONS || record->proved > record->partitions ||
        record->fault == PH_FAULT_COUNT || record->priority == PH_PRIORITY_COUNT ||
        record->state == PH_JOB_STATE_COUNT)
        return ph_store_fail_damaged(error);
    return reader->visit ? reader->visit(reader->user, record, error) : PH_OK;
}

ph_status ph_store_insert(ph_store *store, const ph_job_record *record, ph_error *error)
{
    return ph_sql_run(
        store->database,
        "INSERT INTO jobs (id, circuit, scheme, fingerprint, partitions, kind, priority, state,"
        " accepted_at, request_key, request_digest, origin, linger)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, 'queued', ?, nullif(?, ''), ?, ?, ?)",
        PH_SQL_VALUES(PH_SQL_TEXT(record->id), PH_SQL_TEXT(record->circuit),
                      PH_SQL_TEXT(record->scheme->name), PH_SQL_TEXT(record->fingerprint),
                      PH_SQL_INTEGER(record->partitions), PH_SQL_TEXT(record->kind),
                      PH_SQL_TEXT(PH_PRIORITY_NAMES[record->priority]),
                      PH_SQL_REAL(record->accepted_at), PH_SQL_TEXT(record->request_key),
                      PH_SQL_TEXT(record->request_digest), PH_SQL_TEXT(record->origin),
                      PH_SQL_REAL(record->linger)),
        error);
}

ph_status ph_store_find(ph_store *store, ph_job_record *record, const char *id, ph_error *error)
{
    *record = (ph_job_record){0};
    return ph_sql_query(store->database, SELECT_JOBS "WHERE id = ?", PH_SQL_VALUES(PH_SQL_TEXT(id)),
                        read_record, &(record_reader){.store = store, .record = record}, error);
}

ph_status ph_store_find_request(ph_store *store, ph_job_record *record, const char *request_key,
                                ph_error *error)
{
    *record = (ph_job_record){0};
    return ph_sql_query(store->database, SELECT_JOBS "WHERE request_key = ?",
                        PH_SQL_VALUES(PH_SQL_TEXT(request_key)), read_record,
                        &(record_reader){.store = store, .record = record}, error);
}

ph_status ph_store_forget_request(ph_store *store, const char *id, ph_error *error)
{
    return ph_sql_run(store->database, "UPDATE jobs SET request_key = NULL WHERE id = ?",
                      PH_SQL_VALUES(PH_SQL_TEXT(id)), error);
}

ph_status ph_store_clear_linger(ph_store *store, const char *id, ph_error *error)
{
    return ph_sql_run(store->database, "UPDATE jobs SET linger = 0 WHERE id = ?",
                      PH_SQL_VALUES(PH_SQL_TEXT(id)), error);
}

ph_status ph_store_update(ph_store *store, const ph_job_record *record, ph_error *error)
{
    const double *times = record->times.in;
    const double ended_at = ph_record_is_live(record) ? 0 : ph_wall_seconds();
    return ph_sql_run(
        store->database,
        "UPDATE jobs SET state = ?, is_unsatisfied = ?, failure = ?, ended_at = nullif(?, 0),"
        " interruptions = ?, proved = ?, fault = ?, queued = ?, filling = ?, loading = ?,"
        " synthesising = ?, proving = ? WHERE id = ?",
        PH_SQL_VALUES(PH_SQL_TEXT(PH_JOB_STATE_NAMES[record->state]),
                      PH_SQL_INTEGER(record->is_unsatisfied), PH_SQL_TEXT(record->failure.message),
                      PH_SQL_REAL(ended_at), PH_SQL_INTEGER(record->crashes),
                      PH_SQL_INTEGER(record->proved), PH_SQL_TEXT(PH_FAULT_NAMES[record->fault]),
                      PH_SQL_REAL(times[PH_QUEUED]), PH_SQL_REAL(times[PH_FILLING]),
                      PH_SQL_REAL(times[PH_LOADING]), PH_SQL_REAL(times[PH_SYNTHESIZING]),
                      PH_SQL_REAL(times[PH_PROVING]), PH_SQL_TEXT(record->id)),
        error);
}

static ph_status change_key(ph_store *store, const ph_job_record *record, ph_error *error)
{
    PH_TRY(ph_sql_script(store->database, "BEGIN IMMEDIATE", error));
    PH_TRY(ph_sql_run(store->database, "DELETE FROM results WHERE job = ?",
                      PH_SQL_VALUES(PH_SQL_TEXT(record->id)), error));
    return ph_sql_run(store->database,
                      "UPDATE jobs SET fingerprint = ?, partitions = ?, proved = 0 WHERE id = ?",
                      PH_SQL_VALUES(PH_SQL_TEXT(record->fingerprint),
                                    PH_SQL_INTEGER(record->partitions), PH_SQL_TEXT(record->id)),
                      error);
}

ph_status ph_store_change_key(ph_store *store, const ph_job_record *record, ph_error *error)
{
    return ph_sql_end_transaction(store->database, change_key(store, record, error), error);
}

ph_status ph_store_visit_live(ph_store *store, size_t most, ph_record_visitor *visit, void *user,
                              ph_error *error)
{
    ph_job_record record;
    return ph_sql_query(store->database,
                        SELECT_JOBS "WHERE ended_at IS NULL ORDER BY number LIMIT ?",
                        PH_SQL_VALUES(PH_SQL_INTEGER(ph_min(most, INT64_MAX))), read_record,
                        &(record_reader){store, &record, visit, user}, error);
}

ph_status ph_store_requeue(ph_store *store, ph_requeue how, ph_error *error)
{
    return ph_sql_run(
        store->database,
        "UPDATE jobs SET state = 'queued', interruptions = interruptions + ?"
        " WHERE ended_at IS NULL AND state = 'running' AND (NOT ? OR proved = partitions)",
        PH_SQL_VALUES(PH_SQL_INTEGER(how.has_crashed), PH_SQL_INTEGER(how.is_proving_remote)),
        error);
}

ph_status ph_store_has_expired(ph_store *store, bool *has_expired, double ended_before,
                               ph_error *error)
{
    int64_t exists = 0;
    PH_TRY(ph_sql_query(store->database, "SELECT EXISTS (SELECT 1 FROM jobs WHERE ended_at < ?)",
                        PH_SQL_VALUES(PH_SQL_REAL(ended_before)), ph_sql_read_integer, &exists,
                        error));
    *has_expired = exists;
    return PH_OK;
}

ph_status ph_store_expire(ph_store *store, double ended_before, ph_error *error)
{
    return ph_sql_run(store->database,
                      "DELETE FROM jobs WHERE number IN"
                      " (SELECT number FROM jobs WHERE ended_at < ? LIMIT 100)",
                      PH_SQL_VALUES(PH_SQL_REAL(ended_before)), error);
}
