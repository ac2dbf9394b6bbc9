/* What the files of a worker share. Three threads work on its tasks, beside the handlers of
 * messages:
 *
 *     main       sends heartbeats, and waits for a stop signal
 *     puller     takes a task when the engine has room, and submits it
 *     reporter   stores each task's results in NATS as they come, and then acknowledges the task */
#ifndef PH_FARM_WORKER_H
#define PH_FARM_WORKER_H

#include "base/thread.h"
#include "farm/payload.h"
#include "jobs/host.h"

typedef struct ph_worker ph_worker;

/* A queue that a front has announced. Only the puller frees one, when no task is from it. */
typedef struct ph_queue {
    struct ph_queue *next;
    char name[PH_TOKEN_SIZE];
    bool is_mixed; /* A front of the first release has one queue for each priority, for all keys. */
    natsSubscription *subscription; /* Only the puller uses it. */

    /* The lock guards the rest. */
    ph_work_item item; /* The latest announcement. */
    double announced_at;
    bool has_work;
    double has_work_since;
    double pulled_at;
    double retry_at;
    bool lacks_deadline;
    ph_standing standing;
    ph_error cause; /* Of a standing other than PH_ABLE. */
    bool blames_key;
    bool is_proven;  /* Its latest task succeeded. */
    unsigned faults; /* Since then. */
    double paused_until;
} ph_queue;

/* One delivery of one work item. The puller owns it until it has a ticket, and the reporter owns it
 * once the engine has finished it. */
typedef struct ph_worker_task {
    struct ph_worker_task *next;
    ph_worker *worker;
    ph_queue *queue;
    natsMsg *message;
    ph_address address;
    ph_work_item item;
    bool is_proven; /* As in a note. */
    double received_at;
    atomic_bool is_abandoned;
    atomic_bool has_started_work; /* It is not merely waiting behind another task. */

    /* The lock guards these. */
    bool is_claimed;
    bool is_dropped; /* It is abandoned, and must not go back to the queue. */
    ph_ticket ticket;
    bool has_finished;

    unsigned reports_sent; /* Only the reporter uses it. */

    /* The engine's callbacks write these, with the lock held. */
    ph_result *results; /* One for each of the item's partitions. */
    ph_times times;     /* Those that are in no report yet. */
    ph_status status;
    ph_error failure;
} ph_worker_task;

struct ph_worker {
    const ph_host *host;
    char id[PH_TOKEN_SIZE]; /* Random. */
    ph_subject name;        /* HOST-PID, for people. */
    ph_broker broker;
    ph_threads threads;
    atomic_bool is_draining;

    /* The lock guards these. */
    ph_worker_task *tasks; /* Newest first. */
    ph_queue *queues;
    double ack_wait; /* The fronts', once one has been heard. */
    double heartbeat_at;
    bool is_pulling;
    bool must_empty;  /* It takes only what has a deadline until it has no tasks. */
    ph_error problem; /* Why it takes no work at all, or empty. */
    bool has_sound_key;
};

/* The threads, and the handler of announcements. Each takes the worker. */
void *ph_run_puller(void *context);
void *ph_run_reporter(void *context);
void ph_on_announcement(void *context, const natsMsg *message);

/* queues.c */

/* With the lock held: marks each mixed queue as having work. */
void ph_expect_mixed_work(ph_worker *worker);
/* With the lock held: frees the queues that nobody has announced since then, unless in use. */
void ph_forget_queues(ph_worker *worker, double since);
/* Gives a reference to the key for the item, or says why this worker cannot prove it. */
ph_standing ph_find_item_key(ph_key **key, const ph_worker *worker, const ph_work_item *item,
                             ph_status *status, ph_error *error);
/* Updates the queue's standing, and returns whether to pull from it now. */
bool ph_check_queue(ph_worker *worker, ph_queue *queue);
/* Updates `problem` and `has_sound_key`. */
void ph_check_worker(ph_worker *worker);
/* Counts a fault against the task's queue. Several in a row pause the queue. */
void ph_count_fault(ph_worker_task *task, const ph_error *cause);

/* intake.c: submits a delivery to the engine, or else settles it. It takes over the message. */
void ph_handle_delivery(ph_worker *worker, ph_queue *queue, natsMsg *message, bool is_redelivery);

/* task.c */

/* Sends a note about the task, and gives the answer, or `otherwise` if no front gives one. */
ph_answer ph_task_ask(const ph_worker_task *task, ph_note_kind kind, ph_answer otherwise);
/* Frees the task. It leaves the queue for good if `is_done` or a front has dropped it, and
 * otherwise goes back. */
void ph_task_settle(ph_worker_task *task, bool is_done);
/* The same after the failure in its `status` and `failure`, which it logs and tells the front. */
void ph_task_hand_back(ph_worker_task *task, ph_note_kind kind);
/* With the lock held: marks the task as abandoned, and cancels it if the engine has it. */
void ph_task_cancel(ph_worker_task *task);

/* worker.c, with the lock held: tells the fronts the worker's state. */
void ph_send_heartbeat(ph_worker *worker);

#endif
