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
typedef struct task {
    LIST_ENTRY(task) link;
    local_runner *runner;
    char id[PH_ID_LENGTH + 1];
    ph_ticket ticket; /* Zero until ph_engine_submit returns. */
    unsigned owners;  /* The engine, and `start` until it has the ticket. */
} task;

struct local_runner {
    ph_runner base;
    const ph_host *host;
    ph_runner_events events;
    atomic_bool is_abandoned;
    atomic_uint device_failures; /* Of jobs, since the last proof. */
    pthread_mutex_t lock;
    pthread_cond_t is_empty;
    LIST_HEAD(, task) tasks;
};

static void release(task *job, ph_ticket ticket)
{
    local_runner *runner = job->runner;
    pthread_mutex_lock(&runner->lock);
    if (ticket)
        job->ticket = ticket;
    if (--job->owners == 0) {
        LIST_REMOVE(job, link);
        free(job);
        pthread_cond_signal(&runner->is_empty);
    }
    pthread_mutex_unlock(&runner->lock);
}

/* While the store cannot be written, as on a full disk, the pipeline waits: it loses no proof, and
 * makes none that it could not keep. */
static bool pause_for_store(const local_runner *runner)
{
    enum { PAUSE_MICROSECONDS = 100000 };
    if (!runner->is_abandoned)
        usleep(PAUSE_MICROSECONDS);
    return !runner->is_abandoned;
}

static void on_started(void *user, unsigned partition)
{
    (void)partition;
    const task *job = user;
    job->runner->events.started(job->runner->events.user, job->id);
}

static void on_proved(void *user, unsigned partition, const ph_proved *proved,
                      const ph_times *times)
{
    const task *job = user;
    const ph_runner_events *events = &job->runner->events;
    job->runner->device_failures = 0;
    while (!events->proved(events->user, job->id, partition, proved, times) &&
           pause_for_store(job->runner))
        continue;
}

static void on_finished(void *user, ph_status status, const char *message, const ph_times *times)
{
    task *job = user;
    const ph_runner_events *events = &job->runner->events;
    bool (*tell)(void *, const char *, const char *, const ph_times *) =
        status == PH_INVALID ? events->unsatisfied : events->failed;
    job->runner->device_failures += status == PH_DEVICE_ERROR;
    while (status != PH_OK && !job->runner->is_abandoned &&
           !tell(events->user, job->id, message, times) && pause_for_store(job->runner))
        continue;
    release(job, 0);
}

static ph_status submit(task *job, ph_ticket *ticket, const ph_dispatch *dispatch, ph_error *error)
{
    const ph_host *host = job->runner->host;
    ph_order order = {.name = dispatch->id,
                      .key = dispatch->key,
                      .priority = dispatch->priority,
                      .partitions = dispatch->partitions,
                      .started = on_started,
                      .proved = on_proved,
                      .finished = on_finished,
                      .user = job};
    const ph_status status = ph_host_statement(&order.statement, host, dispatch->circuit,
                                               dispatch->kind, dispatch->input, error);
    if (status == PH_OK)
        return ph_engine_submit(host->engine, ticket, &order, error);
    ph_statement_close(&order.statement);
    return status;
}

static ph_status start(ph_runner *base, const ph_dispatch *dispatch, ph_error *error)
{
    local_runner *runner = (local_runner *)base;
    task *job = malloc(sizeof *job);
    if (!job)
        return ph_fail_memory(error);
    *job = (task){.runner = runner, .owners = 2};
    snprintf(job->id, sizeof job->id, "%s", dispatch->id);
    pthread_mutex_lock(&runner->lock);
    LIST_INSERT_HEAD(&runner->tasks, job, link);
    pthread_mutex_unlock(&runner->lock);

    ph_ticket ticket = 0;
    const ph_status status = submit(job, &ticket, dispatch, error);
    if (status != PH_OK)
        job->owners = 1;
    release(job, ticket);
    return status;
}

static void end(ph_runner *base, const char *id)
{
    local_runner *runner = (local_runner *)base;
    ph_ticket ticket = 0;
    pthread_mutex_lock(&runner->lock);
    for (const task *job = LIST_FIRST(&runner->tasks); job && !ticket; job = LIST_NEXT(job, link)) {
        if (strcmp(job->id, id) == 0)
            ticket = job->ticket;
    }
    pthread_mutex_unlock(&runner->lock);
    if (ticket)
        ph_engine_cancel(runner->host->engine, ticket);
}

/* Some of a driver's errors last as long as the process, so a supervisor must hear of them. */
static const char *trouble(ph_runner *base)
{
    return ((local_runner *)base)->device_failures >= DEVICE_FAILURES_TO_REPORT
               ? "the last jobs all failed on a GPU, which may need the service restarted"
               : NULL;
}

/* With the lock held. The engine may call back from within a cancellation. */
static bool cancel_one(local_runner *runner)
{
    task *job = LIST_FIRST(&runner->tasks);
    while (job && !job->ticket)
        job = LIST_NEXT(job, link);
    if (!job)
        return false;
    const ph_ticket ticket = job->ticket;
    job->ticket = 0;
    pthread_mutex_unlock(&runner->lock);
    ph_engine_cancel(runner->host->engine, ticket);
    pthread_mutex_lock(&runner->lock);
    return true;
}

static void destroy(ph_runner *base)
{
    local_runner *runner = (local_runner *)base;
    runner->is_abandoned = true;
    pthread_mutex_lock(&runner->lock);
    while (!LIST_EMPTY(&runner->tasks)) {
        if (!cancel_one(runner))
            pthread_cond_wait(&runner->is_empty, &runner->lock);
    }
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_destroy(&runner->is_empty);
    pthread_mutex_destroy(&runner->lock);
    free(runner);
}

ph_status ph_local_runner_create(ph_runner **out, const ph_host *host, ph_runner_events events,
                                 ph_error *error)
{
    local_runner *runner = calloc(1, sizeof *runner);
    if (!runner)
        return ph_fail_memory(error);
    runner->base = (ph_runner){.start = start, .end = end, .trouble = trouble, .destroy = destroy};
    runner->host = host;
    runner->events = events;
    pthread_mutex_init(&runner->lock, NULL);
    pthread_cond_init(&runner->is_empty, NULL);
    *out = &runner->base;
    return PH_OK;
}
