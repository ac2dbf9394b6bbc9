/* What every public function does on the way in and out. */
#ifndef PH_API_CALL_H
#define PH_API_CALL_H

#include <proofhouse/proofhouse.h>

#include "engine/engine.h"

struct proofhouse_context {
    proofhouse_options options; /* Its `backend` is null, since the caller owns that text. */
    ph_pool *pool;
    ph_backend_choice backends;
    ph_engine *engine;
};

struct proofhouse_key {
    proofhouse_context *context;
    ph_key *key;
};

enum { PH_MOST_CALL_INPUTS = 3 };

/* A public call in progress. It may not move. */
typedef struct {
    ph_job job;
    const proofhouse_context *context;
    const ph_backend_choice *backends;
    proofhouse_monitor monitor;
    const atomic_bool *is_cancelled; /* Optional. */
    ph_input inputs[PH_MOST_CALL_INPUTS];
} ph_call;

/* Opens `inputs` into call->inputs. After a failure, ph_call_end publishes the message. */
ph_status ph_call_begin(ph_call *call, const proofhouse_context *context,
                        const proofhouse_monitor *monitor, const proofhouse_input *inputs,
                        size_t input_count);

/* Closes the inputs that are still open, ends the last phase, and publishes the status. */
proofhouse_status ph_call_end(ph_call *call, ph_status status, proofhouse_error *error);

ph_status ph_open_public_input(ph_input *input, proofhouse_input given, ph_error *error);

/* Copies a struct that starts with its own size, and that may come from an older or a newer header.
 * Fields that it lacks become zero. It is refused if it is smaller than `first_size`, which is the
 * struct's size in the release that added it, or if it sets a field that we lack. */
ph_status ph_read_options(void *options, size_t size, const void *given, size_t first_size,
                          ph_error *error);

/* Opens a key, and takes over `file` as ph_key_open does. */
ph_status ph_open_public_key(proofhouse_key **key, proofhouse_context *context,
                             const ph_scheme *scheme, ph_input *file, const ph_statement *statement,
                             ph_job *job);

/* Hands a status and its message to the caller. */
proofhouse_status ph_publish(ph_status status, const ph_error *cause, proofhouse_error *error);

proofhouse_status ph_refuse_null(const char *argument, proofhouse_error *error);

#endif
