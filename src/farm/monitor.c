/* Follows the workers through their heartbeats and notes, and decides what becomes of each task. */
#include "farm/front.h"

#include "base/clock.h"
#include "base/log.h"

/* The extra seconds that workers get to reconnect to a broker, after the front has done so. */
static const double RECONNECTION_GRACE = 0.5;

/* A front that has restarted may not have recovered the job yet. */
static bool is_unknown_but_live(const ph_farm_front *front, const char *id)
{
    return !ph_find_job(front, id) && front->events.is_live(front->events.user, id);
}

void ph_on_heartbeat(void *context, const natsMsg *message)
{
    ph_farm_front *front = context;
    json_t *heartbeat;
    ph_error ignored;
    if (ph_decode_heartbeat(&heartbeat, ph_message_text(message), &ignored) == PH_OK) {
        ph_threads_lock(&front->threads);
        ph_roster_record(&front->workers, heartbeat, ph_monotonic_seconds());
        ph_threads_unlock(&front->threads);
    }
}

/* Several tasks may report the same loss. It counts once, until the input has been sent again. */
static void record_loss(const ph_farm_front *front, ph_front_job *job, ph_error cause)
{
    if (!job->is_in_nats || job->is_input_lost)
        return;
    job->is_input_lost = true;
    ph_error_prefix(&cause,
                    "the input was sent %u times, and never arrived whole: ", ++job->losses);
    if (job->losses > front->settings->tries)
        ph_schedule_failure(job, PH_IO_ERROR, &cause);
}

static ph_answer answer_note(ph_farm_front *front, ph_front_job *job, ph_front_task *task,
                             const ph_note *note)
{
    if (note->kind == PH_NOTE_LOST)
        record_loss(front, job, note->cause);
    else if (note->kind != PH_NOTE_CLAIM)
        ph_tries_record(&task->tries, note);
    const ph_survey survey = ph_survey_task(front, job, task);
    const ph_known_worker *worker = ph_roster_find(front->workers, note->worker);
    const bool may_go = note->kind == PH_NOTE_BLAME
                            ? front->knows_workers
                            : note->kind == PH_NOTE_CLAIM && job->is_in_nats;
    if (!may_go)
        return PH_ANSWER_WAIT;
    if (note->kind == PH_NOTE_CLAIM && worker && worker->suspicion && survey.standing[PH_ABLE] > 0)
        return PH_ANSWER_PAUSE;
    const ph_answer answer = ph_tries_answer(&task->tries, note, &survey, front->settings->tries);
    if (note->kind != PH_NOTE_CLAIM || answer > PH_ANSWER_ALONE || !ph_has_proved_start(job, task))
        return answer;
    if (!front->knows_workers) /* One of them may have the rest already. */
        return PH_ANSWER_WAIT;
    ph_split_off_proved_start(job, task);
    return PH_ANSWER_DROP;
}

static void handle_note(ph_farm_front *front, const ph_address *address, const ph_note *note,
                        const char *reply)
{
    ph_threads_lock(&front->threads);
    ph_front_job *job = ph_find_job(front, address->job);
    ph_front_task *task = ph_find_named_task(job, address->partition);
    const ph_answer answer = task ? answer_note(front, job, task, note)
                             : is_unknown_but_live(front, address->job) ? PH_ANSWER_WAIT
                                                                        : PH_ANSWER_DROP;
    const bool is_taken = task && note->kind == PH_NOTE_CLAIM && answer <= PH_ANSWER_ALONE;
    const bool is_starting = is_taken && !job->has_started;
    if (is_taken)
        job->is_held = job->has_started = true;
    ph_threads_unlock_and_notify(&front->threads);
    ph_broker_send(&front->broker, reply, ph_encode_answer(answer));
    if (is_starting)
        front->events.started(front->events.user, address->job);
}

void ph_on_note(void *context, const natsMsg *message)
{
    ph_address address;
    ph_note note;
    ph_error ignored;
    if (natsMsg_GetReply(message) && ph_read_address(&address, natsMsg_GetSubject(message)) &&
        ph_decode_note(&note, ph_message_text(message), &ignored) == PH_OK)
        handle_note(context, &address, &note, natsMsg_GetReply(message));
}

static void direct_task(ph_farm_front *front, const char *name, bool is_waiting)
{
    ph_address address;
    if (!ph_read_address(&address, name) || strcmp(address.front, front->name) != 0)
        return;
    ph_front_job *job = ph_find_job(front, address.job);
    const ph_front_task *task = ph_find_named_task(job, address.partition);
    const bool is_leaving = front->threads.is_stopping && !front->is_durable;
    if (task ? is_waiting && ph_survey_task(front, job, task).idle > 0
             : is_leaving || !is_unknown_but_live(front, address.job))
        ph_broker_send(&front->broker, ph_task_subject(front->broker.farm, "stop", &address).text,
                       ph_encode_answer(task ? PH_ANSWER_WAIT : PH_ANSWER_DROP));
}

void ph_direct_workers(ph_farm_front *front)
{
    front->has_tasks_to_stop = false;
    for (const ph_known_worker *worker = front->workers; worker; worker = worker->next) {
        json_t *tasks = worker->is_silent ? NULL : json_object_get(worker->heartbeat, "tasks");
        for (void *at = json_object_iter(tasks); at; at = json_object_iter_next(tasks, at))
            direct_task(front, json_object_iter_key(at), json_is_true(json_object_iter_value(at)));
    }
}

/* Sick and absent workers may recover, so a job waits for them. */
static void check_lacking(const ph_farm_front *front, ph_front_job *job, const ph_survey *survey,
                          double now)
{
    unsigned others = 0;
    for (ph_standing standing = 0; standing < PH_LACKING; standing++)
        others += survey->standing[standing];
    if (others > 0 || !survey->refusal || job->lacking_since == 0)
        job->lacking_since = others == 0 && survey->refusal ? now : 0;
    if (job->lacking_since == 0 ||
        now - job->lacking_since < front->settings->tries * front->settings->ack_wait)
        return;
    const char *cause = "";
    int blames_key = false;
    json_unpack((json_t *)survey->refusal, "{ss sb}", "cause", &cause, "blames_key", &blames_key);
    ph_error error;
    ph_error_set(&error, "no worker can prove this job: %s", cause);
    ph_schedule_failure(job, blames_key ? PH_BAD_KEY : PH_IO_ERROR, &error);
}

/* Returns whether one of the job's tasks is waiting for a worker. */
static bool review_job(const ph_farm_front *front, ph_front_job *job, double now)
{
    ph_survey survey = {0};
    job->is_held = job->is_waiting = false;
    for (const ph_front_task *task = job->tasks; task < job->tasks + job->task_count; task++) {
        if (task->missing == 0)
            continue;
        survey = ph_survey_task(front, job, task);
        job->is_waiting |= survey.holders == 0;
        job->is_held |= survey.holders > 0;
        ph_error cause;
        const ph_status status =
            ph_tries_check(&task->tries, &survey, front->settings->tries, &cause);
        if (status != PH_OK)
            ph_schedule_failure(job, status, &cause);
    }
    job->is_unserved = survey.live > 0 && survey.standing[PH_ABLE] == 0;
    job->needs_new_key |=
        job->is_unserved && !job->is_held && survey.refusal && !survey.standing[PH_PAUSED];
    check_lacking(front, job, &survey, now);
    return job->is_waiting;
}

/* The highest priority comes first, so that a new worker starts with that. */
static void review_jobs(ph_farm_front *front, double now)
{
    json_t *announced = json_object();
    for (unsigned priority = PH_PRIORITY_COUNT; priority-- > 0;) {
        for (ph_front_job *job = front->jobs; job; job = job->next) {
            if (job->item.priority != priority || job->has_ended || !review_job(front, job, now) ||
                !job->was_published || json_object_get(announced, job->queue))
                continue;
            json_object_set_new(announced, job->queue, json_true());
            ph_announce(front, job, job->is_unserved);
        }
    }
    json_decref(announced);
}

static void log_change(ph_known_worker *worker, double now)
{
    json_t *about = ph_describe_worker(worker, now);
    const char *name, *state, *problem = json_string_value(json_object_get(about, "problem"));
    if (json_unpack(about, "{ss ss}", "name", &name, "state", &state) == 0 &&
        strcmp(state, worker->logged_state) != 0) {
        ph_log_at(problem || worker->is_silent ? PH_LOG_WARNING : PH_LOG_INFO,
                  "worker %s is %s%s%s", name, state, problem ? ": " : "", problem ? problem : "");
        ph_copy_token(worker->logged_state, state);
    }
    json_decref(about);
}

/* A missing heartbeat counts only if a round trip to the broker shows that this front would have
 * received it, and none is waiting to be read. */
void *ph_run_monitor(void *context)
{
    ph_farm_front *front = context;
    const double interval = ph_heartbeat_interval(front->settings->ack_wait);
    double connected_since = 0;
    unsigned connections = 0;
    while (!front->threads.is_stopping) {
        const double now = ph_monotonic_seconds();
        const unsigned earlier = connections;
        const bool is_connected = ph_broker_round_trip(&front->broker, 2 * interval);
        int unread = 0;
        if (is_connected)
            natsSubscription_GetPending(front->broker.subscribers[0].subscription, &unread, NULL);
        connections = front->broker.connections;
        if (!is_connected || connections != earlier)
            connected_since = ph_monotonic_seconds() + RECONNECTION_GRACE;
        ph_threads_lock(&front->threads);
        ph_roster_update(&front->workers, unread > 0 ? now : connected_since, now);
        front->knows_workers = now > connected_since + interval;
        for (ph_known_worker *worker = front->workers; worker; worker = worker->next)
            log_change(worker, now);
        review_jobs(front, now);
        ph_direct_workers(front);
        for (ph_front_job *job = front->jobs; job && front->knows_workers; job = job->next)
            ph_split_for_idle_workers(front, job);
        while (!front->threads.is_stopping && ph_monotonic_seconds() < now + interval) {
            ph_threads_wait(&front->threads, now + interval - ph_monotonic_seconds());
            if (front->has_tasks_to_stop)
                ph_direct_workers(front);
        }
        ph_threads_unlock(&front->threads);
    }
    return NULL;
}
