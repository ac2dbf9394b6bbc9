#include "threads.h"

#include <pthread.h>
#include <time.h>

/* The worker threads of a Node process share all of these. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_added = PTHREAD_COND_INITIALIZER, task_ended = PTHREAD_COND_INITIALIZER;
static node_task *waiting;
static size_t spare_threads; /* The threads without a task, less the tasks that are waiting. */

/* With the lock held. Gives null if the thread should end. */
static node_task *take_task(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    while (!waiting && pthread_cond_timedwait(&task_added, &lock, &deadline) == 0)
        continue;
    node_task *task = waiting;
    if (task)
        waiting = task->next;
    else
        spare_threads--;
    return task;
}

static void *serve(void *unused)
{
    pthread_mutex_lock(&lock);
    for (node_task *task = take_task(); task; task = take_task()) {
        pthread_mutex_unlock(&lock);
        task->run(task->data);
        pthread_mutex_lock(&lock);
        task->is_running = false;
        spare_threads++;
        pthread_cond_broadcast(&task_ended);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

bool node_task_start(node_task *task)
{
    pthread_mutex_lock(&lock);
    pthread_t thread;
    if (spare_threads == 0 && pthread_create(&thread, NULL, serve, NULL) == 0) {
        pthread_detach(thread);
        spare_threads++;
    }
    const bool has_thread = spare_threads > 0;
    if (has_thread) {
        spare_threads--;
        task->is_running = true;
        task->next = waiting;
        waiting = task;
    }
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&task_added);
    return has_thread;
}

void node_task_await(node_task *task)
{
    pthread_mutex_lock(&lock);
    while (task->is_running)
        pthread_cond_wait(&task_ended, &lock);
    pthread_mutex_unlock(&lock);
}
