#include "assay/cli/command.h"
#include "assay/cli/screen.h"
#include "assay/measure/experiment.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/hash.h"
#include "base/json.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void as_choose_seed(json_t *options)
{
    if (!json_object_get(options, "seed"))
        json_object_set_new(options, "seed", json_sprintf("%u", randombytes_uniform(1000000)));
}

/* The same for two records that declare the same experiment, whatever their seeds. */
static as_digest identify(const as_record *record)
{
    char *folder = getcwd(NULL, 0);
    json_t *all = json_pack("[o]", ph_json_text(folder ? folder : ""));
    /* A suite is declared as one case, and finds its benchmarks as it runs. */
    for (size_t i = 0; i < (record->cases->plan.suite ? 1 : record->case_count); i++) {
        const as_case *c = &record->cases[i];
        for (size_t step = 0; step <= c->step_count; step++) {
            json_t *options = json_copy(step < c->step_count ? c->steps[step].options : c->options);
            json_object_del(options, "seed");
            json_object_del(options, "benchmark");
            json_object_del(options, "benchmark-metric");
            json_array_append_new(all, options);
        }
    }
    const as_digest digest = as_hash_json(all);
    json_decref(all);
    free(folder);
    return digest;
}

static bool is_exported_to_file(const as_invocation *in)
{
    return in->exports[AS_EXPORT_JSON].target != NULL;
}

static ph_status open_journal(as_invocation *in, as_journal *journal)
{
    if (is_exported_to_file(in)) {
        char *path = as_format("%s.journal", in->arguments.exports[AS_EXPORT_JSON]);
        const ph_status status = as_journal_open(journal, path, &in->error);
        free(path);
        return status;
    }
    char *folder;
    PH_TRY(as_state_folder(&folder, &in->error));
    /* The same experiment may be running several times at once. */
    ph_status status = PH_FILE_EXISTS;
    for (int copy = 0; status == PH_FILE_EXISTS && (copy == 0 || !in->arguments.resume); copy++) {
        char *path = as_format(copy ? "%s/%.12s-%d.journal" : "%s/%.12s.journal", folder,
                               identify(&in->record).text, copy);
        status = as_journal_open(journal, path, &in->error);
        free(path);
    }
    free(folder);
    return status;
}

static bool has_content(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && about.st_size > 0;
}

static void note_resumption(as_case *c)
{
    if (!c->is_finished && c->arms[AS_BASELINE].count + c->arms[AS_CANDIDATE].count > 0)
        as_case_note_deviation(c, "The case was stopped, and resumed later.");
}

static ph_status resume(as_invocation *in, as_journal *journal)
{
    const bool has_journal = has_content(journal->path);
    const char *source = has_journal || !is_exported_to_file(in)
                             ? journal->path
                             : in->arguments.exports[AS_EXPORT_JSON];
    if (!has_content(source))
        return ph_fail(
            &in->error, PH_BAD_ARGUMENT,
            "there is nothing to resume. --resume needs the same command, in the same folder.");
    const as_digest declared = identify(&in->record);
    as_record_free(&in->record);
    PH_TRY(as_read_record(&in->record, source, &in->error));
    if (strcmp(declared.text, identify(&in->record).text) != 0)
        return ph_fail(&in->error, PH_BAD_ARGUMENT,
                       "%s is from other commands or options, so it cannot be resumed", source);
    PH_TRY(
        (has_journal ? as_journal_continue : as_journal_start)(journal, &in->record, &in->error));
    for (as_case *c = in->record.cases; c < in->record.cases + in->record.case_count; c++) {
        note_resumption(c);
        for (size_t step = 0; !c->is_finished && step < c->step_count; step++)
            note_resumption(&c->steps[step]);
    }
    return PH_OK;
}

static char *unused_aside_name(const char *path)
{
    char *name = as_format("%s.stopped", path);
    for (int copy = 2; has_content(name); copy++) {
        free(name);
        name = as_format("%s.stopped-%d", path, copy);
    }
    return name;
}

/* Forgetting --resume must not cost the samples of a stopped run. */
static ph_status set_aside_unfinished(as_invocation *in, as_journal *journal)
{
    if (!has_content(journal->path))
        return PH_OK;
    char *aside = unused_aside_name(journal->path);
    const bool is_moved = rename(journal->path, aside) == 0;
    if (is_moved)
        fprintf(stderr,
                "assay: starting afresh, as there is no --resume. The stopped run is now in %s\n",
                aside);
    else
        ph_error_set_system(&in->error, errno, "write", aside);
    free(aside);
    as_journal_close(journal);
    return is_moved ? open_journal(in, journal) : PH_IO_ERROR;
}

/* A finished record moves to a name of its own, which a later run of the same plan cannot take. */
static char *keep_for_good(const char *path)
{
    char *name = as_format("%.*s-%lld-%d.journal", (int)(strrchr(path, '.') - path), path,
                           (long long)time(NULL), (int)getpid());
    if (rename(path, name) == 0)
        return name;
    free(name);
    return as_copy(path);
}

static ph_status run_journalled(as_invocation *in, as_journal *journal)
{
    if (in->arguments.resume) {
        PH_TRY(resume(in, journal));
    } else {
        PH_TRY(set_aside_unfinished(in, journal));
        PH_TRY(as_journal_start(journal, &in->record, &in->error));
    }
    as_display display = as_display_open();
    const as_experiment experiment = {&in->bench,          journal,
                                      as_display_progress, as_display_suite_progress,
                                      as_display_notice,   &display};
    const ph_status status = as_run_experiment(&experiment, &in->record, &in->error);
    as_display_close(&display);
    /* A stopped run keeps its journal, as a later run without --resume would replace the export. */
    if (!is_exported_to_file(in))
        in->kept_at = status == PH_OK ? keep_for_good(journal->path) : as_copy(journal->path);
    else if (status == PH_OK)
        in->journal = as_copy(journal->path);
    return status;
}

ph_status as_perform(as_invocation *in)
{
    as_journal journal;
    PH_TRY(open_journal(in, &journal));
    const ph_status status = run_journalled(in, &journal);
    as_journal_close(&journal);
    return status;
}
