#include "jobs/recorder.h"

#include "base/descriptor.h"
#include "base/integer.h"
#include "filecoin/result_file.h"
#include "jobs/host.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { EVENT_BYTES = 512 };

struct ph_recorder {
    pthread_mutex_t lock;
    int trace;  /* One array, which is closed at the end; readers accept it open. Or -1. */
    int shared; /* ASSAY_TRACE: one event a line, among other processes'. Or -1. */
    uint64_t wait_count;
    uint64_t recent_count;
    ph_recorded recent[PH_RECENT_STRETCHES];
};

/* In assay's terms. */
static const struct {
    const char *kind;
    const char *more_arguments;
} MEANINGS[PH_STAGE_COUNT] = {
    [PH_QUEUED] = {"queue", ""},
    [PH_FILLING] = {"queue", ""},
    [PH_LOADING] = {"copy", ",\"stage\":\"loading\""},
    [PH_SYNTHESIZING] = {"arithmetic", ",\"stage\":\"witness\""},
    [PH_PROVING] = {"arithmetic", ",\"stage\":\"proving\""},
};

static void give_up(int *file, const char *name)
{
    ph_error error;
    ph_error_set_system(&error, errno, "write", name);
    ph_log("%s. It ends here.", error.message);
    close(*file);
    *file = -1;
}

static void emit(ph_recorder *recorder, const char *event)
{
    if (recorder->trace >= 0 && dprintf(recorder->trace, ",\n%s", event) < 0)
        give_up(&recorder->trace, "the trace");
    if (recorder->shared < 0)
        return;
    flock(recorder->shared, LOCK_EX);
    if (dprintf(recorder->shared, "%s\n", event) < 0)
        give_up(&recorder->shared, "ASSAY_TRACE");
    else
        flock(recorder->shared, LOCK_UN);
}

static void emit_span(ph_recorder *recorder, const ph_recorded *item, const char *timing)
{
    const ph_stretch *stretch = &item->stretch;
    char event[EVENT_BYTES];
    snprintf(event, sizeof event,
             "{\"name\":\"%s\",\"cat\":\"%s\",%s,\"pid\":%d,\"tid\":%u,"
             "\"args\":{\"job\":\"%s\",\"partition\":\"%u\"%s}}",
             stretch->name, MEANINGS[stretch->stage].kind, timing, getpid(),
             stretch->is_admitted ? stretch->lane + 1 : 0, item->job, stretch->partition,
             MEANINGS[stretch->stage].more_arguments);
    emit(recorder, event);
}

/* A lane is drawn as a thread. Waits in the queue overlap freely, so they are asynchronous. */
static void trace_stretch(ph_recorder *recorder, const ph_recorded *item)
{
    const uint64_t start = (uint64_t)(item->stretch.start * 1e6);
    const uint64_t end = ph_max(start, (uint64_t)(item->stretch.end * 1e6));
    char timing[128];
    if (item->stretch.is_admitted) {
        snprintf(timing, sizeof timing, "\"ph\":\"X\",\"ts\":%" PRIu64 ",\"dur\":%" PRIu64, start,
                 end - start);
        emit_span(recorder, item, timing);
        return;
    }
    const uint64_t wait = ++recorder->wait_count;
    for (int is_end = 0; is_end <= 1; is_end++) {
        snprintf(timing, sizeof timing,
                 "\"ph\":\"%c\",\"ts\":%" PRIu64 ",\"id\":\"%d.%" PRIu64 "\"", is_end ? 'e' : 'b',
                 is_end ? end : start, getpid(), wait);
        emit_span(recorder, item, timing);
    }
}

/* A worker's names come from the broker, so only what needs no escaping is kept. */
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
        ph_log("job %s goes on without a GPU. %s", shown, activity->cause);
    pthread_mutex_lock(&recorder->lock);
    if (recorder->trace >= 0 || recorder->shared >= 0) {
        json_t *event = ph_activity_event(activity, 0);
        json_object_set_new(json_object_get(event, "args"), "job", json_string(shown));
        char *text = json_dumps(event, JSON_COMPACT);
        if (text)
            emit(recorder, text);
        free(text);
        json_decref(event);
    }
    pthread_mutex_unlock(&recorder->lock);
}

void ph_recorder_observe(void *user, const ph_stretch *stretch)
{
    ph_recorder *recorder = user;
    ph_recorded item = {.stretch = *stretch};
    item.stretch.job = NULL;
    shorten(item.job, stretch->job);

    pthread_mutex_lock(&recorder->lock);
    if (stretch->is_admitted)
        recorder->recent[recorder->recent_count++ % PH_RECENT_STRETCHES] = item;
    if (recorder->trace >= 0 || recorder->shared >= 0)
        trace_stretch(recorder, &item);
    pthread_mutex_unlock(&recorder->lock);
}

size_t ph_recorder_recent(ph_recorder *recorder, ph_recorded out[PH_RECENT_STRETCHES])
{
    pthread_mutex_lock(&recorder->lock);
    const size_t count = ph_min(recorder->recent_count, PH_RECENT_STRETCHES);
    for (size_t i = 0; i < count; i++)
        out[i] = recorder->recent[(recorder->recent_count - count + i) % PH_RECENT_STRETCHES];
    pthread_mutex_unlock(&recorder->lock);
    return count;
}

static ph_status start_trace(ph_recorder *recorder, const char *path, ph_error *error)
{
    const int inherited = strcmp(path, "-") == 0 ? STDOUT_FILENO : ph_named_descriptor(path);
    if (inherited < 0)
        PH_TRY(ph_check_replaceable(path, true, error));
    recorder->trace = inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0)
                                     : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (recorder->trace < 0 ||
        dprintf(recorder->trace,
                "[{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":0,"
                "\"args\":{\"name\":\"proofhouse\"}}",
                getpid()) < 0)
        return ph_fail_system(error, errno, "write", path);
    return PH_OK;
}

ph_status ph_recorder_create(ph_recorder **recorder, const char *trace, ph_error *error)
{
    *recorder = calloc(1, sizeof **recorder);
    if (!*recorder)
        return ph_fail_memory(error);
    pthread_mutex_init(&(*recorder)->lock, NULL);
    (*recorder)->trace = (*recorder)->shared = -1;
    const char *shared = getenv("ASSAY_TRACE");
    if (shared && *shared && !(trace && strcmp(trace, shared) == 0))
        (*recorder)->shared = open(shared, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return trace ? start_trace(*recorder, trace, error) : PH_OK;
}

void ph_recorder_destroy(ph_recorder *recorder)
{
    if (!recorder)
        return;
    if (recorder->trace >= 0 && dprintf(recorder->trace, "\n]\n") < 0)
        give_up(&recorder->trace, "the trace");
    if (recorder->trace >= 0)
        close(recorder->trace);
    if (recorder->shared >= 0)
        close(recorder->shared);
    pthread_mutex_destroy(&recorder->lock);
    free(recorder);
}
