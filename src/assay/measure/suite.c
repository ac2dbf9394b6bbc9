#include "assay/measure/suite.h"

#include "assay/cases/cases.h"
#include "assay/judge/evidence.h"
#include "assay/judge/stopping.h"
#include "assay/measure/filter.h"
#include "assay/measure/order.h"
#include "assay/measure/session.h"
#include "assay/measure/suite_runner.h"
#include "assay/support/alloc.h"
#include "base/integer.h"
#include "base/json.h"
#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    as_suite_runner runner;
    as_record *record;
    json_t *positions; /* Of the cases, by benchmark. */
    bool is_undecided[AS_MOST_CASES];
    bool is_reported[AS_MOST_CASES]; /* In this round. */
    as_suite_run runs[AS_ARM_COUNT]; /* This round's. */
    bool has_new_cases;              /* If so, the journal must start again. */
} suite;

static void copy_conditions(as_case *c, const as_case *process)
{
    c->is_paired = true;
    c->limit = process->limit;
    c->memory_budget = process->memory_budget;
    json_object_update(c->conditions, process->conditions);
    json_array_extend(c->deviations, process->deviations);
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++) {
        c->arms[arm].hardware = as_copy(process->arms[arm].hardware);
        c->arms[arm].measured_at = process->arms[arm].measured_at;
    }
}

static ph_status add_benchmark(suite *s, as_case **added, const char *name, const as_case *read,
                               ph_error *error)
{
    static const char *const of_harness[] = {AS_HARNESS, AS_NAME_IN_HARNESS};
    if (s->record->case_count == AS_MOST_CASES)
        return ph_fail(error, PH_BAD_INPUT, "the suite has over %d benchmarks", AS_MOST_CASES);
    if (json_object_size(s->positions) == 0) {
        json_array_extend(s->runner.process->deviations, s->record->cases->deviations);
        as_record_free(s->record);
    }
    json_t *options = json_copy(s->runner.options);
    json_object_set_new(options, "benchmark", ph_json_text(name));
    json_object_set_new(options, "benchmark-metric", ph_json_text(as_plan_metric(&read->plan)));
    PH_TRY(as_record_add_case(s->record, added, options, error));
    copy_conditions(*added, s->runner.process);
    for (size_t i = 0; i < PH_LENGTH(of_harness); i++) {
        json_t *value = json_object_get(read->conditions, of_harness[i]);
        if (value)
            json_object_set((*added)->conditions, of_harness[i], value);
    }
    json_object_set_new(s->positions, name, json_integer((json_int_t)s->record->case_count - 1));
    s->has_new_cases = true;
    return PH_OK;
}

static void copy_notes(as_case *c, const as_case *read)
{
    for (size_t i = 0; as_list_text(read->deviations, i); i++)
        as_case_note_deviation(c, "%s", as_list_text(read->deviations, i));
    for (size_t i = 0; as_list_text(read->doubts, i); i++)
        as_case_note_doubt(c, "%s", as_list_text(read->doubts, i));
    for (const as_metric *m = read->metrics; m < read->metrics + read->metric_count; m++) {
        const size_t index = as_case_add_metric(c, m->name, m->unit);
        if (index == AS_NO_METRIC || strcmp(c->metrics[index].unit, m->unit) != 0) {
            as_case_note_doubt(c, "the metrics or their units change from round to round");
            continue;
        }
        as_case_set_sense(c, index, m->sense);
        c->metrics[index].is_estimated |= m->is_estimated;
    }
}

/* Repetitions within one process are not independent, so their mean is one sample. */
static void add_sample(as_case *c, as_arm_id arm, const as_suite_run *process, const as_case *read)
{
    const bool has_values = read && process->is_read;
    const as_tally tally = has_values ? as_tally_arm(&read->arms[arm]) : (as_tally){0};
    double values[AS_MOST_METRICS];
    for (size_t i = 0; i < c->metric_count; i++)
        values[i] = has_values ? as_case_mean(read, arm, c->metrics[i].name) : NAN;
    as_case_add_sample(c, arm, tally.troubled > 0 ? tally.first_trouble : process->run, values);
}

static size_t count_notes(const as_case *c)
{
    return c->metric_count + json_array_size(c->doubts) + json_array_size(c->deviations);
}

static void note_warmup(as_case *c, const as_suite_run runs[AS_ARM_COUNT])
{
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++)
        c->arms[arm].failed_warmups += runs[arm].run.outcome != AS_COMPLETED;
}

/* A benchmark that is in doubt before its first pair, as one that the candidate lacks is, can never
 * be accepted, so no round waits for it. */
static bool is_unmeasurable(const as_case *c)
{
    return as_case_pairs(c) == 0 && json_array_size(c->doubts) > 0;
}

/* `read` is what the round reported for the case, or null. */
static ph_status update_case(suite *s, as_case *c, const as_case *read, bool is_warmup,
                             ph_error *error)
{
    as_journal *journal = s->runner.experiment->journal;
    const size_t notes = count_notes(c);
    const size_t pairs = as_case_pairs(c);
    if (read)
        copy_notes(c, read);
    const as_suite_run *old = &s->runs[AS_BASELINE];
    const as_suite_run *new = &s->runs[AS_CANDIDATE];
    if (old->run.outcome == AS_COMPLETED && new->run.outcome == AS_COMPLETED &&
        !(read && old->is_read && new->is_read))
        as_case_note_doubt(c, "some runs succeeded without reporting this benchmark");
    if (is_warmup)
        note_warmup(c, s->runs);
    if (!s->has_new_cases && (is_warmup || count_notes(c) > notes))
        PH_TRY(as_journal_state(journal, c, error));
    const bool is_gone = read && read->arms[AS_CANDIDATE].count == 0 && is_unmeasurable(c);
    if (is_warmup || is_gone || (c->plan.runs && pairs >= c->plan.runs))
        return PH_OK;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        /* A resumed journal may hold half of a pair. */
        if (c->arms[arm].count > pairs)
            continue;
        add_sample(c, arm, &s->runs[arm], read);
        if (!s->has_new_cases)
            PH_TRY(as_journal_sample(journal, c, arm, error));
    }
    return PH_OK;
}

static ph_status take_results(suite *s, const as_record *results, bool is_warmup, ph_error *error)
{
    memset(s->is_reported, 0, sizeof s->is_reported);
    for (size_t i = 0; i < results->case_count; i++) {
        const as_case *read = &results->cases[i];
        const char *name = read->plan.name ? read->plan.name : "the benchmark";
        const json_t *position = json_object_get(s->positions, name);
        as_case *c = position ? &s->record->cases[json_integer_value(position)] : NULL;
        if (!c && !s->runs[AS_BASELINE].is_read)
            continue;
        if (!c)
            PH_TRY(add_benchmark(s, &c, name, read, error));
        s->is_reported[c - s->record->cases] = true;
        PH_TRY(update_case(s, c, read, is_warmup, error));
    }
    for (size_t i = 0; i < s->record->case_count; i++) {
        if (s->is_undecided[i] && !s->is_reported[i])
            PH_TRY(update_case(s, &s->record->cases[i], NULL, is_warmup, error));
    }
    const bool must_start = s->has_new_cases;
    s->has_new_cases = false;
    return must_start ? as_journal_start(s->runner.experiment->journal, s->record, error) : PH_OK;
}

/* An arm with no results borrows the other's, so that the benchmarks still get their names. */
static ph_status match_results(suite *s, bool is_warmup, ph_error *error)
{
    const as_suite_run *runs = s->runs;
    if (!runs[AS_BASELINE].is_read && json_object_size(s->positions) == 0)
        return ph_fail(error, PH_BAD_INPUT, "the baseline %s",
                       runs->run.outcome == AS_COMPLETED ? "gave no results that can be read"
                                                         : as_describe_run(runs->run).text);
    const as_side sides[] = {runs[runs[AS_BASELINE].is_read ? AS_BASELINE : AS_CANDIDATE].side,
                             runs[runs[AS_CANDIDATE].is_read ? AS_CANDIDATE : AS_BASELINE].side};
    as_record results = {0};
    ph_status status = PH_OK;
    if (runs[AS_BASELINE].is_read || runs[AS_CANDIDATE].is_read)
        status = as_import_cases(&results, sides, s->runner.options, error);
    if (status == PH_OK)
        status = take_results(s, &results, is_warmup, error);
    as_record_free(&results);
    return status;
}

static ph_status run_round(suite *s, size_t round, bool is_warmup, const bool *is_selected,
                           ph_error *error)
{
    const as_round_draw draw = as_draw_round(s->runner.plan.seed, round, is_warmup, AS_ARM_COUNT);
    char *filter = as_make_filter(s->record, is_selected);
    ph_status status = PH_OK;
    memset(s->runs, 0, sizeof s->runs);
    for (size_t turn = 0; status == PH_OK && turn < AS_ARM_COUNT; turn++) {
        const as_arm_id arm = (as_arm_id)draw.order[turn];
        status = as_run_suite_arm(&s->runner, &s->runs[arm], arm, filter, draw.padding, error);
    }
    if (status == PH_OK)
        status = match_results(s, is_warmup, error);
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++)
        as_side_free(&s->runs[arm].side);
    free(filter);
    return status;
}

/* Returns how many there are. */
static size_t mark_undecided(suite *s, double seconds)
{
    size_t count = 0;
    for (size_t i = 0; i < s->record->case_count; i++) {
        const as_case *c = &s->record->cases[i];
        s->is_undecided[i] = !is_unmeasurable(c) && !as_has_enough_pairs(c, seconds);
        count += s->is_undecided[i];
    }
    return count;
}

static ph_status run_rounds(suite *s, ph_error *error)
{
    const as_experiment *experiment = s->runner.experiment;
    size_t round = 0;
    for (size_t i = 0; i < s->record->case_count; i++) {
        const as_case *c = &s->record->cases[i];
        round = ph_max(round, as_case_pairs(c));
        if (c->plan.benchmark)
            json_object_set_new(s->positions, c->plan.benchmark, json_integer((json_int_t)i));
    }
    experiment->progress(experiment->user, s->runner.process, 0);
    for (size_t i = 0; i < s->runner.plan.warmup; i++)
        PH_TRY(run_round(s, i, true, NULL, error));
    const double start = ph_monotonic_seconds();
    for (size_t undecided = mark_undecided(s, 0); undecided > 0; round++) {
        PH_TRY(run_round(s, round, false, round > 0 ? s->is_undecided : NULL, error));
        const double seconds = ph_monotonic_seconds() - start;
        undecided = mark_undecided(s, seconds);
        experiment->suite_progress(experiment->user, round + 1, undecided, s->record->case_count,
                                   seconds);
    }
    return PH_OK;
}

static bool has_samples(const as_record *record)
{
    bool has_any = false;
    for (size_t i = 0; i < record->case_count; i++)
        has_any |= as_case_pairs(&record->cases[i]) > 0;
    return has_any;
}

ph_status as_run_suite(const as_experiment *experiment, as_record *record, ph_error *error)
{
    if (record->cases[record->case_count - 1].is_finished)
        return PH_OK;
    suite s = {.record = record, .positions = json_object()};
    ph_status status = as_suite_runner_open(&s.runner, experiment, record->cases, error);
    if (status == PH_OK)
        status = run_rounds(&s, error);
    as_suite_runner_close(&s.runner);
    json_decref(s.positions);
    /* A suite that breaks off keeps its samples as they are, to be resumed. */
    if (status == PH_CANCELLED || (status != PH_OK && has_samples(record)))
        return status;
    char *reason = status == PH_OK ? NULL : as_storable_reason(experiment, status, error);
    status = PH_OK;
    for (as_case *c = record->cases; status == PH_OK && c < record->cases + record->case_count;
         c++) {
        c->error = reason ? as_copy(reason) : NULL;
        c->is_finished = true;
        status = as_journal_state(experiment->journal, c, error);
    }
    free(reason);
    return status;
}
