/* Keeping a command's resident memory under a limit, by choosing its pace beforehand. */
#ifndef PH_BASE_LIMIT_H
#define PH_BASE_LIMIT_H

#include "base/job.h"

/* Zero if it is unknown. */
uint64_t ph_resident_bytes(void);

/* What the process holds now, and the code and stacks that its threads have yet to touch. */
uint64_t ph_own_bytes(unsigned threads);

/* The most that an operation will allocate under a job. */
typedef uint64_t ph_memory_need(const void *data, const ph_job *job);

/* Makes the job lean if only then it keeps its limit, or else refuses it. */
ph_status ph_fit_memory(ph_job *job, ph_memory_need *need, const void *data);

/* Fails with PH_OVER_BUDGET, and a message that names a limit that is enough. */
ph_status ph_refuse_limit(ph_job *job, uint64_t needed);

#endif
