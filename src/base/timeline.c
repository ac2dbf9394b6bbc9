#include "base/timeline.h"

#include "base/json.h"

#include <unistd.h>

#define STILL_OPEN (-1.0)

void ph_timeline_start(ph_timeline *timeline)
{
    *timeline = (ph_timeline){.origin = ph_monotonic_seconds()};
}

double ph_timeline_now(const ph_timeline *timeline)
{
    return ph_monotonic_seconds() - timeline->origin;
}

void ph_timeline_mark(ph_timeline *timeline, const char *name)
{
    const double now = ph_timeline_now(timeline);
    if (timeline->count > 0 && timeline->spans[timeline->count - 1].end == STILL_OPEN)
        timeline->spans[timeline->count - 1].end = now;
    if (name && timeline->count < PH_MOST_SPANS)
        timeline->spans[timeline->count++] = (ph_span){name, now, STILL_OPEN};
}

static json_t *complete_event(ph_span span, const char *category)
{
    const json_int_t start = (json_int_t)(span.start * 1e6);
    const json_int_t end = (json_int_t)(span.end * 1e6);
    return json_pack("{ss ss ss sI sI si si}", "name", span.name, "cat", category, "ph", "X", "ts",
                     start, "dur", end - start, "pid", getpid(), "tid", getpid());
}

ph_status ph_timeline_trace(char **out, const ph_timeline *timeline, const char *process,
                            const char *whole, json_t *more, ph_error *error)
{
    json_t *events = ph_json_append(
        json_array(), json_pack("{ss ss si si s{ss}}", "name", "process_name", "ph", "M", "pid",
                                getpid(), "tid", getpid(), "args", "name", process));
    events = ph_json_append(
        events, complete_event((ph_span){whole, 0, ph_timeline_now(timeline)}, "command"));
    for (size_t i = 0; i < timeline->count; i++)
        events = ph_json_append(events, complete_event(timeline->spans[i], "phase"));
    if (events && more)
        json_array_extend(events, more);
    return ph_json_print(out, json_pack("{so ss}", "traceEvents", events, "displayTimeUnit", "ms"),
                         error);
}
