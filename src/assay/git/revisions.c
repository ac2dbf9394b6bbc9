#include "assay/git/revisions.h"

#include "assay/git/checkout.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHORT_ID = 12, TAIL_BYTES = 4096, TAIL_LINES = 20 };

/* Of equal length, because a path's length moves the stack and the data that embeds it. */
static const char *const FOLDER_NAMES[AS_ARM_COUNT] = {"old", "new"};

static char *label(const char *commit, const json_t *changed_trees)
{
    if (json_array_size(changed_trees) == 0)
        return as_format("%.*s", SHORT_ID, commit);
    return as_format("%.*s+changes.%.*s", SHORT_ID, commit, SHORT_ID,
                     as_hash_json(changed_trees).text);
}

static ph_status check_out_arm(as_revisions *r, as_arm_id arm, const as_bench *bench,
                               const json_t *own_files, ph_error *error)
{
    const as_range *range = &r->range;
    char *root = as_path_in(bench->scratch, FOLDER_NAMES[arm]);
    json_t *changed_trees = arm == AS_CANDIDATE && range->has_working_tree ? json_array() : NULL;
    const as_checkout checkout = {bench,         range->top.text, root, range->commits[arm].text,
                                  changed_trees, own_files};
    const ph_status status = as_check_out(checkout, error);
    r->folders[arm] = as_path_in(root, range->subfolder.text);
    r->labels[arm] = label(checkout.commit, changed_trees);
    json_decref(changed_trees);
    free(root);
    if (status == PH_OK && access(r->folders[arm], X_OK) != 0)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "the %s (%s) has no folder %s. Run assay from one that both revisions have.",
                       AS_ARM_ROLES[arm], r->labels[arm], range->subfolder.text);
    return status;
}

ph_status as_revisions_check_out(as_revisions *revisions, const as_bench *bench, const char *range,
                                 const json_t *own_files, ph_error *error)
{
    *revisions = (as_revisions){0};
    ph_status status = as_range_resolve(&revisions->range, bench, range, error);
    for (as_arm_id arm = 0; status == PH_OK && arm < AS_ARM_COUNT; arm++)
        status = check_out_arm(revisions, arm, bench, own_files, error);
    if (status != PH_OK)
        as_revisions_free(revisions);
    return status;
}

static void print_last_lines(const char *path)
{
    char tail[TAIL_BYTES + 1] = {0};
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    const bool is_placed = fseek(file, -TAIL_BYTES, SEEK_END) == 0 || fseek(file, 0, SEEK_SET) == 0;
    size_t start = is_placed ? fread(tail, 1, TAIL_BYTES, file) : 0;
    fclose(file);
    for (int newlines = 0; start > 0 && newlines <= TAIL_LINES;)
        newlines += tail[--start] == '\n';
    for (char *rest = tail + start; rest;) {
        ph_error printable;
        ph_error_set(&printable, "%s", strsep(&rest, "\n"));
        if (*printable.message)
            fprintf(stderr, "  %s\n", printable.message);
    }
}

static ph_status build_arm(const as_revisions *r, as_arm_id arm, const as_bench *bench,
                           const char *command, ph_error *error)
{
    fprintf(stderr, "assay: building the %s (%s)\n", AS_ARM_ROLES[arm], r->labels[arm]);
    char *role = as_format("ASSAY_ARM=%s", AS_ARM_ROLES[arm]);
    char **words = as_without_git_variables(
        AS_WORDS(role, "/bin/sh", "-c", "exec /bin/sh -c \"$0\" 2>&1"), AS_WORDS(command));
    const as_launch launch = {.terms = {.keeps_leftovers = true},
                              .folder = r->folders[arm],
                              .input = "/dev/null",
                              .output = bench->hook_output,
                              .errors = bench->hook_errors,
                              .argv = words};
    as_observation seen;
    const ph_status status = as_launcher_run(&bench->hooks, &seen, &launch, error);
    free(words);
    free(role);
    PH_TRY(status);
    if (seen.start_error)
        return ph_fail_system(error, seen.start_error, "start", "--build");
    if (seen.wait_status == 0)
        return PH_OK;
    print_last_lines(bench->hook_output);
    return ph_fail(error, PH_INVALID, "--build failed for the %s (%s): %s", AS_ARM_ROLES[arm],
                   r->labels[arm], command);
}

ph_status as_revisions_build(const as_revisions *revisions, const as_bench *bench,
                             const char *command, ph_error *error)
{
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        PH_TRY(build_arm(revisions, arm, bench, command, error));
    return PH_OK;
}

static void note_commits(as_case *c, const as_revisions *r)
{
    const char *changes = strchr(r->labels[AS_CANDIDATE], '+');
    as_case_note_condition(c, "baseline's commit", "%s", r->range.commits[AS_BASELINE].text);
    as_case_note_condition(c, "candidate's commit", "%s%s", r->range.commits[AS_CANDIDATE].text,
                           changes ? ", with uncommitted changes" : "");
    if (strcmp(r->labels[AS_BASELINE], r->labels[AS_CANDIDATE]) == 0)
        as_case_note_deviation(c, "The two revisions are identical, so any difference is noise.");
}

void as_note_revisions(as_case *c, const as_revisions *revisions)
{
    note_commits(c, revisions);
    for (size_t i = 0; i < c->step_count; i++)
        note_commits(&c->steps[i], revisions);
}

void as_revisions_free(as_revisions *revisions)
{
    as_range_free(&revisions->range);
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        free(revisions->folders[arm]);
        free(revisions->labels[arm]);
    }
    *revisions = (as_revisions){0};
}
