/* Stages stand side by side, and are never added up: they may overlap, and cost different things.
 */
#include "assay/report/trace.h"

#include "assay/support/fields.h"
#include "assay/trace/analysis.h"
#include "base/integer.h"

/* Ranges of stages. Loading alone does not make a run one on a device. */
static const struct {
    const char *title;
    as_stage first;
    as_stage last;
} GROUPS[] = {
    {"device work", AS_STAGE_PREPARATION, AS_STAGE_RETURN},
    {"state", AS_STAGE_RESIDENT, AS_STAGE_RESIDENT},
    {"proof", AS_STAGE_WITNESS, AS_STAGE_VERIFICATION},
    {"cluster", AS_STAGE_COORDINATOR, AS_STAGE_WORKER},
};

/* The mean over the arm's runs, or with no runs, what its view holds. */
static double stage_seconds(const as_case *c, as_arm_id arm, as_stage stage)
{
    const json_t *stages = json_object_get(as_trace_view(c, arm), "stages");
    return c->arms[arm].count > 0
               ? as_mean_named(c, arm, AS_STAGE_TIME, AS_STAGE_NAMES[stage])
               : as_number_in(json_object_get(stages, AS_STAGE_NAMES[stage]), "covered_seconds");
}

static double figure(const as_case *c, as_arm_id arm, const char *metric, const char *key)
{
    return c->arms[arm].count > 0 ? as_mean_named(c, arm, "", metric)
                                  : as_number_in(as_trace_view(c, arm), key);
}

static bool has_stage(const as_case *c, as_stage stage)
{
    return !isnan(
        fmax(stage_seconds(c, AS_BASELINE, stage), stage_seconds(c, AS_CANDIDATE, stage)));
}

static bool has_figure(const as_case *c, const char *metric, const char *key)
{
    return !isnan(fmax(figure(c, AS_BASELINE, metric, key), figure(c, AS_CANDIDATE, metric, key)));
}

typedef struct {
    as_document *document;
    const as_case *c;
    const char *group;
    bool has_header;
} table;

static as_shown show_value(double value, const char *unit)
{
    return unit || isnan(value) ? as_show(value, unit ? unit : "") : as_show_percent(value);
}

/* A null unit is for a fraction. */
static void add_row(table *t, const char *name, double baseline, double candidate, const char *unit)
{
    const bool is_single = as_is_single_arm(t->c);
    const char *const header[] = {"Group", "Stage", is_single ? "Value" : "Baseline", "Candidate"};
    const as_shown shown[] = {show_value(baseline, unit), show_value(candidate, unit)};
    const char *const cells[] = {t->group, name, shown[0].text, shown[1].text};
    if (!t->has_header) {
        as_add_block(t->document, AS_TEXT,
                     "Stages, each on its own. They may overlap, so they have no sum.");
        as_add_cells(t->document, header, PH_LENGTH(header) - is_single);
    }
    as_add_cells(t->document, cells, PH_LENGTH(cells) - is_single);
    t->has_header = true;
    t->group = "";
}

static void add_stage(table *t, as_stage stage)
{
    add_row(t, stage == AS_STAGE_LAUNCH ? "launch (no device time)" : AS_STAGE_NAMES[stage],
            stage_seconds(t->c, AS_BASELINE, stage), stage_seconds(t->c, AS_CANDIDATE, stage),
            AS_SECONDS);
}

static void add_figure(table *t, const char *name, const char *metric, const char *key,
                       const char *unit)
{
    add_row(t, name, figure(t->c, AS_BASELINE, metric, key),
            figure(t->c, AS_CANDIDATE, metric, key), unit);
}

static bool has_group(const as_case *c, size_t group)
{
    for (as_stage stage = GROUPS[group].first; stage <= GROUPS[group].last; stage++) {
        if (stage != AS_STAGE_LOADING && has_stage(c, stage))
            return true;
    }
    return GROUPS[group].first == AS_STAGE_WITNESS &&
           (has_figure(c, AS_PROOF_BYTES, "proof_bytes") ||
            has_figure(c, AS_PUBLIC_BYTES, "public_bytes"));
}

void as_add_stage_table(as_document *document, const as_case *c)
{
    table t = {document, c, "input", false};
    if (!has_group(c, 0) && has_stage(c, AS_STAGE_LOADING))
        add_stage(&t, AS_STAGE_LOADING);
    for (size_t i = 0; i < PH_LENGTH(GROUPS); i++) {
        if (!has_group(c, i))
            continue;
        t.group = GROUPS[i].title;
        for (as_stage stage = GROUPS[i].first; stage <= GROUPS[i].last; stage++) {
            if (stage != AS_STAGE_LAUNCH || has_stage(c, stage))
                add_stage(&t, stage);
        }
        if (GROUPS[i].first == AS_STAGE_WITNESS) {
            add_figure(&t, "proof bytes", AS_PROOF_BYTES, "proof_bytes", AS_BYTES);
            add_figure(&t, "public bytes", AS_PUBLIC_BYTES, "public_bytes", AS_BYTES);
        } else if (GROUPS[i].first == AS_STAGE_COORDINATOR) {
            add_figure(&t, "number of workers", AS_WORKER_COUNT, "workers", "");
            add_figure(&t, "imbalance", AS_WORKER_IMBALANCE, "imbalance", NULL);
        }
    }
}

static void note_arm(as_document *document, const as_case *c, as_arm_id arm)
{
    const json_t *view = as_trace_view(c, arm);
    const char *subject = as_is_single_arm(c) ? "run" : AS_ARM_ROLES[arm];
    const json_t *launch =
        json_object_get(json_object_get(view, "stages"), AS_STAGE_NAMES[AS_STAGE_LAUNCH]);
    if (launch)
        as_add_block(
            document, AS_TEXT,
            "Launches with no completion event are not counted as device time. The %s has %s.",
            subject, as_show(as_number_in(launch, "count"), "").text);
    const double building = stage_seconds(c, arm, AS_STAGE_RESIDENT);
    if (!isnan(building))
        as_add_block(
            document, AS_TEXT,
            "The %s's later phases rely on resident state, which took %s to build (size: %s).",
            subject, as_show(building, AS_SECONDS).text,
            as_show(as_number_in(view, "resident_bytes"), AS_BYTES).text);
}

static void note_cost_of_smaller_proof(as_document *document, const as_case *c)
{
    static const char *const costs[] = {AS_PUBLIC_BYTES, AS_STAGE_TIME "witness",
                                        AS_STAGE_TIME "proving", AS_STAGE_TIME "aggregation",
                                        AS_CPU};
    const size_t tests = PH_LENGTH(costs) + 1;
    const double alpha = AS_ALPHA / (double)tests;
    const as_threshold noticeable = {.fraction = 0.01};
    const as_comparison proof = as_case_compare(c, as_case_find_metric(c, AS_PROOF_BYTES), alpha);
    if (as_exceeds(&proof, AS_FALL, noticeable) != AS_YES)
        return;
    for (size_t i = 0; i < PH_LENGTH(costs); i++) {
        const size_t metric = as_case_find_metric(c, costs[i]);
        const as_comparison x = as_case_compare(c, metric, alpha);
        const bool is_new = x.count[AS_BASELINE] == 0 && x.count[AS_CANDIDATE] > 0;
        if (is_new || as_exceeds(&x, AS_RISE, noticeable) == AS_YES)
            as_add_block(document, AS_TEXT, "Proof bytes fall, but %s rises from %s to %s.",
                         costs[i],
                         is_new ? "none in the trace"
                                : as_show(x.mean[AS_BASELINE], c->metrics[metric].unit).text,
                         as_show(x.mean[AS_CANDIDATE], c->metrics[metric].unit).text);
    }
}

void as_add_stage_notes(as_document *document, const as_case *c)
{
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        note_arm(document, c, arm);
    note_cost_of_smaller_proof(document, c);
}
