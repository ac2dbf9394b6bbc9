#include "jobs/state.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/temporary.h"
#include "jobs/disk.h"
#include "jobs/record.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static const char DATABASE[] = "jobs.sqlite";
static const char WITNESSES[] = "witnesses";
static const ph_state CLOSED = {
    .lock = -1, .reserve = -1, .witnesses = -1, .moved_lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct ph_moved_input {
    LIST_ENTRY(ph_moved_input) link;
    char id[PH_ID_LENGTH + 1];
    int file;
} moved_input;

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
    state->reserve = openat(folder, "reserve", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (state->reserve < 0)
        return ph_fail_system(error, errno, "reserve space in", path);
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
    *state = CLOSED;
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

static bool copy_file(int to, int from)
{
    enum { MOST_AT_ONCE = 1 << 30 };
    off_t offset = 0;
    ssize_t count = 1;
    while (count > 0)
        count = sendfile(to, from, &offset, MOST_AT_ONCE);
    return count == 0;
}

static void put_back(const ph_state *state, const moved_input *moved)
{
    const int file = openat(state->witnesses, moved->id, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    ph_error error;
    if (file < 0 || !copy_file(file, moved->file) ||
        ph_state_sync_input(state, file, &error) != PH_OK) {
        unlinkat(state->witnesses, moved->id, 0);
        ph_log_at(PH_LOG_ERROR,
                  "the disk has no room for the input of job %.*s, so that job will fail",
                  PH_SHOWN_ID_LENGTH, moved->id);
    }
    if (file >= 0)
        close(file);
}

static void forget_moved(moved_input *moved)
{
    LIST_REMOVE(moved, link);
    close(moved->file);
    free(moved);
}

void ph_state_close(ph_state *state)
{
    for (moved_input *moved = LIST_FIRST(&state->moved), *next; moved; moved = next) {
        next = LIST_NEXT(moved, link);
        put_back(state, moved);
        forget_moved(moved);
    }
    if (state->reserve >= 0)
        close(state->reserve);
    if (state->witnesses >= 0)
        close(state->witnesses);
    if (state->lock >= 0)
        close(state->lock);
    free(state->database);
    *state = CLOSED;
}

ph_status ph_state_create_input(ph_state *state, int *input, const char *id, ph_error *error)
{
    if (!state->database)
        return ph_open_temporary(input, error);
    ph_state_remove_input(state, id);
    *input = openat(state->witnesses, id, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return *input >= 0 ? PH_OK : ph_fail_to_store(error, errno, "the input");
}

ph_status ph_state_sync_input(const ph_state *state, int input, ph_error *error)
{
    if (state->database && (fsync(input) != 0 || fsync(state->witnesses) != 0))
        return ph_fail_to_store(error, errno, "the input");
    return PH_OK;
}

/* With `moved_lock` held. */
static moved_input *find_moved(const ph_state *state, const char *id)
{
    moved_input *moved = LIST_FIRST(&state->moved);
    while (moved && strcmp(moved->id, id) != 0)
        moved = LIST_NEXT(moved, link);
    return moved;
}

ph_status ph_state_open_input(ph_state *state, int *input, const char *id, ph_error *error)
{
    pthread_mutex_lock(&state->moved_lock);
    const moved_input *moved = find_moved(state, id);
    *input = moved ? fcntl(moved->file, F_DUPFD_CLOEXEC, 0)
                   : openat(state->witnesses, id, O_RDONLY | O_CLOEXEC);
    const int code = errno;
    pthread_mutex_unlock(&state->moved_lock);
    return *input >= 0 ? PH_OK : ph_fail_system(error, code, "open", "the stored input");
}

void ph_state_remove_input(ph_state *state, const char *id)
{
    if (!state->database)
        return;
    pthread_mutex_lock(&state->moved_lock);
    moved_input *moved = find_moved(state, id);
    if (moved)
        forget_moved(moved);
    pthread_mutex_unlock(&state->moved_lock);
    if (unlinkat(state->witnesses, id, 0) == 0 || errno == ENOENT)
        return;
    ph_error error;
    ph_error_set_system(&error, errno, "delete", "a stored witness");
    ph_log_at(PH_LOG_ERROR, "%s", error.message);
}

/* Null if there is no folder, or it cannot be listed. */
static DIR *list_inputs(const ph_state *state)
{
    const int copy = openat(state->witnesses, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = copy >= 0 ? fdopendir(copy) : NULL;
    if (!folder && copy >= 0)
        close(copy);
    return folder;
}

static bool find_largest_input(char id[PH_ID_LENGTH + 1], const ph_state *state)
{
    DIR *folder = list_inputs(state);
    if (!folder)
        return false;
    off_t largest = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat about;
        if (ph_is_id(entry->d_name) && fstatat(state->witnesses, entry->d_name, &about, 0) == 0 &&
            about.st_size > largest) {
            largest = about.st_size;
            memcpy(id, entry->d_name, PH_ID_LENGTH + 1);
        }
    }
    closedir(folder);
    return largest > 0;
}

static bool is_on_same_disk(int a, int b)
{
    struct stat first, second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev;
}

bool ph_state_move_input(ph_state *state)
{
    moved_input *moved = malloc(sizeof *moved);
    ph_error error;
    if (!moved || !find_largest_input(moved->id, state) ||
        ph_open_temporary(&moved->file, &error) != PH_OK) {
        free(moved);
        return false;
    }
    LIST_INSERT_HEAD(&state->moved, moved, link);
    const int input = openat(state->witnesses, moved->id, O_RDONLY | O_CLOEXEC);
    const bool is_moved = input >= 0 && !is_on_same_disk(moved->file, input) &&
                          copy_file(moved->file, input) &&
                          unlinkat(state->witnesses, moved->id, 0) == 0;
    if (input >= 0)
        close(input);
    if (is_moved)
        ph_log_at(PH_LOG_WARNING,
                  "the state's disk is full, so the input of job %.*s is now under TMPDIR, where a "
                  "crash would lose it",
                  PH_SHOWN_ID_LENGTH, moved->id);
    else
        forget_moved(moved);
    return is_moved;
}

void ph_state_sweep(ph_state *state, bool (*is_live)(void *user, const char *id), void *user)
{
    if (!state->database)
        return;
    for (moved_input *moved = LIST_FIRST(&state->moved), *next; moved; moved = next) {
        next = LIST_NEXT(moved, link);
        if (!is_live(user, moved->id))
            forget_moved(moved);
    }
    DIR *folder = list_inputs(state);
    if (!folder) {
        ph_log_at(PH_LOG_WARNING,
                  "cannot list the stored witnesses, so any that a crash left behind will stay");
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (ph_is_id(entry->d_name) && !is_live(user, entry->d_name))
            ph_state_remove_input(state, entry->d_name);
    }
    closedir(folder);
}
