#include "assay/judge/failures.h"

#include "assay/judge/thresholds.h"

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

as_firmness as_firmness_of_trouble(size_t troubled, size_t runs)
{
    return troubled == runs && runs >= AS_FEWEST_FIXED_PAIRS ? AS_FINAL : AS_SETTLED;
}

static as_finding judge_shared_trouble(const as_case *c, const as_tally *old, const as_tally *new)
{
    if (old->with_outcome[AS_COMPLETED] == 0 && new->with_outcome[AS_COMPLETED] == 0)
        return as_find(AS_COULD_NOT_RUN, as_firmness_of_trouble(old->runs, old->runs),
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
    return as_find(AS_REJECT, as_firmness_of_trouble(new->troubled, new->runs),
                   "the candidate %s where the baseline did not, with trouble in %zu of %zu runs",
                   as_describe_run(new->first_trouble).text, new->troubled, new->runs);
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
