/* Every change to a live job: what its runner reports, and a client's cancellation. */
#include "jobs/jobs_private.h"

#include "base/timeline.h"
#include "jobs/recorder.h"

#include <math.h>
#include <string.h>
#include <sys/eventfd.h>

typedef struct {
    ph_job_state state; /* Running, also for a result: the last one makes the job done. */
    unsigned partition;
    const ph_proved *proved; /* Optional, like the next two. */
    const ph_times *times;
    const char *message;
    bool is_unsatisfied;
} news;

void ph_jobs_note_store(ph_jobs *jobs, ph_status status, const ph_error *error)
{
    const bool is_failing = status != PH_OK;
    if (is_failing != jobs->is_store_failing)
        ph_log("%s", is_failing ? error->message : "the job store works again");
    jobs->is_store_failing = is_failing;
    if (is_failing)
        jobs->store_failed_at = ph_monotonic_seconds();
}

static bool is_new(const news *item, const ph_job_record *record)
{
    if (!ph_record_is_live(record))
        return false;
    if (item->proved)
        return item->partition < record->partitions && (record->missing >> item->partition & 1);
    return item->state != record->state;
}

static void apply(ph_job_record *record, const news *item)
{
    if (item->times) {
        for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
            record->times.in[stage] += item->times->in[stage];
    } else if (record->state == PH_JOB_QUEUED && item->state != PH_JOB_RUNNING) {
        record->times.in[PH_QUEUED] = fmax(0, ph_wall_seconds() - record->accepted_at);
    }
    record->state = item->state;
    record->is_unsatisfied = item->is_unsatisfied;
    if (item->message)
        ph_error_set(&record->failure, "%s", item->message);
    if (!item->proved)
        return;
    record->missing &= ~(UINT32_C(1) << item->partition);
    record->interruptions = 0;
    if (!record->missing)
        record->state = PH_JOB_DONE;
}

/* With the lock held, so that whoever sees the job ended also finds its witness gone. */
static void wind_up(ph_jobs *jobs, const ph_job_record *record)
{
    ph_state_remove_input(jobs->state, record->id);
    if (jobs->unclaimed && record->state != PH_JOB_CANCELLED)
        json_object_set_new(jobs->unclaimed, record->id, json_true());
    ph_error error;
    if (jobs->result_bytes && ph_store_trim(&jobs->store, jobs->result_bytes, &error) != PH_OK)
        ph_log("%s", error.message);
    for (ph_waiter *waiter = LIST_FIRST(&jobs->waiters); waiter; waiter = LIST_NEXT(waiter, link)) {
        if (strcmp(waiter->id, record->id) == 0)
            eventfd_write(waiter->bell, 1);
    }
}

static ph_status store_news(ph_jobs *jobs, ph_job_record *record, const news *item, ph_error *error)
{
    const ph_job_state before = record->state;
    apply(record, item);
    const ph_status status =
        ph_store_update(&jobs->store, record, item->partition, item->proved, error);
    ph_jobs_note_store(jobs, status, error);
    if (status != PH_OK)
        return status;
    ph_tally_move(&jobs->tally, before, record);
    if (!ph_record_is_live(record))
        wind_up(jobs, record);
    return PH_OK;
}

static ph_status tell(ph_jobs *jobs, const char *id, const news *item, ph_error *error)
{
    ph_job_record record;
    bool has_ended = false;
    pthread_mutex_lock(&jobs->lock);
    ph_status status = ph_store_find(&jobs->store, &record, id, error);
    if (status != PH_OK) {
        ph_jobs_note_store(jobs, status, error);
    } else if (is_new(item, &record)) {
        status = store_news(jobs, &record, item, error);
        has_ended = status == PH_OK && !ph_record_is_live(&record);
    }
    ph_runner *runner = jobs->runner;
    pthread_mutex_unlock(&jobs->lock);
    if (has_ended && runner)
        runner->end(runner, id);
    if (has_ended && record.state == PH_JOB_FAILED)
        ph_log("job %.*s for %s failed: %s", PH_SHOWN_ID_LENGTH, id, record.circuit,
               record.failure.message);
    return status;
}

static bool report(void *jobs, const char *id, news item)
{
    ph_error error;
    return tell(jobs, id, &item, &error) == PH_OK;
}

static void on_started(void *jobs, const char *id)
{
    report(jobs, id, (news){.state = PH_JOB_RUNNING});
}

static bool on_proved(void *jobs, const char *id, unsigned partition, const ph_proved *proved,
                      const ph_times *times)
{
    return report(
        jobs, id,
        (news){.state = PH_JOB_RUNNING, .partition = partition, .proved = proved, .times = times});
}

static bool on_failed(void *jobs, const char *id, const char *message, const ph_times *times)
{
    return report(jobs, id, (news){.state = PH_JOB_FAILED, .message = message, .times = times});
}

static bool on_unsatisfied(void *jobs, const char *id, const char *message, const ph_times *times)
{
    return report(
        jobs, id,
        (news){.state = PH_JOB_FAILED, .message = message, .times = times, .is_unsatisfied = true});
}

/* If the store cannot be read, yes is the answer that loses nothing. */
bool ph_jobs_is_live(void *user, const char *id)
{
    ph_jobs *jobs = user;
    ph_job_record record;
    ph_error error;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_find(&jobs->store, &record, id, &error);
    pthread_mutex_unlock(&jobs->lock);
    return status != PH_OK || ph_record_is_live(&record);
}

ph_runner_events ph_jobs_events(ph_jobs *jobs)
{
    return (ph_runner_events){.started = on_started,
                              .proved = on_proved,
                              .failed = on_failed,
                              .unsatisfied = on_unsatisfied,
                              .is_live = ph_jobs_is_live,
                              .user = jobs};
}

bool ph_jobs_fail(ph_jobs *jobs, const char *id, const char *message)
{
    return on_failed(jobs, id, message, NULL);
}

ph_problem ph_jobs_cancel(ph_jobs *jobs, const char *id, ph_error *error)
{
    return ph_own_fault(tell(jobs, id, &(news){.state = PH_JOB_CANCELLED}, error));
}
