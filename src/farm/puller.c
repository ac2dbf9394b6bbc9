/* When to pull, and from which priority.
 *
 * A pull takes one partition and never waits. An idle worker listens for the bell that fronts ring,
 * so a new job waits for no poll. Polling is for redeliveries, which ring no bell. */
#include "farm/worker.h"

#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_OVERTAKINGS = 8, /* Before a lower priority gets the first look. */
    MOST_UNREPORTED = 8,
};

/* Seconds. */
static const double SHORTEST_PAUSE = 0.005;
static const double EAGER_PAUSE = 0.02;
static const double LONGEST_BUSY_PAUSE = 0.1;
static const double LONGEST_IDLE_PAUSE = 1;
static const double SPARE_WAIT = 0.25;
static const double WAIT_FOR_IDLE_WORKERS = 0.5;

typedef enum { FULL, BUSY, IDLE } workload;

typedef struct {
    ph_worker *worker;
    natsSubscription *bell; /* Null unless the worker is idle. */
    unsigned overtaken[PH_PRIORITY_COUNT];
    double spare_check_at;
    double pause; /* It grows while the queue stays empty. */
} puller;

static workload find_workload(ph_worker *worker)
{
    unsigned running = 0, unreported = 0;
    ph_crew_lock(&worker->crew);
    bool is_reserved = ph_monotonic_seconds() < worker->rests_until;
    for (const ph_farm_task *task = worker->tasks; task; task = task->next) {
        running += !task->has_finished;
        unreported += task->has_finished;
        is_reserved |= task->has_finished ? task->status == PH_DEVICE_ERROR : task->must_stay_alone;
    }
    ph_crew_unlock(&worker->crew);
    if (is_reserved || unreported >= MOST_UNREPORTED || !ph_engine_has_room(worker->host->engine))
        return FULL;
    return running > 0 ? BUSY : IDLE;
}

static bool pull_at(ph_delivery *delivery, puller *p, unsigned priority)
{
    p->overtaken[priority] = 0;
    if (p->worker->is_draining || !ph_pull_work(delivery, &p->worker->link, priority))
        return false;
    for (unsigned lower = 0; lower < priority; lower++)
        p->overtaken[lower]++;
    return true;
}

static bool pull(ph_delivery *delivery, puller *p)
{
    for (unsigned priority = 0; priority < PH_PRIORITY_COUNT; priority++) {
        if (p->overtaken[priority] >= MOST_OVERTAKINGS && pull_at(delivery, p, priority))
            return true;
    }
    for (unsigned priority = PH_PRIORITY_COUNT; priority-- > 0;) {
        if (pull_at(delivery, p, priority))
            return true;
    }
    return false;
}

/* Only idle workers listen to the bell, so with none the broker itself answers, at once. */
static bool is_another_idle(const ph_link *link)
{
    natsMsg *reply = ph_link_ask(link, ph_bell_subject(link).text, "", WAIT_FOR_IDLE_WORKERS);
    ph_answer answer;
    ph_error ignored;
    bool is_idle = reply && ph_decode_answer(&answer, ph_message_text(reply), &ignored) == PH_OK &&
                   answer == PH_ANSWER_WAIT;
    natsMsg_Destroy(reply);
    return is_idle;
}

/* With the lock held: the task taken ahead of need, if it has been waiting for a while. A repeat is
 * kept, or it could go back and forth with an idle worker that lacks its key. */
static ph_farm_task *find_spare(const puller *p)
{
    const ph_worker *worker = p->worker;
    ph_farm_task *newest = worker->tasks;
    bool is_spare = ph_count_running(worker) > 1 && !newest->has_finished &&
                    !newest->has_had_turn && !newest->delivery.is_repeat &&
                    ph_monotonic_seconds() - newest->received_at >= SPARE_WAIT;
    return is_spare ? newest : NULL;
}

/* Another worker may have become idle since we looked ahead. A batch shows no phases, so there we
 * cannot tell what is only waiting. */
static void share_spare_work(puller *p)
{
    ph_worker *worker = p->worker;
    if (worker->host->settings->batch_size > 1 || ph_monotonic_seconds() < p->spare_check_at)
        return;
    p->spare_check_at = ph_monotonic_seconds() + SPARE_WAIT;
    ph_crew_lock(&worker->crew);
    bool has_spare = find_spare(p) != NULL;
    ph_crew_unlock(&worker->crew);
    if (!has_spare || !is_another_idle(&worker->link))
        return;
    ph_crew_lock(&worker->crew);
    ph_farm_task *spare = find_spare(p);
    if (spare)
        spare->is_abandoned = true;
    ph_crew_unlock(&worker->crew);
    ph_cancel_abandoned(worker);
}

/* A worker that declines what is in the queue is no reason for another to hold back. */
static void answer_busy_worker(ph_worker *worker, const char *reply)
{
    ph_crew_lock(&worker->crew);
    bool is_picky = ph_monotonic_seconds() < worker->picky_until;
    ph_crew_unlock(&worker->crew);
    char *text = ph_encode_answer(is_picky ? PH_ANSWER_GO : PH_ANSWER_WAIT);
    ph_link_send(&worker->link, reply, text);
    free(text);
}

static void listen_if(puller *p, bool is_idle)
{
    const ph_link *link = &p->worker->link;
    ph_error ignored;
    if (is_idle && !p->bell) {
        ph_link_subscribe(&p->bell, link, ph_bell_subject(link).text, &ignored);
    } else if (!is_idle) {
        natsSubscription_Destroy(p->bell);
        p->bell = NULL;
    }
}

static bool is_eager(ph_worker *worker)
{
    ph_crew_lock(&worker->crew);
    bool is_still = ph_monotonic_seconds() < worker->eager_until;
    ph_crew_unlock(&worker->crew);
    return is_still;
}

/* Says whether the bell rang. */
static bool wait_for_bell(puller *p, double seconds)
{
    double until = ph_monotonic_seconds() + seconds;
    while (!p->worker->is_draining && ph_monotonic_seconds() < until) {
        bool is_last = is_eager(p->worker);
        double slice = is_last ? EAGER_PAUSE : PH_LISTENING_SLICE;
        natsMsg *message = ph_next_message(p->bell, fmin(slice, until - ph_monotonic_seconds()));
        bool has_rung = message && !natsMsg_GetReply(message);
        if (message && !has_rung)
            answer_busy_worker(p->worker, natsMsg_GetReply(message));
        natsMsg_Destroy(message);
        if (has_rung || is_last)
            return has_rung;
    }
    return false;
}

/* The engine does not say when it gains room, so a full worker looks often. That costs no traffic.
 */
static void wait_for_change(ph_worker *worker, workload load, double seconds)
{
    ph_crew_lock(&worker->crew);
    bool has_become_idle = load == BUSY && ph_count_running(worker) == 0;
    if (!has_become_idle)
        ph_crew_wait(&worker->crew, seconds);
    ph_crew_unlock(&worker->crew);
}

static void rest(puller *p, workload load)
{
    double pause = p->pause;
    p->pause = fmin(4 * pause, LONGEST_IDLE_PAUSE);
    if (load == FULL) {
        p->pause = SHORTEST_PAUSE;
        wait_for_change(p->worker, load, SHORTEST_PAUSE);
    } else if (!p->bell) {
        wait_for_change(p->worker, load, fmin(pause, LONGEST_BUSY_PAUSE));
    } else if (wait_for_bell(p,
                             fmin(pause, ph_pulse_interval(p->worker->link.settings->ack_wait)))) {
        /* The bell can outrun its message, so a fruitless pull is soon followed by another. */
        p->pause = SHORTEST_PAUSE;
    }
}

void *ph_run_puller(void *context)
{
    ph_worker *worker = context;
    puller p = {.worker = worker, .pause = SHORTEST_PAUSE};
    while (!worker->is_draining) {
        workload load = find_workload(worker);
        listen_if(&p, load == IDLE);
        bool may_pull = load == IDLE || (load == BUSY && !is_another_idle(&worker->link));
        ph_delivery delivery;
        if (may_pull && pull(&delivery, &p)) {
            listen_if(&p, false);
            ph_take_on(worker, delivery);
            p.pause = SHORTEST_PAUSE;
        } else {
            share_spare_work(&p);
            rest(&p, load);
        }
    }
    listen_if(&p, false);
    ph_crew_lock(&worker->crew);
    worker->is_pulling = false;
    ph_crew_announce(&worker->crew);
    return NULL;
}
