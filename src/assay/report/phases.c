/* The phases of a case: compared over all samples, and seen closely in one run of each arm. */
#include "assay/report/compose.h"
#include "assay/report/trace.h"
#include "assay/support/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BRIEF_PHASES = 6, TRACE_PHASES = 12 };

/* A lead of less than this share is a tie, however steady it is. */
#define LEAST_LEAD 0.02

typedef struct {
    const char *name;
    size_t time; /* Metrics. */
    size_t critical;
    double count[AS_ARM_COUNT];
    double on_path[AS_ARM_COUNT];
} phase;

typedef struct {
    phase at[AS_MOST_METRICS];
    size_t count;
} phase_list;

size_t as_find_prefixed(const as_case *c, const char *prefix, const char *name)
{
    char *whole = as_format("%s%s", prefix, name);
    const size_t metric = as_case_find_metric(c, whole);
    free(whole);
    return metric;
}

double as_mean_named(const as_case *c, as_arm_id arm, const char *prefix, const char *name)
{
    return as_case_spread(c, arm, as_find_prefixed(c, prefix, name)).mean;
}

static int most_critical_first(const void *left, const void *right)
{
    const phase *a = left;
    const phase *b = right;
    const double first = fmax(0, fmax(a->on_path[0], a->on_path[1]));
    const double second = fmax(0, fmax(b->on_path[0], b->on_path[1]));
    return first != second ? (first < second) - (first > second)
                           : (a->time > b->time) - (a->time < b->time);
}

static void list_phases(phase_list *phases, const as_case *c)
{
    phases->count = 0;
    for (size_t i = 0; i < c->metric_count; i++) {
        if (strncmp(c->metrics[i].name, AS_SPAN_TIME, strlen(AS_SPAN_TIME)) != 0)
            continue;
        const char *name = c->metrics[i].name + strlen(AS_SPAN_TIME);
        phase p = {
            .name = name, .time = i, .critical = as_find_prefixed(c, AS_CRITICAL_TIME, name)};
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
            p.count[arm] = as_mean_named(c, arm, AS_SPAN_COUNT, name);
            p.on_path[arm] = as_case_spread(c, arm, p.critical).mean;
        }
        if (p.count[AS_BASELINE] > 0 || p.count[AS_CANDIDATE] > 0)
            phases->at[phases->count++] = p;
    }
    qsort(phases->at, phases->count, sizeof *phases->at, most_critical_first);
}

typedef struct {
    char text[160];
} cell;

static cell from_to(as_shown from, as_shown to)
{
    cell both;
    if (strcmp(from.text, to.text) == 0)
        snprintf(both.text, sizeof both.text, "%s", from.text);
    else
        snprintf(both.text, sizeof both.text, "%s to %s", from.text, to.text);
    return both;
}

/* As a share of the baseline, unless that has nothing of it. */
static cell show_interval(const as_comparison *x)
{
    const as_change change = as_change_in(x, AS_RISE);
    if (isfinite(change.fraction.low + change.fraction.high))
        return from_to(as_show_percent_change(change.fraction.low),
                       as_show_percent_change(change.fraction.high));
    if (isfinite(change.amount.low + change.amount.high))
        return from_to(as_show_change(change.amount.low, AS_SECONDS),
                       as_show_change(change.amount.high, AS_SECONDS));
    return isnan(x->mean[0] + x->mean[1]) ? (cell){""} : (cell){"unbounded"};
}

/* Without `p`, the row is the whole run's. */
static void add_row(as_document *document, const as_comparison *x, const phase *p, bool has_path)
{
    const double change = x->mean[AS_CANDIDATE] - x->mean[AS_BASELINE];
    as_shown means[AS_ARM_COUNT];
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        means[arm] =
            p && p->count[arm] == 0 ? (as_shown){"absent"} : as_show(x->mean[arm], AS_SECONDS);
    const as_shown name = p ? as_show_name(p->name) : (as_shown){"(whole run)"};
    const cell count = p ? from_to(as_show(p->count[0], ""), as_show(p->count[1], "")) : (cell){""};
    const as_shown shown = isnan(change) ? (as_shown){""} : as_show_change(change, AS_SECONDS);
    const cell interval = show_interval(x);
    const cell path =
        p ? from_to(as_show(p->on_path[0], AS_SECONDS), as_show(p->on_path[1], AS_SECONDS))
          : (cell){""};
    const char *const cells[] = {name.text,  count.text,    means[0].text, means[1].text,
                                 shown.text, interval.text, path.text};
    as_add_cells(document, cells, sizeof cells / sizeof *cells - !has_path);
}

/* A brief table leaves the time on the path to the sentence on the bottleneck. */
static void add_table(as_document *document, const as_case *c, const phase_list *phases,
                      bool is_complete)
{
    static const char *const header[] = {"Phase",  "Count",        "Baseline",   "Candidate",
                                         "Change", "95% interval", "On the path"};
    const size_t count = is_complete || phases->count < BRIEF_PHASES ? phases->count : BRIEF_PHASES;
    as_add_block(document, AS_TEXT,
                 "Cumulative time in %s%zu phase%s, with intervals corrected for their number:",
                 count < phases->count ? "the most critical of " : "", phases->count,
                 phases->count == 1 ? "" : "s");
    as_add_cells(document, header, sizeof header / sizeof *header - !is_complete);
    for (size_t i = 0; i < count; i++) {
        const as_comparison x =
            as_case_compare(c, phases->at[i].time, AS_ALPHA / (double)phases->count);
        add_row(document, &x, &phases->at[i], is_complete);
    }
    const as_comparison whole = as_case_compare(c, as_case_find_metric(c, AS_WALL), AS_ALPHA);
    add_row(document, &whole, NULL, is_complete);
}

/* The phase with the most time of its own on the critical path. Null if the arm has none. */
static const phase *find_bottleneck(const phase_list *phases, as_arm_id arm)
{
    const phase *found = NULL;
    for (const phase *p = phases->at; p < phases->at + phases->count; p++) {
        if (p->on_path[arm] > (found ? found->on_path[arm] : 0))
            found = p;
    }
    return found;
}

/* Whether, over the runs of one arm, a phase is longer on the path than another beyond noise. */
static bool leads(const as_case *c, as_arm_id id, const phase *leader, const phase *other)
{
    const as_arm *arm = &c->arms[id];
    double *behind = as_allocate(arm->count, sizeof *behind);
    for (size_t i = 0; i < arm->count; i++)
        behind[i] = arm->runs[i].outcome == AS_COMPLETED ? arm->values[other->critical][i] : NAN;
    const as_series both[] = {{behind, arm->count}, {arm->values[leader->critical], arm->count}};
    const as_comparison x =
        as_compare(both, as_case_design(c) == AS_SEQUENTIAL ? AS_SEQUENTIAL : AS_FIXED, AS_ALPHA);
    free(behind);
    return x.difference.low > LEAST_LEAD * leader->on_path[id];
}

static void note_bottleneck(as_document *document, const as_case *c, const phase_list *phases)
{
    const phase *old = find_bottleneck(phases, AS_BASELINE);
    const phase *new = find_bottleneck(phases, AS_CANDIDATE);
    if (!old || !new)
        return;
    const as_shown names[] = {as_show_name(old->name), as_show_name(new->name)};
    const as_shown times[] = {as_show(old->on_path[AS_BASELINE], AS_SECONDS),
                              as_show(new->on_path[AS_CANDIDATE], AS_SECONDS)};
    if (old == new)
        as_add_block(document, AS_TEXT,
                     "The bottleneck is %s in both arms: %s of the critical path, then %s.",
                     names[0].text, times[0].text, times[1].text);
    else if (leads(c, AS_BASELINE, old, new) && leads(c, AS_CANDIDATE, new, old))
        as_add_block(document, AS_TEXT,
                     "The bottleneck has moved from %s (%s of the critical path) to %s (%s).",
                     names[0].text, times[0].text, names[1].text, times[1].text);
    else
        as_add_block(document, AS_TEXT,
                     "The longest on the critical path is %s (%s), then %s (%s), but in one arm or "
                     "both, these runs do not tell the two apart.",
                     names[0].text, times[0].text, names[1].text, times[1].text);
}

/* Where the trace is all that there is, the terminal shows most of it. */
static bool is_trace_alone(const as_case *c)
{
    return as_is_single_arm(c) && c->arms[AS_BASELINE].count == 0;
}

static void add_single_summary(as_document *document, const as_case *c, const json_t *view)
{
    if (!is_trace_alone(c))
        as_add_block(document, AS_TEXT, "From the spans of a typical run:");
    as_add_trace_path(document, view);
    as_add_trace_phases(document, view, is_trace_alone(c) ? TRACE_PHASES : BRIEF_PHASES);
    if (is_trace_alone(c)) {
        as_add_trace_totals(document, view);
        as_add_trace_kinds(document, view);
    }
}

static bool has_trace(const as_case *c)
{
    return as_trace_view(c, AS_BASELINE) || as_trace_view(c, AS_CANDIDATE);
}

void as_add_phase_summary(as_document *document, const as_case *c)
{
    phase_list phases;
    list_phases(&phases, c);
    if (as_is_single_arm(c) && as_trace_view(c, AS_BASELINE)) {
        add_single_summary(document, c, as_trace_view(c, AS_BASELINE));
    } else if (!as_is_single_arm(c) && phases.count > 0) {
        add_table(document, c, &phases, false);
        note_bottleneck(document, c, &phases);
    }
    if (has_trace(c))
        as_add_stage_table(document, c);
    as_add_stage_notes(document, c);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        as_add_trace_warnings(document, as_trace_view(c, arm),
                              as_is_single_arm(c) ? "run" : AS_ARM_ROLES[arm]);
}

static void add_typical_run(as_document *document, const as_case *c, as_arm_id arm)
{
    const json_t *view = as_trace_view(c, arm);
    if (!is_trace_alone(c)) {
        as_add_block(document, AS_HEADING, "A typical run%s%s",
                     as_is_single_arm(c) ? "" : " of the ",
                     as_is_single_arm(c) ? "" : AS_ARM_ROLES[arm]);
        as_add_trace_path(document, view);
        as_add_trace_totals(document, view);
        as_add_trace_kinds(document, view);
        as_add_block(document, AS_TEXT, "By phase:");
    }
    if (!is_trace_alone(c) || json_array_size(json_object_get(view, "phases")) > TRACE_PHASES)
        as_add_trace_phases(document, view, SIZE_MAX);
    as_add_trace_counters(document, view);
}

void as_add_phase_details(as_document *document, const as_case *c)
{
    phase_list phases;
    list_phases(&phases, c);
    if (!has_trace(c) && phases.count == 0)
        return;
    if (!is_trace_alone(c))
        as_add_block(document, AS_HEADING, "Phases");
    as_add_plots(document, as_draw_timelines, c, NULL);
    if (!as_is_single_arm(c) && phases.count > 0)
        add_table(document, c, &phases, true);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (as_trace_view(c, arm))
            add_typical_run(document, c, arm);
    }
}
