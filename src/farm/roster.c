#include "farm/roster.h"

#include "base/names.h"

#include <stdlib.h>

static const char *text_of(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static bool is_stopping(const ph_known_worker *worker)
{
    return json_is_true(json_object_get(worker->heartbeat, "stopping"));
}

ph_known_worker *ph_roster_find(ph_known_worker *roster, const char *id)
{
    while (roster && strcmp(text_of(roster->heartbeat, "id"), id) != 0)
        roster = roster->next;
    return roster;
}

void ph_roster_record(ph_known_worker **roster, json_t *heartbeat, double now)
{
    ph_known_worker *worker = ph_roster_find(*roster, text_of(heartbeat, "id"));
    if (!worker && (worker = calloc(1, sizeof *worker))) {
        worker->next = *roster;
        *roster = worker;
    }
    json_decref(worker ? worker->heartbeat : heartbeat);
    if (!worker)
        return;
    worker->heartbeat = heartbeat;
    worker->heard_at = now;
    worker->is_silent = worker->is_forgotten = false;
}

void ph_roster_suspect(ph_known_worker *roster, const char *id, const char *suspicion, double now)
{
    ph_known_worker *worker = ph_roster_find(roster, id);
    if (worker) {
        worker->suspicion = suspicion;
        worker->suspected_at = now;
    }
}

void ph_roster_update(ph_known_worker **roster, double since, double now)
{
    for (ph_known_worker *worker; (worker = *roster);) {
        const double ack_wait = json_number_value(json_object_get(worker->heartbeat, "ack_wait"));
        if (now - worker->suspected_at > PH_REMEMBERED_ACK_WAITS * ack_wait)
            worker->suspicion = NULL;
        worker->is_silent |= now - fmax(worker->heard_at, since) > ack_wait;
        worker->is_long_gone = now - worker->heard_at > PH_RESTARTING_ACK_WAITS * ack_wait;
        worker->is_forgotten =
            worker->is_silent && now - worker->heard_at > PH_REMEMBERED_ACK_WAITS * ack_wait;
        if (worker->is_forgotten && !worker->is_counted) {
            *roster = worker->next;
            worker->next = NULL;
            ph_roster_free(worker);
        } else {
            worker->is_counted = false;
            roster = &worker->next;
        }
    }
}

static ph_standing standing_in(const json_t *refusal)
{
    const char *name = text_of(refusal, "standing");
    const size_t index = name ? ph_find_name(PH_STANDING_NAMES, PH_STANDING_COUNT, name) : PH_ABLE;
    return index < PH_STANDING_COUNT ? (ph_standing)index : PH_SICK;
}

/* The worst that applies. */
static ph_standing standing_of(const ph_known_worker *worker, const json_t *refusal)
{
    const ph_standing overall = text_of(worker->heartbeat, "problem") || worker->suspicion ? PH_SICK
                                : worker->is_silent || is_stopping(worker) ? PH_ABSENT
                                                                           : PH_ABLE;
    return standing_in(refusal) > overall ? standing_in(refusal) : overall;
}

ph_survey ph_roster_survey(ph_known_worker *roster, const char *queue, const char *task,
                           const json_t *tried)
{
    ph_survey survey = {0};
    for (ph_known_worker *worker = roster; worker; worker = worker->next) {
        const json_t *tasks = json_object_get(worker->heartbeat, "tasks");
        if (json_object_get(tasks, task)) {
            worker->is_counted = true;
            survey.holders += !worker->is_silent;
            survey.crashed_alone += worker->is_silent && json_object_size(tasks) == 1;
            survey.crashed_with_others += worker->is_silent && json_object_size(tasks) > 1;
        }
        if (worker->is_forgotten)
            continue;
        const json_t *refusal =
            json_object_get(json_object_get(worker->heartbeat, "refusals"), queue);
        const ph_standing standing = standing_of(worker, refusal);
        const bool is_untried = !json_object_get(tried, text_of(worker->heartbeat, "id"));
        survey.standing[standing]++;
        survey.untried[standing] += is_untried;
        survey.restarting += standing == PH_ABSENT && is_untried && !worker->is_long_gone;
        survey.idle += standing == PH_ABLE && is_untried && json_object_size(tasks) == 0;
        survey.live += !worker->is_silent;
        if (standing == PH_LACKING && !worker->is_silent)
            survey.refusal = refusal;
    }
    return survey;
}

void ph_roster_free(ph_known_worker *roster)
{
    for (ph_known_worker *next; roster; roster = next) {
        next = roster->next;
        json_decref(roster->heartbeat);
        free(roster);
    }
}

ph_status ph_roster_check(const ph_known_worker *roster, ph_error *error)
{
    bool has_any = false;
    for (const ph_known_worker *worker = roster; worker; worker = worker->next) {
        const bool is_present = !worker->is_silent && !is_stopping(worker);
        has_any |= is_present;
        if (is_present && !text_of(worker->heartbeat, "problem") &&
            !json_is_false(json_object_get(worker->heartbeat, "has_sound_key")))
            return PH_OK;
    }
    return ph_fail(error, PH_IO_ERROR, "%s",
                   has_any ? "every worker is sick, or has no sound key" : "there are no workers");
}

/* Lacking a key is no problem, because workers may be set up for different circuits. */
static const char *find_problem(const ph_known_worker *worker)
{
    const char *problem = text_of(worker->heartbeat, "problem");
    json_t *refusals = json_object_get(worker->heartbeat, "refusals");
    problem = problem ? problem : worker->suspicion;
    for (void *at = json_object_iter(refusals); at && !problem;
         at = json_object_iter_next(refusals, at)) {
        if (standing_in(json_object_iter_value(at)) != PH_LACKING)
            problem = text_of(json_object_iter_value(at), "cause");
    }
    return problem;
}

json_t *ph_describe_worker(const ph_known_worker *worker, double now)
{
    const json_t *heartbeat = worker->heartbeat;
    const char *problem = find_problem(worker);
    const char *state = is_stopping(worker) ? "stopped"
                        : worker->is_silent ? "silent"
                        : problem           ? "sick"
                                            : "healthy";
    return json_pack("{ss ss ss ss? si sf}", "name", text_of(heartbeat, "name"), "version",
                     text_of(heartbeat, "release"), "state", state, "problem", problem, "tasks",
                     (int)json_object_size(json_object_get(heartbeat, "tasks")), "silent_seconds",
                     now - worker->heard_at);
}

json_t *ph_roster_list(const ph_known_worker *roster, double now)
{
    json_t *list = json_array();
    for (; roster; roster = roster->next)
        list = ph_json_append(list, ph_describe_worker(roster, now));
    return list;
}
