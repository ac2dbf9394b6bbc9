/* Were the arms measured alike, and is all the evidence there that the plan asks for? */
#include "assay/judge/rules.h"

#include <math.h>
#include <string.h>

static bool has_values(const as_case *c, const char *name, size_t length)
{
    for (size_t i = 0; i < c->metric_count; i++) {
        if (strlen(c->metrics[i].name) == length && strncmp(c->metrics[i].name, name, length) == 0)
            return as_case_compare(c, i, AS_ALPHA).count[AS_CANDIDATE] > 0;
    }
    return false;
}

static as_finding missing(const char *name, size_t length)
{
    return as_find(AS_UNPROVEN, AS_SETTLED, "evidence that the plan requires is missing: %.*s",
                   (int)length, name);
}

/* Leaving out the runs that lack a judged figure would hide whatever went wrong in them. */
static as_finding judge_gaps(const as_case *c)
{
    const size_t completed = as_tally_arm(&c->arms[AS_CANDIDATE]).with_outcome[AS_COMPLETED];
    for (size_t i = 0; c->is_paired && i < c->metric_count; i++) {
        const char *name = c->metrics[i].name;
        as_threshold tolerance;
        if (strcmp(name, as_plan_metric(&c->plan)) != 0 &&
            !as_plan_quality(&c->plan, name, &tolerance))
            continue;
        size_t lacking = 0;
        const as_arm *arm = &c->arms[AS_CANDIDATE];
        for (size_t run = 0; run < arm->count; run++)
            lacking += arm->runs[run].outcome == AS_COMPLETED && isnan(arm->values[i][run]);
        if (lacking > 0)
            return as_find(AS_UNPROVEN, AS_SETTLED,
                           "%s is missing from %zu of the candidate's %zu completed runs", name,
                           lacking, completed);
    }
    return as_no_objection();
}

static as_finding judge_required(const as_case *c)
{
    const as_plan *plan = &c->plan;
    const bool has_real_limit = c->limit == AS_CGROUP_V1 || c->limit == AS_CGROUP_V2;
    for (size_t i = 0; as_list_text(plan->required, i); i++) {
        const char *name = as_list_text(plan->required, i);
        if (strcmp(name, "real-limit") == 0 ? !has_real_limit : !has_values(c, name, strlen(name)))
            return missing(name, strlen(name));
    }
    for (size_t i = 0; as_list_text(plan->quality, i); i++) {
        const char *name = as_list_text(plan->quality, i);
        if (!has_values(c, name, strcspn(name, "=")))
            return missing(name, strcspn(name, "="));
    }
    if (plan->min_headroom.is_given && isnan(as_case_headroom(c, AS_CANDIDATE)))
        return missing("headroom", strlen("headroom"));
    if (plan->lifecycle && c->is_finished && !c->arms[AS_CANDIDATE].lifecycle.was_cancelled)
        return as_find(
            AS_UNPROVEN, AS_SETTLED,
            "the lifecycle check is missing: the candidate could not be cancelled in time");
    return judge_gaps(c);
}

as_finding as_judge_equivalence(const as_case *c)
{
    const char *before = c->arms[AS_BASELINE].hardware;
    const char *after = c->arms[AS_CANDIDATE].hardware;
    if (before && after && strcmp(before, after) != 0)
        return as_find(AS_UNPROVEN, AS_SETTLED, "the arms ran on different machines (%s, and %s)",
                       before, after);
    if (!c->is_paired && !c->plan.same_conditions)
        return as_find(AS_UNPROVEN, AS_SETTLED,
                       "the arms were measured apart, so drift could explain any change. Run them "
                       "together, or attest equal conditions and results with --same-conditions");
    if (as_baseline_output_varies(c) && !c->plan.check && !c->plan.ignore_output)
        return as_with_option(
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "the baseline's own output varies, so nothing shows that the "
                    "candidate's is right. Add --check or --ignore-lines, or waive "
                    "that with --ignore-output"),
            "check", "CMD");
    return judge_required(c);
}
