/* What a reader must know beside the figures: their method, limits and deviations. */
#include "assay/judge/outputs.h"
#include "assay/judge/pool.h"
#include "assay/judge/thresholds.h"
#include "assay/report/compose.h"
#include "assay/report/wording.h"
#include "assay/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define START_UP_SECONDS 0.005

static void add_method(as_document *document, const as_case *c)
{
    char *method = as_describe_method(c);
    as_add_block(document, AS_TEXT, "Evidence: %s.", method);
    free(method);
    if (c->plan.candidates > 1)
        as_add_block(document, AS_TEXT,
                     "As one of %zu candidates, it was judged on %.4g%% intervals.",
                     (size_t)c->plan.candidates, 100 * (1 - AS_ALPHA / (double)c->plan.candidates));
    if (c->record_size > 1 && !c->has_first_defaults)
        as_add_block(document, AS_TEXT,
                     "As one of %zu cases, it is rejected only at a level corrected for that many.",
                     c->record_size);
    if (c->has_first_defaults)
        as_add_block(
            document, AS_TEXT,
            "It comes from a record of version 1, and is judged with that version's defaults.");
}

static void add_stall_rate(as_document *document, const as_case *c)
{
    const as_tally tally = as_tally_arm(&c->arms[AS_CANDIDATE]);
    if (tally.runs > 1 && tally.troubled == 0)
        as_add_block(document, AS_TEXT,
                     "%zu runs cannot rule out a stall or failure in up to %.2g%% of runs.",
                     tally.runs, 100 * as_unseen_rate(tally.runs));
}

static void add_trouble(as_document *document, const as_case *c)
{
    const as_tally old = as_tally_arm(&c->arms[AS_BASELINE]);
    const as_tally new = as_tally_arm(&c->arms[AS_CANDIDATE]);
    if (old.troubled + new.troubled > 0)
        as_add_block(document, AS_TEXT,
                     "Runs with trouble: %zu of the baseline's %zu, and %zu of the candidate's "
                     "%zu. One that did not complete is no sample.",
                     old.troubled, old.runs, new.troubled, new.runs);
}

static void add_outliers(as_document *document, const as_case *c)
{
    const size_t metric = as_case_find_metric(c, as_plan_metric(&c->plan));
    const as_spread old = as_case_spread(c, AS_BASELINE, metric);
    const as_spread new = as_case_spread(c, AS_CANDIDATE, metric);
    if (old.outliers + new.outliers > 0 && old.count > 0 && new.count > 0)
        as_add_block(document, AS_TEXT,
                     "Outliers, all kept: %zu and %zu. The medians are %s and %s.", old.outliers,
                     new.outliers, as_show(old.median, c->metrics[metric].unit).text,
                     as_show(new.median, c->metrics[metric].unit).text);
}

static void add_scope_of_gain(as_document *document, const as_verdict *verdict)
{
    const as_case *c = verdict->timed;
    if (!c || verdict->finding.decision != AS_ACCEPT || c->plan.claim != AS_CLAIM_TIME ||
        as_plan_is_service(&c->plan))
        return;
    const char *cost = as_plan_cost_metric(&c->plan);
    if (strcmp(as_plan_metric(&c->plan), cost) != 0 &&
        as_ask(c, as_case_find_metric(c, cost), AS_FALL, as_margin(c, cost), AS_UNSURE) != AS_YES)
        as_add_block(document, AS_TEXT,
                     "The gain in %s supports no end-to-end claim, as wall time is not shown to "
                     "fall by the margin.",
                     as_plan_metric(&c->plan));
}

static void add_cumulative_cost(as_document *document, const as_case *c)
{
    double runs = 0;
    const char *period = NULL;
    if (!c || !c->plan.frequency || !as_parse_frequency(&runs, &period, c->plan.frequency))
        return;
    const as_comparison x =
        as_case_compare(c, as_case_find_metric(c, as_plan_cost_metric(&c->plan)), AS_ALPHA);
    const double scale = runs * as_work_in_run(c);
    const double change = x.mean[AS_CANDIDATE] - x.mean[AS_BASELINE];
    if (!isnan(change))
        as_add_block(
            document, AS_TEXT,
            "At the declared %.10g runs per %s%s, their cumulative time goes from %s to %s, "
            "a change of %s (estimated).",
            runs, period, c->plan.work ? ", each with the baseline's work" : "",
            as_show_span(scale * x.mean[AS_BASELINE], false).text,
            as_show_span(scale * x.mean[AS_CANDIDATE], false).text,
            as_show_span(scale * change, true).text);
}

static void add_memory(as_document *document, const as_case *c, as_class classification)
{
    if (classification != AS_NOT_APPLICABLE)
        as_add_block(document, AS_TEXT, "Memory class: %s.", AS_CLASS_NAMES[classification]);
    if (c->arms[AS_BASELINE].peak_phase || c->arms[AS_CANDIDATE].peak_phase)
        as_add_block(document, AS_TEXT, "The phase of the memory peak goes from %s to %s.",
                     as_show_peak_phase(c, AS_BASELINE), as_show_peak_phase(c, AS_CANDIDATE));
    if (c->limit == AS_NO_LIMIT && !c->plan.min_headroom.is_given &&
        !as_plan_claims_memory(&c->plan))
        return;
    const as_pool pool = as_host_pool(c);
    const bool is_charged =
        pool.metric != AS_NO_METRIC && strcmp(c->metrics[pool.metric].name, AS_CHARGED_MEMORY) == 0;
    if (c->memory_budget > 0)
        as_add_block(document, AS_TEXT,
                     "Headroom, the budget of %s minus the worst peak%s, goes from %s to %s.",
                     as_show(c->memory_budget, AS_BYTES).text,
                     is_charged ? " that the cgroup cannot reclaim" : "",
                     as_show(pool.headroom[AS_BASELINE], AS_BYTES).text,
                     as_show(pool.headroom[AS_CANDIDATE], AS_BYTES).text);
    if (c->limit == AS_WATCHDOG)
        as_add_block(document, AS_CAVEAT,
                     "This is a simulated limit: with no cgroup to be had, a watchdog killed "
                     "runs that went over it.");
    else if (c->limit != AS_NO_LIMIT)
        as_add_block(document, AS_TEXT, "The limit was imposed through %s, and is not physical.",
                     AS_LIMIT_NAMES[c->limit]);
}

static bool is_same_text(const char *const texts[AS_ARM_COUNT])
{
    return texts[0] && texts[1] ? strcmp(texts[0], texts[1]) == 0 : texts[0] == texts[1];
}

static void add_unknown_names(as_document *document, const as_case *c, const json_t *names,
                              const char *option)
{
    for (size_t i = 0; as_list_text(names, i); i++) {
        if (as_case_find_metric(c, as_list_text(names, i)) == AS_NO_METRIC)
            as_add_block(document, AS_CAVEAT, "Warning: --%s names %s, which is no metric here.",
                         option, as_list_text(names, i));
    }
}

/* A deviation puts what it quotes from the user in double quotes, and there a backtick is text. */
static void add_deviations(as_document *document, const as_case *c)
{
    for (size_t i = 0; as_list_text(c->deviations, i); i++) {
        const char *text = as_list_text(c->deviations, i);
        as_add_block(document, AS_CAVEAT, "Deviation: %s", text)->has_code = !strchr(text, '"');
    }
}

static void add_warnings(as_document *document, const as_case *c)
{
    const as_plan *plan = &c->plan;
    if (c->is_paired && !plan->git && is_same_text(plan->command) && is_same_text(plan->prepare) &&
        is_same_text(plan->service.url))
        as_add_block(document, AS_CAVEAT,
                     "Warning: the two commands are identical, so any difference is noise.");
    if (c->is_paired && as_case_pair_seconds(c) < 2 * START_UP_SECONDS)
        as_add_block(document, AS_CAVEAT,
                     "Warning: runs take under 5 ms, so process start-up dominates them.");
    if (plan->tolerance.is_given && plan->claim != AS_CLAIM_NO_REGRESSION)
        as_add_block(document, AS_CAVEAT,
                     "Warning: --tolerance applies only to --claim no-regression.");
    if (plan->margin.is_given && plan->claim == AS_CLAIM_NO_REGRESSION)
        as_add_block(document, AS_CAVEAT,
                     "Warning: --claim no-regression uses --tolerance, not --margin.");
    add_unknown_names(document, c, plan->higher_is_better, "higher-is-better");
    add_unknown_names(document, c, plan->lower_is_better, "lower-is-better");
    const double times[] = {c->arms[AS_BASELINE].measured_at, c->arms[AS_CANDIDATE].measured_at};
    if (!c->is_paired && times[0] > 0 && times[1] > 0)
        as_add_block(document, AS_CAVEAT,
                     "The baseline's age: it was measured %s %s the candidate.",
                     as_show_duration(fabs(times[1] - times[0])).text,
                     times[0] <= times[1] ? "before" : "after");
    if (c->is_edited)
        as_add_block(document, AS_CAVEAT,
                     "Warning: the plan in this record was edited after the run.");
    for (void *entry = json_object_iter(c->amendments); entry;
         entry = json_object_iter_next(c->amendments, entry))
        as_add_block(document, AS_CAVEAT, "Added after the run: --%s.",
                     json_object_iter_key(entry));
    if (plan->ignore_output)
        as_add_block(document, AS_CAVEAT, "The comparison of outputs was waived.");
    else if (!as_plan_checks(plan) && as_has_no_output(c))
        as_add_block(
            document, AS_CAVEAT,
            "There was no output to compare, so only the exit statuses vouch for the work.");
    else if (!as_plan_checks(plan) && as_only_candidate_writes_errors(c))
        as_add_block(document, AS_CAVEAT, "Only the candidate writes to standard error.");
    if (as_is_stated(plan->benefit) && as_case_find_metric(c, plan->benefit) == AS_NO_METRIC)
        as_add_block(document, AS_CAVEAT, "Benefit (stated, not measured): %s", plan->benefit);
    add_deviations(document, c);
}

static void add_metric_warnings(as_document *document, const as_case *c)
{
    const size_t index = as_case_find_metric(c, as_plan_metric(&c->plan));
    if (index == AS_NO_METRIC)
        return;
    const as_metric *metric = &c->metrics[index];
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (strcmp(metric->unit, AS_SECONDS) != 0)
        return;
    if (as_is_higher_better(metric))
        as_add_block(document, AS_CAVEAT,
                     "Warning: %s is a time, but was declared better when higher.", metric->name);
    if (c->plan.suite && x.deviation[AS_BASELINE] + x.deviation[AS_CANDIDATE] == 0)
        as_add_block(document, AS_CAVEAT,
                     "Warning: every run gives the same timings. Check that they are not cached.");
    if (c->plan.suite && c->plan.allow_growth.is_given)
        as_add_block(document, AS_CAVEAT,
                     "A suite's peak memory is not measured, so --allow-growth bounds only what "
                     "the harness reports.");
}

static void add_sampling_gap(as_document *document, const as_case *c)
{
    const size_t gap = as_case_find_metric(c, AS_SAMPLING_GAP);
    const double longest =
        fmax(as_case_spread(c, AS_BASELINE, gap).most, as_case_spread(c, AS_CANDIDATE, gap).most);
    if (!isnan(longest))
        as_add_block(
            document, AS_TEXT,
            "Longest gap between samples of memory: %s. A shorter spike that spans several "
            "processes could be missed.",
            as_round_value(longest, AS_SECONDS, longest).text);
}

static void add_missing_counters(as_document *document, const as_case *c)
{
    const char *counters = json_string_value(json_object_get(c->conditions, "counters"));
    if (counters && !c->plan.suite)
        as_add_block(document, AS_TEXT, "Hardware counters were not measured: %s.", counters)
            ->has_code = true;
}

void as_add_notes(as_document *document, const as_verdict *verdict)
{
    const as_case *c = verdict->deciding;
    add_scope_of_gain(document, verdict);
    add_cumulative_cost(document, verdict->timed);
    if (verdict->finding.decision == AS_ACCEPT)
        add_stall_rate(document, c);
    add_trouble(document, c);
    add_memory(document, c, verdict->classification);
    if (c->plan.events)
        add_missing_counters(document, c);
    add_metric_warnings(document, c);
    add_warnings(document, c);
}

void as_add_method_notes(as_document *document, const as_verdict *verdict)
{
    const as_case *c = verdict->deciding;
    add_method(document, c);
    if (verdict->finding.decision != AS_ACCEPT)
        add_stall_rate(document, c);
    add_outliers(document, c);
    add_sampling_gap(document, c);
    if (!c->plan.events)
        add_missing_counters(document, c);
}

void as_add_single_arm_notes(as_document *document, const as_case *c)
{
    const as_tally tally = as_tally_arm(&c->arms[AS_BASELINE]);
    if (tally.troubled > 0)
        as_add_block(document, AS_TEXT,
                     "Runs with trouble: %zu of %zu (first it %s). One that did not complete is no "
                     "sample.",
                     tally.troubled, tally.runs, as_describe_run(tally.first_trouble).text);
    if (!c->is_finished && c->plan.command[AS_BASELINE])
        as_add_block(document, AS_TEXT,
                     "It was stopped early. The same command with --resume goes on with it.");
    add_deviations(document, c);
}
