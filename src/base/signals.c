#include "base/signals.h"

#include <signal.h>
#include <time.h>

static void (*react_to_hangup)(void *user);
static void *hangup_user;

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

void ph_defer_hangup(bool is_deferred)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(is_deferred ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

void ph_on_hangup(void (*react)(void *user), void *user)
{
    signal(SIGHUP, SIG_DFL);
    react_to_hangup = react;
    hangup_user = user;
}

bool ph_await_stop(double seconds)
{
    sigset_t signals = stop_signals();
    if (react_to_hangup)
        sigaddset(&signals, SIGHUP);
    const double wait = seconds > 0 ? seconds : 0;
    const struct timespec timeout = {(time_t)wait, (long)((wait - (double)(time_t)wait) * 1e9)};
    const int received = sigtimedwait(&signals, NULL, &timeout);
    if (received == SIGHUP && react_to_hangup)
        react_to_hangup(hangup_user);
    return received == SIGTERM || received == SIGINT;
}
