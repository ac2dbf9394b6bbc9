/* A proofhouse_job. job.c creates it, opens its keys and verifies it, and prove.c proves it. */
#ifndef PH_API_JOB_H
#define PH_API_JOB_H

#include "api/call.h"

struct proofhouse_job {
    proofhouse_context *context;
    ph_partition_range chosen; /* As the options gave it. */
    ph_statement_context statement_context;
    ph_input input;          /* Until a key or the input itself shows which scheme it is for. */
    ph_statement *statement; /* From then on. */
    atomic_bool is_cancelled;
    atomic_uint partitions_proved;
    ph_result result;
    proofhouse_result view;
};

/* As ph_call_begin and ph_call_end, for a call on a job. The job can cancel the call, and records
 * whose fault a failure was. */
ph_status ph_job_call_begin(ph_call *call, proofhouse_job *job, const proofhouse_monitor *monitor);
proofhouse_status ph_job_call_end(ph_call *call, proofhouse_job *job, ph_status status,
                                  proofhouse_error *error);

#endif
