/* What the files of a worker share. Its threads work on its tasks:
 *
 *     main       sends heartbeats, and waits for a stop signal
 *     puller     takes a task when the engine has room, and submits it
 *     reporter   stores each task's results in NATS, and then acknowledges the task
 *     two more   listen for tasks to stop, and for tasks that other workers decline */
#ifndef PH_FARM_WORKER_H
#define PH_FARM_WORKER_H

#include "farm/payload.h"
#include "farm/threads.h"
#include "jobs/host.h"

enum { PH_REMEMBERED_KEY_FAULTS = 1024 };

typedef struct ph_worker ph_worker;

/* One delivery of one work item. The puller owns it until it has a ticket, and the reporter owns it
 * once the engine has finished it. */
typedef struct ph_worker_task {
    struct ph_worker_task *next;
    ph_worker *worker;
    ph_delivery delivery;
    ph_address address;
    ph_work_item item;
    char attempt[PH_TOKEN_SIZE];
    double received_at;
    atomic_bool is_abandoned;
    atomic_bool has_started_work; /* It is not merely waiting behind another task. */

    /* The lock guards these. */
    double heartbeat_interval;
    double next_heartbeat_at;
    bool is_claimed;
    bool is_alone;
    bool must_stay_alone;
    bool is_stopped_by_front; /* It is abandoned, and must not go back to the queue. */
    ph_ticket ticket;
    bool has_finished;

    /* The engine's callbacks write these. */
    ph_result *results; /* One for each of the item's partitions. */
    ph_times times;
    ph_status status;
    ph_error failure;
} ph_worker_task;

struct ph_worker {
    const ph_host *host;
    ph_broker broker;
    natsSubscription *stops;
    natsSubscription *declines;
    ph_threads threads;
    atomic_bool is_draining;

    /* The lock guards these. */
    ph_worker_task *tasks; /* Newest first. */
    bool is_pulling;
    unsigned device_faults; /* Since the last task that succeeded. */
    /* The latest jobs that failed here through the key's fault. It is a ring of their ids. */
    char key_faults[PH_REMEMBERED_KEY_FAULTS][PH_TOKEN_SIZE];
    size_t key_fault_count;
    double paused_until;
    /* Another worker has declined a task that this one can prove, so it will soon be redelivered.
     */
    double polls_fast_until;
    /* This worker has just declined a task, so the queue holds work that it cannot take. */
    double declining_until;
};

/* The most seconds for which a task that is handed back stays out of the queue. */
#define PH_LONGEST_REDELIVERY_DELAY 1.0

/* Threads. Each takes the worker. */
void *ph_run_puller(void *context);
void *ph_run_reporter(void *context);

/* Submits a delivery to the engine, or else settles it. Takes over its message. */
void ph_handle_delivery(ph_worker *worker, ph_delivery delivery);

/* Gives a reference to the key if this worker could prove the item, and otherwise says why not. */
ph_status ph_check_provable(ph_key **key, ph_worker *worker, const ph_address *address,
                            const ph_work_item *item, ph_error *error);

/* Adds a task to the worker's list. Returns null if memory ran out. */
ph_worker_task *ph_task_create(ph_worker *worker, ph_delivery delivery, const ph_address *address);

/* With the lock held: tells JetStream, and the front, that the task is in progress. */
void ph_task_heartbeat(ph_worker_task *task);

/* Sends a note about the task, and returns whether the front answered. */
bool ph_task_ask(ph_answer *answer, const ph_worker_task *task, ph_note note);

/* Each of the next four settles the task with JetStream, and frees it. */

/* Takes it off the queue for good. */
void ph_task_finish(ph_worker_task *task);
/* Returns it to the queue after `delay` seconds, which uses up no try. */
void ph_task_release(ph_worker_task *task, double delay);
/* Returns it to the queue, and tells the front why: `kind` is a fault, a loss or a decline. */
void ph_task_hand_back(ph_worker_task *task, ph_note_kind kind, ph_status status,
                       const ph_error *cause);
/* Finishes it if the front stopped it, and otherwise releases it. */
void ph_task_abandon(ph_worker_task *task);

/* Sends a note that needs no answer. */
void ph_send_note(const ph_broker *broker, const ph_address *address, const ph_note *note);

/* With the lock held: marks the task as abandoned, and cancels it if the engine has it. */
void ph_task_cancel(ph_worker_task *task);

/* With the lock held: counts the tasks that have not finished. */
unsigned ph_count_running(const ph_worker *worker);

#endif
