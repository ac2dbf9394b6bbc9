#include "assay/report/compose.h"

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

static void add_next_experiment(as_document *document, const as_verdict *verdict)
{
    double seconds = NAN;
    char *command = as_next_experiment(verdict, &seconds);
    if (!command)
        return;
    const as_remedy *remedy = &verdict->finding.remedy;
    if (remedy->advice)
        as_add_block(document, AS_TEXT, "%s.", remedy->advice);
    if (isnan(seconds))
        as_add_block(document, AS_TEXT, "The smallest experiment that should settle it:");
    else
        as_add_block(document, AS_TEXT,
                     "The smallest experiment that should settle it takes about %s (estimated):",
                     as_show_duration(seconds).text);
    as_add_block(document, AS_COMMAND, "%s", command);
    free(command);
    const char *equals = strrchr(remedy->value, '=');
    const char *blank = equals ? equals + 1 : remedy->value;
    if (isupper((unsigned char)blank[0]))
        as_add_block(document, AS_TEXT, "Put your own value for --%s in place of %s.",
                     remedy->option, blank);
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
    as_add_notes(document, verdict);
    add_next_experiment(document, verdict);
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
    as_add_block(document, AS_PLOTS, "%s", "")->c = c;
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

static void add_case(as_document *document, const as_case *c)
{
    if (as_is_single_arm(c)) {
        as_add_block(document, AS_VERDICT, "One arm, so no decision: %s",
                     as_plan_arm_name(&c->plan, AS_BASELINE))
            ->decision = AS_UNPROVEN;
        as_add_spread_table(document, c);
        return;
    }
    const as_verdict verdict = as_judge(c);
    const as_finding *finding = &verdict.finding;
    as_add_block(document, AS_VERDICT, "%s%s%s", SHOUTED[finding->decision],
                 c->plan.name ? ": " : "", c->plan.name ? c->plan.name : "")
        ->decision = finding->decision;
    as_add_block(document, AS_TEXT, "Reason: %s.", finding->reason);
    if (verdict.deciding->arms[AS_BASELINE].count + verdict.deciding->arms[AS_CANDIDATE].count == 0)
        return;
    add_summary(document, c, &verdict);
    add_details(document, c, &verdict);
}

as_document as_compose(const as_record *record)
{
    as_document document = {0};
    if (record->case_count > 1 && !as_is_single_arm(record->cases)) {
        const as_decision worst = as_judge_record(record);
        as_add_block(&document, AS_VERDICT, "%s, as the worst of %zu cases", SHOUTED[worst],
                     record->case_count)
            ->decision = worst;
    }
    for (size_t i = 0; i < record->case_count; i++)
        add_case(&document, &record->cases[i]);
    return document;
}
