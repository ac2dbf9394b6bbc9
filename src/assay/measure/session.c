#include "assay/measure/session.h"

#include "assay/judge/evidence.h"
#include "assay/judge/outputs.h"
#include "assay/judge/required.h"
#include "assay/judge/stopping.h"
#include "assay/measure/audit.h"
#include "assay/measure/conditions.h"
#include "assay/measure/harness.h"
#include "assay/measure/lifecycle.h"
#include "assay/measure/machine.h"
#include "assay/measure/order.h"
#include "assay/measure/profile.h"
#include "assay/measure/reference.h"
#include "assay/support/alloc.h"
#include "assay/support/interrupts.h"
#include "base/integer.h"
#include "base/timeline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SINGLE_ARM_SECONDS = 3 };

/* One arm of the case or of a variant, which runs once in each round. */
typedef struct {
    as_case *c;
    as_arm_id arm;
    as_sampler *sampler;
    double highest_peak;
    bool has_run;
    bool is_suspect; /* Its audited run hid a failure, which the next must confirm. */
} member;

typedef struct {
    const as_experiment *experiment;
    as_given_notices *given;
    as_case *c;
    size_t probe_pairs;
    bool is_live[AS_ARM_COUNT];
    as_sampler *samplers; /* The case's, then each variant's. */
    member *members;      /* The case's live arms, then the variants. */
    size_t member_count;
    bool lacks_room; /* The baseline fails without the memory limit too. */
} session;

static void notify(const session *s, char *text)
{
    s->experiment->notice(s->experiment->user, text);
    free(text);
}

/* What a program prints is shown to the user, and never stored: it could hold a secret. */
static void complain_once(session *s, const member *m, const as_sample *sample)
{
    if (sample->run.outcome == AS_COMPLETED || s->given->complaint[m->arm])
        return;
    s->given->complaint[m->arm] = true;
    notify(s, as_format("the %s%s %s%s%s", m->c == s->c ? AS_ARM_ROLES[m->arm] : "variant ",
                        m->c == s->c ? "" : m->c->plan.variant[m->arm],
                        as_describe_run(sample->run).text, *sample->complaint.message ? ": " : "",
                        sample->complaint.message));
}

/* PH_INVALID reads "WHAT HAPPENED (COMMAND): WHAT IT PRINTED". Only the first part is stored. */
char *as_storable_reason(const as_experiment *experiment, ph_status status, const ph_error *error)
{
    if (status != PH_INVALID)
        return as_copy(error->message);
    experiment->notice(experiment->user, error->message);
    size_t length = strcspn(error->message, "(:");
    length -= length > 0 && error->message[length - 1] == ' ';
    return as_format("%.*s", (int)length, error->message);
}

/* A resumed case, or a probed step, already has a timeline to beat. */
static void recall_peak(member *m)
{
    if (m->c->arms[m->arm].memory_timeline)
        m->highest_peak = as_case_spread(m->c, m->arm, as_case_find_metric(m->c, AS_MEMORY)).most;
}

static void keep_timeline(member *m, const as_sample *sample)
{
    const as_observation *seen = &sample->seen;
    as_arm *arm = &m->c->arms[m->arm];
    if (seen->peak_bytes <= m->highest_peak)
        return;
    m->highest_peak = seen->peak_bytes;
    json_t *points = json_array();
    for (const as_memory_point *p = seen->timeline; p < seen->timeline + AS_TIMELINE_POINTS; p++) {
        if (p->bytes > 0)
            json_array_append_new(
                points, json_pack("[fI]", round(p->seconds * 1e6) / 1e6, (json_int_t)p->bytes));
    }
    json_decref(arm->memory_timeline);
    arm->memory_timeline = points;
    free(arm->peak_phase);
    arm->peak_phase = *sample->peak_phase.text ? as_copy(sample->peak_phase.text) : NULL;
}

static ph_status keep_sample(session *s, member *m, const as_sample *sample, ph_error *error)
{
    as_arm *arm = &m->c->arms[m->arm];
    as_case_add_sample(m->c, m->arm, sample->run, sample->values);
    keep_timeline(m, sample);
    if (m->sampler->served.round.view)
        as_arm_set_view(arm, AS_LOAD_VIEW, json_incref(m->sampler->served.round.view));
    if (sample->run.outcome == AS_COMPLETED && sample->seen.leftover_processes > 0) {
        arm->untidy_runs++;
        as_case_note_deviation(m->c, "The %s left processes running, which were killed.",
                               AS_ARM_ROLES[m->arm]);
    }
    return as_journal_sample(s->experiment->journal, m->c, m->arm, error);
}

static void note_failed_warmup(as_case *c, as_arm_id arm, as_run run)
{
    c->arms[arm].failed_warmups++;
    as_case_note_deviation(c, "In a warm-up, the %s %s.", AS_ARM_ROLES[arm],
                           as_describe_run(run).text);
}

/* A failure must repeat, because a first run may fail to remove a file that is not there yet. */
static ph_status take_sample(session *s, member *m, as_sample *sample, const char *padding,
                             bool is_warmup, ph_error *error)
{
    const bool is_first = !m->has_run;
    m->has_run = true;
    if (!(is_first ? as_needs_audit(m->sampler, is_warmup) : m->is_suspect))
        return as_take_sample(m->sampler, sample, m->arm, padding, 0, error);
    int failure = 0;
    PH_TRY(as_take_audited_sample(m->sampler, sample, &failure, m->arm, padding, error));
    m->is_suspect = failure && is_first;
    if (!failure || is_first)
        return PH_OK;
    m->c->arms[m->arm].hidden_failure = failure;
    char *line = as_last_line(s->experiment->bench->errors);
    notify(s, as_format("a command inside the %s failed%s%s", AS_ARM_ROLES[m->arm],
                        *line ? ": " : "", line));
    free(line);
    return as_journal_state(s->experiment->journal, m->c, error);
}

static ph_status run_member(session *s, member *m, const char *padding, bool is_warmup,
                            ph_error *error)
{
    as_sample sample;
    const size_t declared = json_object_size(m->c->conditions) + m->c->metric_count;
    PH_TRY(take_sample(s, m, &sample, padding, is_warmup, error));
    /* A resumed run must know the spans, and the units of figures, that this one has met. */
    if (json_object_size(m->c->conditions) + m->c->metric_count > declared)
        PH_TRY(as_journal_state(s->experiment->journal, m->c, error));
    complain_once(s, m, &sample);
    if (is_warmup && sample.run.outcome != AS_COMPLETED)
        note_failed_warmup(m->c, m->arm, sample.run);
    return is_warmup ? PH_OK : keep_sample(s, m, &sample, error);
}

static ph_status run_round(session *s, size_t round, bool is_warmup, ph_error *error)
{
    const as_round_draw draw = as_draw_round(s->c->plan.seed, round, is_warmup, s->member_count);
    for (size_t turn = 0; turn < s->member_count; turn++) {
        member *m = &s->members[draw.order[turn]];
        m->sampler->schedule_seed = draw.random;
        if (is_warmup || m->c->arms[m->arm].count <= round)
            PH_TRY(run_member(s, m, draw.padding, is_warmup, error));
    }
    return PH_OK;
}

static size_t pairs_done(const session *s)
{
    size_t rounds = SIZE_MAX;
    for (const member *m = s->members; m < s->members + s->member_count; m++)
        rounds = ph_min(rounds, m->c->arms[m->arm].count);
    return rounds;
}

/* An arm on its own is compared by Welch's interval, so its count must not depend on a verdict. */
static bool is_done(const session *s, double seconds)
{
    const as_plan *plan = &s->c->plan;
    const size_t count = pairs_done(s);
    if (s->probe_pairs)
        return count >= s->probe_pairs || as_tally_arm(&s->c->arms[AS_CANDIDATE]).troubled > 0;
    if (s->c->is_paired)
        return count == as_case_pairs(s->c) && as_has_enough_pairs(s->c, seconds);
    if (count > 0 && plan->max_time > 0 && seconds >= plan->max_time)
        return true;
    return plan->runs ? count >= plan->runs
                      : count >= AS_RELIABLE_RUNS && seconds >= SINGLE_ARM_SECONDS;
}

static void note_variation_once(session *s)
{
    const as_plan *plan = &s->c->plan;
    if (s->given->variation || as_plan_checks(plan) || plan->ignore_output ||
        json_object_get(s->c->conditions, AS_SEEN_HARNESS) || pairs_done(s) > AS_RELIABLE_RUNS ||
        !as_baseline_output_varies(s->c))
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

/* Finds out whatever could keep the samples so far from vouching for the candidate. */
static ph_status examine_round(session *s, ph_error *error)
{
    as_case *c = s->c;
    if (pairs_done(s) == 1) {
        as_note_harness(c, s->experiment->bench);
        if (json_object_get(c->conditions, AS_SEEN_HARNESS))
            PH_TRY(as_journal_state(s->experiment->journal, c, error));
    }
    while (c->is_paired && c->plan.memory_limit > 0 && !s->probe_pairs && !s->lacks_room &&
           as_wants_reference(c)) {
        bool is_taken = false;
        PH_TRY(as_take_reference(s->samplers, &is_taken, error));
        PH_TRY(as_journal_state(s->experiment->journal, c, error));
        s->lacks_room = !is_taken;
    }
    return PH_OK;
}

static ph_status take_samples(session *s, ph_error *error)
{
    const double earlier = (double)as_case_pairs(s->c) * fmax(0, as_case_pair_seconds(s->c));
    s->experiment->progress(s->experiment->user, s->c, earlier);
    for (size_t i = 0; i < s->c->plan.warmup; i++)
        PH_TRY(run_round(s, i, true, error));
    const double start = ph_monotonic_seconds() - earlier;
    while (!is_done(s, ph_monotonic_seconds() - start)) {
        PH_TRY(run_round(s, pairs_done(s), false, error));
        PH_TRY(examine_round(s, error));
        note_variation_once(s);
        note_lack_once(s);
        s->experiment->progress(s->experiment->user, s->c, ph_monotonic_seconds() - start);
    }
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (s->is_live[arm] && s->c->plan.lifecycle && !s->probe_pairs)
            PH_TRY(as_check_lifecycle(s->samplers, arm, error));
        if (s->is_live[arm] && s->c->plan.profile && !s->probe_pairs)
            PH_TRY(as_take_profile(s->samplers, arm, error));
    }
    return PH_OK;
}

static ph_status set_up(const session *s, const member *m, ph_error *error)
{
    const as_hook hook = {.role = "--setup", .command = m->c->plan.setup[m->arm], .arm = m->arm};
    const double start = ph_monotonic_seconds();
    PH_TRY(as_run_hook(s->experiment->bench, hook, error));
    /* The first time, since a later one may find its work done. */
    if (hook.command && m->c->arms[m->arm].setup_seconds == 0)
        m->c->arms[m->arm].setup_seconds = ph_monotonic_seconds() - start;
    return PH_OK;
}

/* For the members that were set up. It runs after an interrupt too, and a second one stops it. */
static void clean_up(const session *s, size_t count)
{
    as_excuse_interrupts(true);
    for (const member *m = s->members; m < s->members + count; m++) {
        const as_hook hook = {
            .role = "--cleanup", .command = m->c->plan.cleanup[m->arm], .arm = m->arm};
        ph_error fault;
        if (as_run_hook(s->experiment->bench, hook, &fault) == PH_INVALID) {
            as_case_note_deviation(s->c, "--cleanup failed.");
            notify(s, as_copy(fault.message));
        }
    }
    as_excuse_interrupts(false);
}

static ph_status measure(session *s, ph_error *error)
{
    static const bool of_variant[AS_ARM_COUNT] = {[AS_CANDIDATE] = true};
    const as_bench *bench = s->experiment->bench;
    PH_TRY(as_sampler_create(s->samplers, bench, s->c, s->is_live, false, error));
    PH_TRY(as_note_conditions(s->c, bench, s->is_live, error));
    PH_TRY(as_journal_state(s->experiment->journal, s->c, error));
    for (size_t i = 0; i < s->c->variant_count; i++) {
        as_case *variant = &s->c->variants[i];
        PH_TRY(as_sampler_create(&s->samplers[1 + i], bench, variant, of_variant,
                                 s->samplers->uses_shell, error));
        PH_TRY(as_journal_state(s->experiment->journal, variant, error));
    }
    for (size_t i = 0; i < s->member_count; i++)
        recall_peak(&s->members[i]);
    const ph_status status = take_samples(s, error);
    as_note_machine_changes(s->c);
    return status;
}

static ph_status run_session(session *s, ph_error *error)
{
    ph_status status = PH_OK;
    size_t ready = 0;
    while (ready < s->member_count && (status = set_up(s, &s->members[ready], error)) == PH_OK)
        ready++;
    if (status == PH_OK)
        status = measure(s, error);
    for (size_t i = 0; i <= s->c->variant_count; i++)
        as_sampler_free(&s->samplers[i]);
    clean_up(s, ready);
    return status;
}

static void list_members(session *s)
{
    as_case *c = s->c;
    s->samplers = as_allocate(1 + c->variant_count, sizeof *s->samplers);
    s->members = as_allocate(AS_ARM_COUNT + c->variant_count, sizeof *s->members);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (s->is_live[arm])
            s->members[s->member_count++] = (member){.c = c, .arm = arm, .sampler = s->samplers};
    }
    for (size_t i = 0; i < c->variant_count; i++)
        s->members[s->member_count++] =
            (member){.c = &c->variants[i], .arm = AS_CANDIDATE, .sampler = &s->samplers[1 + i]};
}

static ph_status run_and_record(session *s, ph_error *error)
{
    as_case *c = s->c;
    const size_t earlier_pairs = pairs_done(s);
    const ph_status status = run_session(s, error);
    /* A failed attempt to go on leaves the earlier samples as they were, to be resumed again. */
    if (status != PH_OK && status != PH_CANCELLED && earlier_pairs > 0 &&
        pairs_done(s) == earlier_pairs)
        return status;
    if (status != PH_OK && status != PH_CANCELLED)
        c->error = as_storable_reason(s->experiment, status, error);
    c->is_finished = status != PH_CANCELLED && (!s->probe_pairs || c->error);
    for (size_t i = 0; i < c->variant_count; i++) {
        c->variants[i].is_finished = c->is_finished;
        PH_TRY(as_journal_state(s->experiment->journal, &c->variants[i], error));
    }
    PH_TRY(as_journal_state(s->experiment->journal, c, error));
    return status == PH_CANCELLED ? status : PH_OK;
}

ph_status as_run_case(const as_experiment *experiment, as_given_notices *given, as_case *c,
                      size_t probe_pairs, ph_error *error)
{
    if (c->is_finished)
        return PH_OK;
    /* A saved baseline is not run again, and `assay measure` has no candidate. */
    const bool has_candidate = c->plan.command[AS_CANDIDATE] != NULL;
    session s = {experiment, given, c, probe_pairs,
                 .is_live = {c->is_paired || !has_candidate, has_candidate}};
    list_members(&s);
    const ph_status status = run_and_record(&s, error);
    free(s.members);
    free(s.samplers);
    return status;
}
