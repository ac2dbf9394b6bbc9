#include "base/clock.h"

#include <time.h>

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double ph_monotonic_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double ph_wall_seconds(void)
{
    return read_clock(CLOCK_REALTIME);
}

double ph_thread_seconds(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void ph_monotonic_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

void ph_await_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline)
{
    const time_t whole = (time_t)deadline;
    pthread_cond_timedwait(condition, lock,
                           &(struct timespec){whole, (long)((deadline - (double)whole) * 1e9)});
}
