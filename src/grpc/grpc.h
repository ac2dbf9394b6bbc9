/* cuzk.v1.ProvingEngine, the gRPC service that Curio calls. docs/proofhouse/curio.md describes it.
 *
 * One thread runs every connection, on libnghttp2, and spools each message as it arrives. A call
 * whose message is complete gets a thread of its own, so a method may simply block. */
#ifndef PH_GRPC_GRPC_H
#define PH_GRPC_GRPC_H

#include "grpc/access.h"
#include "jobs/jobs.h"

/* For the memory budget. A connection has its buffers and header tables. A call has its list of
 * vanilla proofs, and the part of its thread's stack that gets touched. */
enum { PH_GRPC_CONNECTION_BYTES = 192 << 10, PH_GRPC_CALL_BYTES = 256 << 10 };

typedef struct {
    const char *address; /* unix:///PATH or HOST:PORT. Null turns gRPC off. */
    const char *allow;   /* Null, or a list of networks. */
    double linger;       /* How long the job of a Prove goes on while nobody waits for it. */
    double client_timeout;
    unsigned most_connections;
    unsigned most_calls; /* On all connections together. */
} ph_grpc_settings;

typedef struct ph_grpc ph_grpc;

/* Answers calls on the listening socket, which it borrows, as it does the host and the jobs. */
ph_status ph_grpc_start(ph_grpc **out, const ph_grpc_settings *settings, int listener,
                        const ph_grpc_access *access, const ph_host *host, ph_jobs *jobs,
                        ph_error *error);

/* Call ph_jobs_interrupt_waits first. Replies that are under way get a moment to finish. Accepts
 * null. */
void ph_grpc_stop(ph_grpc *grpc);

#endif
