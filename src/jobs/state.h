/* The folder that --state names:
 *
 *     lock            held by the one process that uses the folder
 *     jobs.sqlite     the job store
 *     witnesses/ID    the input of each job that has not ended
 *
 * Without such a folder, each input is a temporary file with no name. */
#ifndef PH_JOBS_STATE_H
#define PH_JOBS_STATE_H

#include "base/status.h"

#include <stdbool.h>

typedef struct {
    char *database; /* Its path, or null if there is no folder. */
    int lock;
    int witnesses;
} ph_state;

/* `path` may be null. Creates the folder if need be. */
ph_status ph_state_open(ph_state *state, const char *path, ph_error *error);
void ph_state_close(ph_state *state);

/* Creates an empty file of mode 0600, to read and write. It replaces any earlier input of the job.
 */
ph_status ph_state_create_input(const ph_state *state, int *input, const char *id, ph_error *error);

/* Waits until the file and its name are on the disk. */
ph_status ph_state_sync_input(const ph_state *state, int input, ph_error *error);

ph_status ph_state_open_input(const ph_state *state, int *input, const char *id, ph_error *error);
void ph_state_remove_input(const ph_state *state, const char *id);

/* Removes the inputs that a crash left without a live job. */
void ph_state_sweep(const ph_state *state, bool (*is_live)(void *user, const char *id), void *user);

#endif
