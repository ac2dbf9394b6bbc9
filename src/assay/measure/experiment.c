#include "assay/measure/experiment.h"

#include "assay/judge/rules.h"
#include "assay/judge/sweep.h"
#include "assay/measure/conditions.h"
#include "assay/measure/lifecycle.h"
#include "assay/measure/machine.h"
#include "assay/measure/profile.h"
#include "assay/support/alloc.h"
#include "base/timeline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PADDING = 4096, SINGLE_ARM_SECONDS = 3 };

/* Each is given once for a case, however many steps it has. */
typedef struct {
    bool complaint[AS_ARM_COUNT];
    bool variation;
    bool lack;
} given_notices;

typedef struct {
    const as_experiment *experiment;
    given_notices *given;
    as_case *c;
    size_t probe_pairs; /* If not zero, just so many, to see which arms complete a sweep's step. */
    bool is_live[AS_ARM_COUNT];
    as_sampler sampler;
    double highest_peak[AS_ARM_COUNT];
} session;

/* SplitMix64. Depending only on the seed and the pair, it gives a resumed run the same draws. */
static uint64_t draw(uint64_t seed, uint64_t pair)
{
    uint64_t x = seed + (pair + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static void notify(const session *s, char *text)
{
    s->experiment->notice(s->experiment->user, text);
    free(text);
}

/* What a program prints is shown to the user, and never stored: it could hold a secret. */
static void complain_once(session *s, as_arm_id arm, const as_sample *sample)
{
    if (sample->run.outcome == AS_COMPLETED || s->given->complaint[arm])
        return;
    s->given->complaint[arm] = true;
    notify(s, as_format("the %s %s%s%s", AS_ARM_ROLES[arm], as_describe_run(sample->run).text,
                        *sample->complaint.message ? ": " : "", sample->complaint.message));
}

/* PH_INVALID reads "WHAT HAPPENED (COMMAND): WHAT IT PRINTED". Only the first part is stored. */
static char *storable_reason(const session *s, ph_status status, const ph_error *error)
{
    if (status != PH_INVALID)
        return as_copy(error->message);
    notify(s, as_copy(error->message));
    size_t length = strcspn(error->message, "(:");
    length -= length > 0 && error->message[length - 1] == ' ';
    return as_format("%.*s", (int)length, error->message);
}

/* A resumed case, or a probed step, already has a timeline to beat. */
static void recall_peaks(session *s)
{
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (s->c->arms[arm].memory_timeline)
            s->highest_peak[arm] =
                as_case_spread(s->c, arm, as_case_find_metric(s->c, AS_MEMORY)).most;
    }
}

static void keep_timeline(session *s, as_arm_id arm, const as_sample *sample)
{
    const as_observation *seen = &sample->seen;
    if (seen->peak_bytes <= s->highest_peak[arm])
        return;
    s->highest_peak[arm] = seen->peak_bytes;
    json_t *points = json_array();
    for (const as_memory_point *p = seen->timeline; p < seen->timeline + AS_TIMELINE_POINTS; p++) {
        if (p->bytes > 0)
            json_array_append_new(
                points, json_pack("[fI]", round(p->seconds * 1e6) / 1e6, (json_int_t)p->bytes));
    }
    json_decref(s->c->arms[arm].memory_timeline);
    s->c->arms[arm].memory_timeline = points;
    free(s->c->arms[arm].peak_phase);
    s->c->arms[arm].peak_phase = *sample->peak_phase.text ? as_copy(sample->peak_phase.text) : NULL;
}

static ph_status keep_sample(session *s, as_arm_id arm, const as_sample *sample, ph_error *error)
{
    as_case_add_sample(s->c, arm, sample->run, sample->values);
    keep_timeline(s, arm, sample);
    if (sample->run.outcome == AS_COMPLETED && sample->seen.leftover_processes > 0) {
        s->c->arms[arm].untidy_runs++;
        as_case_note_deviation(s->c, "The %s left processes running, which were killed.",
                               AS_ARM_ROLES[arm]);
    }
    return as_journal_sample(s->experiment->journal, s->c, arm, error);
}

static void note_failed_warmup(as_case *c, as_arm_id arm, as_run run)
{
    c->arms[arm].failed_warmups++;
    as_case_note_deviation(c, "In a warm-up, the %s %s.", AS_ARM_ROLES[arm],
                           as_describe_run(run).text);
}

/* The size of the environment moves the stack, and with it the timing. So it changes from pair to
 * pair, and is the same within one. */
static ph_status run_pair(session *s, size_t pair, bool is_warmup, ph_error *error)
{
    const uint64_t random = draw(s->c->plan.seed, is_warmup ? ~pair : pair);
    char padding[MOST_PADDING + 32];
    snprintf(padding, sizeof padding, "ASSAY_PADDING=%0*d", (int)(random >> 1) & (MOST_PADDING - 1),
             0);
    for (size_t turn = 0; turn < AS_ARM_COUNT; turn++) {
        const as_arm_id arm = (turn + random) % AS_ARM_COUNT;
        if (!s->is_live[arm] || (!is_warmup && s->c->arms[arm].count > pair))
            continue;
        as_sample sample;
        const size_t declared = json_object_size(s->c->conditions) + s->c->metric_count;
        PH_TRY(as_take_sample(&s->sampler, &sample, arm, padding, 0, error));
        /* A resumed run must know the spans, and the units of figures, that this one has met. */
        if (json_object_size(s->c->conditions) + s->c->metric_count > declared)
            PH_TRY(as_journal_state(s->experiment->journal, s->c, error));
        complain_once(s, arm, &sample);
        if (!is_warmup)
            PH_TRY(keep_sample(s, arm, &sample, error));
        else if (sample.run.outcome != AS_COMPLETED)
            note_failed_warmup(s->c, arm, sample.run);
    }
    return PH_OK;
}

static size_t pairs_done(const session *s)
{
    return s->c->is_paired ? as_case_pairs(s->c) : s->c->arms[s->is_live[AS_CANDIDATE]].count;
}

/* An arm on its own is compared by Welch's interval, so its count must not depend on a verdict. */
static bool is_done(const session *s, double seconds)
{
    const as_plan *plan = &s->c->plan;
    const size_t count = pairs_done(s);
    if (s->probe_pairs)
        return count >= s->probe_pairs || as_tally_arm(&s->c->arms[AS_CANDIDATE]).troubled > 0;
    if (s->c->is_paired)
        return as_has_enough_pairs(s->c, seconds);
    if (count > 0 && plan->max_time > 0 && seconds >= plan->max_time)
        return true;
    return plan->runs ? count >= plan->runs
                      : count >= AS_RELIABLE_RUNS && seconds >= SINGLE_ARM_SECONDS;
}

static void note_variation_once(session *s)
{
    const as_plan *plan = &s->c->plan;
    if (s->given->variation || plan->check || plan->ignore_output ||
        pairs_done(s) > AS_RELIABLE_RUNS || !as_baseline_output_varies(s->c))
        return;
    s->given->variation = true;
    notify(s,
           as_copy("the baseline's output varies from run to run, so the decision will be unproven "
                   "without --check, --ignore-lines or --ignore-output"));
}

/* A misspelt span or name should not cost a whole experiment before it shows. */
static void note_lack_once(session *s)
{
    if (s->given->lack || !s->c->is_paired || pairs_done(s) != 1 ||
        as_tally_arm(&s->c->arms[AS_CANDIDATE]).troubled > 0)
        return;
    const as_finding finding = as_judge_required(s->c);
    s->given->lack = finding.decision != AS_ACCEPT;
    if (s->given->lack)
        notify(s, as_format("after the first pair, %s. That would leave the decision unproven",
                            finding.reason));
}

static ph_status take_samples(session *s, ph_error *error)
{
    const double earlier = (double)as_case_pairs(s->c) * fmax(0, as_case_pair_seconds(s->c));
    s->experiment->progress(s->experiment->user, s->c, earlier);
    for (size_t i = 0; i < s->c->plan.warmup; i++)
        PH_TRY(run_pair(s, i, true, error));
    const double start = ph_monotonic_seconds() - earlier;
    while (!is_done(s, ph_monotonic_seconds() - start)) {
        PH_TRY(run_pair(s, pairs_done(s), false, error));
        note_variation_once(s);
        note_lack_once(s);
        s->experiment->progress(s->experiment->user, s->c, ph_monotonic_seconds() - start);
    }
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (s->is_live[arm] && s->c->plan.lifecycle && !s->probe_pairs)
            PH_TRY(as_check_lifecycle(&s->sampler, arm, error));
        if (s->is_live[arm] && s->c->plan.profile && !s->probe_pairs)
            PH_TRY(as_take_profile(&s->sampler, arm, error));
    }
    return PH_OK;
}

static ph_status run_hook(const session *s, const char *role, const char *const *commands,
                          as_arm_id arm, ph_error *error)
{
    const as_hook hook = {.role = role, .command = commands[arm], .arm = arm};
    return s->is_live[arm] ? as_run_hook(s->experiment->bench, hook, error) : PH_OK;
}

/* For the arms that were set up. It runs after an interrupt too, and a second one stops it. */
static void clean_up(const session *s, size_t arm_count)
{
    as_excuse_interrupts(true);
    for (as_arm_id arm = 0; arm < arm_count; arm++) {
        ph_error fault;
        if (run_hook(s, "--cleanup", s->c->plan.cleanup, arm, &fault) == PH_INVALID) {
            as_case_note_deviation(s->c, "--cleanup failed.");
            notify(s, as_copy(fault.message));
        }
    }
    as_excuse_interrupts(false);
}

static ph_status measure(session *s, ph_error *error)
{
    const as_bench *bench = s->experiment->bench;
    PH_TRY(as_sampler_create(&s->sampler, bench, s->c, s->is_live, error));
    PH_TRY(as_note_conditions(s->c, bench, s->is_live, error));
    PH_TRY(as_journal_state(s->experiment->journal, s->c, error));
    recall_peaks(s);
    const ph_status status = take_samples(s, error);
    as_note_machine_changes(s->c);
    return status;
}

static ph_status run_session(session *s, ph_error *error)
{
    ph_status status = PH_OK;
    as_arm_id ready = 0;
    while (ready < AS_ARM_COUNT &&
           (status = run_hook(s, "--setup", s->c->plan.setup, ready, error)) == PH_OK)
        ready++;
    if (status == PH_OK)
        status = measure(s, error);
    as_sampler_free(&s->sampler);
    clean_up(s, ready);
    return status;
}

static ph_status run_step(const as_experiment *experiment, given_notices *given, as_case *c,
                          size_t probe_pairs, ph_error *error)
{
    if (c->is_finished)
        return PH_OK;
    /* A saved baseline is not run again, and `assay measure` has no candidate. */
    const bool has_candidate = c->plan.command[AS_CANDIDATE] != NULL;
    session s = {experiment, given, c, probe_pairs,
                 .is_live = {c->is_paired || !has_candidate, has_candidate}};
    const size_t earlier_pairs = pairs_done(&s);
    const ph_status status = run_session(&s, error);
    /* A failed attempt to go on leaves the earlier samples as they were, to be resumed again. */
    if (status != PH_OK && status != PH_CANCELLED && earlier_pairs > 0 &&
        pairs_done(&s) == earlier_pairs)
        return status;
    if (status != PH_OK && status != PH_CANCELLED)
        c->error = storable_reason(&s, status, error);
    c->is_finished = status != PH_CANCELLED && (!probe_pairs || c->error);
    PH_TRY(as_journal_state(experiment->journal, c, error));
    return status == PH_CANCELLED ? status : PH_OK;
}

static bool is_clean(const as_case *step, as_arm_id arm)
{
    return !step->error && as_tally_arm(&step->arms[arm]).troubled == 0;
}

/* Past the baseline's boundary, the candidate's largest step needs enough runs to be reliable.
 * Trouble there makes the step below the largest. */
static ph_status confirm_largest(const as_experiment *experiment, given_notices *given,
                                 as_case *sweep, ph_error *error)
{
    for (;;) {
        const as_case *largest = as_largest_completed(sweep, AS_CANDIDATE);
        const size_t needed = sweep->plan.runs ? sweep->plan.runs : AS_RELIABLE_RUNS;
        if (!largest || largest->is_finished || as_case_pairs(largest) >= needed ||
            largest <= &sweep->steps[as_find_boundary(sweep).deciding])
            return PH_OK;
        PH_TRY(run_step(experiment, given, &sweep->steps[largest - sweep->steps], needed, error));
    }
}

/* Probes upward until the candidate has trouble, then measures in full on both sides of the
 * boundary. More runs can move the boundary down, and then its new sides are measured too. */
static ph_status run_sweep(const as_experiment *experiment, given_notices *given, as_case *sweep,
                           ph_error *error)
{
    for (as_case *step = sweep->steps; step < sweep->steps + sweep->step_count; step++) {
        if (as_case_pairs(step) == 0)
            PH_TRY(run_step(experiment, given, step, 1, error));
        /* One pair cannot tell a wrong output from one that varies. */
        if (as_judge_mismatch(step).decision != AS_ACCEPT)
            PH_TRY(run_step(experiment, given, step, 0, error));
        if (!is_clean(step, AS_CANDIDATE))
            break;
    }
    for (;;) {
        const as_boundary boundary = as_find_boundary(sweep);
        as_case *next = &sweep->steps[boundary.deciding];
        if (next->is_finished && boundary.has_shared)
            next = &sweep->steps[boundary.shared];
        if (next->is_finished)
            break;
        PH_TRY(run_step(experiment, given, next, 0, error));
    }
    PH_TRY(confirm_largest(experiment, given, sweep, error));
    sweep->is_finished = true;
    return as_journal_state(experiment->journal, sweep, error);
}

ph_status as_run_experiment(const as_experiment *experiment, as_record *record, ph_error *error)
{
    for (as_case *c = record->cases; c < record->cases + record->case_count; c++) {
        given_notices given = {0};
        PH_TRY(c->step_count > 0 && !c->is_finished ? run_sweep(experiment, &given, c, error)
                                                    : run_step(experiment, &given, c, 0, error));
    }
    return PH_OK;
}
