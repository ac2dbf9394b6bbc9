/* The record of an experiment: what was declared, and every raw sample. Decisions and reports are
 * pure functions of it, whether it is fresh, stored or imported. */
#ifndef AS_RECORD_RECORD_H
#define AS_RECORD_RECORD_H

#include "assay/plan/meaning.h"
#include "assay/plan/plan.h"

enum { AS_MOST_METRICS = 192, AS_MOST_CONFIGURATIONS = 64, AS_MOST_REFERENCES = 2 };
#define AS_NO_METRIC SIZE_MAX
/* The condition that holds a step's NAME=VALUE. */
#define AS_SWEEP_STEP "sweep step"
/* The conditions of an imported benchmark: its harness, and the name that the harness filters by.
 */
#define AS_HARNESS "harness"
#define AS_NAME_IN_HARNESS "name in the harness"
/* The condition that names a harness which a command ran, outside a suite. */
#define AS_SEEN_HARNESS "fixed-time harness"
/* Starts the name of the condition that holds the unit in which an extract was first printed. */
#define AS_PRINTED_UNIT "unit printed for "

typedef enum {
    AS_COMPLETED,
    AS_FAILED,  /* `code` is the exit status, or zero if a file only says that it failed. */
    AS_CRASHED, /* `code` is the signal. */
    AS_TIMED_OUT,
    AS_OUT_OF_MEMORY,
    AS_FAILED_CHECK,
    AS_OUTCOME_COUNT,
} as_outcome;

extern const char *const AS_OUTCOME_NAMES[AS_OUTCOME_COUNT];

/* What a run wrote to standard error. */
typedef enum {
    AS_NO_ERRORS,
    AS_SOME_TEXT,
    AS_FAILURE_MESSAGE,
    AS_ERRORS_KIND_COUNT
} as_errors_kind;

extern const char *const AS_ERRORS_NAMES[AS_ERRORS_KIND_COUNT];

/* How one fresh process ended. */
typedef struct {
    as_outcome outcome;
    int code;
    unsigned signs;  /* One bit for each as_sign. */
    uint64_t output; /* A hash of what it wrote, or zero if that is unknown. */
    as_errors_kind errors;
} as_run;

/* The hash of a run that wrote nothing, or only lines that are ignored. */
#define AS_NO_OUTPUT UINT64_C(0x6bfb20b501ab5df3)

typedef struct {
    char *name;
    char *unit; /* AS_SECONDS, AS_BYTES, or any other name, perhaps empty. */
    as_sense sense;
    as_cost cost;
    bool is_estimated; /* Scaled up from a counter that ran for only part of the time. */
    bool is_stated;    /* Someone may have typed its values, so they do not count as measured. */
} as_metric;

static inline bool as_is_higher_better(const as_metric *metric)
{
    return metric->sense == AS_HIGHER_IS_BETTER;
}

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
    int untidy_runs;    /* Completed runs that left processes running. */
    int hidden_failure; /* The status of a command that failed inside a run that succeeded. */
    /* The outputs of runs without the memory limit, for an arm that never completes under it. */
    uint64_t references[AS_MOST_REFERENCES];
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
    json_t *options;         /* As declared before the run. */
    json_t *amendments;      /* Options added afterwards. */
    as_plan plan;            /* Both together. */
    bool has_first_defaults; /* It was first stored in a record of version 1. */
    size_t record_size;      /* The number of cases in its record. */
    bool is_paired;
    bool is_finished;
    bool is_edited; /* The options no longer match the hash taken before the run. */
    char *error;    /* Why it could not run, or null. */
    as_limit_kind limit;
    double memory_budget; /* The limit, or else the machine's memory. Zero if unknown. */
    json_t *conditions;   /* An object of texts: the machine, input hashes, cache state. */
    json_t *deviations;   /* A list of texts: whatever made the arms, or the runs, unequal. */
    json_t *doubts;       /* A list of texts: gaps in the evidence, each of which bars an accept. */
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

/* Finds or adds a metric, which earlier samples then lack. AS_NO_METRIC if the case is full. A new
 * one gets the sense and the cost that the plan declares, or else that its name shows. */
size_t as_case_add_metric(as_case *c, const char *name, const char *unit);

/* Sets a metric's sense as its source gives it, unless the plan declares one or this is unknown. */
void as_case_set_sense(as_case *c, size_t metric, as_sense sense);

/* `values` has one for each metric. */
void as_case_add_sample(as_case *c, as_arm_id id, as_run run, const double *values);

/* Takes over `view`, and drops the one before. */
void as_arm_set_view(as_arm *arm, as_view which, json_t *view);

void as_case_note_condition(as_case *c, const char *name, const char *format, ...) PH_PRINTF(3, 4);
/* These ignore a repeat. A deviation is a sentence. A doubt is a clause for the decision's reason,
 * with no final stop, and names the flag that would settle it if there is one. */
void as_case_note_deviation(as_case *c, const char *format, ...) PH_PRINTF(2, 3);
void as_case_note_doubt(as_case *c, const char *format, ...) PH_PRINTF(2, 3);

/* Whether the case is from `assay measure` or its like, and so has nothing to decide. */
static inline bool as_is_single_arm(const as_case *c)
{
    return !c->plan.command[AS_CANDIDATE] && c->arms[AS_CANDIDATE].count == 0 && !c->error &&
           json_array_size(c->doubts) == 0;
}

/* Every case that assay runs itself has a seed. */
static inline bool as_is_imported(const as_case *c)
{
    return !c->is_paired && !json_object_get(c->options, "seed");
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
