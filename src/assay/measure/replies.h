/* Decides which of a service's replies are useful, and sums them up as the round's output. */
#ifndef AS_MEASURE_REPLIES_H
#define AS_MEASURE_REPLIES_H

#include "assay/load/schedule.h"
#include "assay/measure/bench.h"
#include "assay/measure/outputs.h"

typedef struct as_replies as_replies;

/* `reader` may be null, and then there is no output to compare. */
as_replies *as_replies_create(const as_bench *bench, const as_plan *plan, as_arm_id arm,
                              const as_output_reader *reader);
void as_replies_free(as_replies *replies);

/* The generator's `inspect`, with the replies as `user`. It applies --expect. */
bool as_inspect_reply(void *user, as_request *request, as_slice body);

/* Runs --check, once for each distinct reply that is new since the last call, and marks the
 * requests that got a wrong one. `complaint` is set by the last check to fail. */
ph_status as_check_replies(as_replies *replies, as_schedule *schedule, ph_error *complaint,
                           ph_error *error);

/* A hash of the set of replies, or zero if there was none. */
uint64_t as_replies_output(const as_replies *replies);

/* The mean size of a reply that passed --expect. */
double as_mean_reply_bytes(const as_replies *replies);

#endif
