/* A monitor's progress callback, which ends a call on a Cancellation or on Ctrl-C. One written in
 * Python would wait for the GIL each time. */
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* These are in Python's stable ABI. Declared here, they need no Python headers to build. */
int PyGILState_Ensure(void);
void PyGILState_Release(int state);
int PyErr_CheckSignals(void);
void PyErr_Fetch(void **type, void **value, void **traceback);

static const double SECONDS_BETWEEN_CHECKS = 0.05;

/* _call.py has the same struct. */
typedef struct {
    const atomic_bool *is_cancelled; /* It may be null. */
    double next_check;               /* Seconds, on CLOCK_MONOTONIC. */
    void *exception[3];              /* What a signal's handler raised, or nulls. */
} watch;

bool proofhouse_python_goes_on(void *user, double fraction);

bool proofhouse_python_goes_on(void *user, double fraction)
{
    (void)fraction;
    watch *w = user;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    if (now >= w->next_check && !w->exception[0]) {
        const int state = PyGILState_Ensure();
        if (PyErr_CheckSignals() != 0)
            PyErr_Fetch(&w->exception[0], &w->exception[1], &w->exception[2]);
        PyGILState_Release(state);
        w->next_check = now + SECONDS_BETWEEN_CHECKS;
    }
    return !w->exception[0] && !(w->is_cancelled && *w->is_cancelled);
}
