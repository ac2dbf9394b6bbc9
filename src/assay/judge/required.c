#include "assay/judge/required.h"

#include "assay/judge/evidence.h"
#include "assay/judge/pool.h"
#include "assay/plan/options.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SLIPS = 2 };

static const char *const WORDS[] = {"real-limit", "lifecycle", "maintenance", "plausibility"};

bool as_is_requirement_word(const char *name)
{
    return as_is_among(name, WORDS, PH_LENGTH(WORDS));
}

/* A baseline that never completed has no figures to give. */
static bool has_values(const as_case *c, const char *name)
{
    const as_comparison x = as_case_compare(c, as_case_find_metric(c, name), AS_ALPHA);
    return x.count[AS_CANDIDATE] > 0 &&
           (x.count[AS_BASELINE] > 0 ||
            as_tally_arm(&c->arms[AS_BASELINE]).with_outcome[AS_COMPLETED] == 0);
}

/* Adds a name to the list in `all`, which may still be no objection. */
static as_finding missing(as_finding all, const char *name)
{
    const as_finding longer = all.decision == AS_ACCEPT
                                  ? as_find(AS_UNPROVEN, AS_SETTLED,
                                            "evidence that the plan requires is missing: %s", name)
                                  : as_find(AS_UNPROVEN, AS_SETTLED, "%s, %s", all.reason, name);
    return as_with_remedy(longer, &all.remedy);
}

static as_finding with_spelling(as_finding finding, const as_case *c, const char *name)
{
    const char *nearest = as_nearer_name(name, WORDS[0], WORDS, PH_LENGTH(WORDS));
    for (size_t i = 0; i < c->metric_count; i++)
        nearest = as_nearer_name(name, nearest, (const char *[]){c->metrics[i].name}, 1);
    if (as_edit_distance(name, nearest) > ph_min(MOST_SLIPS, strlen(name) / 2))
        return finding;
    char advice[128];
    snprintf(advice, sizeof advice, "If %.40s means %.40s, correct it", name, nearest);
    return as_with_advice(finding, advice);
}

as_finding as_with_source_of(as_finding finding, const as_case *c, const char *metric)
{
    const as_plan *plan = &c->plan;
    const bool is_per_work = plan->work && strcmp(metric, AS_WALL_PER_WORK) == 0;
    if (as_plan_extracts(plan, is_per_work ? plan->work : metric))
        return as_with_advice(finding, "Correct its --extract, or make every run print the figure");
    if (as_is_from_spans(metric) || (plan->phase && strcmp(metric, AS_PHASE) == 0) ||
        (plan->operation && strncmp(metric, AS_OPERATION, strlen(AS_OPERATION)) == 0))
        return as_with_advice(finding, "Make every run write that span to the file ASSAY_TRACE");
    if (as_plan_is_service(plan) && strncmp(metric, AS_LATENCY "-p", strlen(AS_LATENCY "-p")) == 0)
        return as_with_advice(finding, "Lengthen the rounds: p50 needs 6 useful replies in each, "
                                       "p90 36 and p99 368");
    if (as_case_find_metric(c, metric) == AS_NO_METRIC)
        return with_spelling(finding, c, metric);
    return !plan->suite && json_object_get(c->conditions, "counters")
               ? as_with_advice(finding, "Use a machine whose counters can be read")
               : finding;
}

static as_finding need_metric(as_finding all, const as_case *c, const char *name)
{
    return has_values(c, name) ? all : as_with_source_of(missing(all, name), c, name);
}

static as_finding need_real_limit(as_finding all, const as_case *c)
{
    if (c->limit == AS_CGROUP_V1 || c->limit == AS_CGROUP_V2)
        return all;
    if (c->limit == AS_NO_LIMIT)
        return as_with_option(missing(all, "real-limit"), "memory-limit", "SIZE");
    return as_with_advice(missing(all, "real-limit"),
                          "Run as root, or under `systemd-run --user --scope -p Delegate=yes`");
}

static as_finding need_statement(as_finding all, const char *statement, const char *name,
                                 const char *option)
{
    return as_is_stated(statement) ? all : as_with_option(missing(all, name), option, "TEXT");
}

static as_finding need_named(as_finding all, const as_case *c, const char *name)
{
    if (strcmp(name, "real-limit") == 0)
        return need_real_limit(all, c);
    if (has_values(c, name))
        return all;
    if (strcmp(name, "maintenance") == 0)
        return need_statement(all, c->plan.maintenance, name, "maintenance");
    if (strcmp(name, "plausibility") == 0)
        return need_statement(all, c->plan.plausible, name, "plausible");
    if (strcmp(name, "lifecycle") == 0)
        return c->plan.lifecycle ? all : as_with_option(missing(all, name), "lifecycle", "%s", "");
    return need_metric(all, c, name);
}

static as_finding judge_declared(const as_case *c)
{
    const as_plan *plan = &c->plan;
    as_finding all = as_no_objection();
    json_t *names = as_split_list(plan->required);
    for (size_t i = 0; as_list_text(names, i); i++)
        all = need_named(all, c, as_list_text(names, i));
    json_decref(names);
    for (size_t i = 0; as_list_text(plan->quality, i); i++) {
        const char *declaration = as_list_text(plan->quality, i);
        char *name = as_format("%.*s", (int)strcspn(declaration, "="), declaration);
        all = need_metric(all, c, name);
        free(name);
    }
    if (plan->work)
        all = need_metric(all, c, AS_WALL_PER_WORK);
    if (plan->phase)
        all = need_metric(all, c, AS_PHASE);
    if (plan->operation)
        all = need_metric(all, c, AS_OPERATION);
    if (plan->min_headroom.is_given && isnan(as_host_pool(c).headroom[AS_CANDIDATE]))
        all = missing(all, "headroom");
    return all;
}

/* Leaving out the runs that lack a judged figure would hide whatever went wrong in them. */
static as_finding judge_gaps(const as_case *c, size_t metric)
{
    const char *name = c->metrics[metric].name;
    const as_arm *arm = &c->arms[AS_CANDIDATE];
    if (!as_plan_judges(&c->plan, name) && strcmp(name, as_plan_cost_metric(&c->plan)) != 0)
        return as_no_objection();
    size_t lacking = 0;
    for (size_t run = 0; run < arm->count; run++)
        lacking += arm->runs[run].outcome == AS_COMPLETED && isnan(arm->values[metric][run]);
    /* An importer says for itself what an empty cell means, but a live run has no excuse. */
    if (lacking == 0 || as_is_imported(c))
        return as_no_objection();
    return as_with_source_of(as_find(AS_UNPROVEN, AS_SETTLED,
                                     "%s is missing from %zu of the candidate's %zu completed runs",
                                     name, lacking, as_tally_arm(arm).with_outcome[AS_COMPLETED]),
                             c, name);
}

bool as_has_resident_state(const as_plan *plan, as_arm_id arm)
{
    return as_is_stated(plan->resident[arm]) && strcmp(plan->resident[arm], "none") != 0;
}

double as_resident_seconds(const as_case *c, as_arm_id arm, const char **source)
{
    const double spans = as_case_mean(c, arm, AS_STAGE_TIME "resident");
    const double start_up = as_case_mean(c, arm, AS_START_UP) + c->plan.service.preheat;
    const double setup = c->arms[arm].setup_seconds;
    if (setup > 0) {
        *source = isnan(start_up) ? "--setup, which ran once" : "--setup and the server's start-up";
        return setup + fmax(0, start_up);
    }
    *source = isnan(start_up) ? "spans of the stage resident" : "the server's start-up";
    return isnan(start_up) ? spans : start_up;
}

as_finding as_judge_resident(const as_case *c)
{
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (as_has_resident_state(&c->plan, arm) &&
            isnan(as_resident_seconds(c, arm, &(const char *){NULL})))
            return as_with_advice(
                as_find(AS_UNPROVEN, AS_SETTLED,
                        "the %s relies on resident state, and what that cost is missing",
                        AS_ARM_ROLES[arm]),
                "Build the state in --setup, or in a span whose stage is resident");
    }
    return as_no_objection();
}

as_finding as_judge_doubts(const as_case *c)
{
    as_finding all = as_no_objection();
    for (size_t i = 0; i < json_array_size(c->doubts); i++) {
        const char *doubt = as_list_text(c->doubts, i);
        all = as_join(
            all, as_find(AS_UNPROVEN, AS_SETTLED, "%s", doubt ? doubt : "the record is damaged"));
    }
    return all;
}

as_finding as_judge_required(const as_case *c)
{
    as_finding finding = judge_declared(c);
    for (size_t i = 0; finding.decision == AS_ACCEPT && i < c->metric_count; i++)
        finding = judge_gaps(c, i);
    if (!c->plan.lifecycle || !c->is_finished || c->arms[AS_CANDIDATE].lifecycle.was_cancelled)
        return finding;
    const as_finding uncancelled =
        as_find(AS_UNPROVEN, AS_SETTLED,
                "the lifecycle check is missing: the candidate could not be cancelled in time");
    return as_join(
        finding, as_with_advice(uncancelled, "Give it a workload that runs long enough to cancel"));
}
