/* What the files of a front share. Four threads work on its jobs:
 *
 *     publisher   sends inputs and work items, and checks now and then that NATS still has them
 *     monitor     answers the workers' notes, and fails the jobs that have no tries left
 *     collector   hands results to the job store
 *     cleaner     stops and removes what ended jobs, or an earlier process, left in NATS */
#ifndef PH_FARM_FRONT_H
#define PH_FARM_FRONT_H

#include "farm/payload.h"
#include "farm/threads.h"
#include "farm/tries.h"
#include "jobs/runner.h"

#define PH_INPUT_PAYLOAD "input"

/* A task is open while the front still needs a worker to prove it. */
typedef struct {
    ph_partition_range partitions; /* It never changes. */
    bool must_publish;             /* Only the publisher uses it. */

    /* The lock guards the rest. */
    unsigned missing; /* Its partitions that have no result. */
    bool has_failed;
    ph_tries tries;
} ph_front_task;

typedef struct {
    ph_status status;
    ph_error cause;
} ph_front_failure;

/* Only the cleaner frees a job, once it has ended and the publisher is not using it. */
typedef struct ph_front_job {
    struct ph_front_job *next;
    ph_address address; /* Of partition 0. */
    ph_task_plan plan;
    double arrived_at;
    atomic_bool has_ended;

    /* Only the publisher uses these, except that the item's fingerprint and priority never change,
     * so any thread may read those. */
    ph_work_item item;
    ph_statement *statement;
    ph_key *key_to_hash; /* Null once the item has its key's digest, or if it needs none. */
    bool may_be_in_nats;
    double refused_since; /* Zero unless the broker has no space for it. */

    /* The lock guards the rest. */
    bool *is_proved; /* One for each partition. */
    double due_at;   /* When the publisher, or the cleaner once it has ended, next handles it. */
    bool is_being_published;
    bool is_published;
    bool is_input_lost;
    unsigned losses;
    bool has_started;
    bool are_workers_stopped;
    ph_front_failure *failure; /* For the monitor to report to the job store, or null. */
    unsigned task_count;
    ph_front_task tasks[];
} ph_front_job;

typedef struct {
    ph_runner runner;
    const ph_farm_settings *settings;
    bool is_durable;
    char name[PH_TOKEN_SIZE];
    ph_runner_events events;
    ph_broker broker;
    natsSubscription *notes;
    natsSubscription *results;
    ph_threads threads;
    bool is_attached;
    _Atomic(const char *) publishing_error; /* A constant text for the health check, or null. */

    /* The lock guards these. */
    ph_front_job *jobs; /* Oldest first. */
    bool wants_sweep;
    double connected_since;
} ph_farm_front;

/* The threads. Each takes the front. */
void *ph_run_publisher(void *context);
void *ph_run_monitor(void *context);
void *ph_run_collector(void *context);
void *ph_run_cleaner(void *context);

/* Once the threads have stopped: frees every job, and removes from NATS whatever no later front
 * could use. */
void ph_clean_up_at_exit(ph_farm_front *front);

void ph_front_job_free(ph_front_job *job);

ph_address ph_task_address(const ph_front_job *job, const ph_front_task *task);

/* Tells whichever worker holds the task to drop it. */
void ph_stop_task(const ph_farm_front *front, const ph_address *address);

/* The rest need the lock. */

/* Null unless the job is here and has not ended. */
ph_front_job *ph_find_job(const ph_farm_front *front, const char *id);

/* The task that holds the partition, or null if there is no such partition or `job` is null. */
ph_front_task *ph_find_task(ph_front_job *job, unsigned partition);

static inline bool ph_is_open(const ph_front_task *task)
{
    return task && task->missing > 0 && !task->has_failed;
}

ph_tries_rules ph_current_rules(const ph_farm_front *front);

/* Makes the monitor fail the job. If that was asked for already, the first cause is kept. */
void ph_schedule_failure(ph_front_job *job, ph_status status, const ph_error *cause);

#endif
