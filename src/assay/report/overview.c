/* The summary of several cases: a headline, the reasons that matter, and a row for each case. */
#include "assay/judge/figures.h"
#include "assay/judge/pool.h"
#include "assay/report/compose.h"
#include "assay/report/wording.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 3, MOST_REASONS = 3, MOST_CAVEATS = 6 };

typedef struct {
    const as_case *c;        /* The step that was timed, in a sweep. */
    const as_metric *metric; /* Null if it has no figures. */
    as_comparison x;
} judged_figure;

static judged_figure figure_of(const as_verdict *verdict)
{
    const as_case *c = verdict->timed ? verdict->timed : verdict->deciding;
    const size_t index = as_plan_claims_memory(&c->plan)
                             ? as_claimed_pool(c).metric
                             : as_case_find_metric(c, as_plan_metric(&c->plan));
    return (judged_figure){c, index == AS_NO_METRIC ? NULL : &c->metrics[index],
                           as_case_compare(c, index, AS_ALPHA)};
}

typedef struct {
    size_t index;
    as_decision decision;
    double loss; /* As a fraction of the baseline. A case with no figure comes first. */
} rank;

static int compare_ranks(const void *left, const void *right)
{
    const rank *a = left;
    const rank *b = right;
    if (a->decision != b->decision)
        return as_worst_decision(a->decision, b->decision) == a->decision ? -1 : 1;
    if (a->loss != b->loss)
        return a->loss > b->loss ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

size_t *as_order_worst_first(const as_judgement *judged)
{
    const size_t count = judged->record->case_count;
    rank *ranks = as_allocate(count, sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        const judged_figure f = figure_of(&judged->verdicts[i]);
        const double rise =
            (f.x.mean[AS_CANDIDATE] - f.x.mean[AS_BASELINE]) / fabs(f.x.mean[AS_BASELINE]);
        ranks[i] = (rank){i, judged->verdicts[i].finding.decision,
                          !f.metric || isnan(rise)        ? INFINITY
                          : as_is_higher_better(f.metric) ? -rise
                                                          : rise};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    size_t *order = as_allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = ranks[i].index;
    free(ranks);
    return order;
}

static const char *name_of(const as_case *c)
{
    return c->plan.name ? c->plan.name : as_plan_arm_name(&c->plan, AS_CANDIDATE);
}

/* The length of the package or class that starts every case's name, with its final dot. */
static size_t shared_prefix(const as_record *record)
{
    const char *first = name_of(record->cases);
    size_t length = strcspn(first, " ([=");
    for (size_t i = 0; i < record->case_count; i++) {
        const char *name = name_of(&record->cases[i]);
        while (length > 0 && (strncmp(name, first, length) != 0 || first[length - 1] != '.' ||
                              !isalpha((unsigned char)name[length])))
            length--;
    }
    return json_object_get(record->cases->conditions, AS_HARNESS) ? length : 0;
}

static const char *short_name(const as_record *record, size_t index)
{
    return name_of(&record->cases[index]) + shared_prefix(record);
}

static size_t count_decisions(const as_judgement *judged, as_decision decision)
{
    size_t count = 0;
    for (size_t i = 0; i < judged->record->case_count; i++)
        count += judged->verdicts[i].finding.decision == decision;
    return count;
}

static void add_headline(as_document *document, const as_judgement *judged, const size_t *order)
{
    const size_t deciding = count_decisions(judged, judged->worst);
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    fprintf(out, "%s, in %zu of %zu cases", AS_DECISION_HEADLINES[judged->worst], deciding,
            judged->record->case_count);
    for (size_t i = 0; judged->worst != AS_ACCEPT && i < ph_min(deciding, MOST_NAMED); i++)
        fprintf(out, "%s%s", i == 0 ? ": " : ", ", short_name(judged->record, order[i]));
    if (judged->worst != AS_ACCEPT && deciding > MOST_NAMED)
        fprintf(out, " and %zu more", deciding - MOST_NAMED);
    fclose(out);
    as_add_block(document, AS_VERDICT, "%s", (char *)as_must(text))->decision = judged->worst;
    free(text);
}

/* The table shows how a claim fared, but not a failed run, a guard or a gap in the evidence. */
static bool is_explained_by_row(const as_verdict *verdict)
{
    return strcmp(verdict->finding.reason, verdict->requirements[AS_CLAIM_IS_SHOWN].reason) == 0 ||
           verdict->finding.decision == AS_ACCEPT;
}

/* Cases that lack the same thing have reasons that start alike. */
static bool start_alike(const char *a, const char *b)
{
    const size_t length = strcspn(a, ".:");
    return strncmp(a, b, length) == 0;
}

static void add_reasons(as_document *document, const as_judgement *judged, const size_t *order)
{
    const char *given[MOST_REASONS];
    size_t count = 0;
    for (size_t i = 0; i < judged->record->case_count && count < MOST_REASONS; i++) {
        const as_verdict *verdict = &judged->verdicts[order[i]];
        bool is_needed = i == 0 || !is_explained_by_row(verdict);
        for (size_t j = 0; j < count; j++)
            is_needed = is_needed && !start_alike(given[j], verdict->finding.reason);
        if (!is_needed)
            continue;
        given[count++] = verdict->finding.reason;
        as_add_block(document, AS_TEXT, "Reason, for %s%s: %s.",
                     judged->worst == AS_ACCEPT ? "the weakest case, " : "",
                     short_name(judged->record, order[i]), verdict->finding.reason);
    }
}

/* A metric's name heads the table if all cases share it. Otherwise each row names its own. */
static const char *shared_metric(const as_judgement *judged)
{
    const char *shared = NULL;
    for (size_t i = 0; i < judged->record->case_count; i++) {
        const as_metric *metric = figure_of(&judged->verdicts[i]).metric;
        if (metric && shared && strcmp(shared, metric->name) != 0)
            return NULL;
        shared = metric ? metric->name : shared;
    }
    return shared;
}

static void add_row(as_document *document, const char *case_name, const as_verdict *verdict,
                    bool names_metric)
{
    const judged_figure f = figure_of(verdict);
    const char *decision = AS_DECISION_NAMES[verdict->finding.decision];
    if (!f.metric) {
        AS_ROW(document, case_name, "", "", "", "", decision);
        return;
    }
    const as_figures figures = as_round_comparison(f.metric, &f.x);
    const char *evidence = as_evidence_label(f.c, f.metric, &f.x);
    const bool is_measured = strcmp(evidence, "measured") == 0;
    const char *cause =
        verdict->requirements[AS_GUARDS_HOLD].decision != AS_ACCEPT && !is_explained_by_row(verdict)
            ? " by a guard"
            : "";
    char *name =
        names_metric ? as_format("%s (%s)", case_name, f.metric->name) : as_copy(case_name);
    char *result = as_format("%s%s%s%s%s", decision, cause, is_measured ? "" : " (",
                             is_measured ? "" : evidence, is_measured ? "" : ")");
    AS_ROW(document, name, as_show_mean(f.c, AS_BASELINE, f.metric, &f.x).text,
           as_show_mean(f.c, AS_CANDIDATE, f.metric, &f.x).text,
           *figures.factor.text    ? figures.factor.text
           : *figures.percent.text ? figures.percent.text
                                   : figures.amount.text,
           figures.interval.text, result);
    free(result);
    free(name);
}

static void add_index(as_document *document, const as_judgement *judged, const size_t *order)
{
    const char *metric = shared_metric(judged);
    const size_t prefix = shared_prefix(judged->record);
    char *title = metric ? as_format("Mean %s", metric) : as_copy("Case");
    AS_ROW(document, title, "Baseline", "Candidate", "Change", "95% interval", "Decision");
    free(title);
    for (size_t i = 0; i < judged->record->case_count; i++)
        add_row(document, name_of(&judged->record->cases[order[i]]) + prefix,
                &judged->verdicts[order[i]], !metric);
    document->blocks[document->count - 1].kind = AS_INDEX;
}

static void add_caveats(as_document *document, const as_judgement *judged, const size_t *order,
                        const as_document *cases)
{
    json_t *counts = json_object();
    for (const as_block *block = cases->blocks; block < cases->blocks + cases->count; block++) {
        if (block->kind == AS_CAVEAT)
            json_object_set_new_nocheck(
                counts, block->text,
                json_integer(1 + json_integer_value(json_object_get(counts, block->text))));
    }
    size_t shown = 0;
    for (const as_block *block = cases->blocks;
         block < cases->blocks + cases->count && shown < MOST_CAVEATS; block++) {
        const size_t count = block->kind == AS_CAVEAT
                                 ? (size_t)json_integer_value(json_object_get(counts, block->text))
                                 : 0;
        if (count == 0)
            continue;
        char *scope =
            count >= judged->record->case_count ? as_copy("")
            : count > 1                         ? as_format(" (%zu cases)", count)
                        : as_format(" (%s)", short_name(judged->record, order[block->section - 1]));
        as_add_block(document, AS_TEXT, "%s%s", block->text, scope)->has_code =
            block->has_code && !strchr(scope, '`');
        free(scope);
        json_object_del(counts, block->text);
        shown++;
    }
    if (json_object_size(counts) > 0)
        as_add_block(document, AS_TEXT,
                     "%zu more notes are with their cases, which --verbose shows.",
                     json_object_size(counts));
    json_decref(counts);
}

/* Someone who runs a whole suite with the default claim most likely wants a gate. */
static void suggest_gate(as_document *document, const as_judgement *judged, const as_verdict *worst)
{
    const as_case *first = judged->record->cases;
    if (judged->worst != AS_ACCEPT && is_explained_by_row(worst) &&
        !json_object_get(first->options, "claim") && json_object_get(first->conditions, AS_HARNESS))
        as_add_block(document, AS_TEXT,
                     "The default claim is that every case is faster. For a gate, add `--claim "
                     "no-regression`.");
}

void as_add_overview(as_document *document, const as_judgement *judged, const size_t *order,
                     const as_document *cases)
{
    add_headline(document, judged, order);
    add_reasons(document, judged, order);
    add_index(document, judged, order);
    add_caveats(document, judged, order, cases);
    suggest_gate(document, judged, &judged->verdicts[order[0]]);
    if (judged->worst != AS_UNPROVEN)
        return;
    /* One command runs a whole suite, so it needs the pairs of its most demanding case. */
    size_t hardest = order[0];
    for (size_t i = 0;
         judged->record->cases->plan.suite && i < count_decisions(judged, AS_UNPROVEN); i++) {
        if (judged->verdicts[order[i]].finding.remedy.pairs >
            judged->verdicts[hardest].finding.remedy.pairs)
            hardest = order[i];
    }
    as_add_next_step(document, &judged->record->cases[hardest], &judged->verdicts[hardest]);
}
