/* The table of results. */
#include "jobs/store.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* The number under which a job's combined result is stored. */
enum { WHOLE = -1 };

static ph_status open_public(sqlite3 *database, sqlite3_blob **text, int64_t row, bool writes,
                             ph_error *error)
{
    return sqlite3_blob_open(database, "main", "results", "public", row, writes, text) == SQLITE_OK
               ? PH_OK
               : ph_sql_fail(database, error);
}

/* The public inputs are written in place, because SQLite would copy a bound value whole. */
static ph_status insert(ph_store *store, const char *id, int64_t part, const ph_result *result,
                        ph_error *error)
{
    sqlite3 *database = store->database;
    const size_t size = strlen(result->public_json);
    sqlite3_blob *text = NULL;
    PH_TRY(ph_sql_run(database, "INSERT INTO results VALUES (?, ?, ?, zeroblob(?))",
                      PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(part),
                                    PH_SQL_BLOB(result->proof, result->proof_size),
                                    PH_SQL_INTEGER(size)),
                      error));
    PH_TRY(open_public(database, &text, sqlite3_last_insert_rowid(database), true, error));
    const ph_status status =
        sqlite3_blob_write(text, result->public_json, (int)size, 0) == SQLITE_OK
            ? PH_OK
            : ph_sql_fail(database, error);
    sqlite3_blob_close(text);
    return status;
}

ph_status ph_store_add_part(ph_store *store, const char *id, unsigned partition,
                            const ph_result *part, ph_error *error)
{
    return insert(store, id, partition, part, error);
}

ph_status ph_store_set_result(ph_store *store, const char *id, const ph_result *result,
                              ph_error *error)
{
    PH_TRY(ph_sql_run(store->database, "DELETE FROM results WHERE job = ?",
                      PH_SQL_VALUES(PH_SQL_TEXT(id)), error));
    return insert(store, id, WHOLE, result, error);
}

ph_status ph_store_lacks_part(ph_store *store, bool *is_lacking, const char *id, unsigned partition,
                              ph_error *error)
{
    int64_t count = 0;
    PH_TRY(ph_sql_query(store->database, "SELECT count(*) FROM results WHERE job = ? AND part = ?",
                        PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(partition)),
                        ph_sql_read_integer, &count, error));
    *is_lacking = count == 0;
    return PH_OK;
}

static ph_status mark_proved(void *is_proved, sqlite3_stmt *row, ph_error *error)
{
    (void)error;
    ((bool *)is_proved)[sqlite3_column_int(row, 0)] = true;
    return PH_OK;
}

ph_status ph_store_list_proved(ph_store *store, bool *is_proved, unsigned partitions,
                               const char *id, ph_error *error)
{
    return ph_sql_query(
        store->database, "SELECT part FROM results WHERE job = ? AND part >= 0 AND part < ?",
        PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(partitions)), mark_proved, is_proved, error);
}

/* The columns are the result's place in the array, the proof and the public inputs. */
static ph_status read_row(void *results, sqlite3_stmt *row, ph_error *error)
{
    ph_result *result = (ph_result *)results + sqlite3_column_int(row, 0);
    const ph_result stored = {.proof = (uint8_t *)sqlite3_column_blob(row, 1),
                              .proof_size = (size_t)sqlite3_column_bytes(row, 1),
                              .public_json = (char *)ph_sql_text(row, 2)};
    return stored.proof && !result->proof ? ph_result_copy(result, &stored, error) : PH_OK;
}

/* Reads a job's `count` parts into a new array. One that is missing from the store is left empty.
 */
static ph_status read_parts(ph_store *store, ph_result **out, const char *id, unsigned count,
                            ph_error *error)
{
    ph_result *results = calloc(count, sizeof *results);
    if (!results)
        return ph_fail_memory(error);
    const ph_status status = ph_sql_query(
        store->database,
        "SELECT part, proof, public FROM results WHERE job = ? AND part >= 0 AND part < ?",
        PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(count)), read_row, results, error);
    if (status == PH_OK)
        *out = results;
    else
        ph_results_free(results, count);
    return status;
}

static ph_status check_complete(const ph_result *results, unsigned count, ph_error *error)
{
    for (unsigned k = 0; k < count; k++) {
        if (!results[k].proof)
            return ph_store_fail_damaged(error);
    }
    return PH_OK;
}

ph_status ph_store_read_parts(ph_store *store, ph_result **parts, const ph_job_record *record,
                              ph_error *error)
{
    PH_TRY(read_parts(store, parts, record->id, record->partitions, error));
    const ph_status status = check_complete(*parts, record->partitions, error);
    if (status != PH_OK)
        ph_results_free(*parts, record->partitions);
    return status;
}

ph_status ph_store_read_proof(ph_store *store, uint8_t **proof, size_t *size, const char *id,
                              ph_error *error)
{
    ph_result result = {0};
    PH_TRY(ph_sql_query(
        store->database, "SELECT 0, proof, '' FROM results WHERE job = ? AND part = ?",
        PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(WHOLE)), read_row, &result, error));
    free(result.public_json);
    *proof = result.proof;
    *size = result.proof_size;
    return check_complete(&result, 1, error);
}

ph_status ph_store_open_public(ph_store *store, sqlite3_blob **text, const char *id,
                               ph_error *error)
{
    int64_t row = 0;
    PH_TRY(ph_sql_query(store->database, "SELECT rowid FROM results WHERE job = ? AND part = ?",
                        PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(WHOLE)), ph_sql_read_integer,
                        &row, error));
    if (row == 0)
        return ph_fail(error, PH_NOT_FOUND, "the job's result has expired");
    return open_public(store->database, text, row, false, error);
}

ph_status ph_store_combine_parts(ph_store *store, ph_status *combined, const ph_job_record *record,
                                 ph_error *error)
{
    ph_result *parts = NULL, result = {0};
    PH_TRY(read_parts(store, &parts, record->id, record->partitions, error));
    *combined = check_complete(parts, record->partitions, error);
    if (*combined == PH_OK)
        *combined = ph_combine_quickly(&result, record->scheme, parts, record->partitions, error);
    ph_results_free(parts, record->partitions);
    const ph_status status =
        *combined == PH_OK ? ph_store_set_result(store, record->id, &result, error) : PH_OK;
    ph_result_free(&result);
    return status;
}
