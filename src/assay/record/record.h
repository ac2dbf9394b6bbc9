/* The record of an experiment: what was declared, and every raw sample. Decisions and reports are
 * pure functions of it, whether it is fresh, stored or imported. */
#ifndef AS_RECORD_RECORD_H
#define AS_RECORD_RECORD_H

#include "assay/plan/plan.h"

enum { AS_MOST_METRICS = 192, AS_MOST_CONFIGURATIONS = 64 };
#define AS_NO_METRIC SIZE_MAX
/* The condition that holds a step's NAME=VALUE. */
#define AS_SWEEP_STEP "sweep step"

typedef enum {
    AS_COMPLETED,
    AS_FAILED,  /* `code` is the exit status. */
    AS_CRASHED, /* `code` is the signal. */
    AS_TIMED_OUT,
    AS_OUT_OF_MEMORY,
    AS_FAILED_CHECK,
    AS_OUTCOME_COUNT,
} as_outcome;

extern const char *const AS_OUTCOME_NAMES[AS_OUTCOME_COUNT];

/* How one fresh process ended. */
typedef struct {
    as_outcome outcome;
    int code;
    unsigned signs;  /* One bit for each as_sign. */
    uint64_t output; /* A hash of what it wrote, or zero if that is unknown. */
} as_run;

typedef struct {
    char *name;
    char *unit; /* AS_SECONDS, AS_BYTES, or any other name, perhaps empty. */
    bool is_higher_better;
    bool is_estimated; /* Scaled up from a counter that ran for only part of the time. */
} as_metric;

typedef struct {
    bool is_checked;
    bool was_cancelled; /* Otherwise it finished first. */
    bool has_stopped;
    unsigned leftover_processes;
    unsigned leftover_files;
    bool next_job_ran;
} as_lifecycle;

/* A close look at one run, as a JSON object. It is shown, and never judged. A stored one may be
 * damaged in any way, so its readers assume nothing about its shape. */
typedef enum { AS_TRACE_VIEW, AS_PROFILE_VIEW, AS_LOAD_VIEW, AS_VIEW_COUNT } as_view;

/* Their keys in an arm. */
extern const char *const AS_VIEW_NAMES[AS_VIEW_COUNT];

/* In a paired case, sample i of each arm is pair i. */
typedef struct {
    size_t count;
    size_t capacity;
    as_run *runs;
    double *values[AS_MOST_METRICS]; /* NaN where not measured. */
    char *hardware;                  /* Null if unknown. */
    double measured_at;              /* Unix time, or zero if unknown. */
    json_t *memory_timeline;         /* [seconds, bytes] pairs of the run with the highest peak. */
    char *peak_phase;                /* The span in which that run peaked. Null if unknown. */
    json_t *views[AS_VIEW_COUNT];    /* Null where there is none. */
    double setup_seconds;            /* What --setup took, or zero. */
    as_lifecycle lifecycle;
    int failed_warmups;
    int untidy_runs; /* Completed runs that left processes running. */
} as_arm;

typedef enum {
    AS_NO_LIMIT,
    AS_CGROUP_V1,
    AS_CGROUP_V2,
    AS_WATCHDOG,
    AS_LIMIT_KIND_COUNT
} as_limit_kind;

extern const char *const AS_LIMIT_NAMES[AS_LIMIT_KIND_COUNT];

/* One workload on one machine. */
typedef struct as_case {
    json_t *options;    /* As declared before the run. */
    json_t *amendments; /* Options added afterwards. */
    as_plan plan;       /* Both together. */
    bool is_paired;
    bool is_finished;
    bool is_edited; /* The options no longer match the hash taken before the run. */
    char *error;    /* Why it could not run, or null. */
    as_limit_kind limit;
    double memory_budget; /* The limit, or else the machine's memory. Zero if unknown. */
    json_t *conditions;   /* An object of texts: the machine, input hashes, cache state. */
    json_t *deviations;   /* A list of texts: whatever made the arms, or the runs, unequal. */
    size_t metric_count;
    as_metric metrics[AS_MOST_METRICS];
    as_arm arms[AS_ARM_COUNT];
    /* A sweep has its samples in steps, from the smallest workload up, and none of its own. */
    struct as_case *steps;
    size_t step_count;
    /* The configurations between the arms (cases/variants.h). Each has only a candidate's samples,
     * and its sample i is from the same round as pair i. */
    struct as_case *variants;
    size_t variant_count;
} as_case;

/* Start from all zeros. Adding a case, a step or a variant moves the earlier ones. */
typedef struct {
    as_case *cases;
    size_t case_count;
} as_record;

/* These consume `options`. If the options are invalid, they fail and add nothing. */
ph_status as_record_add_case(as_record *record, as_case **added, json_t *options, ph_error *error);
ph_status as_case_add_step(as_case *sweep, as_case **added, json_t *options, ph_error *error);
ph_status as_case_add_variant(as_case *c, as_case **added, json_t *options, ph_error *error);
void as_record_free(as_record *record);

/* Adds options to a finished case, its steps and its variants. */
ph_status as_case_amend(as_case *c, const json_t *amendments, ph_error *error);

/* The index of a metric, or AS_NO_METRIC. */
size_t as_case_find_metric(const as_case *c, const char *name);

/* Finds or adds a metric, which earlier samples then lack. AS_NO_METRIC if the case is full. */
size_t as_case_add_metric(as_case *c, const char *name, const char *unit);

/* `values` has one for each metric. */
void as_case_add_sample(as_case *c, as_arm_id id, as_run run, const double *values);

/* Takes over `view`, and drops the one before. */
void as_arm_set_view(as_arm *arm, as_view which, json_t *view);

void as_case_note_condition(as_case *c, const char *name, const char *format, ...) PH_PRINTF(3, 4);
/* Ignores a repeat. */
void as_case_note_deviation(as_case *c, const char *format, ...) PH_PRINTF(2, 3);

/* Whether the case is from `assay measure` or its like, and so has nothing to decide. */
static inline bool as_is_single_arm(const as_case *c)
{
    return !c->plan.command[AS_CANDIDATE] && c->arms[AS_CANDIDATE].count == 0 && !c->error;
}

/* Whether the case is from `assay load`, which starts no server. */
static inline bool as_is_lone_load(const as_case *c)
{
    return as_plan_is_service(&c->plan) && !c->plan.command[AS_BASELINE];
}

static inline size_t as_case_pairs(const as_case *c)
{
    const size_t baseline = c->arms[AS_BASELINE].count;
    return baseline < c->arms[AS_CANDIDATE].count ? baseline : c->arms[AS_CANDIDATE].count;
}

#endif
