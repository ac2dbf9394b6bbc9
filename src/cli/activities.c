#include "cli/activities.h"

#include <assay/span.h>

#include "base/streams.h"
#include "base/text.h"

static void write_span(const ph_activity *activity)
{
    static const assay_kind kinds[PH_ACTIVITY_KIND_COUNT] = {
        [PH_UPLOAD] = ASSAY_TRANSFER,    [PH_KERNEL] = ASSAY_ARITHMETIC,
        [PH_SORTING] = ASSAY_ARITHMETIC, [PH_DOWNLOAD] = ASSAY_TRANSFER,
        [PH_CONVERSION] = ASSAY_COPY,    [PH_SYNCHRONISATION] = ASSAY_SYNCHRONISATION,
        [PH_PREPARATION] = ASSAY_COPY,   [PH_FALLBACK] = ASSAY_SYNCHRONISATION};
    assay_span span = assay_span_begin(ph_activity_name(activity), kinds[activity->kind]);
    assay_span_stage(&span, PH_ACTIVITIES[activity->kind].stage);
    assay_span_times(&span, activity->start, activity->end);
    if (activity->bytes > 0)
        assay_span_count(&span, "bytes", (double)activity->bytes);
    if (ph_ends_at_device_event(activity))
        assay_span_completed(&span);
    assay_span_end(&span);
}

void cli_note_activity(cli_activities *activities, const ph_activity *activity, double origin)
{
    write_span(activity);
    if (activity->cause)
        fprintf(stderr, "%sproofhouse: warning: going on without a GPU. %s\n",
                ph_can_draw_progress() ? PH_ERASE_LINE : "", activity->cause);
    pthread_mutex_lock(&activities->lock);
    activities->seconds[activity->kind] += activity->end - activity->start;
    activities->bytes[activity->kind] += activity->bytes;
    if (activities->events)
        json_array_append_new(activities->events, ph_activity_event(activity, origin));
    pthread_mutex_unlock(&activities->lock);
}

void cli_report_activities(const cli_activities *activities)
{
    if (activities->seconds[PH_KERNEL] == 0)
        return;
    fputs("With devices, during the phases above:\n", stderr);
    for (ph_activity_kind kind = 0; kind < PH_FALLBACK; kind++) {
        const uint64_t bytes = activities->bytes[kind];
        fprintf(stderr, "%-12s %10.1f ms%s%s\n", PH_ACTIVITIES[kind].name,
                1e3 * activities->seconds[kind], bytes ? "  " : "",
                bytes ? ph_format_bytes(bytes).text : "");
    }
}
