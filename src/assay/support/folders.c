#include "assay/support/folders.h"

#include "assay/support/alloc.h"

#include <errno.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16, PRIVATE = 0700 };

static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

static const char *temporary_folder(void)
{
    return absolute_variable("TMPDIR") ? absolute_variable("TMPDIR") : "/tmp";
}

ph_status as_make_scratch_folder(char **path, ph_error *error)
{
    *path = as_format("%s/assay-XXXXXX", temporary_folder());
    if (mkdtemp(*path))
        return PH_OK;
    const int code = errno;
    free(*path);
    *path = NULL;
    return ph_fail_system(error, code, "make a folder in", temporary_folder());
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type, (void)place;
    remove(path);
    return 0;
}

void as_remove_folder(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool make_own_folder(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, PRIVATE);
        *slash = '/';
    }
    mkdir(path, PRIVATE);
    struct stat about;
    return lstat(path, &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid() &&
           access(path, W_OK) == 0;
}

ph_status as_state_folder(char **path, ph_error *error)
{
    const char *state = absolute_variable("XDG_STATE_HOME");
    const char *home = absolute_variable("HOME");
    *path =
        state ? as_format("%s/assay", state) : as_format("%s/.local/state/assay", home ? home : "");
    if ((state || home) && make_own_folder(*path))
        return PH_OK;
    free(*path);
    *path = as_format("%s/assay-records-%u", temporary_folder(), (unsigned)geteuid());
    if (make_own_folder(*path))
        return PH_OK;
    ph_error_set(error, "cannot keep the record in %s. Name a file with --export-json.", *path);
    free(*path);
    *path = NULL;
    return PH_IO_ERROR;
}

char *as_path_in(const char *folder, const char *path)
{
    return path[0] == '/' ? as_copy(path) : as_format("%s/%s", folder, path);
}
