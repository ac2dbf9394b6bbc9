#include "farm/tries.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* JetStream redelivers a task one ack_wait after its last heartbeat, by its own clock. The new
 * worker's claim must find the old attempt timed out, so claims use a slightly shorter timeout. */
static const double TIMEOUT_FRACTION_FOR_CLAIMS = 0.75;

typedef struct {
    unsigned alive;
    unsigned crashed_alone;
    unsigned crashed_with_others;
} attempt_counts;

static attempt_counts count_attempts(const ph_tries *tries, const ph_tries_rules *rules,
                                     double timeout)
{
    attempt_counts counts = {0};
    for (size_t i = 0; i < tries->attempt_count; i++) {
        const ph_attempt *attempt = &tries->attempts[i];
        if (rules->now - fmax(attempt->last_heartbeat_at, rules->connected_since) <= timeout)
            counts.alive++;
        else if (attempt->is_alone)
            counts.crashed_alone++;
        else
            counts.crashed_with_others++;
    }
    return counts;
}

/* If a worker crashes while running several tasks, we cannot tell which caused it. Such crashes
 * count once in total, and never fail a job on their own. */
static bool has_crashed_too_often(attempt_counts counts, const ph_tries_rules *rules)
{
    return counts.crashed_alone > 0 &&
           counts.crashed_alone + (counts.crashed_with_others > 0) >= rules->tries;
}

static ph_attempt *find_attempt(ph_tries *tries, const char *name)
{
    for (size_t i = 0; i < tries->attempt_count; i++) {
        if (strcmp(tries->attempts[i].name, name) == 0)
            return &tries->attempts[i];
    }
    return NULL;
}

static bool record_heartbeat(ph_tries *tries, const ph_note *note, double now)
{
    ph_attempt *attempt = find_attempt(tries, note->attempt);
    if (!attempt) {
        ph_attempt *more = reallocarray(tries->attempts, tries->attempt_count + 1, sizeof *more);
        if (!more)
            return false;
        tries->attempts = more;
        attempt = &more[tries->attempt_count++];
        memcpy(attempt->name, note->attempt, sizeof attempt->name);
    }
    attempt->last_heartbeat_at = now;
    attempt->is_alone = note->is_alone;
    tries->is_declined = false;
    return true;
}

static void remove_attempt(ph_tries *tries, const ph_note *note)
{
    ph_attempt *attempt = find_attempt(tries, note->attempt);
    if (attempt)
        *attempt = tries->attempts[--tries->attempt_count];
}

static void remember_cause(ph_tries *tries, const ph_note *note)
{
    if (!tries->cause)
        tries->cause = malloc(sizeof *tries->cause);
    if (tries->cause)
        *tries->cause = note->cause;
    tries->blames_key = note->blames_key;
}

static ph_answer answer_claim(ph_tries *tries, const ph_note *note, const ph_tries_rules *rules)
{
    attempt_counts counts =
        count_attempts(tries, rules, TIMEOUT_FRACTION_FOR_CLAIMS * rules->ack_wait);
    tries->is_declined = false;
    if (counts.alive > 0 || has_crashed_too_often(counts, rules) || tries->faults >= rules->tries ||
        !record_heartbeat(tries, note, rules->now))
        return PH_ANSWER_WAIT;
    return counts.crashed_alone + counts.crashed_with_others > 0 ? PH_ANSWER_ALONE : PH_ANSWER_GO;
}

static void record_decline(ph_tries *tries, const ph_tries_rules *rules)
{
    if (!tries->is_declined || tries->first_declined_at < rules->connected_since)
        tries->first_declined_at = rules->now;
    tries->last_declined_at = rules->now;
    tries->is_declined = true;
}

ph_answer ph_tries_record(ph_tries *tries, const ph_note *note, const ph_tries_rules *rules)
{
    switch (note->kind) {
    case PH_NOTE_CLAIM:
        return answer_claim(tries, note, rules);
    case PH_NOTE_HOLD:
        record_heartbeat(tries, note, rules->now);
        return PH_ANSWER_GO;
    case PH_NOTE_FAULT:
        tries->faults++;
        remember_cause(tries, note);
        break;
    case PH_NOTE_DECLINE:
        record_decline(tries, rules);
        remember_cause(tries, note);
        break;
    case PH_NOTE_ABLE:
        tries->is_declined = false;
        break;
    default:
        break;
    }
    remove_attempt(tries, note);
    return PH_ANSWER_WAIT;
}

ph_status ph_tries_check(const ph_tries *tries, const ph_tries_rules *rules, ph_error *error)
{
    const attempt_counts counts = count_attempts(tries, rules, rules->ack_wait);
    const char *cause = tries->cause ? tries->cause->message : "out of memory";
    const ph_status status = tries->blames_key ? PH_BAD_KEY : PH_IO_ERROR;
    const unsigned crashes = counts.crashed_alone + counts.crashed_with_others;
    if (counts.alive > 0)
        return PH_OK;
    if (has_crashed_too_often(counts, rules))
        return ph_fail(error, PH_IO_ERROR, "%u worker%s died while proving this job", crashes,
                       PH_PLURAL(crashes));
    if (tries->faults >= rules->tries)
        return ph_fail(error, status, "gave up after %u %s: %s", tries->faults,
                       tries->faults == 1 ? "try" : "tries", cause);
    if (tries->is_declined &&
        tries->last_declined_at - tries->first_declined_at >= rules->tries * rules->ack_wait)
        return ph_fail(error, status, "no worker can prove this job: %s", cause);
    return PH_OK;
}

void ph_tries_free(ph_tries *tries)
{
    free(tries->attempts);
    free(tries->cause);
    *tries = (ph_tries){0};
}
