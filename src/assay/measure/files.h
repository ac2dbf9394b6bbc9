/* The state of the files that a run reads and writes. */
#ifndef AS_MEASURE_FILES_H
#define AS_MEASURE_FILES_H

#include <jansson.h>
#include <stdbool.h>
#include <time.h>

/* Drops one file from the page cache, and checks that it went. */
bool as_evict_file(const char *path);

/* NaN if a file is missing. */
double as_file_bytes(const char *path);
double as_total_file_bytes(const json_t *names, const char *folder);

enum { AS_MOST_STAMPS = 32 };

/* When each of the first files of a list last changed. */
typedef struct {
    struct timespec changed[AS_MOST_STAMPS];
} as_file_stamps;

/* Waits, if need be, until the clock that files are stamped with has moved past them all. */
as_file_stamps as_stamp_files(const json_t *names, const char *folder);

/* The first file that is missing or has not changed since, or null. This keeps a run that writes
 * nothing from passing on what the other arm wrote, without deleting anything of the user's. */
const char *as_find_unwritten(const as_file_stamps *before, const json_t *names,
                              const char *folder);

#endif
