#include "farm/tries.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* JetStream redelivers after one ack_wait of silence, by a clock of its own. So that a claim which
 * follows a death is not put off, a little less than that counts as silent when one comes. */
static const double SILENCE_FOR_A_CLAIM = 0.75;

typedef struct {
    unsigned alive;
    unsigned died_alone;
    unsigned died_in_company;
} census;

static census take_census(const ph_tries *tries, const ph_tries_rules *rules, double silence)
{
    census counts = {0};
    for (size_t i = 0; i < tries->attempt_count; i++) {
        const ph_attempt *attempt = &tries->attempts[i];
        if (rules->now - fmax(attempt->heard_at, rules->hearing_since) <= silence)
            counts.alive++;
        else if (attempt->is_alone)
            counts.died_alone++;
        else
            counts.died_in_company++;
    }
    return counts;
}

/* A death in company may be another job's doing. All such count as one, and convict nobody. */
static bool is_convicted(census counts, const ph_tries_rules *rules)
{
    return counts.died_alone > 0 &&
           counts.died_alone + (counts.died_in_company > 0) >= rules->tries;
}

static ph_attempt *find_attempt(ph_tries *tries, const char *name)
{
    for (size_t i = 0; i < tries->attempt_count; i++) {
        if (strcmp(tries->attempts[i].name, name) == 0)
            return &tries->attempts[i];
    }
    return NULL;
}

static bool hold(ph_tries *tries, const ph_note *note, double now)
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
    attempt->heard_at = now;
    attempt->is_alone = note->is_alone;
    tries->is_declined = false;
    return true;
}

static void let_go(ph_tries *tries, const ph_note *note)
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
}

static ph_answer answer_claim(ph_tries *tries, const ph_note *note, const ph_tries_rules *rules)
{
    census counts = take_census(tries, rules, SILENCE_FOR_A_CLAIM * rules->ack_wait);
    tries->is_declined = false;
    if (counts.alive > 0 || is_convicted(counts, rules) || tries->faults >= rules->tries ||
        !hold(tries, note, rules->now))
        return PH_ANSWER_WAIT;
    return counts.died_alone + counts.died_in_company > 0 ? PH_ANSWER_ALONE : PH_ANSWER_GO;
}

static void record_decline(ph_tries *tries, const ph_tries_rules *rules)
{
    if (!tries->is_declined || tries->first_declined_at < rules->hearing_since)
        tries->first_declined_at = rules->now;
    tries->last_declined_at = rules->now;
    tries->is_declined = true;
}

ph_answer ph_tries_hear(ph_tries *tries, const ph_note *note, const ph_tries_rules *rules)
{
    switch (note->kind) {
    case PH_NOTE_CLAIM:
        return answer_claim(tries, note, rules);
    case PH_NOTE_HOLD:
        hold(tries, note, rules->now);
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
    let_go(tries, note);
    return PH_ANSWER_WAIT;
}

bool ph_tries_are_spent(ph_error *why, const ph_tries *tries, const ph_tries_rules *rules)
{
    census counts = take_census(tries, rules, rules->ack_wait);
    const char *cause = tries->cause ? tries->cause->message : "out of memory";
    unsigned deaths = counts.died_alone + counts.died_in_company;
    if (counts.alive > 0)
        return false;
    if (is_convicted(counts, rules))
        ph_error_set(why, "%u worker%s died while proving this job", deaths, PH_PLURAL(deaths));
    else if (tries->faults >= rules->tries)
        ph_error_set(why, "gave up after %u %s: %s", tries->faults,
                     tries->faults == 1 ? "try" : "tries", cause);
    else if (tries->is_declined &&
             tries->last_declined_at - tries->first_declined_at >= rules->tries * rules->ack_wait)
        ph_error_set(why, "no worker can prove this job: %s", cause);
    else
        return false;
    return true;
}

void ph_tries_free(ph_tries *tries)
{
    free(tries->attempts);
    free(tries->cause);
    *tries = (ph_tries){0};
}
