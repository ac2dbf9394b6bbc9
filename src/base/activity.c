#include "base/activity.h"

#include "base/integer.h"

#include <jansson.h>
#include <unistd.h>

/* Above every thread id that Linux gives. */
enum { FIRST_ROW = 10000000, ROWS_PER_DEVICE = 10 };

const ph_activity_meaning PH_ACTIVITIES[PH_ACTIVITY_KIND_COUNT] = {
    [PH_UPLOAD] = {"upload", "transfer", "transfer"},
    [PH_KERNEL] = {"kernels", "arithmetic", "device"},
    [PH_SORTING] = {"sorting", "arithmetic", "device"},
    [PH_DOWNLOAD] = {"download", "transfer", "return"},
    [PH_CONVERSION] = {"conversion", "copy", "conversion"},
    [PH_SYNCHRONISATION] = {"device wait", "synchronisation", NULL},
    [PH_PREPARATION] = {"self-test", "copy", "preparation"},
    [PH_FALLBACK] = {"fallback", "synchronisation", NULL},
};

json_t *ph_activity_event(const ph_activity *activity, double origin)
{
    const ph_activity_meaning *meaning = &PH_ACTIVITIES[activity->kind];
    const json_int_t start = (json_int_t)((activity->start - origin) * 1e6);
    const json_int_t end = (json_int_t)((activity->end - origin) * 1e6);
    const uint64_t row =
        FIRST_ROW + ROWS_PER_DEVICE * activity->device + ph_min(activity->kind, PH_CONVERSION);
    json_t *arguments =
        json_pack("{ss* so* so* so*}", "stage", meaning->stage, "cause",
                  activity->cause ? json_string(activity->cause) : NULL, "bytes",
                  activity->bytes ? json_integer((json_int_t)activity->bytes) : NULL, "completed",
                  ph_ends_at_device_event(activity) ? json_true() : NULL);
    return json_pack("{ss ss ss sI sI si sI so}", "name", ph_activity_name(activity), "cat",
                     meaning->category, "ph", "X", "ts", start, "dur", end - start, "pid", getpid(),
                     "tid", (json_int_t)row, "args", arguments);
}
