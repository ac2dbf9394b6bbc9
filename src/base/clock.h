/* The clocks, and waiting by the monotonic one. */
#ifndef PH_BASE_CLOCK_H
#define PH_BASE_CLOCK_H

#include <pthread.h>

double ph_monotonic_seconds(void);
/* Since 1970, for times that must outlast the process. */
double ph_wall_seconds(void);
/* The processor time that the calling thread has used. */
double ph_thread_seconds(void);

void ph_monotonic_condition_init(pthread_cond_t *condition);
/* As pthread_cond_wait, on such a condition, but no longer than until `deadline`. */
void ph_await_until(pthread_cond_t *condition, pthread_mutex_t *lock, double deadline);

#endif
