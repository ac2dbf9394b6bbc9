#include "jobs/sql.h"

static ph_status status_of(sqlite3 *database)
{
    const int code = sqlite3_errcode(database), system = sqlite3_system_errno(database);
    const bool is_system_full =
        (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && (system == ENOSPC || system == EDQUOT);
    if (code == SQLITE_FULL || is_system_full ||
        sqlite3_extended_errcode(database) == SQLITE_IOERR_SHMSIZE)
        return PH_NO_SPACE;
    return code == SQLITE_NOMEM ? PH_NO_MEMORY : PH_IO_ERROR;
}

ph_status ph_sql_fail(sqlite3 *database, ph_error *error)
{
    return ph_fail(error, status_of(database), "the job store failed: %s",
                   sqlite3_errmsg(database));
}

static int bind(sqlite3_stmt *statement, int place, const ph_sql_value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, place, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, place, value->bytes, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, place, value->bytes, value->size, SQLITE_STATIC);
    }
}

ph_status ph_sql_query(sqlite3 *database, const char *sql, const ph_sql_value *values,
                       ph_sql_reader *read, void *out, ph_error *error)
{
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    for (int i = 0; values && values[i].type && result == SQLITE_OK; i++)
        result = bind(statement, i + 1, &values[i]);
    ph_status status = result == SQLITE_OK ? PH_OK : ph_sql_fail(database, error);
    while (status == PH_OK && (result = sqlite3_step(statement)) != SQLITE_DONE) {
        if (result != SQLITE_ROW)
            status = ph_sql_fail(database, error);
        else if (read)
            status = read(out, statement, error);
    }
    sqlite3_finalize(statement);
    return status;
}

ph_status ph_sql_read_integer(void *out, sqlite3_stmt *row, ph_error *error)
{
    (void)error;
    *(int64_t *)out = sqlite3_column_int64(row, 0);
    return PH_OK;
}

ph_status ph_sql_script(sqlite3 *database, const char *sql, ph_error *error)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK
               ? PH_OK
               : ph_sql_fail(database, error);
}

ph_status ph_sql_end_transaction(sqlite3 *database, ph_status status, ph_error *error)
{
    if (status == PH_OK)
        status = ph_sql_script(database, "COMMIT", error);
    if (!sqlite3_get_autocommit(database))
        sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    return status;
}

const char *ph_sql_text(sqlite3_stmt *row, int column)
{
    const unsigned char *text = sqlite3_column_text(row, column);
    return text ? (const char *)text : "";
}
