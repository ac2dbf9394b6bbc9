/* Takes single samples of one case's arms. */
#ifndef AS_MEASURE_SAMPLER_H
#define AS_MEASURE_SAMPLER_H

#include "assay/measure/bench.h"
#include "assay/measure/outputs.h"
#include "assay/measure/phases.h"
#include "assay/measure/server.h"

enum { AS_PROCESS_METRICS = 7 };

typedef struct {
    const as_bench *bench;
    as_case *c;
    char **words[AS_ARM_COUNT];   /* Null for an arm that is not to be run. */
    char *programs[AS_ARM_COUNT]; /* Where on PATH each was found, or null. */
    bool uses_shell;
    as_launch_terms terms;
    as_output_reader *outputs;
    size_t process_metrics[AS_PROCESS_METRICS];
    size_t event_metrics[AS_MOST_EVENTS];
    uint64_t schedule_seed; /* For a service's next round. */
    as_served served;       /* Its last. */
} as_sampler;

typedef struct {
    as_run run;
    double values[AS_MOST_METRICS];
    as_observation seen;
    as_phase_name peak_phase;
    ph_error complaint; /* What the command or its check last printed, if it went wrong. */
} as_sample;

/* Declares the case's metrics and limit. With `needs_shell`, its commands get a shell whatever they
 * are. */
ph_status as_sampler_create(as_sampler *sampler, const as_bench *bench, as_case *c,
                            const bool is_live[AS_ARM_COUNT], bool needs_shell, ph_error *error);
void as_sampler_free(as_sampler *sampler);

/* Prepares, runs and checks an arm. `variable` is NAME=VALUE for its environment. With a nonzero
 * `cancel_after`, the run is cancelled then, and not checked. A run that fails is still a sample;
 * a command that cannot start is an error. As from a hook, PH_INVALID quotes what was printed. */
ph_status as_take_sample(as_sampler *sampler, as_sample *sample, as_arm_id arm,
                         const char *variable, double cancel_after, ph_error *error);

#endif
