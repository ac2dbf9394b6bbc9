#include "assay/cli/command.h"
#include "assay/cli/screen.h"
#include "assay/judge/service.h"
#include "assay/report/compose.h"
#include "assay/report/data.h"
#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ph_status as_spare_from_exports(as_invocation *in, const char *path, as_export first)
{
    for (size_t i = first; i < AS_EXPORT_COUNT; i++) {
        if (in->arguments.exports[i])
            PH_TRY(ph_output_must_spare(in->arguments.exports[i], path, &in->error));
    }
    return PH_OK;
}

ph_status as_open_exports(as_invocation *in)
{
    const char **paths = in->arguments.exports;
    for (as_export i = 0; i < AS_EXPORT_COUNT; i++) {
        if (paths[i] && strcmp(paths[i], "-") == 0)
            paths[i] = "/dev/stdout";
        if (paths[i]) {
            PH_TRY(as_spare_from_exports(in, paths[i], i + 1));
            PH_TRY(ph_output_open(&in->exports[i], paths[i], true, &in->error));
        }
    }
    return PH_OK;
}

static ph_status write_export(as_invocation *in, as_export which, const as_judgement *judged,
                              const as_document *document)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    if (which == AS_EXPORT_JSON || which == AS_EXPORT_CSV)
        (which == AS_EXPORT_JSON ? as_render_json : as_render_csv)(out, judged);
    else
        (which == AS_EXPORT_HTML ? as_render_html : as_render_markdown)(out, document);
    fclose(out);
    const ph_status status = ph_output_write(&in->exports[which], as_must(text), size, &in->error);
    free(text);
    return status == PH_OK ? ph_output_commit(&in->exports[which], 1, &in->error) : status;
}

/* The summary gives way to an export on standard output. */
static void print_summary(const as_invocation *in, const as_document *document)
{
    FILE *out = stdout;
    for (size_t i = 0; i < AS_EXPORT_COUNT; i++) {
        if (in->arguments.exports[i] && strcmp(in->arguments.exports[i], "/dev/stdout") == 0)
            out = stderr;
    }
    as_render_terminal(out, document,
                       (as_terminal){isatty(fileno(out)) && !getenv("NO_COLOR"),
                                     in->arguments.verbose, as_screen_width(out)});
    if (in->kept_at)
        fprintf(out, "  Record: %s\n", in->kept_at);
    fflush(out);
}

/* With nothing to decide, it is enough that something was measured. */
static as_decision judge_single_arm(const as_case *c)
{
    const as_arm *arm = &c->arms[AS_BASELINE];
    if (as_is_lone_load(c))
        return as_judge_lone_load(c);
    const bool has_view = arm->views[AS_TRACE_VIEW] || arm->views[AS_PROFILE_VIEW];
    return as_tally_arm(arm).with_outcome[AS_COMPLETED] || (arm->count == 0 && has_view)
               ? AS_ACCEPT
               : AS_COULD_NOT_RUN;
}

static as_decision find_exit_status(const as_judgement *judged)
{
    as_decision worst = AS_ACCEPT;
    for (size_t i = 0; i < judged->record->case_count; i++) {
        const as_case *c = &judged->record->cases[i];
        as_decision decision = judged->verdicts[i].finding.decision;
        if (as_is_single_arm(c))
            decision = judge_single_arm(c);
        if (decision != AS_UNPROVEN || !c->plan.unproven_passes)
            worst = as_worst_decision(worst, decision);
    }
    return worst;
}

ph_status as_publish(as_invocation *in, int *exit_status)
{
    const as_judgement judged = as_judge_record(&in->record);
    *exit_status = (int)find_exit_status(&judged);
    as_document document = as_compose(&judged);
    print_summary(in, &document);
    ph_status status = PH_OK;
    for (as_export i = 0; i < AS_EXPORT_COUNT && status == PH_OK; i++) {
        if (in->arguments.exports[i])
            status = write_export(in, i, &judged, &document);
    }
    as_document_free(&document);
    free(judged.verdicts);
    if (status == PH_OK && in->journal)
        unlink(in->journal);
    return status;
}
