/* Everything that is declared about one case before it runs.
 *
 * A flag, a key in a YAML plan and a key in a record's "options" are one thing with one name. All
 * three arrive here as a JSON object of texts, lists of texts and booleans. Records leave out the
 * defaults, so changing a default means a new record version. */
#ifndef AS_PLAN_PLAN_H
#define AS_PLAN_PLAN_H

#include "assay/stats/comparison.h"
#include "base/status.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* The metrics that assay knows by name. */
#define AS_WALL "wall"
#define AS_WALL_PER_WORK "wall-per-work"
#define AS_CPU "cpu"
#define AS_MEMORY "memory"
#define AS_CHARGED_MEMORY "charged-memory"
#define AS_PEAK_TIME "memory-peak-at"
#define AS_SAMPLING_GAP "memory-sampling-gap"
#define AS_PHASE "phase"
#define AS_OPERATION "operation"
#define AS_OPERATION_COUNT "operation-count"
#define AS_OPERATION_TOTAL "operation-total"
#define AS_DEVICE_MEMORY "device-memory"
#define AS_OUTPUT_BYTES "output-bytes"
#define AS_PROOF_BYTES "proof-bytes"
#define AS_PUBLIC_BYTES "public-bytes"

/* Metrics from spans are one of these, then a name. They have tables of their own. */
#define AS_SPAN_TIME "span:"
#define AS_SPAN_COUNT "count:"
#define AS_CRITICAL_TIME "critical:"
#define AS_STAGE_TIME "stage:"
#define AS_OF_WORKERS "workers:"

/* Those of a service's round. */
#define AS_LATENCY "latency"
#define AS_SLOWEST_REPLY "latency-max"
#define AS_THROUGHPUT "throughput"
#define AS_SUSTAINED_RATE "sustained-rate"
#define AS_CPU_PER_REPLY "cpu-per-reply"
#define AS_SUCCEEDED_COUNT "succeeded"
#define AS_REJECTED_COUNT "rejected"
#define AS_TIMED_OUT_COUNT "timed-out"
#define AS_FAILED_COUNT "failed"
#define AS_BACKLOG_GROWTH "backlog-growth"
#define AS_OVERLOADED "overloaded"
#define AS_GENERATOR_BEHIND "generator-behind"
#define AS_LOST_SHARE "lost-share"
#define AS_START_UP "start-up"
#define AS_FILL "fill"
#define AS_DRAIN "drain"
#define AS_PAUSED "paused"
#define AS_GENERATOR_LAG "generator-lag"

typedef enum { AS_CLAIM_TIME, AS_CLAIM_MEMORY, AS_CLAIM_NO_REGRESSION } as_claim;

typedef enum {
    AS_UNSTATED = -1,
    AS_FOR_LATENCY,
    AS_FOR_THROUGHPUT,
    AS_FOR_TOTAL_WORK,
    AS_FOR_BYTES,
    AS_FOR_PEAK_MEMORY,
} as_objective;

typedef enum { AS_ROWS_UNSTATED = -1, AS_ROWS_ARE_REPEATS, AS_ROWS_ARE_CASES } as_row_kind;
typedef enum { AS_REAL_HARDWARE, AS_SIMULATED, AS_SYNTHESISED } as_hardware_kind;
typedef enum { AS_FACTORIAL, AS_EACH_ALONE, AS_EACH_LEFT_OUT } as_ablation;

typedef struct {
    double fraction; /* 0.99 for p99. */
    double seconds;
} as_latency_target;

/* What to ask of a service. With a URL, each arm's command is a server, and a sample is a round. */
typedef struct {
    const char *url[AS_ARM_COUNT];
    const char *ready[AS_ARM_COUNT];
    double ready_timeout;
    double rate;
    double duration;
    double preheat;
    int is_poisson;
    uint64_t preloaded;
    uint64_t concurrency;
    as_latency_target target;
    const char *body;
    const json_t *headers;
    const json_t *expect;
    double allow_errors;
    const char *admission[AS_ARM_COUNT];
    const char *batching[AS_ARM_COUNT];
} as_service_plan;

static inline uint64_t as_batch_concurrency(const as_service_plan *plan)
{
    return plan->concurrency ? plan->concurrency : 64;
}

/* What a program may report of running short of a resource. */
typedef enum {
    AS_FALLBACK,
    AS_OFFLOAD,
    AS_ADMISSION_REFUSAL,
    AS_ALLOCATOR_PRESSURE,
    AS_REDUCED_WORKLOAD,
    AS_SIGN_COUNT,
} as_sign;

/* A change counts if it exceeds both a fraction of the baseline and an amount. */
typedef struct {
    double fraction;
    double amount;
    bool is_given;
} as_threshold;

/* Texts and lists are borrowed from the options, and null where absent. Numbers are zero there. */
typedef struct {
    const char *name;
    const char *command[AS_ARM_COUNT];
    const char *arm_name[AS_ARM_COUNT];

    const char *setup[AS_ARM_COUNT];
    const char *prepare[AS_ARM_COUNT];
    const char *cleanup[AS_ARM_COUNT];
    const char *input;
    uint64_t warmup;
    uint64_t runs;
    uint64_t seed;
    double max_time;
    double timeout;
    const json_t *cold_files;

    int claim;
    int unproven_passes;
    int objective;
    int hardware;
    const char *metric;
    as_threshold margin;
    as_threshold tolerance;
    const json_t *extract;
    const json_t *higher_is_better;
    const json_t *lower_is_better;
    const json_t *events;
    const char *phase;
    const char *operation;
    const char *work;
    const char *frequency;
    uint64_t candidates;

    const char *check;
    const json_t *output_files;
    const json_t *ignore_lines;
    const json_t *quality;

    double memory_limit;
    as_threshold min_headroom;
    as_threshold allow_slowdown;
    as_threshold allow_growth;
    const char *benefit;
    const json_t *signs[AS_SIGN_COUNT];

    const json_t *required;
    const char *maintenance;
    const char *plausible;
    const char *stated;
    const char *git;
    const char *build;
    const char *revision[AS_ARM_COUNT];

    const char *accepted_output[AS_ARM_COUNT];
    const char *security[AS_ARM_COUNT];
    const char *resident[AS_ARM_COUNT];
    const json_t *removed;
    const json_t *replaced_by;
    const json_t *confounds;
    const json_t *assumptions;

    /* With changes or workers, one command gives both arms and the variants between them. */
    const char *shared_command;
    const json_t *changes; /* Their names, and below, what each stands for when off and on. */
    const json_t *change_texts[2];
    const json_t *change_removed;
    const json_t *change_replaced_by;
    const json_t *workers;
    int ablation;
    int workload_grows;
    const char *variant[AS_ARM_COUNT]; /* A worker count, or the changes that are on: "a+b". */

    as_service_plan service;

    /* What an imported file, or a suite's output, may leave open. */
    const char *baseline_arm;
    int rows;
    const json_t *units;
    const json_t *excluded;
    bool pool;

    bool suite;
    const char *suite_file[AS_ARM_COUNT];
    const char *benchmark; /* The one that this case of a suite is for. */
    const char *benchmark_metric;

    bool no_shell;
    bool ignore_output;
    bool lifecycle;
    bool implausible;
    bool same_conditions;
    bool unified_memory;
    bool profile;
} as_plan;

ph_status as_plan_read(as_plan *plan, const json_t *options, ph_error *error);

/* The name of the metric that the claim about time is judged on. */
const char *as_plan_metric(const as_plan *plan);

/* The name of the metric that says what a whole run costs its user. */
const char *as_plan_cost_metric(const as_plan *plan);

/* A gain in the metric `memory` is a claim about memory, whatever --claim says. */
bool as_plan_claims_memory(const as_plan *plan);

/* Whether --metric is the device memory that assay measures, and not a figure of that name. */
bool as_plan_is_about_device(const as_plan *plan);

/* Splits a --frequency such as 200/day. */
bool as_parse_frequency(double *runs, const char **period, const char *text);

const char *as_plan_arm_name(const as_plan *plan, as_arm_id arm);

/* "baseline" and "candidate". */
extern const char *const AS_ARM_ROLES[AS_ARM_COUNT];
extern const char *const AS_HARDWARE_NAMES[];
extern const char *const AS_SIGN_NAMES[AS_SIGN_COUNT];

/* Whether a metric's name starts with AS_SPAN_TIME or one of its like. */
bool as_is_from_spans(const char *metric);

static inline bool as_plan_is_service(const as_plan *plan)
{
    return plan->service.url[AS_BASELINE] != NULL;
}

/* Whether the arms differ in their count of workers. */
static inline bool as_plan_scales(const as_plan *plan)
{
    return plan->workers && plan->variant[AS_CANDIDATE];
}

/* An arm's count of workers, in a plan that scales. */
double as_plan_workers(const as_plan *plan, as_arm_id arm);

/* Whether anything but equality vouches for an output. */
static inline bool as_plan_checks(const as_plan *plan)
{
    return plan->check || plan->service.expect;
}

/* The items of a list in which commas separate too. A new list. */
json_t *as_split_list(const json_t *list);

bool as_list_has(const json_t *list, const char *text);

/* Whether a statement, such as --benefit, says anything. A script's unset variable does not. */
bool as_is_stated(const char *text);

/* The pattern of the --extract that has this name, or null. */
const char *as_plan_extract_pattern(const as_plan *plan, const char *metric);

static inline bool as_plan_extracts(const as_plan *plan, const char *metric)
{
    return as_plan_extract_pattern(plan, metric) != NULL;
}

/* Whether the metric is judged, and so is expected to differ in the arms' outputs. */
bool as_plan_judges(const as_plan *plan, const char *metric);

/* Finds the tolerance of a quality metric. */
bool as_plan_quality(const as_plan *plan, const char *metric, as_threshold *tolerance);

/* Null past the end of the list. */
static inline const char *as_list_text(const json_t *list, size_t index)
{
    return json_string_value(json_array_get(list, index));
}

#endif
