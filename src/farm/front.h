/* What the files of a front share. Three threads work on its jobs, beside the handlers of messages:
 *
 *     publisher   keeps NATS in step with the jobs: it adds inputs and work items, and removes them
 *     monitor     announces the queues, directs the workers, and finds the jobs that cannot go on
 *     collector   verifies results, and hands them and those failures to the job store */
#ifndef PH_FARM_FRONT_H
#define PH_FARM_FRONT_H

#include "base/thread.h"
#include "farm/payload.h"
#include "farm/tries.h"
#include "jobs/runner.h"

#define PH_INPUT_PAYLOAD "input"

/* A task is open while the front still needs a worker to prove it. The lock guards it. */
typedef struct {
    ph_partition_range partitions; /* It is empty while an earlier task includes them. */
    unsigned missing;              /* Its partitions that have no result. */
    ph_tries tries;
    bool has_wrong_proof;
} ph_front_task;

/* Only the publisher frees a job, once it has ended. */
typedef struct ph_front_job {
    struct ph_front_job *next;
    ph_address address; /* Of partition 0. */
    char queue[PH_TOKEN_SIZE];
    ph_task_plan plan;
    ph_key *key;
    ph_statement *statement;
    double arrived_at;
    atomic_bool has_ended;
    ph_work_item item; /* The publisher adds its digests before it sets `was_published`. */

    /* The lock guards the rest. */
    bool *is_proved; /* One for each partition. */
    double due_at;   /* When the publisher next handles it. */
    bool was_published;
    bool is_in_nats;
    bool is_input_lost;
    unsigned losses;
    double asked_for_room_at;
    double refused_since; /* Zero unless NATS has had no room for it even alone. */
    double lacking_since; /* Zero unless no worker is set up for it. */
    bool has_started;
    bool is_waiting;    /* One of its tasks needs a worker. */
    bool is_held;       /* A worker has one of its tasks. */
    bool is_unserved;   /* No worker is taking from its queue. */
    bool needs_new_key; /* The collector should see whether its key was replaced. */
    ph_status failure;  /* For the collector to report, with `cause`. */
    json_t *cause;
    unsigned task_count;
    ph_front_task tasks[]; /* One for each of the plan's. */
} ph_front_job;

typedef struct {
    ph_runner runner;
    const ph_farm_settings *settings;
    ph_runner_events events;
    ph_broker broker;
    ph_threads threads;
    json_t *declared; /* Queues whose consumers the publisher declared since its last check. */
    char name[PH_TOKEN_SIZE];
    bool is_durable;
    atomic_bool has_streams;

    /* The lock guards these. */
    ph_front_job *jobs; /* Oldest first. */
    ph_known_worker *workers;
    double room; /* The bytes of inputs that may be in NATS. It is infinite until NATS is full. */
    double yields_until; /* Another process has found NATS full, and this front leaves it room. */
    bool knows_workers;  /* It has been connected for long enough to have heard them all. */
    bool is_nats_full;
    bool has_tasks_to_stop;
} ph_farm_front;

/* The threads, and the handlers of messages. Each takes the front. */
void *ph_run_publisher(void *context);
void *ph_run_monitor(void *context);
void *ph_run_collector(void *context);
void ph_on_note(void *context, const natsMsg *message);
void ph_on_full(void *context, const natsMsg *message);
void ph_on_heartbeat(void *context, const natsMsg *message);

/* Removes the job's work items, if `has_items`, and its payloads of that name, or "*" for all. */
ph_status ph_remove_from_nats(const ph_broker *broker, const ph_front_job *job, bool has_items,
                              const char *payload, ph_error *error);
/* Removes what is for a job that has ended, or for another key. `job` is an id, or "*" for all. */
ph_status ph_sweep(ph_farm_front *front, const char *job, ph_error *error);
/* Once the threads have stopped: removes from NATS whatever no later front could use. */
void ph_clean_up_at_exit(ph_farm_front *front);

void ph_front_job_free(ph_front_job *job);
/* Tells the workers that the job's queue has work. */
void ph_announce(const ph_farm_front *front, const ph_front_job *job, bool is_unserved);

/* The rest need the lock. */

/* Null unless the job is here and has not ended. */
ph_front_job *ph_find_job(const ph_farm_front *front, const char *id);
/* The task that holds the partition. It is null unless that task is open. Accepts a null job. */
ph_front_task *ph_find_task(ph_front_job *job, unsigned partition);
bool ph_has_open_tasks(const ph_front_job *job);
ph_address ph_task_address(const ph_front_job *job, const ph_front_task *task);
ph_survey ph_survey_task(const ph_farm_front *front, const ph_front_job *job,
                         const ph_front_task *task);
/* Gives the job to publish, or to take back if it sets `takes_back`, or null. */
ph_front_job *ph_choose_job(ph_farm_front *front, bool *takes_back);
void ph_grow_room(ph_farm_front *front, const ph_front_job *ended);
/* Makes the collector fail the job. If that was asked for already, the first cause is kept. */
void ph_schedule_failure(ph_front_job *job, ph_status status, const ph_error *cause);
/* Tells the workers which of this front's tasks to drop, and which to leave to an idle worker. */
void ph_direct_workers(ph_farm_front *front);

/* splitting.c. These need the lock too, once the job is in the list. */

/* Fills in the tasks of a new job, from its plan and `is_proved`. */
void ph_plan_front_tasks(ph_front_job *job);
/* The task that holds the partition, open or not. */
ph_front_task *ph_task_with(ph_front_job *job, unsigned partition);
/* As ph_find_task, for a task that a worker names by its first partition. If an earlier front split
 * the job there, this one now does too. */
ph_front_task *ph_find_named_task(ph_front_job *job, unsigned first);
/* Whether a worker that took this open task would start by proving what is stored already. */
bool ph_has_proved_start(const ph_front_job *job, const ph_front_task *task);
/* Closes such a task, and makes a new one of the rest. */
void ph_split_off_proved_start(ph_front_job *job, ph_front_task *task);
/* Gives part of the job to each idle worker that no task is waiting for. */
void ph_split_for_idle_workers(const ph_farm_front *front, ph_front_job *job);

#endif
