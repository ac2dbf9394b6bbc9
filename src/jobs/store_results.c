/* The table of results. */
#include "jobs/store.h"

#include "base/memory.h"

#include <stdlib.h>

/* The number under which a job's combined result is stored. */
enum { WHOLE = -1 };

static ph_status insert(ph_store *store, const char *id, int64_t part, const ph_result *result,
                        ph_error *error)
{
    return ph_sql_run(store->database, "INSERT INTO results VALUES (?, ?, ?, ?)",
                      PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(part),
                                    PH_SQL_BLOB(result->proof, result->proof_size),
                                    PH_SQL_TEXT(result->public_json)),
                      error);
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

/* Reads the `count` results from number `first` onwards into a new array. One that is missing from
 * the store is left empty. */
static ph_status read_range(ph_store *store, ph_result **out, const char *id, int64_t first,
                            unsigned count, ph_error *error)
{
    ph_result *results = calloc(count, sizeof *results);
    if (!results)
        return ph_fail_memory(error);
    const ph_status status =
        ph_sql_query(store->database,
                     "SELECT part - ?2, proof, public FROM results"
                     " WHERE job = ?1 AND part >= ?2 AND part < ?2 + ?3",
                     PH_SQL_VALUES(PH_SQL_TEXT(id), PH_SQL_INTEGER(first), PH_SQL_INTEGER(count)),
                     read_row, results, error);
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
    PH_TRY(read_range(store, parts, record->id, 0, record->partitions, error));
    const ph_status status = check_complete(*parts, record->partitions, error);
    if (status != PH_OK)
        ph_results_free(*parts, record->partitions);
    return status;
}

ph_status ph_store_read_result(ph_store *store, ph_result *result, const char *id, ph_error *error)
{
    ph_result *stored = NULL;
    PH_TRY(read_range(store, &stored, id, WHOLE, 1, error));
    *result = *stored;
    free(stored);
    return check_complete(result, 1, error);
}

ph_status ph_store_combine_parts(ph_store *store, ph_status *combined, const ph_job_record *record,
                                 ph_error *error)
{
    ph_result *parts = NULL, result = {0};
    PH_TRY(read_range(store, &parts, record->id, 0, record->partitions, error));
    *combined = check_complete(parts, record->partitions, error);
    if (*combined == PH_OK)
        *combined = ph_combine_quickly(&result, record->scheme, parts, record->partitions, error);
    ph_results_free(parts, record->partitions);
    const ph_status status =
        *combined == PH_OK ? ph_store_set_result(store, record->id, &result, error) : PH_OK;
    ph_result_free(&result);
    return status;
}
