/* Spends a set amount of CPU time in a thread of a child process, and fails if it has no input. */
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 250000000 };

static __attribute__((noinline)) void spin(void)
{
    for (volatile int i = 0; i < 100000; i++) {
    }
}

static void *spin_in_thread(void *argument)
{
    for (struct timespec used = {0}; used.tv_sec == 0 && used.tv_nsec < NANOSECONDS;) {
        spin();
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return argument;
}

int main(void)
{
    if (getchar() == EOF)
        return 1;
    if (fork() != 0)
        return wait(NULL) < 0;
    pthread_t thread;
    return pthread_create(&thread, NULL, spin_in_thread, NULL) || pthread_join(thread, NULL);
}
