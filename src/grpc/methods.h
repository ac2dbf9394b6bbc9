/* The service's eight methods. Each runs on its call's own thread, reads the call's message, and
 * writes its reply or its error. */
#ifndef PH_GRPC_METHODS_H
#define PH_GRPC_METHODS_H

#include "grpc/call.h"
#include "grpc/submission.h"

typedef ph_status ph_grpc_handler(ph_rpc *call);

typedef struct {
    const char *name;
    ph_grpc_handler *handle;
    bool takes_proofs; /* Otherwise its message is small. */
} ph_grpc_method;

/* The method at this :path, or null. */
const ph_grpc_method *ph_grpc_method_at(const char *path);

/* proofs.c */
ph_grpc_handler ph_grpc_submit_proof, ph_grpc_await_proof, ph_grpc_prove, ph_grpc_cancel_proof;

/* monitoring.c */
ph_grpc_handler ph_grpc_get_status, ph_grpc_get_metrics;

/* keys.c */
ph_grpc_handler ph_grpc_preload_srs, ph_grpc_evict_srs;

/* PH_BAD_KEY, with a message that says which file to provide. */
ph_status ph_grpc_refuse_missing_key(const char *key_name, ph_error *error);

/* intake.c */

/* For a message that is being spooled to a file: allocates all its disk space, once its start has
 * arrived and shows whether it is a PoSt. `is_wrapped` is true for Prove. */
ph_status ph_grpc_take_disk_space(ph_rpc *call, bool is_wrapped);

/* Makes a job of the submission in `message`, or finds the job that it repeats. Unless
 * `is_detached`, the job lasts only while clients wait for it, so the caller must begin a wait. */
ph_status ph_grpc_take_submission(ph_job_record *record, ph_rpc *call, ph_input_range message,
                                  bool is_detached);

#endif
