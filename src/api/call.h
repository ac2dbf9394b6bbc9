/* What every public function does on the way in and out. */
#ifndef PH_API_CALL_H
#define PH_API_CALL_H

#include <proofhouse/proofhouse.h>

#include "backend/select.h"
#include "base/input.h"
#include "base/job.h"

struct proofhouse_context {
    ph_pool *pool;
    ph_backend_choice backends;
    /* Only the command sets these. The callback gets the `user` of each call's monitor. */
    void (*on_activity)(void *user, const ph_activity *activity);
    uint64_t memory_limit;
};

/* As proofhouse_context_create, with the settings that only the command has. */
proofhouse_status ph_context_create(proofhouse_context **context, unsigned threads,
                                    const ph_backend_request *backend, proofhouse_error *error);

enum { PH_MOST_CALL_INPUTS = 3 };

/* A public call in progress. It closes its inputs when it ends. */
typedef struct {
    ph_job job;
    const ph_backend_choice *backends;
    ph_input inputs[PH_MOST_CALL_INPUTS];
} ph_call;

/* Opens `inputs` into call->inputs. End the call even if this fails. */
ph_status ph_call_begin(ph_call *call, const proofhouse_context *context,
                        const proofhouse_monitor *monitor, const proofhouse_input *inputs,
                        size_t input_count);

proofhouse_status ph_call_end(ph_call *call, ph_status status, proofhouse_error *error);

/* Opens an input that outlives its call. Close it even if this fails. */
ph_status ph_open_public_input(ph_input *input, proofhouse_input given, ph_error *error);

/* Hands a status and its message to the caller. */
proofhouse_status ph_publish(ph_status status, const ph_error *cause, proofhouse_error *error);

proofhouse_status ph_refuse_null(const char *argument, proofhouse_error *error);

#endif
