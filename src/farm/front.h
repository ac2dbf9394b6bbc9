/* The inside of a front. Four threads share its jobs:
 *
 *     publisher   sends inputs and references, and makes sure now and then that they are there
 *     monitor     answers the workers' notes, and fails the jobs whose tries are spent
 *     collector   hands results to the job store
 *     cleaner     stops and removes what ended jobs, or an earlier process, left in NATS */
#ifndef PH_FARM_FRONT_H
#define PH_FARM_FRONT_H

#include "farm/crew.h"
#include "farm/payload.h"
#include "farm/tries.h"
#include "jobs/host.h"
#include "jobs/runner.h"

#define PH_INPUT_PAYLOAD "input"

/* Only the cleaner frees a job, once it has ended and the publisher has let go of it. */
typedef struct ph_farm_job {
    struct ph_farm_job *next;
    ph_address address; /* Of partition 0. */
    double arrived_at;
    atomic_bool has_ended;

    /* These are the publisher's, but the reference's key and priority never change. */
    ph_reference reference;
    ph_input input;
    bool may_be_in_nats;
    double refused_since; /* Zero unless the broker has no room for it. */

    /* These are under the lock. */
    uint32_t open_partitions; /* Those with no result. */
    double due_at; /* When the publisher, or after its end the cleaner, next sees to it. */
    bool is_with_publisher;
    bool is_queued;
    bool is_input_lost;
    unsigned losses;
    bool has_started;
    bool are_workers_told; /* That it has ended. */
    ph_error *failure;     /* For the monitor to tell the store. */
    unsigned partition_count;
    ph_tries tries[];
} ph_farm_job;

typedef struct {
    ph_runner runner;
    const ph_farm_settings *settings;
    bool is_durable;
    char name[PH_TOKEN_SIZE];
    ph_runner_events events;
    ph_link link;
    natsSubscription *notes;
    natsSubscription *results;
    ph_crew crew;
    _Atomic(const char *) trouble; /* The publisher's. */

    /* These are under the lock. */
    ph_farm_job *jobs; /* Oldest first. */
    bool wants_sweep;
    double hearing_since;
} ph_farm_front;

/* The threads. Each takes the front. */
void *ph_run_publisher(void *context);
void *ph_run_monitor(void *context);
void *ph_run_collector(void *context);
void *ph_run_cleaner(void *context);

/* Once the threads have stopped: frees every job. What no later front could use leaves NATS. */
void ph_clean_up_finally(ph_farm_front *front);

/* Tells whichever worker holds the partition to drop it. */
void ph_stop_partition(const ph_farm_front *front, const ph_address *address);

/* The rest need the lock. */

/* Null unless the job is here and has not ended. */
ph_farm_job *ph_find_job(const ph_farm_front *front, const char *id);

bool ph_is_open(const ph_farm_job *job, unsigned partition);
ph_tries_rules ph_current_rules(const ph_farm_front *front);

/* Has the monitor fail the job. The first reason stands. */
void ph_condemn(ph_farm_job *job, const ph_error *why);

#endif
