/* A front's record of the attempts at one task, and the rules for when the task has failed.
 *
 * JetStream counts deliveries, but that count cannot tell a worker's crash from a restart of the
 * broker, a graceful stop or a worker without the key. It also stands still while no worker pulls.
 * So the front counts from the workers' notes. These functions read no clock and do no I/O. */
#ifndef PH_FARM_TRIES_H
#define PH_FARM_TRIES_H

#include "farm/message.h"

typedef struct {
    unsigned tries;
    double ack_wait;
    double now;
    /* Before this time the front could not receive heartbeats, so their absence means nothing. */
    double connected_since;
} ph_tries_rules;

typedef struct {
    char name[PH_TOKEN_SIZE];
    double last_heartbeat_at;
    bool is_alone;
} ph_attempt;

/* All zero at the start. */
typedef struct {
    /* An attempt stays here until its worker releases the task. If its heartbeats stop first, it
     * counts as a crash. */
    ph_attempt *attempts;
    size_t attempt_count;
    unsigned faults;
    bool
        is_declined; /* A worker has declined it, and none has said since that it could prove it. */
    double first_declined_at;
    double last_declined_at;
    /* These two come from the latest note of a fault or a decline. */
    ph_error *cause;
    bool blames_key;
} ph_tries;

/* Records a note, and returns the answer to it. */
ph_answer ph_tries_record(ph_tries *tries, const ph_note *note, const ph_tries_rules *rules);

/* Fails if the job should now fail, with a status that says whose fault that is. */
ph_status ph_tries_check(const ph_tries *tries, const ph_tries_rules *rules, ph_error *error);

void ph_tries_free(ph_tries *tries);

#endif
