/* Makes blocks in parallel, and hands them on in order while later ones are still being made. */
#ifndef PH_BASE_ORDERED_H
#define PH_BASE_ORDERED_H

#include "base/job.h"

#include <stddef.h>

typedef struct {
    uint64_t count;
    size_t block_bytes;
    /* Fills a block, and sets `length`, which only `take` reads. `worker` is as in ph_pool_task. */
    ph_status (*make)(void *context, void *block, size_t *length, uint64_t index, unsigned worker,
                      ph_error *error);
    /* Runs on any of the job's threads, for one block at a time. */
    ph_status (*take)(void *context, const void *block, size_t length, ph_error *error);
    void *context;
} ph_ordered_work;

/* Each block is one step of the job. After a failure, no later block is taken. */
ph_status ph_run_ordered(const ph_ordered_work *work, ph_job *job);

size_t ph_ordered_bytes(uint64_t count, size_t block_bytes, const ph_job *job);

#endif
