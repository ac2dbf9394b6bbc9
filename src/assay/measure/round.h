/* One round of load on a service that is up: the preheat, then one schedule or a whole search. */
#ifndef AS_MEASURE_ROUND_H
#define AS_MEASURE_ROUND_H

#include "assay/load/target.h"
#include "assay/measure/bench.h"
#include "assay/measure/outputs.h"

typedef struct {
    const as_bench *bench;
    as_case *c;
    as_arm_id arm;
    const as_target *target;
    const as_output_reader *reader; /* Null if the replies are compared with nothing. */
    uint64_t seed;                  /* Equal seeds give equal schedules. */
} as_round_terms;

typedef struct {
    json_t *view; /* The caller's. Null if nothing was played. */
    uint64_t output;
    double useful_replies; /* Those of the preheat and of every step too. */
    double mean_reply_bytes;
    bool has_wrong_reply;
    ph_error complaint; /* About one of those. */
} as_round;

ph_status as_declare_round_metrics(as_case *c, ph_error *error);

/* After PH_CANCELLED the round may still have a view, of the part that was answered. */
ph_status as_play_round(as_round *round, const as_round_terms *terms, ph_error *error);

/* Sets the values of those metrics that the round's view holds. */
void as_take_round_values(const as_case *c, double *values, const as_round *round);

#endif
