#include "assay/report/compose.h"

#include "assay/report/wording.h"

#include <stdlib.h>

const char *const AS_DECISION_HEADLINES[AS_DECISION_COUNT] = {"ACCEPT", "REJECT", "COULD NOT RUN",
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
    as_add_next_step(document, c, verdict);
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
    as_add_block(document, AS_HEADING, "What an accept needs");
    as_add_requirements(document, verdict);
    as_add_block(document, AS_HEADING, "Method");
    as_add_method_notes(document, verdict);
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
    as_add_block(document, AS_VERDICT, "%s%s%s", AS_DECISION_HEADLINES[finding->decision],
                 c->plan.name ? ": " : "", c->plan.name ? c->plan.name : "")
        ->decision = finding->decision;
    as_add_block(document, AS_TEXT, "Reason: %s.", finding->reason);
    char *stated = as_check_stated(verdict->deciding, &(bool){false});
    if (stated)
        as_add_block(document, AS_CAVEAT, "%s", stated);
    free(stated);
    if (verdict->deciding->arms[AS_BASELINE].count + verdict->deciding->arms[AS_CANDIDATE].count ==
        0)
        return;
    add_summary(document, c, verdict);
    add_details(document, c, verdict);
}

as_document as_compose(const as_judgement *judged)
{
    const as_record *record = judged->record;
    as_document cases = {0};
    if (record->case_count == 1 || as_is_single_arm(record->cases)) {
        for (size_t i = 0; i < record->case_count; i++)
            add_case(&cases, &record->cases[i], &judged->verdicts[i]);
        return cases;
    }
    size_t *order = as_order_worst_first(judged);
    for (size_t i = 0; i < record->case_count; i++) {
        cases.section = i + 1;
        add_case(&cases, &record->cases[order[i]], &judged->verdicts[order[i]]);
    }
    as_document document = {0};
    as_add_overview(&document, judged, order, &cases);
    as_append_document(&document, &cases);
    free(order);
    return document;
}
