/* Keeps the store's two files small: the database, and its write-ahead log. */
#include "jobs/store.h"

#include <limits.h>

/* A page has 4 KiB. */
enum { LONG_LOG_PAGES = 256, SPARE_PAGES = 128, MOST_PAGES_TO_REBUILD = 128 };

static int on_commit(void *store, sqlite3 *database, const char *name, int pages)
{
    (void)database, (void)name;
    ((ph_store *)store)->log_pages = pages;
    return SQLITE_OK;
}

void ph_store_watch_log(ph_store *store)
{
    store->log_pages = INT_MAX; /* An earlier process may have left a log of any length. */
    sqlite3_wal_hook(store->database, on_commit, store);
}

bool ph_store_has_long_log(const ph_store *store)
{
    return store->log_pages >= LONG_LOG_PAGES;
}

/* A log of the usual length is left to be overwritten, which syncs faster than appending. */
ph_status ph_store_checkpoint(ph_store *store, bool must_truncate, ph_error *error)
{
    const bool truncates = must_truncate || store->log_pages > LONG_LOG_PAGES + SPARE_PAGES / 2;
    const int mode = truncates ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_PASSIVE;
    sqlite3_busy_timeout(store->database, 0);
    const int result = sqlite3_wal_checkpoint_v2(store->database, NULL, mode, NULL, NULL);
    const ph_status status =
        result == SQLITE_OK || result == SQLITE_BUSY ? PH_OK : ph_sql_fail(store->database, error);
    sqlite3_busy_timeout(store->database, PH_STORE_BUSY_MILLISECONDS);
    if (status == PH_OK)
        store->log_pages = 0;
    return status;
}

typedef struct {
    uint64_t used;
    uint64_t free;
    uint64_t page_bytes;
    bool is_incremental; /* A store that an older version created is not. */
} page_counts;

static ph_status read_counts(void *out, sqlite3_stmt *row, ph_error *error)
{
    (void)error;
    *(page_counts *)out = (page_counts){.used = (uint64_t)sqlite3_column_int64(row, 0),
                                        .free = (uint64_t)sqlite3_column_int64(row, 1),
                                        .page_bytes = (uint64_t)sqlite3_column_int64(row, 2),
                                        .is_incremental = sqlite3_column_int(row, 3) != 0};
    return PH_OK;
}

static ph_status count_pages(page_counts *pages, ph_store *store, ph_error *error)
{
    *pages = (page_counts){0};
    return ph_sql_query(
        store->database,
        "SELECT page_count - freelist_count, freelist_count, page_size, auto_vacuum"
        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size, pragma_auto_vacuum",
        NULL, read_counts, pages, error);
}

ph_status ph_store_can_shrink(ph_store *store, bool *can_shrink, ph_error *error)
{
    page_counts pages;
    PH_TRY(count_pages(&pages, store, error));
    *can_shrink =
        pages.free > SPARE_PAGES && (pages.is_incremental || pages.used <= MOST_PAGES_TO_REBUILD);
    return PH_OK;
}

/* VACUUM copies all that is in use, and makes the store incremental from then on. */
ph_status ph_store_shrink(ph_store *store, ph_error *error)
{
    page_counts pages;
    PH_TRY(count_pages(&pages, store, error));
    PH_TRY(ph_sql_script(store->database,
                         pages.is_incremental ? "PRAGMA incremental_vacuum(128)"
                                              : "PRAGMA auto_vacuum = INCREMENTAL; VACUUM",
                         error));
    if (pages.free <= 2 * SPARE_PAGES || !pages.is_incremental) /* This was the last step. */
        store->log_pages = INT_MAX;
    return PH_OK;
}

ph_status ph_store_trim(ph_store *store, uint64_t most_bytes, const char *spared, ph_error *error)
{
    do {
        page_counts pages;
        PH_TRY(count_pages(&pages, store, error));
        if (pages.used * pages.page_bytes <= most_bytes)
            break;
        PH_TRY(
            ph_sql_run(store->database,
                       "DELETE FROM jobs WHERE number = (SELECT number FROM jobs WHERE id != ? AND"
                       " ended_at < (SELECT max(ended_at) FROM jobs) ORDER BY ended_at LIMIT 1)",
                       PH_SQL_VALUES(PH_SQL_TEXT(spared)), error));
    } while (sqlite3_changes(store->database) > 0);
    return PH_OK;
}
