/* What a front knows of the attempts at one partition, and what it makes of them.
 *
 * JetStream counts deliveries, but cannot tell a death from a restart of its own, a graceful stop
 * or a worker without the key, and it notices nothing while no worker pulls. So the front judges by
 * the workers' notes. These functions read no clock and do no input or output. */
#ifndef PH_FARM_TRIES_H
#define PH_FARM_TRIES_H

#include "farm/message.h"

typedef struct {
    unsigned tries;
    double ack_wait;
    double now;
    double hearing_since; /* Silence before this may have been the broker's, or the front's. */
} ph_tries_rules;

typedef struct {
    char name[PH_TOKEN_SIZE];
    double heard_at;
    bool is_alone;
} ph_attempt;

/* Start from zero. */
typedef struct {
    ph_attempt *attempts; /* Those not let go. The silent ones died. */
    size_t attempt_count;
    unsigned faults;
    bool is_declined; /* And since then, no worker has said that it could prove it. */
    double first_declined_at;
    double last_declined_at;
    ph_error *cause; /* The latest that a worker gave. */
} ph_tries;

/* Records a note, and answers it. */
ph_answer ph_tries_hear(ph_tries *tries, const ph_note *note, const ph_tries_rules *rules);

/* Whether the job should now fail, and if so why. */
bool ph_tries_are_spent(ph_error *why, const ph_tries *tries, const ph_tries_rules *rules);

void ph_tries_free(ph_tries *tries);

#endif
