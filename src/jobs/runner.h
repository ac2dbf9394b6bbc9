/* Where the service's jobs are proved: in this process's engine, or on a farm. */
#ifndef PH_JOBS_RUNNER_H
#define PH_JOBS_RUNNER_H

#include "engine/engine.h"

/* What a runner tells the job store, from any thread and with no lock of its own held. Each accepts
 * an id that is unknown or whose job has ended, and a repeat. */
typedef struct {
    void (*started)(void *user, const char *id);
    /* The first result stored for a partition wins, and the last partition ends the job. These two
     * return false only if the store failed, so that the news should be told again. */
    bool (*proved)(void *user, const char *id, unsigned partition, const ph_proved *proved,
                   const ph_times *times);
    bool (*failed)(void *user, const char *id, const char *message, const ph_times *times);
    /* In place of `failed`, for PH_INVALID: the input does not satisfy the circuit. */
    bool (*unsatisfied)(void *user, const char *id, const char *message, const ph_times *times);
    /* Whether the job is queued or running. */
    bool (*is_live)(void *user, const char *id);
    void *user;
} ph_runner_events;

/* Everything in it is borrowed for the call. */
typedef struct {
    const char *id;
    const char *circuit;
    ph_key *key;
    ph_priority priority;
    ph_input_kind kind;
    int input;           /* A regular file, to copy with dup() and read with pread(). */
    uint32_t partitions; /* Those with no stored result. */
    bool is_recovered;   /* An earlier process may have started it already. */
} ph_dispatch;

typedef struct ph_runner ph_runner;

struct ph_runner {
    /* Does not wait for a proof, or for a network. After a failure there are no events. */
    ph_status (*start)(ph_runner *runner, const ph_dispatch *dispatch, ph_error *error);
    /* The job is done, failed or cancelled: stops what is left of it, and drops what is kept for
     * it. Does not wait, and may be called from within an event. */
    void (*end)(ph_runner *runner, const char *id);
    /* Null if it can do its work, and otherwise why not, in words that last forever. */
    const char *(*trouble)(ph_runner *runner);
    /* Abandons its work without failing any job, and makes no event after it returns. */
    void (*destroy)(ph_runner *runner);
};

#endif
