#include "assay/measure/experiment.h"

#include "assay/judge/evidence.h"
#include "assay/judge/outputs.h"
#include "assay/judge/sweep.h"
#include "assay/measure/session.h"
#include "assay/measure/suite.h"

static bool is_clean(const as_case *step, as_arm_id arm)
{
    return !step->error && as_tally_arm(&step->arms[arm]).troubled == 0;
}

/* Past the baseline's boundary, the candidate's largest step needs enough runs to be reliable.
 * Trouble there makes the step below the largest. */
static ph_status confirm_largest(const as_experiment *experiment, as_given_notices *given,
                                 as_case *sweep, ph_error *error)
{
    for (;;) {
        const as_case *largest = as_largest_completed(sweep, AS_CANDIDATE);
        const size_t needed = sweep->plan.runs ? sweep->plan.runs : AS_RELIABLE_RUNS;
        if (!largest || largest->is_finished || as_case_pairs(largest) >= needed ||
            largest <= &sweep->steps[as_find_boundary(sweep).deciding])
            return PH_OK;
        PH_TRY(
            as_run_case(experiment, given, &sweep->steps[largest - sweep->steps], needed, error));
    }
}

/* Probes upward until the candidate has trouble, then measures in full on both sides of the
 * boundary. More runs can move the boundary down, and then its new sides are measured too. */
static ph_status run_sweep(const as_experiment *experiment, as_given_notices *given, as_case *sweep,
                           ph_error *error)
{
    for (as_case *step = sweep->steps; step < sweep->steps + sweep->step_count; step++) {
        if (as_case_pairs(step) == 0)
            PH_TRY(as_run_case(experiment, given, step, 1, error));
        /* One pair cannot tell a wrong output from one that varies. */
        if (as_judge_mismatch(step).decision != AS_ACCEPT)
            PH_TRY(as_run_case(experiment, given, step, 0, error));
        if (!is_clean(step, AS_CANDIDATE))
            break;
    }
    for (;;) {
        const as_boundary boundary = as_find_boundary(sweep);
        as_case *next = &sweep->steps[boundary.deciding];
        if (next->is_finished && boundary.has_shared)
            next = &sweep->steps[boundary.shared];
        if (next->is_finished)
            break;
        PH_TRY(as_run_case(experiment, given, next, 0, error));
    }
    PH_TRY(confirm_largest(experiment, given, sweep, error));
    sweep->is_finished = true;
    return as_journal_state(experiment->journal, sweep, error);
}

ph_status as_run_experiment(const as_experiment *experiment, as_record *record, ph_error *error)
{
    if (record->cases->plan.suite)
        return as_run_suite(experiment, record, error);
    for (as_case *c = record->cases; c < record->cases + record->case_count; c++) {
        as_given_notices given = {0};
        PH_TRY(c->step_count > 0 && !c->is_finished ? run_sweep(experiment, &given, c, error)
                                                    : as_run_case(experiment, &given, c, 0, error));
    }
    return PH_OK;
}
