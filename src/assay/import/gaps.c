#include "assay/import/gaps.h"

#include "assay/import/column.h"
#include "assay/import/role.h"
#include "assay/import/unused.h"

#include <math.h>
#include <string.h>

/* Arms further apart than this, of which only one gave its unit, are probably in different units.
 */
static const double LARGEST_PLAUSIBLE_RATIO = 10;

/* One metric over the completed runs of a batch. */
typedef struct {
    size_t known;
    size_t missing;
    double mean;
} coverage;

static coverage cover(const as_batch *batch, const char *metric)
{
    const size_t index = as_case_find_metric(batch->data, metric);
    const as_arm *samples = as_batch_samples(batch);
    coverage result = {0};
    double sum = 0;
    for (size_t i = 0; i < samples->count; i++) {
        if (samples->runs[i].outcome != AS_COMPLETED)
            continue;
        const bool is_known = index != AS_NO_METRIC && !isnan(samples->values[index][i]);
        ++*(is_known ? &result.known : &result.missing);
        sum += is_known ? samples->values[index][i] : 0;
    }
    result.mean = sum / (double)result.known;
    return result;
}

static bool is_judged(const as_case *c, const char *metric)
{
    return strcmp(metric, as_plan_metric(&c->plan)) == 0 || strcmp(metric, AS_WALL) == 0 ||
           as_plan_judges(&c->plan, metric);
}

static void check_metric(as_case *c, const as_pair *pair, const as_metric *m)
{
    const coverage old = cover(pair->arms[AS_BASELINE], m->name);
    const coverage new = cover(pair->arms[AS_CANDIDATE], m->name);
    const bool matters = is_judged(c, m->name) || m->cost != AS_NO_COST;
    if (old.known > 0 && new.known == 0 && new.missing > 0) {
        if (matters)
            as_case_note_doubt(c, "only the baseline reports %s", m->name);
        else
            as_case_note_deviation(c, "only the baseline reports %s.", m->name);
    } else if (new.known > 0 && old.known == 0 && old.missing > 0) {
        if (m->cost == AS_ERROR_COST && new.mean > 0)
            as_case_note_doubt(c, "only the candidate reports %s", m->name);
        else
            as_case_note_deviation(c, "only the candidate reports %s.", m->name);
    } else if (old.known > 0 && old.missing + new.missing > 0) {
        if (matters)
            as_case_note_doubt(c, "some runs have no value for %s", m->name);
        else
            as_case_note_deviation(c, "some runs have no value for %s.", m->name);
    }
    if (as_counts_successes(m->name) && new.mean < old.mean && !as_plan_judges(&c->plan, m->name))
        as_case_note_doubt(c, "the candidate's \"%s\" is lower, and no --quality allows that",
                           m->name);
}

static void check_units(as_case *c, const as_pair *pair)
{
    const as_batch *old = pair->arms[AS_BASELINE];
    const as_batch *new = pair->arms[AS_CANDIDATE];
    const char *metric = old->metric ? old->metric : AS_WALL;
    if (old->has_bare_values == new->has_bare_values)
        return;
    const double ratio = cover(old, metric).mean / cover(new, metric).mean;
    if (fmax(ratio, 1 / ratio) > LARGEST_PLAUSIBLE_RATIO)
        as_case_note_doubt(c,
                           "the arms are far apart, and only one has a unit, so give the other's "
                           "with --unit %s=UNIT",
                           metric);
}

static void check_settings(as_case *c, const as_pair *pair)
{
    const char *name = NULL;
    const json_t *old = NULL;
    json_object_foreach (pair->arms[AS_BASELINE]->data->conditions, name, old) {
        const json_t *new = json_object_get(pair->arms[AS_CANDIDATE]->data->conditions, name);
        if (new && !json_equal(old, new) && strcmp(name, AS_COMMAND_SETTING) != 0)
            as_case_note_deviation(c, "the arms differ in %s: %s and %s.", name,
                                   json_string_value(old), json_string_value(new));
    }
}

/* A benchmark that is no longer run keeps its last samples in criterion's folder. */
static bool is_left_over(const as_batch *old, const as_batch *new)
{
    const as_arm *before = as_batch_samples(old);
    const as_arm *after = as_batch_samples(new);
    if (old == new || !new->may_be_stale || old->data->metric_count == 0 ||
        new->data->metric_count == 0 || before->count != after->count)
        return false;
    return memcmp(before->values[0], after->values[0], before->count * sizeof(double)) == 0;
}

/* People trim logs, so a missing end is a doubt only where another log has its own. */
static void check_logs(as_case *c, const as_side sides[AS_ARM_COUNT])
{
    if (!sides[AS_BASELINE].has_unfinished_log && !sides[AS_CANDIDATE].has_unfinished_log)
        return;
    if (sides[AS_BASELINE].has_finished_log || sides[AS_CANDIDATE].has_finished_log)
        as_case_note_doubt(c, "one of Go's logs ends without PASS, as if it were cut short");
    else
        as_case_note_deviation(c, "Go's logs end without PASS.");
}

void as_note_gaps(as_case *c, const as_pair *pair, const as_side sides[AS_ARM_COUNT])
{
    const as_batch *old = pair->arms[AS_BASELINE];
    const as_batch *new = pair->arms[AS_CANDIDATE];
    if (!new) {
        as_case_note_doubt(c, "only the baseline has it, and no --exclude says that it was removed "
                              "on purpose");
        return;
    }
    for (size_t i = 0; i < c->metric_count; i++)
        check_metric(c, pair, &c->metrics[i]);
    check_units(c, pair);
    check_settings(c, pair);
    as_compare_unused_columns(c, pair);
    check_logs(c, sides);
    if (pair->lacks_rivals)
        as_case_note_doubt(c, "some arm has no results for it, and no --exclude leaves it out");
    if (json_object_get(sides[AS_CANDIDATE].skipped, new->workload))
        as_case_note_doubt(c, "the candidate skipped some of its runs");
    if (is_left_over(old, new))
        as_case_note_doubt(c,
                           "the candidate's samples are the baseline's, so it was not run again, "
                           "and no --exclude says that it was removed on purpose");
    if (!sides->has_both_arms && as_role_in_name(old->label) == AS_CANDIDATE &&
        as_role_in_name(new->label) == AS_BASELINE && !c->plan.baseline_arm)
        as_case_note_doubt(c,
                           "the baseline is called \"%s\" and the candidate \"%s\", so swap the "
                           "files, or confirm it with --baseline-arm",
                           old->label, new->label);
}
