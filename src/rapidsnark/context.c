#include "rapidsnark/context.h"

#include <pthread.h>
#include <stdio.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool is_watching_forks;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static proofhouse_context *shared;
static size_t holders;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* A child cannot join its parent's threads, so it abandons their context. That is never freed, and
 * so no later context has its address. */
static void start_afresh(void)
{
    shared = NULL;
    holders = 0;
    unlock();
}

static void watch_forks(void)
{
    is_watching_forks = pthread_atfork(lock, unlock, start_afresh) == 0;
}

proofhouse_status ph_rs_context_hold(proofhouse_context **context, proofhouse_error *error)
{
    *context = NULL;
    pthread_once(&once, watch_forks);
    if (!is_watching_forks) {
        snprintf(error->message, sizeof error->message, "out of memory");
        return PROOFHOUSE_NO_MEMORY;
    }
    lock();
    const proofhouse_status status =
        shared ? PROOFHOUSE_OK : proofhouse_context_create(&shared, 0, NULL, error);
    holders += status == PROOFHOUSE_OK;
    *context = shared;
    unlock();
    return status;
}

void ph_rs_context_release(proofhouse_context *context)
{
    if (!context)
        return;
    lock();
    if (context == shared && --holders == 0) {
        proofhouse_context_destroy(shared);
        shared = NULL;
    }
    unlock();
}

bool ph_rs_context_is_inherited(const proofhouse_context *context)
{
    lock();
    const bool is_inherited = context != shared;
    unlock();
    return is_inherited;
}
