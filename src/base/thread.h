/* Threads that leave the program's signals alone. */
#ifndef PH_BASE_THREAD_H
#define PH_BASE_THREAD_H

#include <pthread.h>

/* As pthread_create, but the new thread blocks every signal. Returns an errno value. */
int ph_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
