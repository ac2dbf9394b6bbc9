/* Makes a case of each pair of batches. */
#include "assay/import/gaps.h"
#include "assay/import/import.h"
#include "assay/import/renames.h"
#include "assay/import/role.h"
#include "assay/import/samples.h"
#include "assay/import/text.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    as_record *record;
    const as_side *sides;
    const json_t *options;
    ph_error *error;
} builder;

static void name_case(json_t *options, const as_pair *p)
{
    const char *given = json_string_value(json_object_get(options, "name"));
    const as_batch *labelled = p->arms[p->arms[AS_CANDIDATE] ? AS_CANDIDATE : AS_BASELINE];
    char *name = as_copy(given ? given : "");
    as_append_part(&name, ", ", p->arms[AS_BASELINE]->workload);
    as_append_part(&name, ", ", p->has_siblings ? labelled->label : "");
    if (*name)
        json_object_set_new(options, "name", ph_json_text(name));
    free(name);
}

static void name_arms(json_t *options, const as_pair *p)
{
    json_t *names = json_array();
    bool says_more = false;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const as_batch *batch = p->arms[arm];
        if (p->arms[AS_BASELINE]->command && p->arms[AS_CANDIDATE]->command)
            json_object_set_new(options, AS_ARM_ROLES[arm], ph_json_text(batch->command));
        const char *command = json_string_value(json_object_get(options, AS_ARM_ROLES[arm]));
        says_more =
            says_more || (*batch->label && (!command || strcmp(command, batch->label) != 0));
        json_array_append_new(names,
                              ph_json_text(*batch->label ? batch->label : AS_ARM_ROLES[arm]));
    }
    if (says_more && !json_object_get(options, "command-name"))
        json_object_set(options, "command-name", names);
    json_decref(names);
}

static json_t *options_for(const builder *b, const as_pair *p)
{
    json_t *options = json_deep_copy(b->options);
    const char *metric = p->arms[AS_BASELINE]->metric;
    if (metric && strcmp(metric, AS_WALL) != 0 && !json_object_get(options, "metric"))
        json_object_set_new(options, "metric", ph_json_text(metric));
    if (p->rivals > 0 && !json_object_get(options, "candidates"))
        json_object_set_new(options, "candidates", json_sprintf("%zu", p->rivals + 1));
    name_case(options, p);
    if (p->arms[AS_CANDIDATE])
        name_arms(options, p);
    return options;
}

/* Notes what holds for all that was read on one side. */
static void note_side(as_case *c, const as_side *side, const char *role)
{
    const char *text = NULL;
    const json_t *unused = NULL;
    size_t number = 0;
    json_object_foreach (side->files, text, unused) {
        char *name = as_format("%s file %zu", role, ++number);
        as_case_note_condition(c, name, "SHA-256 %s", text);
        free(name);
    }
    json_object_foreach (side->doubts, text, unused)
        as_case_note_doubt(c, "%s", text);
}

static ph_status divide_by_work(as_case *c, ph_error *error)
{
    const size_t wall = as_case_find_metric(c, AS_WALL);
    const size_t work = as_case_find_metric(c, c->plan.work);
    if (wall == AS_NO_METRIC || work == AS_NO_METRIC)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--work divides wall by %s, but the files have no %s", c->plan.work,
                       wall == AS_NO_METRIC ? AS_WALL : c->plan.work);
    const size_t quotient = as_case_add_metric(c, AS_WALL_PER_WORK, AS_SECONDS);
    if (quotient == AS_NO_METRIC)
        return ph_fail(error, PH_BAD_INPUT, "there are over %d metrics", AS_MOST_METRICS);
    for (as_arm *arm = c->arms; arm < c->arms + AS_ARM_COUNT; arm++) {
        for (size_t i = 0; i < arm->count; i++) {
            const double units = arm->values[work][i];
            arm->values[quotient][i] = units > 0 ? arm->values[wall][i] / units : NAN;
        }
    }
    return PH_OK;
}

static ph_status add_case(const builder *b, const as_pair *p)
{
    as_case *c = NULL;
    PH_TRY(as_record_add_case(b->record, &c, options_for(b, p), b->error));
    c->is_finished = true;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (p->arms[arm])
            PH_TRY(as_fill_arm(c, arm, p->arms[arm], b->error));
        if (p->arms[arm] && as_samples_share_process(p->arms[arm]) && !b->sides->plan->suite)
            as_case_note_deviation(
                c, "%s's repetitions share a process, and may understate the noise.",
                p->arms[arm]->harness);
        note_side(c, &b->sides[arm], b->sides->has_both_arms ? "imported" : AS_ARM_ROLES[arm]);
    }
    const as_batch *baseline = p->arms[AS_BASELINE];
    if (baseline->harness)
        as_case_note_condition(c, AS_HARNESS, "%s", baseline->harness);
    if (baseline->name_in_harness)
        as_case_note_condition(c, AS_NAME_IN_HARNESS, "%s", baseline->name_in_harness);
    if (p->arms[AS_CANDIDATE] && strcmp(baseline->workload, p->arms[AS_CANDIDATE]->workload) != 0)
        as_note_rename(c, b->sides, p->arms);
    as_note_gaps(c, p, b->sides);
    return c->plan.work ? divide_by_work(c, b->error) : PH_OK;
}

/* Notes what belongs to no case. */
static void note_unused(as_case *c, const as_side sides[AS_ARM_COUNT], json_t *left_out)
{
    const char *text = NULL;
    const json_t *unused = NULL;
    json_object_foreach (left_out, text, unused)
        as_case_note_deviation(c, "%s", text);
    for (const as_side *side = sides; side < sides + AS_ARM_COUNT; side++) {
        json_object_foreach (side->deviations, text, unused)
            as_case_note_deviation(c, "%s", text);
        json_object_foreach (side->skipped, text, unused)
            as_case_note_deviation(c, "\"%s\" was skipped.", text);
    }
}

/* An option that names nothing is a mistake, and its user expects another reading. */
static ph_status check_options(const as_side sides[AS_ARM_COUNT], ph_error *error)
{
    const as_plan *plan = sides->plan;
    for (size_t i = 0; as_list_text(plan->units, i); i++) {
        const char *unit = as_list_text(plan->units, i);
        if (!json_object_get(sides[AS_BASELINE].units_used, unit) &&
            !json_object_get(sides[AS_CANDIDATE].units_used, unit))
            return ph_fail(error, PH_BAD_ARGUMENT, "--unit %s names no column that lacks a unit",
                           unit);
    }
    if (!plan->baseline_arm || sides->has_both_arms)
        return PH_OK;
    for (size_t i = 0; i < sides[AS_BASELINE].count; i++) {
        if (as_is_named(sides[AS_BASELINE].batches[i], plan->baseline_arm))
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "--baseline-arm names \"%s\", but the baseline is what stands before --",
                   plan->baseline_arm);
}

ph_status as_import_cases(as_record *record, const as_side sides[AS_ARM_COUNT],
                          const json_t *options, ph_error *error)
{
    const builder b = {record, sides, options, error};
    const size_t first = record->case_count;
    as_pairing pairing;
    PH_TRY(check_options(sides, error));
    PH_TRY(as_pair_batches(&pairing, sides, error));
    ph_status status = PH_OK;
    for (size_t i = 0; i < pairing.count && status == PH_OK; i++)
        status = add_case(&b, &pairing.pairs[i]);
    if (status == PH_OK)
        note_unused(&record->cases[first], sides, pairing.left_out);
    as_pairing_free(&pairing);
    return status;
}
