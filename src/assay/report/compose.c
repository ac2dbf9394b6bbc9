#include "assay/report/compose.h"

#include "assay/plan/options.h"
#include "assay/report/wording.h"
#include "assay/support/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const SHOUTED[AS_DECISION_COUNT] = {"ACCEPT", "REJECT", "COULD NOT RUN",
                                                       "UNPROVEN"};

static void add_arms(as_document *document, const as_plan *plan)
{
    static const char *const titles[] = {"Baseline", "Candidate"};
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (plan->arm_name[arm] && plan->command[arm])
            as_add_block(document, AS_TEXT, "%s: %s (%s)", titles[arm], plan->arm_name[arm],
                         plan->command[arm]);
        else if (plan->arm_name[arm] || plan->command[arm])
            as_add_block(document, AS_TEXT, "%s: %s", titles[arm], as_plan_arm_name(plan, arm));
    }
}

static void name_blanks(as_document *document, const as_plan *plan, const as_remedy *remedy)
{
    if (!plan->command[AS_BASELINE])
        as_add_block(document, AS_TEXT, "Put your commands in place of BASELINE and CANDIDATE.");
    for (const as_addition *a = remedy->additions; a < remedy->additions + remedy->addition_count;
         a++) {
        const char *equals = strrchr(a->value, '=');
        const char *blank = equals ? equals + 1 : a->value;
        if (isupper((unsigned char)blank[0]))
            as_add_block(document, AS_TEXT, "Put your own value for --%s%s%.*s in place of %s.",
                         a->option, equals ? " " : "", equals ? (int)(equals - a->value) : 0,
                         a->value, blank);
    }
}

static bool needs_no_run(const as_case *c, const as_remedy *remedy)
{
    for (size_t i = 0; i < remedy->addition_count; i++) {
        if (!(as_option_find(remedy->additions[i].option)->places & AS_AFTERWARDS))
            return false;
    }
    return c->is_paired && remedy->addition_count > 0 && remedy->pairs == 0 && !*remedy->advice;
}

static void add_next_experiment(as_document *document, const as_case *c, const as_verdict *verdict)
{
    const as_proposal proposal = as_next_experiment(c, verdict);
    if (!proposal.command)
        return;
    if (*proposal.remedy.advice)
        as_add_block(document, AS_TEXT, "%s.", proposal.remedy.advice);
    if (isnan(proposal.seconds))
        as_add_block(document, AS_TEXT, "The smallest experiment that should settle it:");
    else
        as_add_block(document, AS_TEXT,
                     "The smallest experiment that should settle it takes about %s (estimated):",
                     as_show_duration(proposal.seconds).text);
    as_add_block(document, AS_COMMAND, "%s", proposal.command);
    free(proposal.command);
    name_blanks(document, &c->plan, &proposal.remedy);
    if (needs_no_run(c, &proposal.remedy))
        as_add_block(document, AS_TEXT,
                     "`assay report` can also add --%s%s to this record, with no new run.",
                     proposal.remedy.additions[0].option,
                     proposal.remedy.addition_count > 1 ? " and the rest" : "");
}

static void add_summary(as_document *document, const as_case *c, const as_verdict *verdict)
{
    const as_case *deciding = verdict->deciding;
    add_arms(document, &c->plan);
    if (c->step_count > 0) {
        as_add_sweep_table(document, c);
        if (verdict->timed && verdict->timed != deciding) {
            as_add_block(document, AS_TEXT,
                         "The largest step that both complete, %s:", verdict->timed->plan.name);
            as_add_metric_table(document, verdict->timed, false);
        }
        as_add_block(document, AS_TEXT, "The deciding step, %s:", deciding->plan.name);
    }
    as_add_metric_table(document, deciding, false);
    as_add_service_summary(document, deciding);
    as_add_attribution(document, deciding);
    as_add_scaling_summary(document, deciding);
    as_add_phase_summary(document, deciding);
    as_add_profile_summary(document, deciding);
    as_add_device_notes(document, deciding);
    as_add_statement(document, deciding);
    as_add_notes(document, verdict);
    add_next_experiment(document, c, verdict);
}

static void add_details(as_document *document, const as_case *c, const as_verdict *verdict)
{
    const as_case *deciding = verdict->deciding;
    char *paragraph = as_decision_paragraph(c, verdict);
    document->depth = AS_FULL_TEXT;
    as_add_block(document, AS_HEADING, "Decision");
    as_add_block(document, AS_TEXT, "%s", paragraph);
    free(paragraph);
    document->depth = AS_DETAIL;
    as_add_plots(document, as_draw_case, c, verdict);
    as_add_service_details(document, deciding);
    as_add_attribution_details(document, deciding);
    as_add_scaling_details(document, deciding);
    as_add_phase_details(document, deciding);
    as_add_profile_details(document, deciding);
    as_add_block(document, AS_HEADING, "Every metric");
    as_add_metric_table(document, deciding, true);
    as_add_block(document, AS_HEADING, "Spread");
    as_add_spread_table(document, deciding);
    as_add_block(document, AS_HEADING, "How the runs ended");
    as_add_outcome_table(document, deciding);
    if (deciding->arms[AS_CANDIDATE].lifecycle.is_checked) {
        as_add_block(document, AS_HEADING, "When cancelled");
        as_add_lifecycle_table(document, deciding);
    }
    as_add_block(document, AS_HEADING, "Conditions");
    as_add_condition_table(document, deciding);
    document->depth = AS_SUMMARY;
}

static void add_single_arm(as_document *document, const as_case *c)
{
    const bool is_trace =
        c->arms[AS_BASELINE].count == 0 && c->arms[AS_BASELINE].views[AS_TRACE_VIEW];
    as_add_block(document, AS_VERDICT, "%s: %s", is_trace ? "Trace" : "One arm, so no decision",
                 as_plan_arm_name(&c->plan, AS_BASELINE))
        ->decision = AS_UNPROVEN;
    if (as_is_lone_load(c)) {
        as_add_load(document, c);
    } else if (as_tally_arm(&c->arms[AS_BASELINE]).with_outcome[AS_COMPLETED] > 0) {
        as_add_spread_table(document, c);
        as_add_service_summary(document, c);
    }
    as_add_phase_summary(document, c);
    as_add_profile_summary(document, c);
    as_add_device_notes(document, c);
    as_add_statement(document, c);
    as_add_single_arm_notes(document, c);
    document->depth = AS_DETAIL;
    as_add_service_details(document, c);
    as_add_phase_details(document, c);
    as_add_profile_details(document, c);
    document->depth = AS_SUMMARY;
}

static void add_case(as_document *document, const as_case *c, const as_verdict *verdict)
{
    if (as_is_single_arm(c)) {
        add_single_arm(document, c);
        return;
    }
    const as_finding *finding = &verdict->finding;
    as_add_block(document, AS_VERDICT, "%s%s%s", SHOUTED[finding->decision],
                 c->plan.name ? ": " : "", c->plan.name ? c->plan.name : "")
        ->decision = finding->decision;
    as_add_block(document, AS_TEXT, "Reason: %s.", finding->reason);
    if (verdict->deciding->arms[AS_BASELINE].count + verdict->deciding->arms[AS_CANDIDATE].count ==
        0)
        return;
    add_summary(document, c, verdict);
    add_details(document, c, verdict);
}

as_document as_compose(const as_judgement *judged)
{
    const as_record *record = judged->record;
    as_document document = {0};
    if (record->case_count > 1 && !as_is_single_arm(record->cases)) {
        as_add_block(&document, AS_VERDICT, "%s, as the worst of %zu cases", SHOUTED[judged->worst],
                     record->case_count)
            ->decision = judged->worst;
    }
    for (size_t i = 0; i < record->case_count; i++)
        add_case(&document, &record->cases[i], &judged->verdicts[i]);
    return document;
}
