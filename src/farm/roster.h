/* The workers, as a front knows them from their heartbeats. These functions read no clock and do no
 * I/O. */
#ifndef PH_FARM_ROSTER_H
#define PH_FARM_ROSTER_H

#include "farm/message.h"

/* For how many ack-waits a front expects a silent worker back, or avoids one that gave a wrong
 * answer. For the first few of those, the worker may merely be restarting. */
enum { PH_REMEMBERED_ACK_WAITS = 40, PH_RESTARTING_ACK_WAITS = 4 };

typedef struct ph_known_worker {
    struct ph_known_worker *next;
    json_t *heartbeat; /* The latest. */
    double heard_at;
    const char *suspicion; /* A constant text that says why the front avoids it, or null. */
    double suspected_at;
    bool is_silent;
    bool is_long_gone;
    bool is_forgotten; /* It is kept only while a survey counts its crash. */
    bool is_counted;
    char logged_state[PH_TOKEN_SIZE];
} ph_known_worker;

/* What the workers mean for one task. */
typedef struct {
    unsigned standing[PH_STANDING_COUNT];
    unsigned untried[PH_STANDING_COUNT]; /* Of those, the ones that have not failed at the task. */
    unsigned restarting;                 /* Absent and untried, but not for long. */
    unsigned idle;                       /* Able, untried, and with no task. */
    unsigned live;
    unsigned holders; /* Live workers that have the task. */
    unsigned crashed_alone;
    unsigned crashed_with_others;
    const json_t *refusal; /* Of a live worker that is lacking, or null. The roster owns it. */
} ph_survey;

/* Takes over the heartbeat. */
void ph_roster_record(ph_known_worker **roster, json_t *heartbeat, double now);
ph_known_worker *ph_roster_find(ph_known_worker *roster, const char *id);
/* Sets or, with null, clears the worker's suspicion. It does nothing for an unknown worker. */
void ph_roster_suspect(ph_known_worker *roster, const char *id, const char *suspicion, double now);
/* Marks the workers that have gone silent. The front has received every heartbeat that was sent
 * from `since` until `now`. */
void ph_roster_update(ph_known_worker **roster, double since, double now);
/* `tried` is null, or has a member for the id of each worker that has failed at the task. */
ph_survey ph_roster_survey(ph_known_worker *roster, const char *queue, const char *task,
                           const json_t *tried);
void ph_roster_free(ph_known_worker *roster);

/* As a runner's `check_workers` and `list_workers`. */
ph_status ph_roster_check(const ph_known_worker *roster, ph_error *error);
json_t *ph_roster_list(const ph_known_worker *roster, double now);
/* One item of that list. */
json_t *ph_describe_worker(const ph_known_worker *worker, double now);

#endif
