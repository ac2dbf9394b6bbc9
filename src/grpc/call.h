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
    /* Held while a seal or an update is hashed, stored and checked. That takes seconds of a core,
     * so if several did it at once they would take the cores from a WinningPoSt. */
    pthread_mutex_t intake;
    pthread_mutex_t listing; /* Held while the keys are listed, which takes memory for each. */
    atomic_uint slow_calls;  /* See ph_rpc_mark_slow. */
    atomic_uint_fast64_t refusals[PH_CUZK_KIND_COUNT]; /* Requests that did not become jobs. */
} ph_grpc_service;

typedef struct {
    ph_grpc_service *service;
    ph_spool spool;
    ph_input message; /* Open from the end of the request until ph_rpc_drop_message. */
    ph_proto_writer reply;
    ph_error error;
    bool is_slow;
    bool has_disk_space; /* From ph_jobs_begin_spool. */

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    bool is_woken;
    bool is_abandoned;
} ph_rpc;

void ph_rpc_init(ph_rpc *call, ph_grpc_service *service);
void ph_rpc_destroy(ph_rpc *call);

static inline ph_input_range ph_rpc_message(const ph_rpc *call)
{
    return (ph_input_range){&call->message, 0, call->message.size};
}

/* Frees the message's disk space. */
void ph_rpc_drop_message(ph_rpc *call);

/* Any thread may call these two. The first is a ph_job_wait's `wake`. The second says that the
 * client will not read the reply. */
void ph_rpc_wake(void *call);
void ph_rpc_abandon(ph_rpc *call);

/* Waits until the call is woken, or until `deadline` on ph_monotonic_seconds, which may be
 * infinite. It fails with PH_CANCELLED as soon as the call is abandoned. */
ph_status ph_rpc_sleep(ph_rpc *call, double deadline);

/* Marks a call that may wait long for a proof which has no deadline. Such calls may take three
 * quarters of the limit on calls, so that there is always room for a PoSt. */
ph_status ph_rpc_mark_slow(ph_rpc *call);

#endif
