#include "assay/measure/profile.h"

#include "assay/judge/evidence.h"
#include "assay/measure/perf.h"
#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>

/* Sampling periods, in seconds. They are not round, so as not to keep step with a timer. */
#define SHORTEST_PERIOD 101e-6
#define USUAL_PERIOD 503e-6

enum {
    WANTED_SAMPLES = 2000,
    MOST_SAMPLES = 8000,
    FEWEST_SAMPLES_IN_RUN = 40,
    REPEATING_SECONDS = 3,
    PERF_SECONDS = 30, /* Added to a timeout, for perf to start and to write. */
};

typedef struct {
    as_arm_id arm;
    double wall; /* Of a timed run. */
    double cpu;
    as_perf perf;
    /* Profiled runs belong to a case that is then thrown away, with all that they note in it. */
    as_record scratch;
    as_sampler sampler;
} profiler;

typedef struct {
    as_stacks stacks;
    as_sampling sampling;
} profile;

static ph_status open_sampler(profiler *p, const as_sampler *timed, ph_error *error)
{
    as_case *c = NULL;
    PH_TRY(as_record_add_case(&p->scratch, &c, json_object(), error));
    c->plan = timed->c->plan;
    c->plan.memory_limit = 0;
    c->plan.check = NULL;
    if (c->plan.timeout > 0 && !as_plan_is_service(&c->plan))
        c->plan.timeout = 2 * c->plan.timeout + PERF_SECONDS;
    const bool is_live[AS_ARM_COUNT] = {p->arm == AS_BASELINE, p->arm == AS_CANDIDATE};
    PH_TRY(as_sampler_create(&p->sampler, timed->bench, c, is_live, timed->uses_shell, error));
    p->sampler.schedule_seed = c->plan.seed;
    free(p->sampler.programs[p->arm]);
    p->sampler.programs[p->arm] = NULL;
    return PH_OK;
}

/* A brief process is sampled faster, and a long one slower, so that its recording stays small. */
static double choose_period(double cpu)
{
    const double brief = fmax(SHORTEST_PERIOD, cpu / FEWEST_SAMPLES_IN_RUN);
    return round(1e9 * fmax(fmin(brief, USUAL_PERIOD), cpu / MOST_SAMPLES)) / 1e9;
}

/* One, if something must happen between runs. */
static size_t runs_in_recording(const profiler *p, double period)
{
    const as_plan *plan = &p->sampler.c->plan;
    if (plan->prepare[p->arm] || plan->cold_files || as_plan_is_service(plan))
        return 1;
    const double wanted = ceil(WANTED_SAMPLES * period / fmax(p->cpu, period));
    return (size_t)fmax(1, fmin(wanted, REPEATING_SECONDS / p->wall));
}

static ph_status record(profiler *p, as_stacks *stacks, as_sampling sampling, ph_error *error)
{
    char **command = p->sampler.words[p->arm];
    p->sampler.words[p->arm] = as_perf_words(&p->perf, sampling, command);
    as_sample sample;
    const ph_status status =
        as_take_sample(&p->sampler, &sample, p->arm, AS_PERF_VARIABLE, 0, error);
    free(p->sampler.words[p->arm]);
    p->sampler.words[p->arm] = command;
    if (status == PH_CANCELLED)
        return status;
    if (status == PH_OK && sample.run.outcome == AS_COMPLETED)
        return as_perf_collect(&p->perf, stacks, error);
    PH_TRY(as_perf_check(&p->perf, error));
    /* This is stored, so it must not quote what a hook or the command printed. */
    return ph_fail(error, PH_INVALID,
                   "run again under perf, the command %s. If it cannot be repeated, give it a "
                   "--prepare",
                   status == PH_OK ? as_describe_run(sample.run).text : "could not be started");
}

static ph_status record_enough(profiler *p, profile *out, const char *unwinding, ph_error *error)
{
    const double period = choose_period(p->cpu);
    const as_sampling each = {unwinding, period, runs_in_recording(p, period)};
    const double start = ph_monotonic_seconds();
    out->sampling = (as_sampling){unwinding, period, 0};
    for (size_t count = 1;; count++) {
        PH_TRY(record(p, &out->stacks, each, error));
        out->sampling.runs += each.runs;
        const double spent = ph_monotonic_seconds() - start;
        if (out->stacks.samples >= WANTED_SAMPLES / 2 ||
            spent + spent / (double)count > REPEATING_SECONDS)
            break;
    }
    return out->stacks.samples > 0
               ? PH_OK
               : ph_fail(error, PH_INVALID,
                         "perf took no samples, as the command uses next to no CPU time. Give it "
                         "more work");
}

static double shallow_share(const profile *taken)
{
    return (double)taken->stacks.shallow_samples / (double)taken->stacks.samples;
}

/* Most compiled code has unwind tables and no frame pointers, so the tables come first. Code from a
 * JIT has it the other way round, and some builds of perf cannot read the tables. */
static ph_status take_view(profiler *p, json_t **view, ph_error *error)
{
    profile by_tables = {.stacks = as_stacks_create()};
    profile by_pointers = {.stacks = as_stacks_create()};
    ph_status status = record_enough(p, &by_tables, "dwarf", error);
    const profile *best = status == PH_OK ? &by_tables : NULL;
    if (best ? shallow_share(best) > 0.5 : status == PH_INVALID) {
        ph_error fault;
        const ph_status second = record_enough(p, &by_pointers, "fp", &fault);
        if (second == PH_OK && (!best || shallow_share(&by_pointers) < shallow_share(best)))
            best = &by_pointers;
        if (second == PH_CANCELLED)
            *error = fault;
        if (second == PH_CANCELLED || second == PH_OK)
            status = second;
    }
    if (status == PH_OK && best)
        *view = as_profile_view(&best->stacks, best->sampling);
    as_stacks_free(&by_tables.stacks);
    as_stacks_free(&by_pointers.stacks);
    return status;
}

static ph_status run_profiler(profiler *p, const as_sampler *timed, json_t **view, ph_error *error)
{
    PH_TRY(as_perf_open(&p->perf, timed->bench, error));
    ph_status status = as_tally_arm(&timed->c->arms[p->arm]).with_outcome[AS_COMPLETED] == 0
                           ? ph_fail(error, PH_INVALID, "none of its runs completed")
                           : open_sampler(p, timed, error);
    if (status == PH_OK) {
        status = take_view(p, view, error);
        as_sampler_free(&p->sampler);
    }
    as_record_free(&p->scratch);
    as_perf_close(&p->perf);
    return status;
}

ph_status as_take_profile(as_sampler *sampler, as_arm_id arm, ph_error *error)
{
    as_case *c = sampler->c;
    profiler p = {.arm = arm,
                  .wall = as_case_spread(c, arm, as_case_find_metric(c, AS_WALL)).mean,
                  .cpu = as_case_spread(c, arm, as_case_find_metric(c, AS_CPU)).mean};
    json_t *view = NULL;
    const ph_status status = run_profiler(&p, sampler, &view, error);
    if (status == PH_CANCELLED)
        return status;
    as_arm_set_view(&c->arms[arm], AS_PROFILE_VIEW,
                    status == PH_OK ? view : as_missing_profile_view(error->message));
    return PH_OK;
}
