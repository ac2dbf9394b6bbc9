#include "cli/observer.h"

#include "base/integer.h"
#include "base/streams.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. Short work shows no bar at all. */
#define FIRST_DRAW 0.5
#define DRAW_INTERVAL 0.1
#define LOG_INTERVAL 10.0

/* The phases that are in a stage, or are not arithmetic. */
static const struct {
    const char *name;
    assay_kind kind;
    const char *stage;
} PHASES[] = {
    {"open key", ASSAY_COPY, "loading"},
    {"load key", ASSAY_COPY, "loading"},
    {"check key", ASSAY_ARITHMETIC, "loading"},
    {"read circuit", ASSAY_COPY, "loading"},
    {"read", ASSAY_COPY, "loading"},
    {"parse", ASSAY_COPY, "loading"},
    {"read witness", ASSAY_COPY, "witness"},
    {"check input", ASSAY_ARITHMETIC, "witness"},
    {"synthesis", ASSAY_ARITHMETIC, "witness"},
    {"rows", ASSAY_ARITHMETIC, "proving"},
    {"quotient", ASSAY_ARITHMETIC, "proving"},
    {"shared C", ASSAY_ARITHMETIC, "proving"},
    {"shared A", ASSAY_ARITHMETIC, "proving"},
    {"shared B", ASSAY_ARITHMETIC, "proving"},
    {"msm A", ASSAY_ARITHMETIC, "proving"},
    {"msm B", ASSAY_ARITHMETIC, "proving"},
    {"msm C", ASSAY_ARITHMETIC, "proving"},
    {"blind", ASSAY_ARITHMETIC, "proving"},
    {"repeat on CPU", ASSAY_ARITHMETIC, "proving"},
    {"verify", ASSAY_ARITHMETIC, "verification"},
    {"write", ASSAY_COPY, NULL},
    {"sync", ASSAY_TRANSFER, NULL},
};

static assay_span begin_phase(const char *name)
{
    for (size_t i = 0; i < PH_LENGTH(PHASES); i++) {
        if (strcmp(PHASES[i].name, name) != 0)
            continue;
        assay_span span = assay_span_begin(name, PHASES[i].kind);
        assay_span_stage(&span, PHASES[i].stage);
        return span;
    }
    return assay_span_begin(name, ASSAY_ARITHMETIC);
}

static bool log_progress(void *user, double fraction)
{
    cli_observer *observer = user;
    const ph_timeline *timeline = &observer->timeline;
    const double now = ph_timeline_now(timeline);
    if (now >= observer->next_draw && timeline->count > 0) {
        fprintf(stderr, "proofhouse: %s, %.0f%%, at %.1f s\n",
                timeline->spans[timeline->count - 1].name, 100 * fraction, now);
        observer->next_draw = now + LOG_INTERVAL;
    }
    return true;
}

static void on_phase(void *user, const char *name, bool is_starting)
{
    cli_observer *observer = user;
    cli_observer_phase(observer, is_starting ? name : NULL);
    if (is_starting && observer->log == CLI_LOG_EVERY_PHASE) {
        observer->next_draw = 0;
        log_progress(observer, 0);
    }
}

static bool on_progress(void *user, double fraction)
{
    static const char full[] = "########################";
    cli_observer *observer = user;
    const ph_timeline *timeline = &observer->timeline;
    const double now = ph_timeline_now(timeline);
    if (now < observer->next_draw || timeline->count == 0)
        return true;
    const int width = sizeof full - 1;
    fprintf(stderr, PH_ERASE_LINE "%-12s [%-*.*s] %3.0f%% %6.1f s",
            timeline->spans[timeline->count - 1].name, width, (int)(fraction * width), full,
            100 * fraction, now);
    const proofhouse_result *result = proofhouse_job_result(observer->job);
    if (result && result->partitions > 1 && result->partitions_proved < result->partitions)
        fprintf(stderr, "  proof %u of %u", result->partitions_proved + 1, result->partitions);
    observer->is_showing = true;
    observer->next_draw = now + DRAW_INTERVAL;
    return true;
}

proofhouse_monitor cli_observer_start(cli_observer *observer, const char *command,
                                      cli_progress_log log)
{
    const bool can_draw = ph_can_draw_progress();
    /* With the program's name, it is no namesake of a phase, as "verify" would be. */
    char whole[64];
    snprintf(whole, sizeof whole, "proofhouse %s", command);
    *observer = (cli_observer){.whole = assay_span_begin(whole, ASSAY_UNSPECIFIED),
                               .activities.lock = PTHREAD_MUTEX_INITIALIZER,
                               .log = can_draw ? CLI_LOG_NOTHING : log,
                               .next_draw = can_draw ? FIRST_DRAW : LOG_INTERVAL};
    ph_timeline_start(&observer->timeline);
    proofhouse_monitor monitor = {.phase = on_phase, .user = observer};
    if (can_draw || log != CLI_LOG_NOTHING)
        monitor.progress = can_draw ? on_progress : log_progress;
    return monitor;
}

void cli_observer_phase(cli_observer *observer, const char *name)
{
    ph_timeline_mark(&observer->timeline, name);
    assay_span_end(&observer->phase);
    if (name)
        observer->phase = begin_phase(name);
}

void cli_observer_device_event(void *user, const proofhouse_device_event *event)
{
    cli_observer *observer = user;
    ph_activity activity = {.kernel = event->kernel,
                            .cause = event->cause,
                            .device = event->device,
                            .start = event->start,
                            .end = event->end,
                            .bytes = event->bytes};
    while (strcmp(PH_ACTIVITIES[activity.kind].name, event->kind) != 0)
        activity.kind++;
    cli_note_activity(&observer->activities, &activity, observer->timeline.origin);
}

void cli_observer_finish(cli_observer *observer)
{
    cli_observer_phase(observer, NULL);
    assay_span_end(&observer->whole);
    cli_observer_erase(observer);
}

void cli_observer_count(cli_observer *observer, const char *name, size_t bytes)
{
    assay_span_count(&observer->whole, name, (double)bytes);
}

void cli_observer_erase(cli_observer *observer)
{
    if (observer->is_showing)
        fputs(PH_ERASE_LINE, stderr);
    observer->is_showing = false;
}

/* Unlike getrusage's figure, this one is not inherited from a large parent. Zero if unknown. */
static uint64_t peak_memory(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    uint64_t kibibytes = 0;
    char line[256];
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtoull(line + 6, NULL, 10);
    }
    fclose(status);
    return kibibytes << 10;
}

/* The time in all the spans that have this one's name, or -1 unless it is the first of them. */
static double total_from(const ph_timeline *timeline, size_t first)
{
    double seconds = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        if (strcmp(timeline->spans[i].name, timeline->spans[first].name) != 0)
            continue;
        if (i < first)
            return -1;
        seconds += timeline->spans[i].end - timeline->spans[i].start;
    }
    return seconds;
}

void cli_observer_report(const cli_observer *observer, const proofhouse_context *context)
{
    const ph_timeline *timeline = &observer->timeline;
    const double total = ph_timeline_now(timeline);
    for (size_t i = 0; i < timeline->count; i++) {
        const double seconds = total_from(timeline, i);
        if (seconds >= 0)
            fprintf(stderr, "%-12s %10.1f ms %5.1f%%\n", timeline->spans[i].name, 1e3 * seconds,
                    100 * seconds / total);
    }
    const unsigned threads = proofhouse_context_threads(context);
    fprintf(stderr, "%-12s %10.1f ms  %s, %u thread%s", "total", 1e3 * total,
            proofhouse_context_backend(context), threads, PH_PLURAL(threads));
    const uint64_t peak = peak_memory();
    if (peak > 0)
        fprintf(stderr, ", peak memory %s", ph_format_bytes(peak).text);
    fputc('\n', stderr);
    cli_report_activities(&observer->activities);
}
