#include "totals.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

static void add(total list[MOST_TOTALS], total more)
{
    total *t = list;
    while (t + 1 < list + MOST_TOTALS && t->name && strcmp(t->name, more.name) != 0)
        t++;
    *t = (total){more.name, t->seconds + more.seconds, t->bytes + more.bytes};
}

static void add_phase(void *user, const char *name, bool is_starting)
{
    totals *t = user;
    if (is_starting)
        t->phase_start = ph_monotonic_seconds();
    else
        add(t->phases, (total){name, ph_monotonic_seconds() - t->phase_start, 0});
}

static void add_activity(void *user, const ph_activity *activity)
{
    totals *t = user;
    const double seconds = activity->end - activity->start;
    add(t->activities, (total){ph_activity_name(activity), seconds, activity->bytes});
    if (activity->kind == PH_PREPARATION)
        t->self_test_seconds += seconds;
}

ph_watcher totals_watcher(totals *t)
{
    return (ph_watcher){.phase = add_phase, .activity = add_activity, .user = t};
}

static void print_list(const char *title, const total list[MOST_TOTALS], unsigned runs)
{
    printf("\n    %s, in ms:", title);
    for (const total *t = list; t < list + MOST_TOTALS && t->name; t++)
        printf("\n      %-18s %10.2f%s%s", t->name, 1e3 * t->seconds / runs, t->bytes ? "  " : "",
               t->bytes ? ph_format_bytes(t->bytes / runs).text : "");
}

void totals_print(const totals *t, unsigned runs)
{
    print_list("Phases", t->phases, runs);
    print_list("With the device, during those", t->activities, runs);
}
