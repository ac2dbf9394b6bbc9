#include "assay/judge/rules.h"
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
    return metric->is_estimated ? "estimated" : "measured";
}

as_phrase as_show_percent_interval(as_interval fractions)
{
    as_phrase phrase = {"unbounded"};
    if (isfinite(fractions.low + fractions.high))
        snprintf(phrase.text, sizeof phrase.text, "%.30s to %.30s",
                 as_show_percent_change(fractions.low).text,
                 as_show_percent_change(fractions.high).text);
    return phrase;
}

as_shown as_show_mean(const as_case *c, as_arm_id arm, const as_metric *metric,
                      const as_comparison *comparison)
{
    if (comparison->count[arm] > 0)
        return as_show(comparison->mean[arm], metric->unit);
    const as_tally tally = as_tally_arm(&c->arms[arm]);
    if (strcmp(metric->name, AS_MEMORY) == 0 && tally.with_outcome[AS_OUT_OF_MEMORY] > 0)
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
    if (index == AS_NO_METRIC) {
        fputs("by an amount that is not measured", out);
        return;
    }
    const as_metric *metric = &c->metrics[index];
    const double change = x.mean[AS_CANDIDATE] - x.mean[AS_BASELINE];
    fprintf(out, "from %s to %s", as_show_mean(c, AS_BASELINE, metric, &x).text,
            as_show_mean(c, AS_CANDIDATE, metric, &x).text);
    if (!isnan(change))
        fprintf(out, " (%s, %s of the baseline)", as_show_change(change, metric->unit).text,
                as_show_percent_change(change / fabs(x.mean[AS_BASELINE])).text);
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
    const as_comparison when = compare_named(c, AS_PEAK_TIME);
    fprintf(out, "the candidate changes memory at its peak (time into the run: %s; phase: %s) ",
            as_show(when.mean[AS_CANDIDATE], AS_SECONDS).text, as_show_peak_phase(c, AS_CANDIDATE));
    print_change(out, c, AS_MEMORY);
    fprintf(out, ", moving measured headroom from %s to %s. ",
            as_show(as_case_headroom(c, AS_BASELINE), AS_BYTES).text,
            as_show(as_case_headroom(c, AS_CANDIDATE), AS_BYTES).text);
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

static const char *describe_correctness(const as_case *c)
{
    if (as_tally_arm(&c->arms[AS_CANDIDATE]).with_outcome[AS_FAILED_CHECK] > 0)
        return "the check failed";
    if (as_judge_mismatch(c).decision != AS_ACCEPT)
        return "outputs differ";
    if (as_judge_quality(c).decision != AS_ACCEPT)
        return "quality is not shown to be within tolerance";
    if (as_plan_checks(&c->plan) &&
        as_tally_arm(&c->arms[AS_CANDIDATE]).with_outcome[AS_COMPLETED] > 0)
        return "the check passed";
    if (c->plan.ignore_output)
        return "the comparison of outputs was waived";
    if (c->plan.workload_grows)
        return "outputs not compared";
    if (!c->is_paired)
        return c->plan.same_conditions ? "equal results were attested" : "outputs not measured";
    if (compare_named(c, AS_WALL).count[AS_BASELINE] < 2 ||
        compare_named(c, AS_WALL).count[AS_CANDIDATE] == 0)
        return "too few outputs to compare";
    return as_baseline_output_varies(c) ? "the baseline's output varies" : "outputs are equal";
}

static const char *describe_lifecycle(const as_case *c)
{
    if (!c->arms[AS_CANDIDATE].lifecycle.was_cancelled)
        return "not measured";
    return as_judge_lifecycle(c).decision == AS_ACCEPT ? "no worse than the baseline's" : "worse";
}

char *as_decision_paragraph(const as_case *c, const as_verdict *verdict)
{
    const as_case *deciding = verdict->deciding;
    const as_case *timed = verdict->timed ? verdict->timed : deciding;
    const char *hardware = deciding->arms[AS_CANDIDATE].hardware;
    const char *whole = as_plan_is_service(&c->plan) ? as_plan_cost_metric(&c->plan) : AS_WALL;
    const char *unit = strcmp(whole, AS_SUSTAINED_RATE) == 0 ? AS_PER_SECOND : AS_SECONDS;
    const as_comparison cost = compare_named(timed, whole);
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
    fprintf(out, ". Evidence: %s; standard deviations %s and %s. ", method,
            as_show(cost.deviation[AS_BASELINE], unit).text,
            as_show(cost.deviation[AS_CANDIDATE], unit).text);
    fprintf(out, "Quality and applicable lifecycle checks: %s; lifecycle %s. ",
            describe_correctness(timed), describe_lifecycle(deciding));
    fprintf(out, "Classification and decision: %s; %s; %s.",
            AS_CLASS_NAMES[verdict->classification], AS_DECISION_NAMES[verdict->finding.decision],
            verdict->finding.reason);
    fclose(out);
    free(method);
    return as_must(text);
}

char *as_check_stated(const as_case *c, bool *matches)
{
    const char *stated = c->plan.stated;
    if (!stated)
        return NULL;
    const as_comparison x = compare_named(c, as_plan_metric(&c->plan));
    const double change = 100 * (x.mean[AS_CANDIDATE] / x.mean[AS_BASELINE] - 1);
    const char *point = strchr(stated, '.');
    const double slack = 0.5001 * pow(10, point ? -(double)strspn(point + 1, "0123456789") : 0);
    const bool has_sign = stated[0] == '+' || stated[0] == '-';
    *matches = fabs((has_sign ? change : fabs(change)) - strtod(stated, NULL)) <= slack;
    return as_format(
        *matches ? "The stated %s agrees with the raw values, which give %s of the baseline."
                 : "Mismatch: the stated %s is not what the raw values give, which is %s of "
                   "the baseline.",
        stated, as_show_percent_change(change / 100).text);
}
