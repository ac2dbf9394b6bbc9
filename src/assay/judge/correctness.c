/* Did both arms work, and do the same work? */
#include "assay/judge/rules.h"

typedef struct {
    as_tally of[AS_ARM_COUNT];
} tallies;

static tallies tally_both(const as_case *c)
{
    return (tallies){{as_tally_arm(&c->arms[AS_BASELINE]), as_tally_arm(&c->arms[AS_CANDIDATE])}};
}

static bool fails_more(const as_case *c, const as_tally *worse, const as_tally *better)
{
    const double alpha = as_selection_alpha(c);
    return worse->troubled > 0 && better->runs > 0 &&
           as_binomial_interval(worse->troubled, worse->runs, alpha).low >
               as_binomial_interval(better->troubled, better->runs, alpha).high;
}

bool as_candidate_is_more_reliable(const as_case *c)
{
    const tallies t = tally_both(c);
    return as_case_pairs(c) >= AS_RELIABLE_RUNS &&
           fails_more(c, &t.of[AS_BASELINE], &t.of[AS_CANDIDATE]);
}

/* Trouble in each of the first few runs will not go away. */
static as_firmness firmness_of(size_t troubled, size_t runs)
{
    return troubled == runs && runs >= AS_FEWEST_FIXED_PAIRS ? AS_FINAL : AS_SETTLED;
}

static as_finding judge_shared_trouble(const as_case *c, const as_tally *old, const as_tally *new)
{
    if (old->with_outcome[AS_COMPLETED] == 0 && new->with_outcome[AS_COMPLETED] == 0)
        return as_find(AS_COULD_NOT_RUN, firmness_of(old->runs, old->runs),
                       "neither arm ever completed: the baseline %s, and the candidate %s",
                       as_describe_run(old->first_trouble).text,
                       as_describe_run(new->first_trouble).text);
    if (as_candidate_is_more_reliable(c))
        return as_no_objection();
    const bool is_worse = fails_more(c, new, old);
    const bool is_constant = old->troubled == old->runs && new->troubled == new->runs;
    as_finding finding = as_find(
        is_worse ? AS_REJECT : AS_UNPROVEN, is_worse || is_constant ? AS_SETTLED : AS_OPEN,
        "the candidate had trouble in %zu of %zu runs (first it %s) and the baseline in %zu "
        "of %zu, and those rates %s",
        new->troubled, new->runs, as_describe_run(new->first_trouble).text, old->troubled,
        old->runs, is_worse ? "differ beyond chance" : "cannot be told apart");
    finding.remedy.pairs = 4 * new->runs + AS_RELIABLE_RUNS;
    return finding;
}

as_finding as_judge_failures(const as_case *c)
{
    const tallies t = tally_both(c);
    const as_tally *old = &t.of[AS_BASELINE];
    const as_tally *new = &t.of[AS_CANDIDATE];
    if (new->with_outcome[AS_FAILED_CHECK] > 0)
        return as_find(AS_REJECT, AS_FINAL, "the candidate failed the check in %zu of %zu runs%s",
                       new->with_outcome[AS_FAILED_CHECK], new->runs,
                       old->with_outcome[AS_FAILED_CHECK] ? ", and the baseline failed it too"
                                                          : "");
    if (new->troubled + old->troubled == 0 && c->arms[AS_CANDIDATE].failed_warmups > 0 &&
        c->arms[AS_BASELINE].failed_warmups == 0)
        return as_find(AS_REJECT, AS_SETTLED,
                       "the candidate failed in a warm-up, and the baseline never did");
    if (new->troubled == 0 || old->runs == 0)
        return as_no_objection();
    if (old->troubled > 0)
        return judge_shared_trouble(c, old, new);
    return as_find(AS_REJECT, firmness_of(new->troubled, new->runs),
                   "the candidate %s where the baseline did not, with trouble in %zu of %zu runs",
                   as_describe_run(new->first_trouble).text, new->troubled, new->runs);
}

typedef struct {
    uint64_t reference;
    size_t seen;
    size_t differing;
} output_count;

/* With a zero reference, the first output becomes the reference. */
static output_count count_outputs(const as_arm *arm, uint64_t reference)
{
    output_count count = {.reference = reference};
    for (size_t i = 0; i < arm->count; i++) {
        const as_run *run = &arm->runs[i];
        if (run->outcome != AS_COMPLETED || run->signs || !run->output)
            continue;
        count.reference = count.reference ? count.reference : run->output;
        count.seen++;
        count.differing += run->output != count.reference;
    }
    return count;
}

bool as_baseline_output_varies(const as_case *c)
{
    return count_outputs(&c->arms[AS_BASELINE], 0).differing > 0;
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
    const output_count old = count_outputs(&c->arms[AS_BASELINE], 0);
    const output_count new = count_outputs(&c->arms[AS_CANDIDATE], old.reference);
    if (c->plan.ignore_output || c->plan.workload_grows || old.seen == 0 || old.differing > 0 ||
        new.differing == 0)
        return as_no_objection();
    if (old.seen == 1)
        return as_plan_checks(&c->plan) ? as_no_objection() : needs_repeat(c);
    return as_find(AS_REJECT, firmness_of(new.differing, new.seen),
                   "the candidate's output differs from the baseline's in %zu of %zu runs, and the "
                   "baseline repeats itself. If that is expected, use --ignore-lines, or "
                   "--ignore-output with a --check",
                   new.differing, new.seen);
}

as_finding as_judge_lifecycle(const as_case *c)
{
    const as_lifecycle *old = &c->arms[AS_BASELINE].lifecycle;
    const as_lifecycle *new = &c->arms[AS_CANDIDATE].lifecycle;
    if (!new->is_checked)
        return as_no_objection();
    if (!new->has_stopped && (old->has_stopped || !old->is_checked))
        return as_find(AS_REJECT, AS_FINAL, "the candidate does not stop when cancelled");
    if (new->leftover_processes > old->leftover_processes ||
        new->leftover_files > old->leftover_files)
        return as_find(
            AS_REJECT, AS_FINAL,
            "when cancelled, the candidate leaves processes and files behind: %u and %u, "
            "against the baseline's %u and %u",
            new->leftover_processes, new->leftover_files, old->leftover_processes,
            old->leftover_files);
    if (!new->next_job_ran && (old->next_job_ran || !old->is_checked))
        return as_find(AS_REJECT, AS_FINAL, "after the candidate is cancelled, its next job fails");
    return as_no_objection();
}
