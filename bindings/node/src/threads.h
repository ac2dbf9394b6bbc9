/* Runs each task at once, on a thread of its own. On libuv's four threads, a few long proofs would
 * hold up all of the program's file and DNS work. A thread waits a second for another task before
 * it ends, because starting one adds 1% to a small proof. */
#ifndef PROOFHOUSE_NODE_THREADS_H
#define PROOFHOUSE_NODE_THREADS_H

#include <stdbool.h>

typedef struct node_task {
    void (*run)(void *data);
    void *data;
    bool is_running;
    struct node_task *next;
} node_task;

/* Returns false if there is no thread for it. */
bool node_task_start(node_task *task);

/* Waits until the task has ended, so that it can be freed. Returns at once if it never started. */
void node_task_await(node_task *task);

#endif
