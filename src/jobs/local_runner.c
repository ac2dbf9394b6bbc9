#include "jobs/local_runner.h"

#include "base/memory.h"
#include "jobs/record.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum { DEVICE_FAILURES_TO_REPORT = 3 };

typedef struct local_runner local_runner;

/* A job that the engine has. */
typedef struct local_job {
    LIST_ENTRY(local_job) link;
    local_runner *runner;
    char id[PH_ID_LENGTH + 1];
    ph_ticket ticket;
    ph_result *parts; /* Null unless it is being combined. */
    unsigned partitions;
} local_job;

struct local_runner {
    ph_runner base;
    ph_engine *engine;
    ph_runner_events events;
    atomic_bool is_stopping;
    atomic_uint device_failures; /* Jobs that have failed on a device since the last proof. */
    pthread_mutex_t lock;
    pthread_cond_t job_finished;
    LIST_HEAD(, local_job) jobs;
};

static void free_job(local_job *job)
{
    ph_results_free(job->parts, job->partitions);
    free(job);
}

/* While the store cannot be written, as on a full disk, the engine's thread waits here. So no
 * proof is lost, and none is made that could not be kept. Returns whether to try again. */
static bool wait_for_store(const local_runner *runner)
{
    enum { PAUSE_MICROSECONDS = 100000 };
    if (!runner->is_stopping)
        usleep(PAUSE_MICROSECONDS);
    return !runner->is_stopping;
}

static void on_started(void *user)
{
    const local_job *job = user;
    job->runner->events.started(job->runner->events.user, job->id);
}

static void on_proved(void *user, unsigned partition, const ph_result *result,
                      const ph_times *times)
{
    const local_job *job = user;
    const ph_runner_events *events = &job->runner->events;
    job->runner->device_failures = 0;
    while (!events->proved(events->user, job->id, partition, result, times) &&
           wait_for_store(job->runner))
        continue;
}

static void on_finished(void *user, ph_status status, const char *message, const ph_times *times)
{
    local_job *job = user;
    local_runner *runner = job->runner;
    const ph_runner_events *events = &runner->events;
    runner->device_failures += status == PH_DEVICE_ERROR;
    while (status != PH_OK && !runner->is_stopping &&
           !events->failed(events->user, job->id, status, message, times) && wait_for_store(runner))
        continue;
    pthread_mutex_lock(&runner->lock);
    LIST_REMOVE(job, link);
    pthread_cond_signal(&runner->job_finished);
    pthread_mutex_unlock(&runner->lock);
    free_job(job);
}

static ph_status submit(local_runner *runner, const ph_dispatch *dispatch, ph_result *parts,
                        ph_error *error)
{
    local_job *job = malloc(sizeof *job);
    if (!job) {
        ph_results_free(parts, dispatch->plan.partitions);
        return ph_fail_memory(error);
    }
    *job = (local_job){.runner = runner, .parts = parts, .partitions = dispatch->plan.partitions};
    snprintf(job->id, sizeof job->id, "%s", dispatch->id);
    const ph_submission submission = {.name = dispatch->id,
                                      .key = dispatch->key,
                                      .statement = dispatch->statement,
                                      .priority = dispatch->priority,
                                      .work = parts ? PH_COMBINE : PH_PROVE,
                                      .partitions = {0, job->partitions},
                                      .is_proved = parts ? NULL : dispatch->is_proved,
                                      .parts = parts,
                                      .started = on_started,
                                      .proved = on_proved,
                                      .finished = on_finished,
                                      .user = job};
    /* The lock keeps on_finished waiting until the job is in the list. */
    pthread_mutex_lock(&runner->lock);
    const ph_status status = ph_engine_submit(runner->engine, &job->ticket, &submission, error);
    if (status == PH_OK)
        LIST_INSERT_HEAD(&runner->jobs, job, link);
    pthread_mutex_unlock(&runner->lock);
    if (status != PH_OK)
        free_job(job);
    return status;
}

static ph_status start(ph_runner *base, const ph_dispatch *dispatch, ph_error *error)
{
    const bool has_work = memchr(dispatch->is_proved, false, dispatch->plan.partitions) != NULL;
    return has_work ? submit((local_runner *)base, dispatch, NULL, error) : PH_OK;
}

ph_status ph_local_runner_combine(ph_runner *runner, const ph_dispatch *dispatch, ph_result *parts,
                                  ph_error *error)
{
    return submit((local_runner *)runner, dispatch, parts, error);
}

static ph_status attach(ph_runner *base, const char *store_name, ph_runner_events events,
                        ph_error *error)
{
    (void)store_name, (void)error;
    ((local_runner *)base)->events = events;
    return PH_OK;
}

static void end(ph_runner *base, const char *id)
{
    local_runner *runner = (local_runner *)base;
    pthread_mutex_lock(&runner->lock);
    const local_job *job = LIST_FIRST(&runner->jobs);
    while (job && strcmp(job->id, id) != 0)
        job = LIST_NEXT(job, link);
    const ph_ticket ticket = job ? job->ticket : 0;
    pthread_mutex_unlock(&runner->lock);
    if (ticket)
        ph_engine_cancel(runner->engine, ticket);
}

/* Some errors of a GPU's driver last until the process exits, so a supervisor must be told. */
static ph_runner_health check_health(ph_runner *base)
{
    if (((local_runner *)base)->device_failures < DEVICE_FAILURES_TO_REPORT)
        return (ph_runner_health){0};
    return (ph_runner_health){
        .problem = "the last jobs all failed on a GPU, which may need the service restarted",
        .needs_restart = true};
}

static void destroy(ph_runner *base)
{
    local_runner *runner = (local_runner *)base;
    runner->is_stopping = true;
    pthread_mutex_lock(&runner->lock);
    for (const local_job *job = LIST_FIRST(&runner->jobs); job; job = LIST_NEXT(job, link))
        ph_engine_cancel(runner->engine, job->ticket);
    while (!LIST_EMPTY(&runner->jobs))
        pthread_cond_wait(&runner->job_finished, &runner->lock);
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_destroy(&runner->job_finished);
    pthread_mutex_destroy(&runner->lock);
    free(runner);
}

ph_status ph_local_runner_create(ph_runner **out, ph_engine *engine, ph_error *error)
{
    local_runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return ph_fail_memory(error);
    runner->base = (ph_runner){.attach = attach,
                               .start = start,
                               .end = end,
                               .check_health = check_health,
                               .destroy = destroy};
    runner->engine = engine;
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->job_finished, NULL);
    *out = &runner->base;
    return PH_OK;
}
