#include "assay/support/interrupts.h"

#include "base/integer.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <time.h>

static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught_interrupts;
static sig_atomic_t excused_interrupts;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    caught_interrupts++;
}

static sigset_t interrupt_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < PH_LENGTH(INTERRUPTS); i++)
        sigaddset(&set, INTERRUPTS[i]);
    return set;
}

/* They stay blocked except while waiting for a run, so none can slip in between check and wait. */
void as_catch_interrupts(void)
{
    const sigset_t set = interrupt_set();
    sigprocmask(SIG_BLOCK, &set, NULL);
    for (size_t i = 0; i < PH_LENGTH(INTERRUPTS); i++) {
        /* Respects nohup. */
        if (signal(INTERRUPTS[i], note_interrupt) == SIG_IGN && INTERRUPTS[i] == SIGHUP)
            signal(SIGHUP, SIG_IGN);
    }
}

void as_excuse_interrupts(bool are_excused)
{
    excused_interrupts = are_excused ? caught_interrupts : 0;
}

bool as_is_interrupted(void)
{
    return caught_interrupts > excused_interrupts;
}

bool as_await(int descriptor, double seconds)
{
    sigset_t none;
    sigemptyset(&none);
    const double bounded = isinf(seconds) ? 0 : fmax(0, seconds);
    const struct timespec patience = {(time_t)bounded, (long)(fmod(bounded, 1) * 1e9)};
    return ppoll(&(struct pollfd){descriptor, POLLIN, 0}, 1, isinf(seconds) ? NULL : &patience,
                 &none) > 0;
}
