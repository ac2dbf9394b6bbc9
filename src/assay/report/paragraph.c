#include "assay/judge/failures.h"
#include "assay/judge/figures.h"
#include "assay/judge/guards.h"
#include "assay/judge/outputs.h"
#include "assay/judge/pool.h"
#include "assay/report/wording.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *as_evidence_label(const as_case *c, const as_metric *metric,
                              const as_comparison *comparison)
{
    if (comparison->count[AS_BASELINE] == 0 || comparison->count[AS_CANDIDATE] == 0)
        return "missing";
    if (c->plan.hardware != AS_REAL_HARDWARE)
        return AS_HARDWARE_NAMES[c->plan.hardware];
    if (metric->is_stated)
        return "stated";
    return metric->is_estimated ? "estimated" : "measured";
}

as_shown as_show_mean(const as_case *c, as_arm_id arm, const as_metric *metric,
                      const as_comparison *comparison)
{
    if (comparison->count[arm] > 0)
        return as_round_comparison(metric, comparison).mean[arm];
    const as_tally tally = as_tally_arm(&c->arms[arm]);
    if ((strcmp(metric->name, AS_MEMORY) == 0 || strcmp(metric->name, AS_CHARGED_MEMORY) == 0) &&
        tally.with_outcome[AS_OUT_OF_MEMORY] > 0)
        return (as_shown){"over the limit"};
    if (strcmp(metric->name, AS_WALL) == 0 && tally.with_outcome[AS_TIMED_OUT] > 0)
        return (as_shown){"over the timeout"};
    return (as_shown){"not measured"};
}

char *as_describe_method(const as_case *c)
{
    const size_t counts[] = {c->arms[AS_BASELINE].count, c->arms[AS_CANDIDATE].count};
    const bool is_service = as_plan_is_service(&c->plan);
    if (!c->is_paired)
        return as_format(
            "%zu baseline and %zu candidate samples, not paired; means, with Welch's interval",
            counts[0], counts[1]);
    return as_format("%zu warm-up and %zu measured %s%s of fresh %s, in random order (seed %zu); "
                     "means, with %s",
                     (size_t)c->plan.warmup, as_case_pairs(c),
                     c->variant_count > 0 || is_service ? "round" : "pair",
                     as_case_pairs(c) == 1 ? "" : "s", is_service ? "servers" : "processes",
                     (size_t)c->plan.seed,
                     c->plan.runs ? "Student's interval" : "a confidence sequence");
}

static as_comparison compare_named(const as_case *c, const char *name)
{
    return as_case_compare(c, as_case_find_metric(c, name), AS_ALPHA);
}

static void print_change(FILE *out, const as_case *c, const char *name)
{
    const size_t index = as_case_find_metric(c, name);
    const as_comparison x = as_case_compare(c, index, AS_ALPHA);
    if (index == AS_NO_METRIC || x.count[AS_BASELINE] + x.count[AS_CANDIDATE] == 0) {
        fputs("by an amount that is not measured", out);
        return;
    }
    const as_metric *metric = &c->metrics[index];
    const as_figures figures = as_round_comparison(metric, &x);
    fprintf(out, "from %s to %s", as_show_mean(c, AS_BASELINE, metric, &x).text,
            as_show_mean(c, AS_CANDIDATE, metric, &x).text);
    if (*figures.amount.text)
        fprintf(out, " (%s%s%s%s)", figures.amount.text, *figures.percent.text ? ", " : "",
                figures.percent.text, *figures.percent.text ? " of the baseline" : "");
}

static void print_spanned_operation(FILE *out, const as_case *c)
{
    const as_comparison count = compare_named(c, AS_OPERATION_COUNT);
    fprintf(
        out,
        "The affected operation, %s, occurs %s times a run (%s in the baseline) and changes time ",
        c->plan.operation, as_show(count.mean[AS_CANDIDATE], "").text,
        as_show(count.mean[AS_BASELINE], "").text);
    print_change(out, c, AS_OPERATION);
    fputs(", and its cumulative time ", out);
    print_change(out, c, AS_OPERATION_TOTAL);
}

/* Without spans, the operation is the whole command, unless the claim is about another metric. */
static void print_unspanned_operation(FILE *out, const as_case *c)
{
    const char *metric = as_plan_metric(&c->plan);
    const bool is_whole = strcmp(metric, AS_WALL) == 0;
    fprintf(out, "The affected operation occurs %s and changes %s ",
            is_whole                       ? "once a run (it is the whole command)"
            : as_plan_is_service(&c->plan) ? "once a request"
                                           : "at a frequency that is not measured",
            is_whole ? "time" : metric);
    print_change(out, c, metric);
}

static void print_time(FILE *out, const as_case *c)
{
    (c->plan.operation ? print_spanned_operation : print_unspanned_operation)(out, c);
    if (c->plan.phase) {
        fprintf(out, ", while the phase %s changes ", c->plan.phase);
        print_change(out, c, AS_PHASE);
    }
    fputs(", producing an end-to-end change ", out);
    const bool is_service = as_plan_is_service(&c->plan);
    if (is_service)
        fprintf(out, "in %s ", as_plan_cost_metric(&c->plan));
    print_change(out, c, is_service ? as_plan_cost_metric(&c->plan) : AS_WALL);
    if (c->plan.frequency)
        fprintf(out, " at a declared frequency of %s", c->plan.frequency);
}

static void print_memory(FILE *out, const as_case *c, as_class classification)
{
    const as_pool pool = as_host_pool(c);
    const double when = compare_named(c, AS_PEAK_TIME).mean[AS_CANDIDATE];
    fputs("the candidate changes memory ", out);
    if (!isnan(when) || c->arms[AS_CANDIDATE].peak_phase)
        fprintf(out, "at its peak (time into the run: %s; phase: %s) ",
                as_round_value(when, AS_SECONDS, when / 10).text,
                as_show_peak_phase(c, AS_CANDIDATE));
    print_change(out, c, pool.metric == AS_NO_METRIC ? AS_MEMORY : c->metrics[pool.metric].name);
    if (isnan(pool.headroom[AS_BASELINE]) && isnan(pool.headroom[AS_CANDIDATE]))
        fputs(", and headroom is not measured. ", out);
    else
        fprintf(out, ", moving measured headroom from %s to %s. ",
                as_show(pool.headroom[AS_BASELINE], AS_BYTES).text,
                as_show(pool.headroom[AS_CANDIDATE], AS_BYTES).text);
    const as_tally baseline = as_tally_arm(&c->arms[AS_BASELINE]);
    size_t sign = 0;
    while (sign < AS_SIGN_COUNT && baseline.with_sign[sign] == 0)
        sign++;
    if (classification == AS_CAPACITY_ENABLING)
        fprintf(out, "It does avoid %s. ", sign < AS_SIGN_COUNT ? AS_SIGN_NAMES[sign] : "OOM");
    else
        fputs("It does not avoid OOM, fallback, offload, admission failure, allocator pressure or "
              "workload reduction, as far as was shown. ",
              out);
}

static const char *describe_correctness(const as_case *c, const as_verdict *verdict)
{
    const as_finding *vouching = &verdict->requirements[AS_WORK_IS_VOUCHED_FOR];
    if (as_tally_arm(&c->arms[AS_CANDIDATE]).with_outcome[AS_FAILED_CHECK] > 0)
        return "the check failed";
    if (as_judge_mismatch(c).decision != AS_ACCEPT)
        return "outputs differ";
    if (as_judge_quality(c).decision != AS_ACCEPT)
        return "quality is not shown to be within tolerance";
    if (as_is_evidence(vouching))
        return vouching->reason;
    return as_baseline_output_varies(c) ? "the baseline's output varies" : "outputs not measured";
}

static const char *describe_lifecycle(const as_case *c)
{
    if (!c->arms[AS_CANDIDATE].lifecycle.was_cancelled)
        return "not measured";
    return as_judge_lifecycle(c).decision == AS_ACCEPT ? "no worse than the baseline's" : "worse";
}

/* Of the whole run's cost, or of the judged metric where there is no whole run. */
static void print_spread(FILE *out, const as_case *c)
{
    size_t metric = as_case_find_metric(
        c, as_plan_is_service(&c->plan) ? as_plan_cost_metric(&c->plan) : AS_WALL);
    if (metric == AS_NO_METRIC)
        metric = as_case_find_metric(c, as_plan_metric(&c->plan));
    const as_comparison x = as_case_compare(c, metric, AS_ALPHA);
    const double *deviation = x.deviation;
    if (metric == AS_NO_METRIC ||
        (isnan(deviation[AS_BASELINE]) && isnan(deviation[AS_CANDIDATE]))) {
        fputs("spread not measured. ", out);
        return;
    }
    fprintf(
        out, "standard deviations %s and %s. ",
        as_round_value(deviation[AS_BASELINE], c->metrics[metric].unit, deviation[AS_BASELINE])
            .text,
        as_round_value(deviation[AS_CANDIDATE], c->metrics[metric].unit, deviation[AS_CANDIDATE])
            .text);
}

char *as_decision_paragraph(const as_case *c, const as_verdict *verdict)
{
    const as_case *deciding = verdict->deciding;
    const as_case *timed = verdict->timed ? verdict->timed : deciding;
    const char *hardware = deciding->arms[AS_CANDIDATE].hardware;
    char *method = as_describe_method(deciding);
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    fprintf(out, "On %s, for %s, ", hardware ? hardware : "hardware that was not recorded",
            deciding->plan.name ? deciding->plan.name : as_plan_arm_name(&c->plan, AS_CANDIDATE));
    print_memory(out, deciding, verdict->classification);
    print_time(out, timed);
    if (timed != deciding)
        fprintf(out, ", on %s", timed->plan.name);
    fprintf(out, ". Evidence: %s; ", method);
    print_spread(out, timed);
    fprintf(out, "Quality and applicable lifecycle checks: %s; lifecycle %s. ",
            describe_correctness(timed, verdict), describe_lifecycle(deciding));
    fprintf(out, "Classification and decision: %s; %s; %s.",
            AS_CLASS_NAMES[verdict->classification], AS_DECISION_NAMES[verdict->finding.decision],
            verdict->finding.reason);
    fclose(out);
    free(method);
    return as_must(text);
}
