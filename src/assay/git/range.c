#include "assay/git/range.h"

#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* For a failure that history which was never fetched would explain. */
static ph_status blame_shallowness(as_repository here, ph_error *error)
{
    as_git_output answer;
    const ph_error cause = *error;
    PH_TRY(as_git(here, &answer, AS_WORDS("rev-parse", "--is-shallow-repository"), error));
    if (strcmp(answer.text, "true") == 0)
        ph_error_set(error,
                     "%s. This is a shallow clone. To get the rest, with each branch as "
                     "origin/NAME, run: git fetch --unshallow origin "
                     "'+refs/heads/*:refs/remotes/origin/*'",
                     cause.message);
    free(answer.text);
    return PH_BAD_ARGUMENT;
}

static ph_status find_commit(as_repository here, as_git_output *commit, const char *revision,
                             ph_error *error)
{
    char *peeled = as_format("%s^{commit}", revision);
    const ph_status status =
        as_git(here, commit, AS_WORDS("rev-parse", "--verify", "--end-of-options", peeled), error);
    free(peeled);
    if (status != PH_INVALID)
        return status;
    ph_error_set(error, "--git: there is no commit \"%s\" in this repository", revision);
    return blame_shallowness(here, error);
}

static ph_status find_commits(as_repository here, as_range *range, const char *old, const char *new,
                              ph_error *error)
{
    as_git_output *candidate = &range->commits[AS_CANDIDATE];
    as_git_output tip;
    PH_TRY(find_commit(here, &tip, old, error));
    ph_status status = find_commit(here, candidate, new, error);
    if (status == PH_OK)
        status = as_git(here, &range->commits[AS_BASELINE],
                        AS_WORDS("merge-base", tip.text, candidate->text), error);
    free(tip.text);
    if (status != PH_INVALID)
        return status;
    ph_error_set(error, "--git: %s and %s have no common ancestor", old, new);
    return blame_shallowness(here, error);
}

static ph_status resolve(as_range *range, const as_bench *bench, const char *text, ph_error *error)
{
    const as_repository here = {.bench = bench, .folder = "."};
    const char *dots = strstr(text, "..");
    *range = (as_range){.has_working_tree = !dots};
    ph_status status = as_git(here, &range->top, AS_WORDS("rev-parse", "--show-toplevel"), error);
    if (status == PH_INVALID)
        ph_error_prefix(error, "--git must be run inside a repository's working tree. ");
    PH_TRY(status);
    PH_TRY(as_git(here, &range->subfolder, AS_WORDS("rev-parse", "--show-prefix"), error));
    if (!dots)
        return find_commits(here, range, text, "HEAD", error);
    /* As in git, an empty side is HEAD. Three dots ask for the merge base, which two give too. */
    char *old = as_format("%.*s", (int)(dots - text), text);
    const char *new = dots + (dots[2] == '.' ? 3 : 2);
    status = find_commits(here, range, *old ? old : "HEAD", *new ? new : "HEAD", error);
    free(old);
    return status;
}

ph_status as_range_resolve(as_range *range, const as_bench *bench, const char *text,
                           ph_error *error)
{
    const ph_status status = resolve(range, bench, text, error);
    if (status != PH_OK)
        as_range_free(range);
    return status;
}

void as_range_free(as_range *range)
{
    free(range->top.text);
    free(range->subfolder.text);
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++)
        free(range->commits[arm].text);
    *range = (as_range){0};
}
