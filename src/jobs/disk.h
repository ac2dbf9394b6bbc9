/* The budget of disk space. An input gets its space before it is written. What accepted jobs need
 * in order to finish is held in a preallocated file, the reserve, where neither inputs nor other
 * programs can take it. Any thread may call these functions. */
#ifndef PH_JOBS_DISK_H
#define PH_JOBS_DISK_H

#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    _Atomic uint64_t wanted; /* The size that the reserve should have. */
    pthread_mutex_t lock;    /* It guards the rest, and is held in every allocation. */
    bool has_reserve;
    int reserve;
    dev_t device;
    uint64_t size;
} ph_disk;

/* The fraction of a disk that a job must leave free for more pressing ones, as its denominator. A
 * disk of more than 4 GiB counts as one of that size. */
typedef enum {
    PH_LEAVE_NOTHING = 0,
    PH_LEAVE_FOR_DEADLINES = 8,
    PH_LEAVE_HALF_FOR_DEADLINES = 16,
    PH_LEAVE_FOR_SECONDS = 64,
} ph_disk_margin;

/* What a job needs beside the bytes that are being allocated. */
typedef struct {
    ph_disk_margin margin;
    uint64_t more_now; /* What must still be free afterwards. */
    uint64_t alone;    /* All that it would need on an empty disk, with those bytes. */
} ph_disk_need;

/* Borrows the reserve's descriptor, which is negative if there is none. */
void ph_disk_init(ph_disk *disk, int reserve);
void ph_disk_destroy(ph_disk *disk);

/* Brings the reserve as near to `wanted` as the free space allows, and returns its size. Without a
 * reserve it returns UINT64_MAX. */
uint64_t ph_disk_adjust(ph_disk *disk);

/* Raises `wanted`, if the reserve can have that size at once. It fails as ph_disk_allocate does. */
ph_status ph_disk_grow(ph_disk *disk, uint64_t wanted, ph_disk_need need, ph_error *error);

/* Allocates a range of a file, and extends the file to its end. The reserve has the first claim on
 * free space. PH_NO_SPACE means that there is no room now, and PH_OVER_BUDGET that the disk is too
 * small. */
ph_status ph_disk_allocate(ph_disk *disk, int file, uint64_t start, uint64_t end, ph_disk_need need,
                           ph_error *error);

/* Whether the file is on the same disk as the reserve. */
bool ph_disk_has_file(const ph_disk *disk, int file);

/* Fails with PH_OVER_BUDGET if the disk that holds this file is too small. */
ph_status ph_disk_check_size(int file, ph_disk_need need, ph_error *error);

/* Between these two, nothing else in this process allocates. The second refills the reserve. */
void ph_disk_begin_spending(ph_disk *disk);
void ph_disk_end_spending(ph_disk *disk);
/* Call it between those. It frees up to so many bytes, and returns false if none were left. */
bool ph_disk_spend(ph_disk *disk, uint64_t bytes);

/* As ph_fail_system for a file that cannot be stored, but a full disk gives PH_NO_SPACE. */
ph_status ph_fail_to_store(ph_error *error, int code, const char *name);

#endif
