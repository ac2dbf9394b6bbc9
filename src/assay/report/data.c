#include "assay/report/data.h"

#include "assay/record/encode.h"
#include "assay/report/wording.h"
#include "assay/support/alloc.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *encode_statistics(const as_case *c)
{
    json_t *statistics = json_object();
    for (size_t i = 0; i < c->metric_count; i++) {
        const as_comparison x = as_case_compare(c, i, AS_ALPHA);
        json_object_set_new(
            statistics, c->metrics[i].name,
            json_pack(
                "{ss so so so so so so}", "evidence", as_evidence_label(c, &c->metrics[i], &x),
                "baseline", as_encode_number(x.mean[0]), "candidate", as_encode_number(x.mean[1]),
                "difference", as_encode_number(x.mean[1] - x.mean[0]), "difference_interval",
                as_encode_interval(x.difference), "ratio", as_encode_number(x.mean[1] / x.mean[0]),
                "ratio_interval", as_encode_interval(x.ratio)));
    }
    return statistics;
}

/* Frees the text. */
static json_t *take_text(char *text)
{
    json_t *value = text ? ph_json_text(text) : json_null();
    free(text);
    return value;
}

static json_t *encode_verdict(const as_case *c, const as_verdict *verdict)
{
    const as_proposal proposal = as_next_experiment(c, verdict);
    bool matches = false;
    char *stated = as_check_stated(verdict->deciding, &matches);
    json_t *encoded = json_pack(
        "{ss? ss ss so so so so so so}", "name", c->plan.name, "decision",
        AS_DECISION_NAMES[verdict->finding.decision], "classification",
        AS_CLASS_NAMES[verdict->classification], "reason", ph_json_text(verdict->finding.reason),
        "paragraph", take_text(as_decision_paragraph(c, verdict)), "next_experiment",
        take_text(proposal.command), "next_experiment_advice",
        take_text(*proposal.remedy.advice ? as_copy(proposal.remedy.advice) : NULL),
        "stated_matches", stated ? json_boolean(matches) : json_null(), "statistics",
        encode_statistics(verdict->deciding));
    free(stated);
    json_t *requirements = json_object();
    for (size_t i = 0; i < AS_REQUIREMENT_COUNT; i++)
        json_object_set_new(requirements, AS_REQUIREMENT_NAMES[i],
                            json_boolean(as_is_evidence(&verdict->requirements[i])));
    json_object_set_new(encoded, "requirements", requirements);
    json_object_update_new(encoded, json_pack("{so* so*}", "effects", as_encode_effects(c),
                                              "scaling", as_encode_scaling(c)));
    return encoded;
}

/* For `assay trace`, `load` and `profile`, the one view is the result, so it stands at the top. */
static void lift_views(json_t *document, const as_case *c)
{
    for (size_t i = AS_VIEW_COUNT; i-- > 0;) {
        if (c->arms[AS_BASELINE].views[i]) {
            json_object_update_missing(document, c->arms[AS_BASELINE].views[i]);
            return;
        }
    }
}

void as_render_json(FILE *out, const as_judgement *judged)
{
    const as_record *record = judged->record;
    json_t *document = as_encode_record(record);
    json_t *cases = json_object_get(document, "cases");
    for (size_t i = 0; i < record->case_count; i++) {
        json_t *encoded = encode_verdict(&record->cases[i], &judged->verdicts[i]);
        json_object_update(encoded, json_array_get(cases, i));
        json_array_set_new(cases, i, encoded);
    }
    if (record->case_count == 1 && as_is_single_arm(record->cases))
        lift_views(document, record->cases);
    json_object_set_new(document, "decision", json_string(AS_DECISION_NAMES[judged->worst]));
    json_dumpf(document, out, JSON_INDENT(1));
    fputc('\n', out);
    json_decref(document);
}

/* A leading apostrophe keeps a spreadsheet from running the text as a formula. */
static void print_text_cell(FILE *out, const char *text)
{
    const char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@\t\r\n", first) ? "\"'" : "\"", out);
    for (; *text; text++)
        fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputs("\",", out);
}

static void print_row(FILE *out, const as_case *c, const as_verdict *verdict, size_t index)
{
    static const as_metric none = {.name = "", .unit = ""};
    const as_case *deciding = verdict->deciding;
    const as_metric *metric = index == AS_NO_METRIC ? &none : &deciding->metrics[index];
    const as_comparison x = as_case_compare(deciding, index, AS_ALPHA);
    const char *const texts[] = {c->plan.name ? c->plan.name : "",
                                 as_plan_arm_name(&deciding->plan, AS_BASELINE),
                                 as_plan_arm_name(&deciding->plan, AS_CANDIDATE),
                                 AS_DECISION_NAMES[verdict->finding.decision],
                                 AS_CLASS_NAMES[verdict->classification],
                                 metric->name,
                                 metric->unit,
                                 as_evidence_label(deciding, metric, &x)};
    const double numbers[] = {
        x.mean[0],   x.mean[1],   x.mean[1] - x.mean[0], x.mean[1] / x.mean[0],
        x.ratio.low, x.ratio.high};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        print_text_cell(out, texts[i]);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (isfinite(numbers[i]))
            fprintf(out, "%.10g", numbers[i]);
        fputc(',', out);
    }
    fprintf(out, "%zu,%zu\n", x.count[AS_BASELINE], x.count[AS_CANDIDATE]);
}

void as_render_csv(FILE *out, const as_judgement *judged)
{
    const as_record *record = judged->record;
    fputs(
        "case,baseline,candidate,decision,classification,metric,unit,evidence,baseline_mean,"
        "candidate_mean,difference,ratio,ratio_low,ratio_high,baseline_samples,candidate_samples\n",
        out);
    for (size_t i = 0; i < record->case_count; i++) {
        const as_verdict *verdict = &judged->verdicts[i];
        for (size_t metric = 0; metric < verdict->deciding->metric_count; metric++)
            print_row(out, &record->cases[i], verdict, metric);
        if (verdict->deciding->metric_count == 0)
            print_row(out, &record->cases[i], verdict, AS_NO_METRIC);
    }
}
