/* A call as a method sees it, with nothing of HTTP/2. */
#ifndef PH_GRPC_CALL_H
#define PH_GRPC_CALL_H

#include "grpc/grpc.h"
#include "grpc/kinds.h"
#include "grpc/protobuf.h"
#include "grpc/spool.h"

#include <pthread.h>

/* The origin of the jobs that gRPC may reach. */
#define PH_GRPC_ORIGIN "grpc"

/* What all calls share. */
typedef struct {
    ph_grpc_settings settings;
    const ph_host *host;
    ph_jobs *jobs;
    double started_at;
    atomic_uint slow_calls;                            /* See ph_call_mark_slow. */
    atomic_uint_fast64_t refusals[PH_CUZK_KIND_COUNT]; /* Requests that did not become jobs. */
} ph_grpc_service;

typedef struct {
    ph_grpc_service *service;
    ph_spool spool;
    ph_input message; /* Open from the end of the request until ph_call_drop_message. */
    ph_proto_writer reply;
    ph_error error;
    bool is_slow;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    bool is_woken;
    bool is_abandoned;
} ph_call;

void ph_call_init(ph_call *call, ph_grpc_service *service);
void ph_call_destroy(ph_call *call);

static inline ph_input_range ph_call_message(const ph_call *call)
{
    return (ph_input_range){&call->message, 0, call->message.size};
}

/* Frees the message's disk space. */
void ph_call_drop_message(ph_call *call);

/* Any thread may call these two. The first is a ph_job_wait's `wake`. The second says that the
 * client will not read the reply. */
void ph_call_wake(void *call);
void ph_call_abandon(ph_call *call);

/* Waits until the call is woken, or until `deadline` on ph_monotonic_seconds, which may be
 * infinite. It fails with PH_CANCELLED as soon as the call is abandoned. */
ph_status ph_call_sleep(ph_call *call, double deadline);

/* Marks a call that may wait long for a proof which has no deadline. Such calls may take three
 * quarters of the limit on calls, so that there is always room for a PoSt. */
ph_status ph_call_mark_slow(ph_call *call);

#endif
