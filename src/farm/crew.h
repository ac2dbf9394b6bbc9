/* A few threads that share one lock, and stop together. */
#ifndef PH_FARM_CREW_H
#define PH_FARM_CREW_H

#include "base/status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { PH_LARGEST_CREW = 4 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_bool is_stopping;
    pthread_t threads[PH_LARGEST_CREW];
    unsigned thread_count;
} ph_crew;

void ph_crew_create(ph_crew *crew);
ph_status ph_crew_start(ph_crew *crew, void *(*run)(void *), void *context, ph_error *error);

/* Sets `is_stopping`, wakes the threads, and joins them. */
void ph_crew_stop(ph_crew *crew);
void ph_crew_destroy(ph_crew *crew);

void ph_crew_lock(ph_crew *crew);
void ph_crew_unlock(ph_crew *crew);

/* Unlocks, and wakes every thread that is waiting. */
void ph_crew_announce(ph_crew *crew);

/* With the lock held: waits for an announcement, for at most `seconds`. */
void ph_crew_wait(ph_crew *crew, double seconds);

/* Without the lock: waits for all of `seconds`, unless the crew stops. */
void ph_crew_sleep(ph_crew *crew, double seconds);

#endif
