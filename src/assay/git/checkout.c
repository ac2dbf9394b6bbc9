#include "assay/git/checkout.h"

#include "assay/git/snapshot.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SUBMODULE_MODE "160000 "

typedef struct {
    as_checkout of;
    as_repository copy;
    as_repository original; /* With the copy's index and files, so that its own stay as they are. */
    as_git_output git_dir;
    as_git_output common_dir;
    as_git_output object_format;
    as_git_output entries;
} job;

static ph_status check_out_from(as_checkout checkout, const char *git_dir, ph_error *error);

static ph_status write_line(const job *j, const char *name, const char *line, ph_error *error)
{
    char *path = as_path_in(j->of.destination, name);
    const ph_status status = as_write_scratch_file(path, line, strlen(line), error);
    free(path);
    return status;
}

/* Without this list, git would look for the parents that a shallow clone lacks. */
static void share_shallow_list(const job *j)
{
    char *from = as_path_in(j->common_dir.text, "shallow");
    char *to = as_path_in(j->of.destination, ".git/shallow");
    if (access(from, R_OK) == 0 && symlink(from, to) != 0)
        perror(to);
    free(from);
    free(to);
}

static ph_status make_borrowing_repository(job *j, ph_error *error)
{
    const as_repository scratch = {.bench = j->of.bench, .folder = j->of.bench->scratch};
    as_repository original = scratch;
    original.git_dir = j->original.git_dir;
    original.work_tree = scratch.folder;
    PH_TRY(as_git(original, &j->git_dir, AS_WORDS("rev-parse", "--absolute-git-dir"), error));
    PH_TRY(as_git(original, &j->common_dir,
                  AS_WORDS("rev-parse", "--path-format=absolute", "--git-common-dir"), error));
    PH_TRY(
        as_git(original, &j->object_format, AS_WORDS("rev-parse", "--show-object-format"), error));
    PH_TRY(as_git(scratch, NULL,
                  AS_WORDS("init", "--template=", "--object-format", j->object_format.text,
                           j->of.destination),
                  error));
    share_shallow_list(j);
    char *objects = as_path_in(j->common_dir.text, "objects");
    const ph_status status = write_line(j, ".git/objects/info/alternates", objects, error);
    free(objects);
    return status;
}

/* Where git keeps a submodule that is not in the working tree, to free(), or null. */
static char *find_stored_submodule(const job *j, const char *path)
{
    as_git_output key = {0};
    ph_error ignored;
    char *git_dir = NULL;
    if (as_git(j->copy, &key,
               AS_WORDS("config", "-z", "--file", ".gitmodules", "--name-only", "--fixed-value",
                        "--get-regexp", "^submodule\\..+\\.path$", path),
               &ignored) == PH_OK) {
        const char *name = strchr(key.text, '.') + 1;
        git_dir = as_format("%s/modules/%.*s", j->git_dir.text,
                            (int)(strlen(name) - strlen(".path")), name);
    }
    free(key.text);
    return git_dir;
}

/* NOLINTBEGIN(misc-no-recursion): submodules nest. */

/* One that the user never fetched stays empty, as it is in the user's own tree. */
static ph_status check_out_submodule(const job *j, const char *commit, const char *path,
                                     ph_error *error)
{
    char *source = as_path_in(j->of.source, path);
    char *destination = as_path_in(j->of.destination, path);
    char *git_dir = as_path_in(source, ".git");
    as_checkout submodule = {j->of.bench,         source,         destination, commit,
                             j->of.changed_trees, j->of.own_files};
    if (access(git_dir, F_OK) != 0) {
        free(git_dir);
        git_dir = find_stored_submodule(j, path);
        submodule.changed_trees = NULL;
    }
    ph_status status = PH_OK;
    if (git_dir && access(git_dir, F_OK) == 0) {
        status = check_out_from(submodule, git_dir, error);
    } else {
        ph_error_set(error,
                     "the submodule %s stays empty. To get it, run: git submodule update "
                     "--init --recursive",
                     path);
        fprintf(stderr, "assay: %s\n", error->message);
    }
    if (status == PH_INVALID) {
        ph_error_prefix(error,
                        "the submodule %s needs commit %s. To get it, run: git -C '%s' "
                        "fetch origin %s. ",
                        path, commit, source, commit);
        status = PH_BAD_INPUT;
    }
    free(git_dir);
    free(destination);
    free(source);
    return status;
}

/* An entry is "MODE ID STAGE\tPATH". */
static ph_status check_out_submodules(job *j, ph_error *error)
{
    PH_TRY(as_git(j->copy, &j->entries, AS_WORDS("ls-files", "--stage", "-z"), error));
    ph_status status = PH_OK;
    for (const char *entry = NULL;
         status == PH_OK && (entry = as_git_next_entry(j->entries, entry));) {
        if (strncmp(entry, SUBMODULE_MODE, strlen(SUBMODULE_MODE)) != 0)
            continue;
        const char *id = entry + strlen(SUBMODULE_MODE);
        char *commit = as_format("%.*s", (int)strcspn(id, " "), id);
        status = check_out_submodule(j, commit, strchr(entry, '\t') + 1, error);
        free(commit);
    }
    return status;
}

/* The original writes the files, because it has the filters and can complete a partial clone. */
static ph_status fill(job *j, ph_error *error)
{
    PH_TRY(make_borrowing_repository(j, error));
    PH_TRY(
        as_git(j->copy, NULL, AS_WORDS("update-ref", "--no-deref", "HEAD", j->of.commit), error));
    if (j->of.changed_trees)
        PH_TRY(as_stage_working_tree(&j->of, j->original, error));
    else
        PH_TRY(as_git(j->original, NULL,
                      AS_WORDS("read-tree", "--no-recurse-submodules", j->of.commit), error));
    PH_TRY(as_git(j->original, NULL, AS_WORDS("checkout-index", "--all", "--index"), error));
    return check_out_submodules(j, error);
}

static ph_status check_out_from(as_checkout checkout, const char *git_dir, ph_error *error)
{
    const char *folder = checkout.destination;
    char *index = as_path_in(folder, ".git/index");
    char *objects = as_path_in(folder, ".git/objects");
    job j = {
        .of = checkout,
        .copy = {.bench = checkout.bench, .folder = folder},
        .original = {checkout.bench, folder, git_dir, folder, index, objects, NULL},
    };
    const ph_status status = fill(&j, error);
    free(j.git_dir.text);
    free(j.common_dir.text);
    free(j.object_format.text);
    free(j.entries.text);
    free(objects);
    free(index);
    return status;
}

/* NOLINTEND(misc-no-recursion) */

ph_status as_check_out(as_checkout checkout, ph_error *error)
{
    char *git_dir = as_path_in(checkout.source, ".git");
    const ph_status status = check_out_from(checkout, git_dir, error);
    free(git_dir);
    return status;
}
