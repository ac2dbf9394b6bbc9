#include "farm/crew.h"

#include "base/timeline.h"

#include <assert.h>
#include <math.h>

void ph_crew_create(ph_crew *crew)
{
    *crew = (ph_crew){.lock = PTHREAD_MUTEX_INITIALIZER};
    ph_monotonic_condition_init(&crew->changed);
}

ph_status ph_crew_start(ph_crew *crew, void *(*run)(void *), void *context, ph_error *error)
{
    assert(crew->thread_count < PH_LARGEST_CREW);
    int code = pthread_create(&crew->threads[crew->thread_count], NULL, run, context);
    if (code != 0)
        return ph_fail_system(error, code, "start", "a thread");
    crew->thread_count++;
    return PH_OK;
}

void ph_crew_stop(ph_crew *crew)
{
    ph_crew_lock(crew);
    crew->is_stopping = true;
    ph_crew_announce(crew);
    while (crew->thread_count > 0)
        pthread_join(crew->threads[--crew->thread_count], NULL);
}

void ph_crew_destroy(ph_crew *crew)
{
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->lock);
}

void ph_crew_lock(ph_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
}

void ph_crew_unlock(ph_crew *crew)
{
    pthread_mutex_unlock(&crew->lock);
}

void ph_crew_announce(ph_crew *crew)
{
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

void ph_crew_wait(ph_crew *crew, double seconds)
{
    ph_await_until(&crew->changed, &crew->lock, ph_monotonic_seconds() + fmax(seconds, 0));
}

void ph_crew_sleep(ph_crew *crew, double seconds)
{
    double until = ph_monotonic_seconds() + seconds;
    ph_crew_lock(crew);
    while (!crew->is_stopping && ph_monotonic_seconds() < until)
        ph_crew_wait(crew, until - ph_monotonic_seconds());
    ph_crew_unlock(crew);
}
