#include "base/thread.h"

#include "base/clock.h"

#include <assert.h>
#include <signal.h>

int ph_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int code = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return code;
}

void ph_threads_init(ph_threads *threads)
{
    *threads = (ph_threads){.lock = PTHREAD_MUTEX_INITIALIZER};
    ph_monotonic_condition_init(&threads->changed);
}

ph_status ph_threads_start(ph_threads *threads, void *(*run)(void *), void *context,
                           ph_error *error)
{
    assert(threads->thread_count < PH_MOST_GROUP_THREADS);
    int code = ph_start_thread(&threads->handles[threads->thread_count], run, context);
    if (code != 0)
        return ph_fail_system(error, code, "start", "a thread");
    threads->thread_count++;
    return PH_OK;
}

void ph_threads_stop(ph_threads *threads)
{
    ph_threads_lock(threads);
    threads->is_stopping = true;
    ph_threads_unlock_and_notify(threads);
    while (threads->thread_count > 0)
        pthread_join(threads->handles[--threads->thread_count], NULL);
}

void ph_threads_destroy(ph_threads *threads)
{
    pthread_cond_destroy(&threads->changed);
    pthread_mutex_destroy(&threads->lock);
}

void ph_threads_unlock_and_notify(ph_threads *threads)
{
    pthread_cond_broadcast(&threads->changed);
    pthread_mutex_unlock(&threads->lock);
}

void ph_threads_wait(ph_threads *threads, double seconds)
{
    ph_await_until(&threads->changed, &threads->lock, ph_monotonic_seconds() + seconds);
}

bool ph_threads_sleep(ph_threads *threads, double seconds)
{
    double until = ph_monotonic_seconds() + seconds;
    ph_threads_lock(threads);
    while (!threads->is_stopping && ph_monotonic_seconds() < until)
        ph_threads_wait(threads, until - ph_monotonic_seconds());
    ph_threads_unlock(threads);
    return !threads->is_stopping;
}
