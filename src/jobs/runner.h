/* Where jobs are proved: in this process's engine, or on a farm. */
#ifndef PH_JOBS_RUNNER_H
#define PH_JOBS_RUNNER_H

#include "engine/engine.h"

#include <jansson.h>

/* A runner calls these from any thread, holding no lock of its own, except for `is_live`. Each
 * ignores a repeated event, and an id that is unknown or whose job has ended. */
typedef struct {
    void (*started)(void *user, const char *id);
    /* The first result that is stored for a partition is kept. This and `failed` return false only
     * if the store could not be written, and the runner should then try again. */
    bool (*proved)(void *user, const char *id, unsigned partition, const ph_result *result,
                   const ph_times *times);
    /* `status` says whose fault it is. */
    bool (*failed)(void *user, const char *id, ph_status status, const char *message,
                   const ph_times *times);
    /* Whether the job is queued or running. */
    bool (*is_live)(void *user, const char *id);
    /* If the folder now has another file than `key` for the job's circuit, starts the job again
     * under that, or fails it, and returns true. No `proved` of the job may run meanwhile. */
    bool (*change_key)(void *user, const char *id, const ph_key *key,
                       const ph_statement *statement);
    void *user;
} ph_runner_events;

/* A job to run. It is all borrowed for the call, but the key and the statement may be retained. */
typedef struct {
    const char *id;
    const char *circuit;
    ph_key *key;
    ph_statement *statement;
    ph_priority priority;
    ph_task_plan plan;
    const bool *is_proved; /* One for each partition. After a restart, all may be true. */
    bool is_recovered;     /* An earlier process may have started it already. */
} ph_dispatch;

/* All zero if the runner can do its work. */
typedef struct {
    const char *problem; /* A constant text, which names no host and no path. */
    bool needs_restart;  /* The problem is expected to last until the process exits. */
} ph_runner_health;

typedef struct ph_runner ph_runner;

struct ph_runner {
    /* Whether other processes do the proving. If so, jobs need none of this process's memory, and
     * go on when it stops. */
    bool is_remote;
    /* Called once, before any job starts. `store_name` is made of letters and digits, and stays
     * the same for as long as the job store exists. */
    ph_status (*attach)(ph_runner *runner, const char *store_name, ph_runner_events events,
                        ph_error *error);
    /* Waits for neither a proof nor a network. After a failure there are no events. After
     * `change_key`, the job takes the place of the one with its id. */
    ph_status (*start)(ph_runner *runner, const ph_dispatch *dispatch, ph_error *error);
    /* The job is done, failed or cancelled: stops what is left of it, and drops what is kept for
     * it. It does not wait, and may be called from within an event. */
    void (*end)(ph_runner *runner, const char *id);
    ph_runner_health (*check_health)(ph_runner *runner);
    /* Only a remote runner has these two. The first fails, and says why, while the workers can
     * prove nothing. The second gives a new list, or null if memory ran out. A worker in it is
     * {"name", "version", "state", "problem", "tasks", "silent_seconds"}. Its state is "healthy",
     * "sick", "silent" or "stopped", its problem is a text or null, and `tasks` is a count. */
    ph_status (*check_workers)(ph_runner *runner, ph_error *error);
    json_t *(*list_workers)(ph_runner *runner);
    /* Abandons its work without failing any job. There is no event after it returns. */
    void (*destroy)(ph_runner *runner);
};

#endif
