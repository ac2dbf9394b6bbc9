/* Decides which batches are compared, and makes cases of them. */
#include "assay/cases/cases.h"
#include "assay/import/import.h"

#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const as_batch *arms[AS_ARM_COUNT];
    bool has_siblings; /* Other pairs have the same workload. */
    size_t rivals;     /* Other candidates for the same baseline. */
} pair;

typedef struct {
    as_record *record;
    const as_side *sides;
    const json_t *options;
    ph_error *error;
} builder;

static void name_case(json_t *options, pair p)
{
    const char *given = json_string_value(json_object_get(options, "name"));
    const as_batch *batch = p.arms[AS_CANDIDATE];
    const char *const parts[] = {given ? given : "", batch->workload,
                                 p.has_siblings ? batch->label : ""};
    char *name = as_format("%s%s%s%s%s", parts[0], *parts[0] && *parts[1] ? ", " : "", parts[1],
                           (*parts[0] || *parts[1]) && *parts[2] ? ", " : "", parts[2]);
    if (*name)
        json_object_set_new(options, "name", ph_json_text(name));
    free(name);
}

static void name_arms(json_t *options, pair p)
{
    json_t *names = json_array();
    bool says_more = false;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const as_batch *batch = p.arms[arm];
        if (p.arms[AS_BASELINE]->command && p.arms[AS_CANDIDATE]->command)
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

static json_t *options_for(const builder *b, pair p)
{
    json_t *options = json_deep_copy(b->options);
    const char *metric = p.arms[AS_BASELINE]->metric;
    if (metric && strcmp(metric, AS_WALL) != 0 && !json_object_get(options, "metric"))
        json_object_set_new(options, "metric", ph_json_text(metric));
    if (p.rivals > 0 && !json_object_get(options, "candidates"))
        json_object_set_new(options, "candidates", json_sprintf("%zu", p.rivals + 1));
    name_case(options, p);
    name_arms(options, p);
    return options;
}

static ph_status add_metrics(as_case *c, const as_case *from, ph_error *error)
{
    for (const as_metric *m = from->metrics; m < from->metrics + from->metric_count; m++) {
        const size_t index = as_case_add_metric(c, m->name, m->unit);
        if (index == AS_NO_METRIC)
            return ph_fail(error, PH_BAD_INPUT, "there are over %d metrics", AS_MOST_METRICS);
        if (strcmp(c->metrics[index].unit, m->unit) != 0)
            return ph_fail(error, PH_BAD_INPUT, "%s has different units in the two arms", m->name);
        as_case_set_sense(c, index, m->sense);
        c->metrics[index].is_stated |= m->is_stated;
        c->metrics[index].is_estimated |= m->is_estimated;
    }
    return PH_OK;
}

static void add_samples(as_case *c, as_arm_id arm, const as_batch *batch)
{
    const as_arm *from = as_batch_samples(batch);
    const double *columns[AS_MOST_METRICS] = {0};
    for (size_t i = 0; i < batch->data->metric_count; i++)
        columns[as_case_find_metric(c, batch->data->metrics[i].name)] = from->values[i];
    for (size_t sample = 0; sample < from->count; sample++) {
        double values[AS_MOST_METRICS];
        for (size_t i = 0; i < c->metric_count; i++)
            values[i] = columns[i] ? columns[i][sample] : NAN;
        as_case_add_sample(c, arm, from->runs[sample], values);
    }
    as_keep_first(&c->arms[arm].hardware, from->hardware);
    c->arms[arm].measured_at = from->measured_at;
    for (size_t i = 0; as_list_text(batch->data->deviations, i); i++)
        as_case_note_deviation(c, "%s", as_list_text(batch->data->deviations, i));
}

static void note_files(as_case *c, const as_side *side, const char *role)
{
    for (size_t i = 0; as_list_text(side->files, i); i++) {
        char *name = as_format("%s file %zu", role, i + 1);
        as_case_note_condition(c, name, "SHA-256 %s", as_list_text(side->files, i));
        free(name);
    }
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

static ph_status add_case(const builder *b, pair p)
{
    const char *old = p.arms[AS_BASELINE]->label;
    const char *new = p.arms[AS_CANDIDATE]->label;
    if (p.has_siblings && !p.arms[AS_BASELINE]->command && strcmp(old, new) != 0 &&
        strcasecmp(old, new) == 0)
        return ph_fail(b->error, PH_BAD_INPUT,
                       "\"%s\" and \"%s\" may be one arm. Spell them alike.", old, new);
    as_case *c = NULL;
    PH_TRY(as_record_add_case(b->record, &c, options_for(b, p), b->error));
    c->is_finished = true;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        PH_TRY(add_metrics(c, p.arms[arm]->data, b->error));
        add_samples(c, arm, p.arms[arm]);
        note_files(c, &b->sides[arm], b->sides->has_both_arms ? "imported" : AS_ARM_ROLES[arm]);
    }
    return c->plan.work ? divide_by_work(c, b->error) : PH_OK;
}

/* Counts a workload's batches, and finds the one that is most like a baseline. */
static size_t survey(const as_side *side, const char *workload, const as_batch **baseline)
{
    static const int rank[] = {[AS_BASELINE] = 2, [AS_ARM_COUNT] = 1, [AS_CANDIDATE] = 0};
    size_t count = 0;
    for (size_t i = 0; i < side->count; i++) {
        const as_batch *batch = side->batches[i];
        if (strcmp(batch->workload, workload) != 0)
            continue;
        /* A word in a command, as in `cp old new`, says nothing of its role. */
        if (count++ == 0 || (!batch->command && rank[as_role_in_name(batch->label)] >
                                                    rank[as_role_in_name((*baseline)->label)]))
            *baseline = batch;
    }
    return count;
}

/* The baseline is null if there is none, and the batch itself if that is the baseline. */
static pair find_pair(const as_side sides[AS_ARM_COUNT], as_arm_id role, const as_batch *batch)
{
    const as_batch *partner = NULL;
    const size_t own = survey(&sides[role], batch->workload, &partner);
    if (sides->has_both_arms)
        return (pair){{own > 1 ? partner : NULL, batch}, own > 2, own > 2 ? own - 2 : 0};
    const as_side *other = &sides[role == AS_BASELINE ? AS_CANDIDATE : AS_BASELINE];
    if (survey(other, batch->workload, &partner) == 1 && own == 1)
        return (pair){{partner, batch}, false, 0};
    return (pair){{as_side_find(other, batch->workload, batch->label), batch}, true, 0};
}

static ph_status report_unmatched(const builder *b, as_arm_id role)
{
    const as_side *side = &b->sides[role];
    for (size_t i = 0; i < side->count; i++) {
        const as_batch *batch = side->batches[i];
        if (find_pair(b->sides, role, batch).arms[AS_BASELINE])
            continue;
        const char *name = *batch->workload ? batch->workload : batch->label;
        name = *name ? name : AS_ARM_ROLES[role];
        if (b->record->case_count == 0)
            return ph_fail(b->error, PH_BAD_INPUT, "there is nothing to compare \"%s\" with. %s",
                           name,
                           side->has_both_arms
                               ? "Give the baseline's files, then --, then the candidate's."
                               : "Give one command on each side of --, or the same names on both.");
        as_case_note_deviation(b->record->cases, "\"%s\" has only one arm, and is left out.", name);
    }
    return PH_OK;
}

ph_status as_import_cases(as_record *record, const as_side sides[AS_ARM_COUNT],
                          const json_t *options, ph_error *error)
{
    const builder b = {record, sides, options, error};
    const as_arm_id role = sides->has_both_arms ? AS_BASELINE : AS_CANDIDATE;
    if (sides[AS_BASELINE].count + sides[AS_CANDIDATE].count > (size_t)2 * AS_MOST_CASES)
        return ph_fail(error, PH_BAD_INPUT, "the files hold over %d cases", AS_MOST_CASES);
    for (size_t i = 0; i < sides[role].count; i++) {
        const pair p = find_pair(sides, role, sides[role].batches[i]);
        if (p.arms[AS_BASELINE] && p.arms[AS_BASELINE] != p.arms[AS_CANDIDATE])
            PH_TRY(add_case(&b, p));
    }
    PH_TRY(report_unmatched(&b, AS_BASELINE));
    return report_unmatched(&b, AS_CANDIDATE);
}
