#include "assay/git/snapshot.h"

#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Exports and logs change between a run and its resumption, which must not count as an edit. */
static bool is_own_file(const as_checkout *checkout, const char *name)
{
    char *path = as_path_in(checkout->source, name);
    struct stat file;
    struct stat own;
    const bool exists = lstat(path, &file) == 0;
    free(path);
    bool is_own = false;
    for (int stream = STDOUT_FILENO; exists && stream <= STDERR_FILENO; stream++)
        is_own |= fstat(stream, &own) == 0 && is_same_file(&file, &own);
    for (size_t i = 0; exists && as_list_text(checkout->own_files, i); i++)
        is_own |=
            stat(as_list_text(checkout->own_files, i), &own) == 0 && is_same_file(&file, &own);
    return is_own;
}

static void drop_own_files(const as_checkout *checkout, as_git_output *names)
{
    size_t kept = 0;
    for (size_t offset = 0, size = 0; offset < names->size; offset += size) {
        size = strlen(names->text + offset) + 1;
        if (!is_own_file(checkout, names->text + offset)) {
            memmove(names->text + kept, names->text + offset, size);
            kept += size;
        }
    }
    names->size = kept;
}

static ph_status update_index(as_repository staging, as_git_output list, const char *mode,
                              ph_error *error)
{
    char *path = as_path_in(staging.bench->scratch, "git-input");
    staging.input = path;
    ph_status status = as_write_scratch_file(path, list.text, list.size, error);
    if (status == PH_OK)
        status = as_git(staging, NULL, AS_WORDS("update-index", "--add", "--replace", "-z", mode),
                        error);
    free(path);
    return status;
}

/* The user's index gives only the names, so no file is taken as unchanged on its timestamp. */
static ph_status stage_tracked(as_repository staging, ph_error *error)
{
    as_repository user = staging;
    user.index = NULL;
    as_git_output entries;
    PH_TRY(as_git(user, &entries, AS_WORDS("ls-files", "--stage", "-z"), error));
    const ph_status status = update_index(staging, entries, "--index-info", error);
    free(entries.text);
    return status == PH_OK ? as_git(staging, NULL, AS_WORDS("add", "--update"), error) : status;
}

static ph_status stage_untracked(const as_checkout *checkout, as_repository staging,
                                 ph_error *error)
{
    as_git_output names;
    PH_TRY(as_git(staging, &names, AS_WORDS("ls-files", "--others", "--exclude-standard", "-z"),
                  error));
    drop_own_files(checkout, &names);
    const ph_status status = update_index(staging, names, "--stdin", error);
    free(names.text);
    return status;
}

static ph_status note_change(const as_checkout *checkout, as_repository staging, ph_error *error)
{
    as_git_output staged;
    as_git_output committed;
    PH_TRY(as_git(staging, &staged, AS_WORDS("write-tree"), error));
    const ph_status status =
        as_git(staging, &committed, AS_WORDS("rev-parse", "HEAD^{tree}"), error);
    if (status == PH_OK && strcmp(staged.text, committed.text) != 0)
        json_array_append_new(checkout->changed_trees, ph_json_text(staged.text));
    free(staged.text);
    free(committed.text);
    return status;
}

ph_status as_stage_working_tree(const as_checkout *checkout, as_repository staging, ph_error *error)
{
    staging.folder = staging.work_tree = checkout->source;
    PH_TRY(stage_tracked(staging, error));
    PH_TRY(stage_untracked(checkout, staging, error));
    return note_change(checkout, staging, error);
}
