/* Which of a plan's changes the gain came from. */
#include "assay/judge/effects.h"
#include "assay/judge/figures.h"
#include "assay/record/encode.h"
#include "assay/report/compose.h"
#include "assay/report/data.h"
#include "assay/report/plot.h"
#include "assay/report/wording.h"
#include "assay/support/alloc.h"

#include <math.h>
#include <stdlib.h>

static char *name_effect(const as_plan *plan, const as_effect *effect)
{
    static const char *const endings[AS_EFFECT_KIND_COUNT] = {" alone", " with all others",
                                                              " interaction", ""};
    char *changes = as_name_changes(plan, effect->changes);
    char *name = as_format("%s%s", effect->kind == AS_REMAINDER ? "all, less those above" : changes,
                           endings[effect->kind]);
    free(changes);
    return name;
}

static double size_of(const as_effect *effect)
{
    return effect->comparison.mean[AS_CANDIDATE] - effect->comparison.mean[AS_BASELINE];
}

static double share_of(const as_effect *effect)
{
    return size_of(effect) / fabs(effect->comparison.mean[AS_BASELINE]);
}

static const char *judged_unit(const as_case *c)
{
    const size_t metric = as_case_find_metric(c, as_plan_metric(&c->plan));
    return metric == AS_NO_METRIC ? "" : c->metrics[metric].unit;
}

static bool gains_alone(const as_effects *found, as_change_set changes)
{
    for (const as_effect *e = found->effects; e < found->effects + found->count; e++) {
        if (e->kind == AS_ALONE && e->changes & changes && e->result != AS_LOSS &&
            e->result != AS_WITHIN_MARGIN && e->result != AS_NOT_SHOWN)
            return true;
    }
    return false;
}

static void add_findings(as_document *document, const as_case *c, const as_effects *found)
{
    for (const as_effect *e = found->effects; e < found->effects + found->count; e++) {
        if (e->kind != AS_INTERACTION || e->result != AS_GAIN || gains_alone(found, e->changes))
            continue;
        char *changes = as_name_changes(&c->plan, e->changes);
        as_add_block(document, AS_TEXT, "%s are shown to help only together.", changes);
        free(changes);
    }
}

void as_add_incomparable(as_document *document, const as_case *c)
{
    for (size_t i = 0; i < as_configuration_count(c); i++) {
        const as_finding flaw = as_judge_configuration(c, i);
        if (flaw.decision != AS_ACCEPT)
            as_add_block(document, AS_TEXT, "Not comparable: with %s%s as the candidate, %s.",
                         as_configuration_name(as_configuration_at(c, i)),
                         as_plan_scales(&c->plan) ? " workers" : "", flaw.reason);
    }
}

void as_add_attribution(as_document *document, const as_case *c)
{
    const as_effects found = as_find_effects(c);
    if (found.count == 0)
        return;
    as_add_block(document, AS_TEXT,
                 "The baseline has no change, and the candidate all. Their effects on %s, with "
                 "%.4g%% intervals so that all %zu hold together:",
                 as_plan_metric(&c->plan), 100 * (1 - found.alpha), found.count);
    AS_ROW(document, "Effect", "Change", "Of baseline", "Interval", "Finding");
    for (const as_effect *e = found.effects; e < found.effects + found.count; e++) {
        char *name = name_effect(&c->plan, e);
        const bool has_size = !isnan(size_of(e));
        const as_shown share = as_show_percent_change(share_of(e));
        const as_phrase interval =
            as_show_percent_interval(as_change_in(&e->comparison, AS_RISE).fraction);
        AS_ROW(document, name, as_show_change(size_of(e), judged_unit(c)).text,
               has_size ? share.text : "", has_size ? interval.text : "",
               AS_EFFECT_RESULT_NAMES[e->result]);
        free(name);
    }
    if (found.count > 1)
        as_add_block(document, AS_TEXT,
                     "Effects are added, not multiplied: two gains that cut the same work interact "
                     "as a loss.");
    add_findings(document, c, &found);
    as_add_incomparable(document, c);
}

static void draw_effects(FILE *out, const as_case *c, const as_verdict *verdict)
{
    (void)verdict;
    const as_effects found = as_find_effects(c);
    as_interval_row rows[sizeof found.effects / sizeof *found.effects];
    for (size_t i = 0; i < found.count; i++) {
        const as_effect *e = &found.effects[i];
        const as_interval fraction = as_change_in(&e->comparison, AS_RISE).fraction;
        rows[i] = (as_interval_row){name_effect(&c->plan, e),
                                    e->result == AS_NOT_COMPARABLE ? NAN : 100 * share_of(e),
                                    {100 * fraction.low, 100 * fraction.high}};
    }
    as_print_intervals(out, "Effects, as a share of the baseline", "%", rows, found.count);
    for (size_t i = 0; i < found.count; i++)
        free(rows[i].name);
}

void as_add_attribution_details(as_document *document, const as_case *c)
{
    if (!c->plan.changes)
        return;
    const char *metric = as_plan_metric(&c->plan);
    as_add_block(document, AS_HEADING, "Every configuration");
    as_add_plots(document, draw_effects, c, NULL);
    AS_ROW(document, "Changes", metric, "Of baseline", "Peak memory", "Command");
    for (size_t i = 0; i < as_configuration_count(c); i++) {
        const as_configuration own = as_configuration_at(c, i);
        const double mean = as_case_mean(own.c, own.arm, metric);
        const as_shown share =
            as_show_percent_change(mean / as_case_mean(c, AS_BASELINE, metric) - 1);
        AS_ROW(document, as_configuration_name(own), as_show(mean, judged_unit(c)).text,
               isnan(mean) ? "" : share.text,
               as_show(as_case_mean(own.c, own.arm, AS_MEMORY), AS_BYTES).text,
               own.c->plan.command[own.arm]);
    }
}

json_t *as_encode_effects(const as_case *c)
{
    const as_effects found = as_find_effects(c);
    json_t *list = found.count ? json_array() : NULL;
    for (const as_effect *e = found.effects; e < found.effects + found.count; e++) {
        json_t *changes = json_array();
        for (size_t i = 0; i < json_array_size(c->plan.changes); i++) {
            if (e->changes >> i & 1)
                json_array_append(changes, json_array_get(c->plan.changes, i));
        }
        json_array_append_new(
            list,
            json_pack("{ss so so so so so sf ss}", "kind", AS_EFFECT_KIND_NAMES[e->kind], "changes",
                      changes, "difference", as_encode_number(size_of(e)), "difference_interval",
                      as_encode_interval(e->comparison.difference), "share",
                      as_encode_number(share_of(e)), "share_interval",
                      as_encode_interval(as_change_in(&e->comparison, AS_RISE).fraction),
                      "confidence", 1 - found.alpha, "finding", AS_EFFECT_RESULT_NAMES[e->result]));
    }
    return list;
}
