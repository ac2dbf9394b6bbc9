#include "jobs/recorder.h"

#include "base/descriptor.h"
#include "base/integer.h"
#include "base/log.h"

#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* Each descriptor is -1 if there is no such file. */
struct ph_recorder {
    pthread_mutex_t lock;
    int trace;  /* One JSON array. Trace viewers accept it before its closing bracket is written. */
    int shared; /* ASSAY_TRACE, which has one event on each line, and other writers too. */
    uint64_t wait_count;
    uint64_t recent_count;
    ph_recorded_span recent[PH_RECENT_SPANS];
};

/* What assay calls each stage. */
static const struct {
    const char *category;
    const char *stage;
} ASSAY_NAMES[PH_STAGE_COUNT] = {
    [PH_QUEUED] = {"queue", NULL},
    [PH_FILLING] = {"queue", NULL},
    [PH_LOADING] = {"copy", "loading"},
    [PH_SYNTHESIZING] = {"arithmetic", "witness"},
    [PH_PROVING] = {"arithmetic", "proving"},
};

static void abandon_file(int *file, const char *name)
{
    ph_error error;
    ph_error_set_system(&error, errno, "write", name);
    ph_log_at(PH_LOG_WARNING, "%s. It ends here.", error.message);
    close(*file);
    *file = -1;
}

/* Consumes the event, and gives text to free(), or null if memory ran out. */
static char *print_event(json_t *event)
{
    char *text = json_dumps(event, JSON_COMPACT);
    json_decref(event);
    return text;
}

static void write_event(ph_recorder *recorder, json_t *event)
{
    char *text = print_event(event);
    if (text && recorder->trace >= 0 && dprintf(recorder->trace, ",\n%s", text) < 0)
        abandon_file(&recorder->trace, "the trace");
    if (text && recorder->shared >= 0) {
        flock(recorder->shared, LOCK_EX);
        if (dprintf(recorder->shared, "%s\n", text) < 0)
            abandon_file(&recorder->shared, "ASSAY_TRACE");
        else
            flock(recorder->shared, LOCK_UN);
    }
    free(text);
}

/* `type` is a Chrome trace event's. It consumes `value`, the extra member that the type needs. */
static json_t *make_event(const ph_recorded_span *item, const char *type, uint64_t microseconds,
                          const char *member, json_t *value)
{
    const ph_stage_span *span = &item->span;
    return json_pack("{ss ss ss sI so si si s{ss so ss*}}", "name", span->name, "cat",
                     ASSAY_NAMES[span->stage].category, "ph", type, "ts", (json_int_t)microseconds,
                     member, value, "pid", getpid(), "tid",
                     span->is_admitted ? (int)span->lane + 1 : 0, "args", "job", item->job,
                     "partition", json_sprintf("%u", span->partition), "stage",
                     ASSAY_NAMES[span->stage].stage);
}

/* A lane is drawn as a thread. Waits in the queue overlap, so they are asynchronous events. */
static void write_span(ph_recorder *recorder, const ph_recorded_span *item)
{
    const uint64_t start = (uint64_t)(item->span.start * 1e6);
    const uint64_t end = ph_max(start, (uint64_t)(item->span.end * 1e6));
    if (item->span.is_admitted) {
        json_t *duration = json_integer((json_int_t)(end - start));
        write_event(recorder, make_event(item, "X", start, "dur", duration));
        return;
    }
    json_t *id = json_sprintf("%d.%" PRIu64, getpid(), ++recorder->wait_count);
    write_event(recorder, make_event(item, "b", start, "id", json_incref(id)));
    write_event(recorder, make_event(item, "e", end, "id", id));
}

/* A worker gets its jobs' names from the broker, so only letters and digits are kept. */
static void shorten(char shown[PH_SHOWN_ID_LENGTH + 1], const char *job)
{
    const size_t plain =
        ph_min(strspn(job, "0123456789abcdefghijklmnopqrstuvwxyz"), PH_SHOWN_ID_LENGTH);
    memcpy(shown, job, plain);
    shown[plain] = '\0';
}

void ph_recorder_observe_activity(void *user, const char *job, const ph_activity *activity)
{
    ph_recorder *recorder = user;
    char shown[PH_SHOWN_ID_LENGTH + 1];
    shorten(shown, job);
    if (activity->cause)
        ph_log_at(PH_LOG_WARNING, "job %s goes on without a GPU. %s", shown, activity->cause);
    pthread_mutex_lock(&recorder->lock);
    if (recorder->trace >= 0 || recorder->shared >= 0) {
        json_t *event = ph_activity_event(activity, 0);
        json_object_set_new(json_object_get(event, "args"), "job", json_string(shown));
        write_event(recorder, event);
    }
    pthread_mutex_unlock(&recorder->lock);
}

void ph_recorder_observe(void *user, const ph_stage_span *span)
{
    ph_recorder *recorder = user;
    ph_recorded_span item = {.span = *span};
    item.span.job = NULL;
    shorten(item.job, span->job);

    pthread_mutex_lock(&recorder->lock);
    if (span->is_admitted)
        recorder->recent[recorder->recent_count++ % PH_RECENT_SPANS] = item;
    if (recorder->trace >= 0 || recorder->shared >= 0)
        write_span(recorder, &item);
    pthread_mutex_unlock(&recorder->lock);
}

size_t ph_recorder_recent(ph_recorder *recorder, ph_recorded_span out[PH_RECENT_SPANS])
{
    pthread_mutex_lock(&recorder->lock);
    const size_t count = ph_min(recorder->recent_count, PH_RECENT_SPANS);
    for (size_t i = 0; i < count; i++)
        out[i] = recorder->recent[(recorder->recent_count - count + i) % PH_RECENT_SPANS];
    pthread_mutex_unlock(&recorder->lock);
    return count;
}

static ph_status start_trace(int *trace, const char *path, ph_error *error)
{
    char *first = print_event(json_pack("{ss ss si si s{ss}}", "name", "process_name", "ph", "M",
                                        "pid", getpid(), "tid", 0, "args", "name", "proofhouse"));
    if (!first)
        return ph_fail_memory(error);
    const int inherited = strcmp(path, "-") == 0 ? STDOUT_FILENO : ph_named_descriptor(path);
    const int file = inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    const ph_status status = file >= 0 && dprintf(file, "[%s", first) >= 0
                                 ? PH_OK
                                 : ph_fail_system(error, errno, "write", path);
    free(first);
    if (status == PH_OK)
        *trace = file;
    else if (file >= 0)
        close(file);
    return status;
}

ph_status ph_recorder_create(ph_recorder **out, const char *trace, ph_error *error)
{
    ph_recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return ph_fail_memory(error);
    recorder->trace = recorder->shared = -1;
    const ph_status status = trace ? start_trace(&recorder->trace, trace, error) : PH_OK;
    if (status != PH_OK) {
        free(recorder);
        return status;
    }
    const char *shared = getenv("ASSAY_TRACE");
    if (shared && *shared && !(trace && strcmp(trace, shared) == 0))
        recorder->shared = open(shared, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    pthread_mutex_init(&recorder->lock, NULL);
    *out = recorder;
    return PH_OK;
}

void ph_recorder_destroy(ph_recorder *recorder)
{
    if (!recorder)
        return;
    if (recorder->trace >= 0 && dprintf(recorder->trace, "\n]\n") < 0)
        abandon_file(&recorder->trace, "the trace");
    if (recorder->trace >= 0)
        close(recorder->trace);
    if (recorder->shared >= 0)
        close(recorder->shared);
    pthread_mutex_destroy(&recorder->lock);
    free(recorder);
}
