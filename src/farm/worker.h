/* The inside of a worker. Its threads share the tasks:
 *
 *     main       shows that the worker is alive, and waits for a signal
 *     puller     takes a partition when there is room, and brings it as far as the engine
 *     reporter   stores each result, and then acknowledges its partition
 *     two more   listen for partitions to stop, and for those that other workers decline */
#ifndef PH_FARM_WORKER_H
#define PH_FARM_WORKER_H

#include "farm/crew.h"
#include "farm/payload.h"
#include "jobs/host.h"

typedef struct ph_worker ph_worker;

/* One delivery of one partition. It is the puller's until it has a ticket, and the reporter's once
 * it has also finished. */
typedef struct ph_farm_task {
    struct ph_farm_task *next;
    ph_worker *worker;
    ph_delivery delivery;
    ph_address address;
    ph_reference reference;
    char attempt[PH_TOKEN_SIZE];
    double received_at;
    atomic_bool is_abandoned;
    atomic_bool has_had_turn; /* It is past waiting behind another. */

    /* These are under the lock. */
    double pulse_interval;
    double pulse_at;
    bool is_claimed;
    bool is_alone;
    bool must_stay_alone;
    bool is_unwanted; /* Abandoned at the front's word, and not to be handed back. */
    ph_ticket ticket;
    bool is_cancelled;
    bool has_finished;

    /* The engine's callbacks write these. */
    ph_status status;
    ph_report report;
} ph_farm_task;

struct ph_worker {
    const ph_host *host;
    ph_link link;
    natsSubscription *stops;
    natsSubscription *declines;
    ph_crew crew;
    atomic_bool is_draining;

    /* These are under the lock. */
    ph_farm_task *tasks;
    bool is_pulling;
    unsigned device_faults; /* In a row. */
    double rests_until;
    double eager_until; /* Until then, a partition that we can prove is about to come back. */
    double picky_until; /* Until then, the queue holds partitions that we cannot prove. */
};

/* Seconds for which a declined partition stays out of the queue, at most. */
#define PH_LONGEST_DECLINE 1.0

/* Threads. Each takes the worker. */
void *ph_run_puller(void *context);
void *ph_run_reporter(void *context);

/* Brings a delivery as far as the engine, or settles it. Takes over its message. */
void ph_take_on(ph_worker *worker, ph_delivery delivery);

/* Gives a reference to the key if this worker could prove the partition, and otherwise says why
 * not.
 */
ph_status ph_vet(ph_key **key, const ph_host *host, const ph_reference *reference, ph_error *error);

/* A new task, in the list. Null if memory ran out. */
ph_farm_task *ph_task_create(ph_worker *worker, ph_delivery delivery, const ph_address *address);

/* With the lock held: tells JetStream, and the front, that the task is in progress. */
void ph_task_pulse(ph_farm_task *task);

/* Sends a note, and says whether the front answered. `cause` may be null. */
bool ph_task_ask(ph_answer *answer, const ph_farm_task *task, ph_note_kind kind,
                 const ph_error *cause);

/* Each of these settles the task and frees it. The first takes it off the queue for good. */
void ph_task_finish(ph_farm_task *task);
void ph_task_release(ph_farm_task *task, double delay);
/* Tells the front why it goes back, as a fault, a loss or a decline. */
void ph_task_refuse(ph_farm_task *task, ph_note_kind kind, const ph_error *cause);
/* Finishes an abandoned task if it is unwanted, and otherwise releases it. */
void ph_task_give_up(ph_farm_task *task);

/* Sends a note that needs no answer. */
void ph_send_note(const ph_link *link, const ph_address *address, const ph_note *note);

/* Has the engine cancel every abandoned task that it holds. Without the lock. */
void ph_cancel_abandoned(ph_worker *worker);

/* With the lock held: the tasks that have not finished. */
unsigned ph_count_running(const ph_worker *worker);

#endif
