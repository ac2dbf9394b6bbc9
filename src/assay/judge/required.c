/* Is all the evidence there that the plan asks for? If not, what would supply it? */
#include "assay/judge/rules.h"
#include "assay/support/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_values(const as_case *c, const char *name)
{
    return as_case_compare(c, as_case_find_metric(c, name), AS_ALPHA).count[AS_CANDIDATE] > 0;
}

static as_finding missing(const char *name)
{
    return as_find(AS_UNPROVEN, AS_SETTLED, "evidence that the plan requires is missing: %s", name);
}

static bool is_extracted(const as_plan *plan, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = 0; as_list_text(plan->extract, i); i++) {
        const char *text = as_list_text(plan->extract, i);
        if (strncmp(text, name, length) == 0 && text[length] == '=')
            return true;
    }
    return false;
}

as_finding as_with_source_of(as_finding finding, const as_case *c, const char *metric)
{
    const as_plan *plan = &c->plan;
    if (is_extracted(plan, metric) || strcmp(metric, AS_WALL_PER_WORK) == 0)
        return as_with_advice(finding, "Correct its --extract, or make every run print the figure");
    if ((plan->phase && strcmp(metric, AS_PHASE) == 0) ||
        (plan->operation && strncmp(metric, AS_OPERATION, strlen(AS_OPERATION)) == 0))
        return as_with_advice(finding, "Make every run write that span to the file ASSAY_TRACE");
    if (as_case_find_metric(c, metric) == AS_NO_METRIC)
        return c->is_paired ? as_with_option(finding, "extract", "%.60s=REGEX", metric) : finding;
    return json_object_get(c->conditions, "counters")
               ? as_with_advice(finding, "Use a machine whose counters can be read")
               : finding;
}

static as_finding judge_metric(const as_case *c, const char *name)
{
    return has_values(c, name) ? as_no_objection() : as_with_source_of(missing(name), c, name);
}

static as_finding judge_real_limit(const as_case *c)
{
    if (c->limit == AS_CGROUP_V1 || c->limit == AS_CGROUP_V2)
        return as_no_objection();
    if (c->limit == AS_NO_LIMIT)
        return as_with_option(missing("real-limit"), "memory-limit", "SIZE");
    return as_with_advice(missing("real-limit"),
                          "Run as root, or under `systemd-run --user --scope -p Delegate=yes`");
}

static as_finding judge_statement(const char *statement, const char *name, const char *option)
{
    return statement ? as_no_objection() : as_with_option(missing(name), option, "TEXT");
}

static as_finding judge_named(const as_case *c, const char *name)
{
    if (strcmp(name, "real-limit") == 0)
        return judge_real_limit(c);
    if (has_values(c, name))
        return as_no_objection();
    if (strcmp(name, "maintenance") == 0)
        return judge_statement(c->plan.maintenance, name, "maintenance");
    if (strcmp(name, "plausibility") == 0)
        return judge_statement(c->plan.plausible, name, "plausible");
    if (strcmp(name, "lifecycle") == 0)
        return c->plan.lifecycle ? as_no_objection()
                                 : as_with_option(missing(name), "lifecycle", "%s", "");
    return judge_metric(c, name);
}

static as_finding judge_quality_metric(const as_case *c, const char *declaration)
{
    char *name = as_format("%.*s", (int)strcspn(declaration, "="), declaration);
    const as_finding finding = judge_metric(c, name);
    free(name);
    return finding;
}

/* Leaving out the runs that lack a judged figure would hide whatever went wrong in them. */
static as_finding judge_gaps(const as_case *c, size_t metric)
{
    const char *name = c->metrics[metric].name;
    const as_arm *arm = &c->arms[AS_CANDIDATE];
    as_threshold tolerance;
    if (strcmp(name, as_plan_metric(&c->plan)) != 0 && !as_plan_quality(&c->plan, name, &tolerance))
        return as_no_objection();
    size_t lacking = 0;
    for (size_t run = 0; run < arm->count; run++)
        lacking += arm->runs[run].outcome == AS_COMPLETED && isnan(arm->values[metric][run]);
    if (lacking == 0)
        return as_no_objection();
    return as_with_source_of(as_find(AS_UNPROVEN, AS_SETTLED,
                                     "%s is missing from %zu of the candidate's %zu completed runs",
                                     name, lacking, as_tally_arm(arm).with_outcome[AS_COMPLETED]),
                             c, name);
}

as_finding as_judge_required(const as_case *c)
{
    const as_plan *plan = &c->plan;
    for (size_t i = 0; as_list_text(plan->required, i); i++)
        AS_RAISE(judge_named(c, as_list_text(plan->required, i)));
    for (size_t i = 0; as_list_text(plan->quality, i); i++)
        AS_RAISE(judge_quality_metric(c, as_list_text(plan->quality, i)));
    if (plan->phase)
        AS_RAISE(judge_metric(c, AS_PHASE));
    if (plan->operation)
        AS_RAISE(judge_metric(c, AS_OPERATION));
    if (plan->min_headroom.is_given && isnan(as_case_headroom(c, AS_CANDIDATE)))
        return missing("headroom");
    if (plan->lifecycle && c->is_finished && !c->arms[AS_CANDIDATE].lifecycle.was_cancelled)
        return as_with_advice(
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "the lifecycle check is missing: the candidate could not be cancelled in time"),
            "Give it a workload that runs long enough to cancel");
    for (size_t i = 0; c->is_paired && i < c->metric_count; i++)
        AS_RAISE(judge_gaps(c, i));
    return as_no_objection();
}
