#include "jobs/jobs_private.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/timeline.h"
#include "farm/farm.h"
#include "jobs/budget.h"
#include "jobs/local_runner.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

static ph_status start_runner(ph_jobs *jobs, ph_error *error)
{
    const ph_runner_events events = ph_jobs_events(jobs);
    ph_runner *runner = NULL;
    PH_TRY(jobs->host->settings->nats.url
               ? ph_farm_runner_create(&runner, jobs->host, jobs->store.name, events, error)
               : ph_local_runner_create(&runner, jobs->host, events, error));
    pthread_mutex_lock(&jobs->lock);
    jobs->runner = runner;
    pthread_mutex_unlock(&jobs->lock);
    return PH_OK;
}

ph_status ph_jobs_create(ph_jobs **out, const ph_host *host, const ph_state *state, ph_error *error)
{
    ph_jobs *jobs = *out = calloc(1, sizeof *jobs);
    if (!jobs)
        return ph_fail_memory(error);
    jobs->host = host;
    jobs->state = state;
    jobs->result_bytes = ph_plan_budget(host->settings).result_bytes;
    pthread_mutex_init(&jobs->lock, NULL);
    PH_TRY(ph_store_open(&jobs->store, state->database, error));
    PH_TRY(ph_jobs_find_leftovers(jobs, error));
    PH_TRY(start_runner(jobs, error));
    ph_jobs_tend(jobs);
    return PH_OK;
}

void ph_jobs_destroy(ph_jobs *jobs)
{
    if (!jobs)
        return;
    if (jobs->runner) {
        jobs->runner->destroy(jobs->runner);
        ph_error error;
        if (!jobs->host->settings->nats.url)
            ph_jobs_note_store(jobs, ph_store_requeue(&jobs->store, false, &error), &error);
    }
    ph_store_close(&jobs->store);
    json_decref(jobs->unclaimed);
    free(jobs->leftovers.items);
    pthread_mutex_destroy(&jobs->lock);
    free(jobs);
}

/* A balancer sends nothing to an unhealthy service, so no job would show that the disk is back. */
static void probe_store(ph_jobs *jobs)
{
    const double quiet_seconds = 5;
    ph_error error;
    if (ph_monotonic_seconds() - jobs->store_failed_at > quiet_seconds)
        ph_jobs_note_store(jobs, ph_store_touch(&jobs->store, &error), &error);
}

void ph_jobs_tend(ph_jobs *jobs)
{
    const double ended_before = ph_wall_seconds() - jobs->host->settings->front.result_lifetime;
    ph_error error;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_expire(&jobs->store, ended_before, &error);
    if (status != PH_OK)
        ph_jobs_note_store(jobs, status, &error);
    else if (jobs->is_store_failing)
        probe_store(jobs);
    pthread_mutex_unlock(&jobs->lock);
    ph_jobs_resume_leftovers(jobs);
}

static ph_problem refuse_stopping(ph_error *error)
{
    return ph_refuse(error, PH_STOPPING, "the service is stopping, and takes no new jobs");
}

static ph_problem check_room(const ph_jobs *jobs, ph_error *error)
{
    const uint64_t live = ph_tally_live(&jobs->tally);
    if (jobs->is_draining)
        return refuse_stopping(error);
    if (live >= jobs->host->settings->front.max_queue)
        return ph_refuse(error, PH_QUEUE_FULL, "the queue is full, with %s job%s. Try again later.",
                         PH_COUNT(live), PH_PLURAL(live));
    return PH_NO_PROBLEM;
}

ph_problem ph_jobs_check_room(ph_jobs *jobs, ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_problem problem = check_room(jobs, error);
    pthread_mutex_unlock(&jobs->lock);
    return problem;
}

ph_problem ph_jobs_find_request(ph_jobs *jobs, ph_job_record *earlier, const char *request_key,
                                ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_find_request(&jobs->store, earlier, request_key, error);
    pthread_mutex_unlock(&jobs->lock);
    return ph_own_fault(status);
}

void ph_jobs_dispatch(ph_jobs *jobs, const ph_job_record *record, ph_key *key, int input,
                      bool is_recovered)
{
    const ph_dispatch dispatch = {.id = record->id,
                                  .circuit = record->circuit,
                                  .key = key,
                                  .priority = record->priority,
                                  .kind = record->kind,
                                  .input = input,
                                  .partitions = record->missing,
                                  .is_recovered = is_recovered};
    ph_error error;
    if (jobs->runner->start(jobs->runner, &dispatch, &error) != PH_OK)
        ph_jobs_fail(jobs, record->id, error.message);
    else if (!ph_jobs_is_live(jobs, record->id)) /* It ended before the runner knew of it. */
        jobs->runner->end(jobs->runner, record->id);
}

static ph_problem insert(ph_jobs *jobs, ph_job_record *earlier, const ph_job_record *record,
                         ph_error *error)
{
    PH_PASS(ph_own_fault(ph_store_find_request(&jobs->store, earlier, record->request_key, error)));
    if (earlier->id[0])
        return PH_NO_PROBLEM;
    PH_PASS(check_room(jobs, error));
    const ph_status status = ph_store_insert(&jobs->store, record, error);
    ph_jobs_note_store(jobs, status, error);
    PH_PASS(ph_own_fault(status));
    jobs->tally.accepted++;
    jobs->tally.in_state[PH_JOB_QUEUED]++;
    return PH_NO_PROBLEM;
}

ph_problem ph_jobs_accept(ph_jobs *jobs, ph_job_record *earlier, const ph_job_record *record,
                          ph_key *key, int input, ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_problem problem = insert(jobs, earlier, record, error);
    pthread_mutex_unlock(&jobs->lock);
    if (!problem && !earlier->id[0])
        ph_jobs_dispatch(jobs, record, key, input, false);
    return problem;
}

/* With the lock held, which it lets go of meanwhile. Says whether the peer hung up. */
static bool sleep_until_rung(ph_jobs *jobs, ph_waiter *waiter, int socket)
{
    struct pollfd watched[] = {{.fd = waiter->bell, .events = POLLIN},
                               {.fd = socket, .events = POLLRDHUP}};
    LIST_INSERT_HEAD(&jobs->waiters, waiter, link);
    pthread_mutex_unlock(&jobs->lock);
    while (poll(watched, 2, -1) < 0)
        continue;
    pthread_mutex_lock(&jobs->lock);
    LIST_REMOVE(waiter, link);
    return !watched[0].revents;
}

static ph_problem await(ph_jobs *jobs, bool *is_gone, ph_waiter *waiter, int socket,
                        ph_error *error)
{
    while (!*is_gone) {
        ph_job_record record;
        PH_PASS(ph_own_fault(ph_store_find(&jobs->store, &record, waiter->id, error)));
        if (!ph_record_is_live(&record))
            break;
        if (jobs->is_dismissing)
            return ph_refuse(error, PH_STOPPING, "the service stopped before the job ended. %s",
                             jobs->state->database ? "The job will go on after a restart."
                                                   : "Submit it again.");
        *is_gone = sleep_until_rung(jobs, waiter, socket);
    }
    return PH_NO_PROBLEM;
}

ph_problem ph_jobs_await(ph_jobs *jobs, bool *is_gone, const char *id, int socket, ph_error *error)
{
    *is_gone = false;
    ph_waiter waiter = {.id = id, .bell = eventfd(0, EFD_CLOEXEC)};
    if (waiter.bell < 0)
        return ph_own_fault(ph_fail_system(error, errno, "wait for", "the job"));
    pthread_mutex_lock(&jobs->lock);
    const ph_problem problem = await(jobs, is_gone, &waiter, socket, error);
    pthread_mutex_unlock(&jobs->lock);
    close(waiter.bell);
    return problem;
}

static ph_problem fetch(ph_jobs *jobs, ph_job_record *record, ph_proved *parts, const char *id,
                        ph_error *error)
{
    PH_PASS(ph_own_fault(ph_store_find(&jobs->store, record, id, error)));
    if (!record->id[0])
        return ph_refuse(error, PH_NO_SUCH_JOB, "there is no such job, or its result has expired");
    if (jobs->unclaimed)
        json_object_del(jobs->unclaimed, id);
    if (record->state != PH_JOB_DONE)
        return PH_NO_PROBLEM;
    return ph_own_fault(ph_store_read_parts(&jobs->store, parts, record, error));
}

ph_problem ph_jobs_present(ph_jobs *jobs, json_t **document, const char *id, ph_error *error)
{
    ph_job_record record;
    ph_proved parts[PH_MOST_PARTITIONS] = {0};
    pthread_mutex_lock(&jobs->lock);
    ph_problem problem = fetch(jobs, &record, parts, id, error);
    pthread_mutex_unlock(&jobs->lock);
    *document = problem ? NULL : ph_record_present(&record, parts);
    if (!problem && !*document)
        problem = ph_refuse(error, PH_INTERNAL, "the result is damaged, or memory has run out");
    for (size_t i = 0; i < PH_MOST_PARTITIONS; i++)
        ph_proved_free(&parts[i]);
    return problem;
}

ph_status ph_jobs_visit_live(ph_jobs *jobs, size_t most, ph_record_visitor *visit, void *user,
                             ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_store_visit_live(&jobs->store, most, visit, user, error);
    pthread_mutex_unlock(&jobs->lock);
    return status;
}

ph_tally ph_jobs_tally(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    const ph_tally tally = jobs->tally;
    pthread_mutex_unlock(&jobs->lock);
    return tally;
}

ph_problem ph_jobs_check_health(ph_jobs *jobs, ph_error *error)
{
    pthread_mutex_lock(&jobs->lock);
    const bool is_draining = jobs->is_draining;
    const bool is_store_failing = jobs->is_store_failing;
    pthread_mutex_unlock(&jobs->lock);
    if (is_draining)
        return refuse_stopping(error);
    const char *trouble =
        is_store_failing ? "the job store cannot be written" : jobs->runner->trouble(jobs->runner);
    return trouble ? ph_refuse(error, PH_UNHEALTHY, "%s", trouble) : PH_NO_PROBLEM;
}

void ph_jobs_drain(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->is_draining = true;
    jobs->unclaimed = json_object();
    pthread_mutex_unlock(&jobs->lock);
}

bool ph_jobs_has_unclaimed(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    const bool has_unclaimed = json_object_size(jobs->unclaimed) > 0;
    pthread_mutex_unlock(&jobs->lock);
    return has_unclaimed;
}

void ph_jobs_dismiss_waiters(ph_jobs *jobs)
{
    pthread_mutex_lock(&jobs->lock);
    jobs->is_dismissing = true;
    for (ph_waiter *waiter = LIST_FIRST(&jobs->waiters); waiter; waiter = LIST_NEXT(waiter, link))
        eventfd_write(waiter->bell, 1);
    pthread_mutex_unlock(&jobs->lock);
}
