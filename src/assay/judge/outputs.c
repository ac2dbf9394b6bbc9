#include "assay/judge/outputs.h"

#include "assay/judge/equivalence.h"
#include "assay/judge/failures.h"

typedef struct {
    uint64_t reference;
    size_t seen;
    size_t differing;
} output_count;

/* With a zero reference, the first output becomes the reference. */
static void count_output(output_count *count, uint64_t output)
{
    count->reference = count->reference ? count->reference : output;
    count->seen += output != 0;
    count->differing += output && output != count->reference;
}

/* Counts the completed runs that showed no warning sign, or else those that showed one. */
static output_count count_outputs(const as_arm *arm, uint64_t reference, bool with_signs)
{
    output_count count = {.reference = reference};
    for (const as_run *run = arm->runs; run && run < arm->runs + arm->count; run++) {
        if (run->outcome == AS_COMPLETED && (run->signs != 0) == with_signs)
            count_output(&count, run->output);
    }
    for (size_t i = 0; i < AS_MOST_REFERENCES && !with_signs; i++)
        count_output(&count, arm->references[i]);
    return count;
}

typedef struct {
    output_count old;
    output_count new;
} output_counts;

static output_counts count_both(const as_case *c)
{
    const output_count old = count_outputs(&c->arms[AS_BASELINE], 0, false);
    return (output_counts){old, count_outputs(&c->arms[AS_CANDIDATE], old.reference, false)};
}

bool as_baseline_output_varies(const as_case *c)
{
    return count_outputs(&c->arms[AS_BASELINE], 0, false).differing > 0;
}

bool as_has_no_output(const as_case *c)
{
    const output_counts counts = count_both(c);
    return counts.old.reference == AS_NO_OUTPUT && counts.new.seen > 0 &&
           counts.old.differing + counts.new.differing == 0;
}

/* A baseline that falls back may also change its answer, so only a match means anything. */
static bool matches_run_with_sign(const as_case *c, const output_count *new)
{
    const output_count old = count_outputs(&c->arms[AS_BASELINE], new->reference, true);
    return old.seen > 0 && old.differing + new->differing == 0;
}

bool as_wants_reference(const as_case *c)
{
    const output_counts counts = count_both(c);
    if (c->plan.memory_limit == 0 || as_plan_checks(&c->plan) || c->plan.ignore_output ||
        counts.new.seen == 0 || as_tally_arm(&c->arms[AS_BASELINE]).short_of_resources == 0)
        return false;
    return counts.old.seen == 0 ? !matches_run_with_sign(c, &counts.new)
                                : counts.old.seen == 1 && counts.new.differing > 0;
}

static as_finding needs_repeat(const as_case *c)
{
    as_finding finding = as_find(AS_UNPROVEN, AS_OPEN,
                                 "the outputs differ, but the baseline completed only once, so it "
                                 "has not been seen to repeat itself");
    finding.remedy.pairs = AS_FEWEST_FIXED_PAIRS * c->arms[AS_BASELINE].count;
    return finding;
}

as_finding as_judge_mismatch(const as_case *c)
{
    const output_counts counts = count_both(c);
    const output_count old = counts.old;
    const output_count new = counts.new;
    if (c->plan.ignore_output || c->plan.workload_grows || old.seen == 0 || old.differing > 0 ||
        new.differing == 0)
        return as_no_objection();
    if (old.seen == 1)
        return as_plan_checks(&c->plan) ? as_no_objection() : needs_repeat(c);
    return as_find(AS_REJECT, as_firmness_of_trouble(new.differing, new.seen),
                   "the candidate's output differs from the baseline's in %zu of %zu runs, and the "
                   "baseline repeats itself. If that is expected, use --ignore-lines, or "
                   "--ignore-output with a --check",
                   new.differing, new.seen);
}

static as_finding needs_check(const char *reason)
{
    return as_with_option(as_find(AS_UNPROVEN, AS_SETTLED, "%s", reason), "check", "CMD");
}

static as_finding vouched(const char *evidence)
{
    return as_find(AS_ACCEPT, AS_SETTLED, "%s", evidence);
}

static as_errors_kind worst_errors(const as_arm *arm)
{
    as_errors_kind worst = AS_NO_ERRORS;
    for (size_t i = 0; i < arm->count; i++) {
        if (arm->runs[i].outcome == AS_COMPLETED && !arm->runs[i].signs &&
            arm->runs[i].errors > worst)
            worst = arm->runs[i].errors;
    }
    return worst;
}

/* A server's log says nothing about its replies, and version 1 did not record a saved baseline's.
 */
bool as_only_candidate_writes_errors(const as_case *c)
{
    return c->is_paired && !as_plan_is_service(&c->plan) && !c->arms[AS_BASELINE].references[0] &&
           worst_errors(&c->arms[AS_BASELINE]) == AS_NO_ERRORS &&
           worst_errors(&c->arms[AS_CANDIDATE]) != AS_NO_ERRORS;
}

/* Where both arms print such a message, equal outputs show that it does no harm. */
static bool prints_failure(const as_case *c)
{
    return !as_plan_is_service(&c->plan) &&
           worst_errors(&c->arms[AS_CANDIDATE]) == AS_FAILURE_MESSAGE &&
           (worst_errors(&c->arms[AS_BASELINE]) != AS_FAILURE_MESSAGE || as_has_no_output(c));
}

/* These make a run that succeeded suspect, so no waiver of the outputs covers them. */
static as_finding judge_hidden_faults(const as_case *c)
{
    for (as_arm_id arm = AS_ARM_COUNT; arm-- > 0;) {
        const int status = c->arms[arm].hidden_failure;
        if (status)
            return as_with_advice(
                as_find(AS_UNPROVEN, AS_FINAL,
                        "a command inside the %s exits with status %d, and the shell hides that",
                        AS_ARM_ROLES[arm], status),
                "Repair that command. If it is meant to fail, write it as `(COMMAND || true)`, or "
                "add a --check");
    }
    if (prints_failure(c))
        return needs_check(
            "the candidate exits with 0, but prints a message such as \"not found\" or a stack "
            "trace "
            "on standard error. Repair it, or show with --check that its work is done");
    /* Work that goes on in the background is killed, and is in no timing. */
    if (c->arms[AS_CANDIDATE].untidy_runs > 0 && c->arms[AS_BASELINE].untidy_runs == 0 &&
        !c->plan.output_files && !as_plan_is_service(&c->plan))
        return needs_check(
            "only the candidate leaves processes running, so it may exit before its work is "
            "done. Make it wait for them, or show otherwise with --check or --output-file");
    return as_no_objection();
}

static as_finding judge_without_reference(const as_case *c, const output_count *new)
{
    if (!c->is_paired)
        return as_judge_attestation(c);
    if (new->seen == 0 && c->has_first_defaults)
        return vouched("the record holds no outputs, which version 1 allows");
    if (new->seen > 0 && matches_run_with_sign(c, new))
        return vouched("outputs are equal");
    const as_tally old = as_tally_arm(&c->arms[AS_BASELINE]);
    if (old.troubled > 0 && old.short_of_resources == 0)
        return as_find(AS_UNPROVEN, AS_SETTLED, "the baseline gave no output to compare with");
    return needs_check("the baseline gave no output to compare with, so nothing shows that the "
                       "candidate's is right. Add --check");
}

as_finding as_judge_vouching(const as_case *c)
{
    const as_finding hidden = c->plan.check ? as_no_objection() : judge_hidden_faults(c);
    if (hidden.decision != AS_ACCEPT)
        return hidden;
    if (as_plan_checks(&c->plan))
        return vouched("the check passed");
    if (c->plan.suite)
        return vouched("the harness succeeded, and no outputs were compared");
    if (c->plan.ignore_output)
        return vouched("the comparison of outputs was waived");
    if (c->plan.workload_grows)
        return needs_check(
            "the workload grows, so the outputs cannot be compared. Add --check, or waive "
            "that with --ignore-output");
    const output_counts counts = count_both(c);
    if (counts.old.differing > 0)
        return needs_check("the baseline's own output varies, so nothing shows that the "
                           "candidate's is right. Add --check or --ignore-lines, or waive "
                           "that with --ignore-output");
    if (counts.old.seen == 0 || counts.new.seen == 0)
        return judge_without_reference(c, &counts.new);
    if (!as_has_no_output(c))
        return vouched("outputs are equal");
    if (as_only_candidate_writes_errors(c))
        return needs_check(
            "there is no output to compare, and only the candidate writes to standard "
            "error, so it may be failing. Add --check, or waive that with --ignore-output");
    return vouched("both arms succeed, with no output to compare");
}
