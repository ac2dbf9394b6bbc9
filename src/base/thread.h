/* Threads that leave the program's signals alone. */
#ifndef PH_BASE_THREAD_H
#define PH_BASE_THREAD_H

#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* As pthread_create, but the new thread blocks every signal. Returns an errno value. */
int ph_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

enum { PH_MOST_GROUP_THREADS = 3 };

/* A group of threads that share one lock and one condition variable, and stop together. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool is_stopping;
    pthread_t handles[PH_MOST_GROUP_THREADS];
    unsigned thread_count;
} ph_threads;

void ph_threads_init(ph_threads *threads);
ph_status ph_threads_start(ph_threads *threads, void *(*run)(void *), void *context,
                           ph_error *error);

/* Sets `is_stopping`, wakes the threads, and joins them. */
void ph_threads_stop(ph_threads *threads);
void ph_threads_destroy(ph_threads *threads);

#define ph_threads_lock(threads) pthread_mutex_lock(&(threads)->lock)
#define ph_threads_unlock(threads) pthread_mutex_unlock(&(threads)->lock)

/* Unlocks, and wakes every thread that is waiting. */
void ph_threads_unlock_and_notify(ph_threads *threads);

/* With the lock held: waits for a notification, for at most `seconds`. */
void ph_threads_wait(ph_threads *threads, double seconds);

/* Without the lock: waits for all of `seconds`, and returns true, unless the group is stopped. */
bool ph_threads_sleep(ph_threads *threads, double seconds);

#endif
