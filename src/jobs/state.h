/* The folder that --state names:
 *
 *     lock            held by the one process that uses the folder
 *     jobs.sqlite     the job store
 *     reserve         disk space for the store to grow into, as jobs/disk.h describes
 *     witnesses/ID    the input of each job that has not ended
 *
 * Without such a folder, each input is a temporary file with no name. */
#ifndef PH_JOBS_STATE_H
#define PH_JOBS_STATE_H

#include "base/status.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct {
    char *database; /* Its path, or null if there is no folder. */
    int lock;
    int reserve;
    int witnesses;
    pthread_mutex_t moved_lock;
    LIST_HEAD(, ph_moved_input) moved; /* See ph_state_move_input. */
} ph_state;

/* `path` may be null. Creates the folder if need be. */
ph_status ph_state_open(ph_state *state, const char *path, ph_error *error);
void ph_state_close(ph_state *state);

/* Creates an empty file of mode 0600, to read and write. It replaces any earlier input of the job.
 */
ph_status ph_state_create_input(ph_state *state, int *input, const char *id, ph_error *error);

/* Waits until the file and its name are on the disk. */
ph_status ph_state_sync_input(const ph_state *state, int input, ph_error *error);

ph_status ph_state_open_input(ph_state *state, int *input, const char *id, ph_error *error);
void ph_state_remove_input(ph_state *state, const char *id);

/* The last resort for a full disk, before any input is open: moves the largest input to a temporary
 * file, where a crash loses it. ph_state_close puts it back. Returns false if that is not possible.
 */
bool ph_state_move_input(ph_state *state);

/* Removes the inputs that a crash left without a live job. */
void ph_state_sweep(ph_state *state, bool (*is_live)(void *user, const char *id), void *user);

#endif
