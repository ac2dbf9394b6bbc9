#include "assay/judge/figures.h"
#include "assay/judge/pool.h"
#include "assay/judge/sweep.h"
#include "assay/plan/options.h"
#include "assay/report/compose.h"
#include "assay/report/wording.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"
#include "base/integer.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/* A service has a table of its own for these, and its wall time is only its schedule's. */
static bool is_minor_for_service(const char *name)
{
    static const char *const names[] = {
        AS_WALL,         AS_CPU,        AS_SUCCEEDED_COUNT, AS_REJECTED_COUNT, AS_TIMED_OUT_COUNT,
        AS_FAILED_COUNT, AS_LOST_SHARE, AS_BACKLOG_GROWTH,  AS_OVERLOADED,     AS_START_UP,
        AS_FILL,         AS_DRAIN,      AS_PAUSED,          AS_GENERATOR_LAG,  AS_GENERATOR_BEHIND};
    return as_is_among(name, names, PH_LENGTH(names));
}

static bool is_default_counter(const as_case *c, const char *name)
{
    static const char *const names[] = {"cycles",       "instructions", "IPC",
                                        "cache-misses", "branches",     "branch-misses"};
    return !as_is_imported(c) && !c->plan.events && as_is_among(name, names, PH_LENGTH(names));
}

static bool is_minor(const as_case *c, const char *name)
{
    return !as_plan_judges(&c->plan, name) && !as_plan_extracts(&c->plan, name) &&
           (as_is_from_spans(name) || is_default_counter(c, name) ||
            (as_plan_is_service(&c->plan) && is_minor_for_service(name)) ||
            strcmp(name, "user") == 0 || strcmp(name, "system") == 0 ||
            strcmp(name, AS_PEAK_TIME) == 0 || strcmp(name, AS_SAMPLING_GAP) == 0);
}

static void add_metric_row(as_document *document, const as_case *c, const as_metric *metric,
                           const as_comparison *x)
{
    const as_figures figures = as_round_comparison(metric, x);
    AS_ROW(document, metric->name, as_show_mean(c, AS_BASELINE, metric, x).text,
           as_show_mean(c, AS_CANDIDATE, metric, x).text, figures.amount.text, figures.percent.text,
           figures.interval.text, as_evidence_label(c, metric, x));
}

void as_add_metric_table(as_document *document, const as_case *c, bool is_complete)
{
    AS_ROW(document, "Mean", "Baseline", "Candidate", "Change", "Of baseline", "95% interval",
           "Evidence");
    for (size_t i = 0; i < c->metric_count; i++) {
        const as_metric *metric = &c->metrics[i];
        const as_comparison x = as_case_compare(c, i, AS_ALPHA);
        const bool has_values = x.count[AS_BASELINE] + x.count[AS_CANDIDATE] > 0;
        if ((is_complete && !as_is_from_spans(metric->name)) ||
            strcmp(metric->name, as_plan_metric(&c->plan)) == 0 ||
            (has_values && !is_minor(c, metric->name)))
            add_metric_row(document, c, metric, &x);
    }
}

void as_add_requirements(as_document *document, const as_verdict *verdict)
{
    for (size_t i = 0; i < AS_REQUIREMENT_COUNT; i++) {
        const as_finding *found = &verdict->requirements[i];
        as_add_block(document, AS_TEXT, "The %s: %s%s.", AS_REQUIREMENT_NAMES[i],
                     as_is_evidence(found) ? "yes, "
                     : *found->reason      ? "no, "
                                           : "not judged",
                     found->reason);
    }
}

void as_add_spread_table(as_document *document, const as_case *c)
{
    AS_ROW(document, "Metric", "Arm", "Samples", "Mean", "Least", "Median", "Most",
           "Outliers (kept)");
    for (size_t i = 0; i < c->metric_count; i++) {
        const char *unit = c->metrics[i].unit;
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT && !is_minor(c, c->metrics[i].name); arm++) {
            const as_spread s = as_case_spread(c, arm, i);
            if (s.count > 0)
                AS_ROW(document, c->metrics[i].name, AS_ARM_ROLES[arm], PH_COUNT(s.count),
                       as_show(s.mean, unit).text, as_show(s.least, unit).text,
                       as_show(s.median, unit).text, as_show(s.most, unit).text,
                       PH_COUNT(s.outliers));
        }
    }
}

void as_add_outcome_table(as_document *document, const as_case *c)
{
    const as_tally old = as_tally_arm(&c->arms[AS_BASELINE]);
    const as_tally new = as_tally_arm(&c->arms[AS_CANDIDATE]);
    AS_ROW(document, "Runs", "Baseline", "Candidate");
    for (size_t i = 0; i < AS_OUTCOME_COUNT; i++) {
        if (i == AS_COMPLETED || old.with_outcome[i] + new.with_outcome[i] > 0)
            AS_ROW(document, AS_OUTCOME_NAMES[i], PH_COUNT(old.with_outcome[i]),
                   PH_COUNT(new.with_outcome[i]));
    }
    for (size_t i = 0; i < AS_SIGN_COUNT; i++) {
        if (c->plan.signs[i])
            AS_ROW(document, AS_SIGN_NAMES[i], PH_COUNT(old.with_sign[i]),
                   PH_COUNT(new.with_sign[i]));
        else
            AS_ROW(document, AS_SIGN_NAMES[i], "not measured", "not measured");
    }
}

void as_add_lifecycle_table(as_document *document, const as_case *c)
{
    AS_ROW(document, "Arm", "Stopped", "Processes left", "Files left", "Next job");
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        const as_lifecycle *life = &c->arms[arm].lifecycle;
        if (life->was_cancelled)
            AS_ROW(document, AS_ARM_ROLES[arm], life->has_stopped ? "yes" : "no",
                   PH_COUNT(life->leftover_processes), PH_COUNT(life->leftover_files),
                   life->next_job_ran ? "completed" : "failed");
        else
            AS_ROW(document, AS_ARM_ROLES[arm], "not measured", "", "", "");
    }
}

static void describe_step(char text[160], const as_case *step, as_arm_id arm)
{
    const as_tally tally = as_tally_arm(&step->arms[arm]);
    const as_spread peaks = as_case_spread(step, arm, as_host_pool(step).metric);
    if (tally.runs == 0)
        snprintf(text, 160, "not run");
    else if (tally.troubled > 0)
        snprintf(text, 160, "%zu of %zu: %s", tally.runs - tally.troubled, tally.runs,
                 as_describe_run(tally.first_trouble).text);
    else
        snprintf(text, 160, "%zu of %zu, peak %s", tally.runs, tally.runs,
                 as_show(peaks.most, AS_BYTES).text);
}

void as_add_sweep_table(as_document *document, const as_case *sweep)
{
    char cells[AS_ARM_COUNT][160];
    AS_ROW(document, "Step", "Workload", "Baseline completes", "Candidate completes");
    for (size_t i = 0; i < sweep->step_count; i++) {
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
            describe_step(cells[arm], &sweep->steps[i], arm);
        AS_ROW(document, PH_COUNT(i + 1), sweep->steps[i].plan.name, cells[0], cells[1]);
    }
    const as_case *largest[] = {as_largest_completed(sweep, AS_BASELINE),
                                as_largest_completed(sweep, AS_CANDIDATE)};
    as_add_block(document, AS_TEXT,
                 "The largest tested case that the baseline completes is %s, and the candidate %s.",
                 largest[0] ? largest[0]->plan.name : "none",
                 largest[1] ? largest[1]->plan.name : "none");
    if (largest[1] && largest[1]->arms[AS_CANDIDATE].count < AS_RELIABLE_RUNS)
        as_add_block(document, AS_TEXT,
                     "Step %s had under %d runs, too few to show that it completes reliably.",
                     largest[1]->plan.name, AS_RELIABLE_RUNS);
}

void as_add_condition_table(as_document *document, const as_case *c)
{
    AS_ROW(document, "Condition", "Value");
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++)
        AS_ROW(document, arm == AS_BASELINE ? "baseline's hardware" : "candidate's hardware",
               c->arms[arm].hardware ? c->arms[arm].hardware : "missing");
    AS_ROW(document, "memory budget",
           as_show(c->memory_budget > 0 ? c->memory_budget : NAN, AS_BYTES).text);
    AS_ROW(document, "imposed limit", AS_LIMIT_NAMES[c->limit]);
    AS_ROW(document, "maintenance cost",
           as_is_stated(c->plan.maintenance) ? c->plan.maintenance : "missing");
    AS_ROW(document, "plausibility",
           as_is_stated(c->plan.plausible) ? c->plan.plausible
           : c->plan.implausible           ? "declared implausible"
                                           : "missing");
    const char *name = NULL;
    const json_t *value = NULL;
    /* These two can quote a command, so they are sentences. The notes on method give the first. */
    json_object_foreach (c->conditions, name, value) {
        if (strcmp(name, "counters") != 0 && strcmp(name, AS_DEVICES) != 0)
            AS_ROW(document, name, json_string_value(value));
    }
    if (*as_text_in(c->conditions, AS_DEVICES))
        as_add_block(document, AS_TEXT, "Devices: %s.", as_text_in(c->conditions, AS_DEVICES))
            ->has_code = true;
}
