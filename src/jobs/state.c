#include "jobs/state.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/temporary.h"
#include "jobs/record.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DATABASE[] = "jobs.sqlite";
static const char WITNESSES[] = "witnesses";

/* A process that was killed a moment ago may still hold the lock. */
static ph_status take_lock(ph_state *state, int folder, const char *path, ph_error *error)
{
    enum { TRIES = 50, PAUSE_MICROSECONDS = 10000 };
    state->lock = openat(folder, "lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (state->lock < 0)
        return ph_fail_system(error, errno, "write in", path);
    for (int i = 0; i < TRIES; i++) {
        if (flock(state->lock, LOCK_EX | LOCK_NB) == 0)
            return PH_OK;
        if (errno != EWOULDBLOCK)
            return ph_fail_system(error, errno, "lock", path);
        usleep(PAUSE_MICROSECONDS);
    }
    return ph_fail(error, PH_IO_ERROR,
                   "another service is using %s. Stop it, or give this one its own --state.", path);
}

/* The database is created here because SQLite would make it readable by everyone. SQLite gives its
 * journal the mode of the database. */
static ph_status create_contents(ph_state *state, int folder, const char *path, ph_error *error)
{
    const int database = openat(folder, DATABASE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (database < 0)
        return ph_fail_system(error, errno, "open the job store in", path);
    close(database);
    if (mkdirat(folder, WITNESSES, 0700) == 0 || errno == EEXIST)
        state->witnesses = openat(folder, WITNESSES, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (state->witnesses < 0 || fchmod(state->witnesses, 0700) != 0 || fsync(folder) != 0)
        return ph_fail_system(error, errno, "keep witnesses in", path);
    /* SQLite may be built to take a name that starts with "file:" for a URI. */
    if (asprintf(&state->database, "%s%s/%s", *path == '/' ? "" : "./", path, DATABASE) >= 0)
        return PH_OK;
    state->database = NULL;
    return ph_fail_memory(error);
}

static void sync_parent(int folder)
{
    const int parent = openat(folder, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent >= 0) {
        fsync(parent);
        close(parent);
    }
}

ph_status ph_state_open(ph_state *state, const char *path, ph_error *error)
{
    *state = (ph_state){.lock = -1, .witnesses = -1};
    if (!path)
        return PH_OK;
    const bool is_new = mkdir(path, 0700) == 0;
    if (!is_new && errno != EEXIST)
        return ph_fail_system(error, errno, "create", path);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return ph_fail_system(error, errno, "open", path);
    if (is_new)
        sync_parent(folder);
    ph_status status = take_lock(state, folder, path, error);
    if (status == PH_OK)
        status = create_contents(state, folder, path, error);
    close(folder);
    if (status != PH_OK)
        ph_state_close(state);
    return status;
}

void ph_state_close(ph_state *state)
{
    if (state->witnesses >= 0)
        close(state->witnesses);
    if (state->lock >= 0)
        close(state->lock);
    free(state->database);
    *state = (ph_state){.lock = -1, .witnesses = -1};
}

ph_status ph_state_create_input(const ph_state *state, int *input, const char *id, ph_error *error)
{
    if (!state->database)
        return ph_open_temporary(input, error);
    ph_state_remove_input(state, id);
    *input = openat(state->witnesses, id, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return *input >= 0 ? PH_OK : ph_fail_system(error, errno, "store", "the input");
}

ph_status ph_state_sync_input(const ph_state *state, int input, ph_error *error)
{
    if (state->database && (fsync(input) != 0 || fsync(state->witnesses) != 0))
        return ph_fail_system(error, errno, "store", "the input");
    return PH_OK;
}

ph_status ph_state_open_input(const ph_state *state, int *input, const char *id, ph_error *error)
{
    *input = openat(state->witnesses, id, O_RDONLY | O_CLOEXEC);
    return *input >= 0 ? PH_OK : ph_fail_system(error, errno, "open", "the stored input");
}

void ph_state_remove_input(const ph_state *state, const char *id)
{
    if (!state->database || unlinkat(state->witnesses, id, 0) == 0 || errno == ENOENT)
        return;
    ph_error error;
    ph_error_set_system(&error, errno, "delete", "a stored witness");
    ph_log("%s", error.message);
}

void ph_state_sweep(const ph_state *state, bool (*is_live)(void *user, const char *id), void *user)
{
    if (!state->database)
        return;
    const int copy = openat(state->witnesses, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = copy >= 0 ? fdopendir(copy) : NULL;
    if (!folder) {
        ph_log("cannot list the stored witnesses, so any that a crash left behind will stay");
        if (copy >= 0)
            close(copy);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (ph_is_id(entry->d_name) && !is_live(user, entry->d_name))
            ph_state_remove_input(state, entry->d_name);
    }
    closedir(folder);
}
