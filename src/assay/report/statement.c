/* What the plan states: its objective, its mechanism, what is held fixed, and what is assumed. */
#include "assay/judge/required.h"
#include "assay/report/compose.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <math.h>
#include <string.h>

/* A plan with changes is expected to make each statement, so there a gap is shown. */
static void add_list(as_document *document, const char *title, const json_t *list, bool is_expected)
{
    for (size_t i = 0; as_list_text(list, i); i++)
        as_add_block(document, AS_TEXT, "%s: %s", title, as_list_text(list, i));
    if (!list && is_expected)
        as_add_block(document, AS_TEXT, "%s: not stated.", title);
}

void as_add_stated(as_document *document, const char *title, const char *const texts[AS_ARM_COUNT],
                   bool is_expected)
{
    if (!texts[AS_BASELINE] && is_expected)
        as_add_block(document, AS_TEXT, "%s: not stated.", title);
    else if (texts[AS_BASELINE] && strcmp(texts[AS_BASELINE], texts[AS_CANDIDATE]) == 0)
        as_add_block(document, AS_TEXT, "%s: %s", title, texts[AS_BASELINE]);
    else if (texts[AS_BASELINE])
        as_add_block(document, AS_TEXT, "%s: %s (baseline); %s (candidate)", title,
                     texts[AS_BASELINE], texts[AS_CANDIDATE]);
}

static void add_objective(as_document *document, const as_plan *plan)
{
    static const char *const names[] = {"latency", "throughput", "total work", "bytes",
                                        "peak memory"};
    if (plan->objective != AS_UNSTATED)
        as_add_block(document, AS_TEXT, "Objective: %s, judged on the metric %s.",
                     names[plan->objective], as_plan_metric(plan));
    as_add_stated(document, "Accepted output", plan->accepted_output,
                  plan->objective != AS_UNSTATED);
}

static bool assumes(const as_plan *plan, const char *name)
{
    for (size_t i = 0; as_list_text(plan->assumptions, i); i++) {
        const char *text = as_list_text(plan->assumptions, i);
        if (strncmp(text, name, strlen(name)) == 0 && text[strlen(name)] == '=')
            return true;
    }
    return false;
}

static void add_model(as_document *document, const as_plan *plan)
{
    static const char *const expected[] = {"target", "frequency", "memory", "transfer"};
    const bool is_modelled = plan->hardware != AS_REAL_HARDWARE;
    if (is_modelled)
        as_add_block(document, AS_TEXT,
                     "These figures are from %s hardware. They are not measurements of a device.",
                     AS_HARDWARE_NAMES[plan->hardware]);
    add_list(document, "Assumed", plan->assumptions, false);
    for (size_t i = 0; is_modelled && i < PH_LENGTH(expected); i++) {
        if (!assumes(plan, expected[i]))
            as_add_block(document, AS_TEXT, "Assumed: %s is missing.", expected[i]);
    }
}

/* Only --setup lies outside the runs, so only its cost has to be earned back. */
static void add_break_even(as_document *document, const as_case *c)
{
    const double extra = c->arms[AS_CANDIDATE].setup_seconds - c->arms[AS_BASELINE].setup_seconds;
    const double saved =
        as_case_mean(c, AS_BASELINE, AS_WALL) - as_case_mean(c, AS_CANDIDATE, AS_WALL);
    if (extra > 0 && saved > 0 && !as_plan_is_service(&c->plan))
        as_add_block(document, AS_TEXT,
                     "The candidate's setup takes %s longer, which it earns back in %.0f run%s "
                     "(estimated).",
                     as_show(extra, AS_SECONDS).text, ceil(extra / saved),
                     extra > saved ? "s" : "");
}

static void add_resident_state(as_document *document, const as_case *c)
{
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (!as_has_resident_state(&c->plan, arm) || c->arms[arm].count == 0)
            continue;
        const char *source = NULL;
        const double seconds = as_resident_seconds(c, arm, &source);
        if (isnan(seconds))
            as_add_block(document, AS_TEXT,
                         "The %s relies on resident state (%s), whose cost is missing.",
                         AS_ARM_ROLES[arm], c->plan.resident[arm]);
        else
            as_add_block(
                document, AS_TEXT, "The %s relies on resident state (%s), which cost %s in %s.%s",
                AS_ARM_ROLES[arm], c->plan.resident[arm], as_show(seconds, AS_SECONDS).text, source,
                c->plan.setup[arm] ? " Memory that --setup keeps is not measured." : "");
    }
    if (as_has_resident_state(&c->plan, AS_CANDIDATE))
        add_break_even(document, c);
}

static void add_mechanism(as_document *document, const as_plan *plan)
{
    bool is_stated = false;
    for (size_t i = 0; as_list_text(plan->changes, i); i++) {
        const char *removed = as_list_text(plan->change_removed, i);
        const char *replacement = as_list_text(plan->change_replaced_by, i);
        if (!as_is_stated(removed) && !as_is_stated(replacement))
            continue;
        as_add_block(document, AS_TEXT, "Removed by %s: %s. Replaced by: %s.",
                     as_list_text(plan->changes, i), as_is_stated(removed) ? removed : "not stated",
                     as_is_stated(replacement) ? replacement : "not stated");
        is_stated = true;
    }
    add_list(document, "Removed", plan->removed, plan->changes && !is_stated);
    add_list(document, "Replaced by", plan->replaced_by, plan->removed != NULL);
}

void as_add_statement(as_document *document, const as_case *c)
{
    const as_plan *plan = &c->plan;
    add_objective(document, plan);
    add_mechanism(document, plan);
    as_add_stated(document, "Security settings", plan->security, plan->changes != NULL);
    add_list(document, "Confound", plan->confounds, plan->changes != NULL);
    add_model(document, plan);
    add_resident_state(document, c);
}
