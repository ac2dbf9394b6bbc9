#include "assay/measure/lifecycle.h"

#include "assay/judge/evidence.h"
#include "assay/measure/listing.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_LISTED = 50000 };

/* Whether the arm always wrote the same output, and this run did not. */
static bool breaks_repetition(const as_arm *arm, as_run run)
{
    for (size_t i = 1; i < arm->count; i++) {
        if (arm->runs[i].output != arm->runs[0].output)
            return false;
    }
    return arm->count > 1 && run.output != arm->runs[0].output;
}

static ph_status cancel_and_go_on(as_sampler *s, as_arm_id arm, const char *temporary,
                                  const char *variable, double seconds, ph_error *error)
{
    const char *const watched[] = {s->bench->folders[arm], temporary};
    as_listing before[2];
    for (size_t i = 0; i < 2; i++)
        before[i] = as_list_tree(watched[i], s->bench->scratch, MOST_LISTED);
    if (before[0].is_partial)
        as_case_note_condition(s->c, "search for leftover files",
                               "only among the %d entries nearest the top of the working folder",
                               MOST_LISTED);
    as_sample sample;
    const ph_status status = as_take_sample(s, &sample, arm, variable, seconds, error);
    as_lifecycle found = {.is_checked = true};
    for (size_t i = 0; i < 2; i++) {
        found.leftover_files += as_count_new_entries(&before[i]);
        as_listing_free(&before[i]);
    }
    PH_TRY(status);
    found.was_cancelled = sample.seen.was_cancelled;
    found.has_stopped = !sample.seen.timed_out;
    found.leftover_processes = sample.seen.leftover_processes;
    PH_TRY(as_take_sample(s, &sample, arm, variable, 0, error));
    found.next_job_ran =
        sample.run.outcome == AS_COMPLETED &&
        (s->c->plan.ignore_output || !breaks_repetition(&s->c->arms[arm], sample.run));
    s->c->arms[arm].lifecycle = found;
    return PH_OK;
}

ph_status as_check_lifecycle(as_sampler *s, as_arm_id arm, ph_error *error)
{
    const as_spread wall = as_case_spread(s->c, arm, as_case_find_metric(s->c, AS_WALL));
    if (wall.count == 0)
        return PH_OK;
    char *temporary = as_path_in(s->bench->scratch, "temporary");
    char *variable = as_format("TMPDIR=%s", temporary);
    mkdir(temporary, 0700);
    const ph_status status = cancel_and_go_on(s, arm, temporary, variable, wall.least / 2, error);
    as_remove_folder(temporary);
    free(variable);
    free(temporary);
    return status;
}
