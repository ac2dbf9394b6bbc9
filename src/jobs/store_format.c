/* The store's tables. A change to them needs a new FORMAT, and a migration from each older one. */
#include "jobs/store.h"

#include <stdio.h>

enum { APPLICATION = 0x50484a53, FORMAT = 2 }; /* "PHJS" */

/* A new store is created in format 1 and then migrated, so that it equals a migrated one. */
static const char TABLES_OF_FORMAT_1[] =
    "CREATE TABLE store (name TEXT NOT NULL);"
    "CREATE TABLE jobs ("
    "  number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, circuit TEXT NOT NULL,"
    "  scheme TEXT NOT NULL, fingerprint TEXT NOT NULL, partitions INTEGER NOT NULL,"
    "  kind TEXT NOT NULL, priority TEXT NOT NULL, state TEXT NOT NULL,"
    "  is_unsatisfied INTEGER NOT NULL DEFAULT 0, failure TEXT NOT NULL DEFAULT '',"
    "  accepted_at REAL NOT NULL, ended_at REAL, interruptions INTEGER NOT NULL DEFAULT 0,"
    "  request_key TEXT UNIQUE, request_digest TEXT NOT NULL,"
    "  queued REAL NOT NULL DEFAULT 0, filling REAL NOT NULL DEFAULT 0,"
    "  loading REAL NOT NULL DEFAULT 0, synthesising REAL NOT NULL DEFAULT 0,"
    "  proving REAL NOT NULL DEFAULT 0);"
    "CREATE INDEX jobs_by_end ON jobs (ended_at);"
    "CREATE TABLE results ("
    "  job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, part INTEGER NOT NULL,"
    "  proof BLOB NOT NULL, public TEXT NOT NULL, PRIMARY KEY (job, part));";

/* Format 2 also keeps one combined result for a job that is done, in place of its parts. */
static const char COLUMNS_OF_FORMAT_2[] =
    "ALTER TABLE jobs ADD COLUMN proved INTEGER NOT NULL DEFAULT 0;"
    "ALTER TABLE jobs ADD COLUMN fault TEXT NOT NULL DEFAULT 'none';"
    "ALTER TABLE jobs ADD COLUMN origin TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE jobs ADD COLUMN linger REAL NOT NULL DEFAULT 0;"
    "UPDATE jobs SET proved = (SELECT count(*) FROM results WHERE job = id);";

static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                               "PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST;"
                               "PRAGMA cache_size = -1024; PRAGMA temp_store = MEMORY;";

ph_status ph_store_touch(ph_store *store, ph_error *error)
{
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION, FORMAT);
    return ph_sql_script(store->database, stamp, error);
}

ph_status ph_store_fail_damaged(ph_error *error)
{
    return ph_fail(error, PH_IO_ERROR, "the job store is damaged");
}

static ph_status read_id(void *out, sqlite3_stmt *row, ph_error *error)
{
    snprintf(out, PH_ID_LENGTH + 1, "%s", ph_sql_text(row, 0));
    return ph_is_id(ph_sql_text(row, 0)) ? PH_OK : ph_store_fail_damaged(error);
}

static ph_status create_tables(ph_store *store, ph_error *error)
{
    char name[PH_ID_LENGTH + 1];
    ph_new_id(name);
    PH_TRY(ph_sql_script(store->database, TABLES_OF_FORMAT_1, error));
    return ph_sql_run(store->database, "INSERT INTO store VALUES (?)",
                      PH_SQL_VALUES(PH_SQL_TEXT(name)), error);
}

typedef struct {
    const ph_scheme *const *schemes;
    int64_t number;
    ph_job_record record;
} done_job;

static ph_status read_done_job(void *out, sqlite3_stmt *row, ph_error *error)
{
    (void)error;
    done_job *job = out;
    job->number = sqlite3_column_int64(row, 0);
    snprintf(job->record.id, sizeof job->record.id, "%s", ph_sql_text(row, 1));
    job->record.scheme = ph_scheme_named(job->schemes, ph_sql_text(row, 2));
    job->record.partitions = (unsigned)sqlite3_column_int(row, 3);
    return PH_OK;
}

/* Every scheme of format 1 combines quickly. A damaged job is left as it is, so that it does not
 * stop the others from opening. It is reported as damaged when it is fetched. */
static ph_status combine_done_jobs(ph_store *store, ph_error *error)
{
    for (done_job job = {.schemes = store->schemes};;) {
        const int64_t previous = job.number;
        PH_TRY(
            ph_sql_query(store->database,
                         "SELECT number, id, scheme, partitions FROM jobs WHERE number > ? AND"
                         " state = 'done' AND partitions BETWEEN 1 AND 32 ORDER BY number LIMIT 1",
                         PH_SQL_VALUES(PH_SQL_INTEGER(previous)), read_done_job, &job, error));
        if (job.number == previous)
            return PH_OK;
        ph_status combined = PH_OK;
        if (job.record.scheme)
            PH_TRY(ph_store_combine_parts(store, &combined, &job.record, error));
        if (combined == PH_NO_MEMORY)
            return combined;
    }
}

/* Format 0 is an empty file. The caller ends the transaction. */
static ph_status migrate(ph_store *store, int64_t format, ph_error *error)
{
    PH_TRY(ph_sql_script(store->database, "BEGIN IMMEDIATE", error));
    if (format < 1)
        PH_TRY(create_tables(store, error));
    if (format < 2) {
        PH_TRY(ph_sql_script(store->database, COLUMNS_OF_FORMAT_2, error));
        PH_TRY(combine_done_jobs(store, error));
    }
    return ph_store_touch(store, error);
}

/* It only reads, so that a file which is refused stays as it was. */
static ph_status read_format(int64_t *out, sqlite3 *database, ph_error *error)
{
    int64_t application = 0, format = 0, tables = 0;
    PH_TRY(ph_sql_query(database, "PRAGMA application_id", NULL, ph_sql_read_integer, &application,
                        error));
    PH_TRY(
        ph_sql_query(database, "PRAGMA user_version", NULL, ph_sql_read_integer, &format, error));
    PH_TRY(ph_sql_query(database, "SELECT count(*) FROM sqlite_master", NULL, ph_sql_read_integer,
                        &tables, error));
    const bool is_empty = tables == 0 && application == 0 && format == 0;
    if (!is_empty && (application != APPLICATION || format < 1))
        return ph_fail(error, PH_BAD_INPUT, "this is another program's database");
    if (format > FORMAT)
        return ph_fail(error, PH_BAD_INPUT,
                       "this job store has format %d, and this version reads up to %d. Run the "
                       "newer version, or give another --state.",
                       (int)format, FORMAT);
    *out = format;
    return PH_OK;
}

static ph_status open_database(ph_store *store, const char *path, ph_error *error)
{
    const int result = sqlite3_open_v2(path, &store->database, SQLITE_OPEN_READWRITE, NULL);
    if (result != SQLITE_OK)
        return ph_fail(error, PH_IO_ERROR, "cannot open the job store: %s", sqlite3_errstr(result));
    sqlite3 *database = store->database;
    sqlite3_busy_timeout(database, PH_STORE_BUSY_MILLISECONDS);
    ph_store_watch_log(store);
    int64_t format = 0;
    PH_TRY(read_format(&format, database, error));
    if (format == 0) /* It has an effect only before the first write. */
        PH_TRY(ph_sql_script(database, "PRAGMA auto_vacuum = INCREMENTAL", error));
    PH_TRY(ph_sql_script(database, SETTINGS, error));
    if (format < FORMAT)
        PH_TRY(ph_sql_end_transaction(database, migrate(store, format, error), error));
    PH_TRY(ph_sql_query(database, "SELECT name FROM store", NULL, read_id, store->name, error));
    return *store->name ? PH_OK : ph_store_fail_damaged(error);
}

ph_status ph_store_open(ph_store *store, const char *path, const ph_scheme *const *schemes,
                        ph_error *error)
{
    *store = (ph_store){.schemes = schemes};
    const ph_status status = open_database(store, path ? path : ":memory:", error);
    if (status == PH_OK)
        return PH_OK;
    if (path)
        ph_error_prefix(error, "%s: ", path);
    ph_store_close(store);
    return status;
}

void ph_store_close(ph_store *store)
{
    sqlite3_close(store->database);
    *store = (ph_store){0};
}
