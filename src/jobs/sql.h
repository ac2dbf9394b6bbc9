/* SQLite statements with bound values, and failures as ph_status. */
#ifndef PH_JOBS_SQL_H
#define PH_JOBS_SQL_H

#include "base/status.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Made by the macros below. Texts and blobs are borrowed until the statement has run. */
typedef struct {
    int type; /* Zero ends a list. */
    int64_t integer;
    double real;
    const void *bytes;
    size_t size;
} ph_sql_value;

#define PH_SQL_INTEGER(value) ((ph_sql_value){.type = SQLITE_INTEGER, .integer = (int64_t)(value)})
#define PH_SQL_REAL(value) ((ph_sql_value){.type = SQLITE_FLOAT, .real = (value)})
#define PH_SQL_TEXT(value) ((ph_sql_value){.type = SQLITE_TEXT, .bytes = (value)})
#define PH_SQL_BLOB(value, length)                                                                 \
    ((ph_sql_value){.type = SQLITE_BLOB, .bytes = (value), .size = (length)})
#define PH_SQL_VALUES(...) ((const ph_sql_value[]){__VA_ARGS__, {0}})

typedef ph_status ph_sql_reader(void *out, sqlite3_stmt *row, ph_error *error);

/* Runs one statement, and gives each row to `read`. `values` and `read` may be null. */
ph_status ph_sql_query(sqlite3 *database, const char *sql, const ph_sql_value *values,
                       ph_sql_reader *read, void *out, ph_error *error);

static inline ph_status ph_sql_run(sqlite3 *database, const char *sql, const ph_sql_value *values,
                                   ph_error *error)
{
    return ph_sql_query(database, sql, values, NULL, NULL, error);
}

/* Reads the first column into an int64_t. */
ph_sql_reader ph_sql_read_integer;

/* Runs several statements that take no values. */
ph_status ph_sql_script(sqlite3 *database, const char *sql, ph_error *error);

/* Commits the open transaction if `status` is PH_OK. After any failure it is rolled back. */
ph_status ph_sql_end_transaction(sqlite3 *database, ph_status status, ph_error *error);

/* The failure of the latest call to SQLite. A full disk is PH_NO_SPACE. */
ph_status ph_sql_fail(sqlite3 *database, ph_error *error);

/* Empty for NULL. */
const char *ph_sql_text(sqlite3_stmt *row, int column);

#endif
