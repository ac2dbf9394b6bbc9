#include "assay/measure/phases.h"

#include "assay/judge/evidence.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"
#include "assay/trace/read.h"
#include "assay/trace/view.h"
#include "base/integer.h"
#include "base/timeline.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Programs round their times, and a whole-run span may end just after the first process does. */
#define CLOCK_SLACK 0.005

/* One run may not name all the phases, or the other arm's own would find no room. */
enum { MOST_PHASES = 24, PHASES_OF_A_RUN = 16, MOST_RUNS_VIEWED = 100 };

/* Null if the text does not start with the prefix. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static size_t add_metric(as_case *c, const char *prefix, const char *name, const char *unit)
{
    char *whole = as_format("%s%s", prefix, name);
    const size_t metric = as_case_add_metric(c, whole, unit);
    free(whole);
    return metric;
}

static void add_phase(as_case *c, const char *name)
{
    add_metric(c, AS_SPAN_TIME, name, AS_SECONDS);
    add_metric(c, AS_SPAN_COUNT, name, "");
    add_metric(c, AS_CRITICAL_TIME, name, AS_SECONDS);
}

static const char *phase_of(const char *metric)
{
    const bool is_of_phase = after(metric, AS_SPAN_TIME) || after(metric, AS_SPAN_COUNT) ||
                             after(metric, AS_CRITICAL_TIME);
    return is_of_phase ? strchr(metric, ':') + 1 : NULL;
}

static bool is_stage_metric(const char *metric)
{
    const char *stage = after(metric, AS_STAGE_TIME);
    for (size_t i = AS_NO_STAGE + 1; stage && i < AS_STAGE_COUNT; i++) {
        if (strcmp(stage, AS_STAGE_NAMES[i]) == 0)
            return true;
    }
    return false;
}

static void declare_judged(as_case *c, const char *metric)
{
    if (as_plan_extracts(&c->plan, metric))
        return;
    if (phase_of(metric))
        add_phase(c, phase_of(metric));
    else if (is_stage_metric(metric))
        as_case_add_metric(c, metric, AS_SECONDS);
    else if (strcmp(metric, AS_WORKER_COUNT) == 0 || strcmp(metric, AS_WORKER_IMBALANCE) == 0)
        as_case_add_metric(c, metric, "");
    else if (strcmp(metric, AS_PROOF_BYTES) == 0 || strcmp(metric, AS_PUBLIC_BYTES) == 0)
        as_case_add_metric(c, metric, AS_BYTES);
}

ph_status as_declare_phases(as_case *c, ph_error *error)
{
    size_t last = 0;
    declare_judged(c, as_plan_metric(&c->plan));
    if (c->plan.operation) {
        as_case_add_metric(c, AS_OPERATION, AS_SECONDS);
        as_case_add_metric(c, AS_OPERATION_COUNT, "");
        last = as_case_add_metric(c, AS_OPERATION_TOTAL, AS_SECONDS);
    }
    if (c->plan.phase)
        last = as_case_add_metric(c, AS_PHASE, AS_SECONDS);
    return last == AS_NO_METRIC ? ph_fail(error, PH_BAD_INPUT, "there are too many metrics")
                                : PH_OK;
}

/* How long after the run's start its trace starts. The trace's clock is the monotonic one, the
 * real-time one, or one that starts with the program. NaN if the spans fit none of them. */
static double find_delay(bool *is_estimated, const as_trace *trace, const as_observation *seen)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const double epoch = (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - ph_monotonic_seconds();
    const double origins[] = {seen->started_at, seen->started_at + epoch, 0};
    double last_start = 0;
    for (uint32_t i = 0; i < trace->spans.count; i++)
        last_start = fmax(last_start, as_seconds_between(trace->start, trace->spans.at[i].start));
    for (size_t i = 0; i < PH_LENGTH(origins); i++) {
        const double delay = as_seconds_between(0, trace->start) - origins[i];
        *is_estimated = origins[i] == 0;
        if (delay >= -CLOCK_SLACK && delay + last_start <= seen->wall + CLOCK_SLACK)
            return delay;
    }
    return NAN;
}

static as_phase_name name_peak(const as_trace *trace, const as_observation *seen)
{
    as_phase_name name = {""};
    bool is_estimated = false;
    const double delay = find_delay(&is_estimated, trace, seen);
    const as_span *span = as_innermost_span(trace, seen->peak_seconds - delay);
    if (span)
        snprintf(name.text, sizeof name.text, "%.60s%s", as_trace_text(trace, span->name),
                 is_estimated ? " (estimated)" : "");
    return name;
}

static as_total total_named(const as_analysis *a, const char *name)
{
    const uint32_t number = as_find_name(&a->graph.trace->names, name);
    return number == AS_NONE ? (as_total){0} : a->phases[number];
}

static void take_declared(const as_case *c, double *values, const as_analysis *a)
{
    if (c->plan.operation) {
        const as_total total = total_named(a, c->plan.operation);
        values[as_case_find_metric(c, AS_OPERATION)] =
            total.count ? total.summed / (double)total.count : NAN;
        values[as_case_find_metric(c, AS_OPERATION_COUNT)] = (double)total.count;
        values[as_case_find_metric(c, AS_OPERATION_TOTAL)] = total.count ? total.covered : NAN;
    }
    if (c->plan.phase) {
        const as_total total = total_named(a, c->plan.phase);
        values[as_case_find_metric(c, AS_PHASE)] = total.count ? total.covered : NAN;
    }
}

static void add_new_phases(as_case *c, const as_analysis *a)
{
    const as_trace *trace = a->graph.trace;
    uint32_t names[PHASES_OF_A_RUN];
    const size_t count =
        as_rank_totals(names, PHASES_OF_A_RUN, a->phases, trace->names.texts.count);
    size_t known = 0;
    for (size_t i = 0; i < c->metric_count; i++)
        known += after(c->metrics[i].name, AS_SPAN_TIME) != NULL;
    for (size_t i = 0; i < count && known < MOST_PHASES; i++) {
        const char *name = as_trace_text(trace, names[i]);
        const size_t before = c->metric_count;
        if (strlen(name) <= AS_LONGEST_NAME && as_check_utf8(name, &(ph_error){""}) == PH_OK)
            add_phase(c, name);
        known += c->metric_count > before;
    }
}

/* A phase that a run lacks cost it nothing, but no claim may rest on a span that is missing. */
static void take_phases(const as_case *c, double *values, const as_analysis *a)
{
    for (size_t i = 0; i < c->metric_count; i++) {
        const char *metric = c->metrics[i].name;
        if (!phase_of(metric) || as_plan_extracts(&c->plan, metric))
            continue;
        const as_total total = total_named(a, phase_of(metric));
        if (total.count > 0 || !as_plan_judges(&c->plan, metric))
            values[i] = after(metric, AS_SPAN_TIME)    ? total.covered
                        : after(metric, AS_SPAN_COUNT) ? (double)total.count
                                                       : total.critical;
    }
}

static void take_figure(as_case *c, double *values, const char *name, const char *unit,
                        double value)
{
    if (isnan(value) || as_plan_extracts(&c->plan, name))
        return;
    const size_t metric = as_case_add_metric(c, name, unit);
    if (metric != AS_NO_METRIC)
        values[metric] = value;
}

static void take_stages(as_case *c, double *values, const as_analysis *a)
{
    for (size_t i = AS_NO_STAGE + 1; i < AS_STAGE_COUNT; i++) {
        char name[64];
        snprintf(name, sizeof name, AS_STAGE_TIME "%s", AS_STAGE_NAMES[i]);
        take_figure(c, values, name, AS_SECONDS, a->stages[i].count ? a->stages[i].covered : NAN);
    }
    take_figure(c, values, AS_WORKER_COUNT, "", a->worker_count ? (double)a->worker_count : NAN);
    take_figure(c, values, AS_WORKER_IMBALANCE, "", a->imbalance);
    take_figure(c, values, AS_PROOF_BYTES, AS_BYTES, a->graph.trace->proof_bytes);
    take_figure(c, values, AS_PUBLIC_BYTES, AS_BYTES, a->graph.trace->public_bytes);
}

/* Whether the run is nearer to the arm's median than the one in view. Any sample replaces a
 * warm-up. */
static bool is_more_typical(const as_case *c, as_arm_id id, const as_observation *seen)
{
    const as_arm *arm = &c->arms[id];
    if (!arm->views[AS_TRACE_VIEW])
        return true;
    if (seen->wait_status != 0 || arm->count > MOST_RUNS_VIEWED)
        return false;
    const double median = as_case_spread(c, id, as_case_find_metric(c, AS_WALL)).median;
    const double viewed = as_number_in(arm->views[AS_TRACE_VIEW], "wall_seconds");
    return !(fabs(viewed - median) <= fabs(seen->wall - median));
}

static void take_trace(as_case *c, as_arm_id arm, double *values, const as_observation *seen,
                       as_trace *trace)
{
    as_analysis analysis = as_analyse_trace(trace);
    take_declared(c, values, &analysis);
    add_new_phases(c, &analysis);
    take_phases(c, values, &analysis);
    take_stages(c, values, &analysis);
    if (trace->spans.count > 0 && is_more_typical(c, arm, seen)) {
        json_t *view = as_view_trace(&analysis);
        json_object_set_new(view, "wall_seconds", as_view_seconds(seen->wall));
        as_arm_set_view(&c->arms[arm], AS_TRACE_VIEW, view);
    }
    as_analysis_free(&analysis);
}

/* Positions differ from run to run, so only the first fault is told. */
static void note_fault(as_case *c, const char *what, const ph_error *fault)
{
    for (size_t i = 0; as_list_text(c->deviations, i); i++) {
        if (after(as_list_text(c->deviations, i), what))
            return;
    }
    as_case_note_deviation(c, "%s: %s.", what, fault->message);
}

as_phase_name as_read_phases(as_case *c, as_arm_id arm, double *values, const as_observation *seen,
                             const char *path)
{
    as_phase_name at_peak = {""};
    if (access(path, F_OK) != 0)
        return at_peak;
    as_trace trace;
    ph_error fault;
    if (as_trace_read(&trace, path, &fault) == PH_OK) {
        if (*trace.bad_event.message)
            note_fault(c, "Events of a run's ASSAY_TRACE were left out", &trace.bad_event);
        take_trace(c, arm, values, seen, &trace);
        at_peak = name_peak(&trace, seen);
        as_trace_free(&trace);
    } else {
        note_fault(c, "A run's ASSAY_TRACE could not be read", &fault);
    }
    unlink(path);
    return at_peak;
}
