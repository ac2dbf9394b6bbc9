#include "base/signals.h"

#include <signal.h>
#include <time.h>

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

void ph_defer_stop(void)
{
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

bool ph_await_stop(double seconds)
{
    const sigset_t signals = stop_signals();
    const double wait = seconds > 0 ? seconds : 0;
    const struct timespec timeout = {(time_t)wait, (long)((wait - (double)(time_t)wait) * 1e9)};
    return sigtimedwait(&signals, NULL, &timeout) > 0;
}
