/* A front's record of the failures at one task, and the rules for when its job fails.
 *
 * JetStream counts deliveries, but that count cannot tell a worker's crash from a restart of the
 * broker, or a bad job from a sick worker. These functions read no clock and do no I/O. */
#ifndef PH_FARM_TRIES_H
#define PH_FARM_TRIES_H

#include "farm/roster.h"

/* All zero at the start. */
typedef struct {
    json_t *tried; /* By id, the workers that have failed at it: true if one blamed the input. */
    unsigned faults;
    unsigned proven_faults; /* Those of workers whose previous task had succeeded. */
    bool is_input_blamed;
    json_t *cause; /* These two are the latest fault's. */
    bool blames_key;
} ph_tries;

/* Records a fault, a blame or a skip. Survey the workers afterwards. */
void ph_tries_record(ph_tries *tries, const ph_note *note);
/* Answers a claim or a blame. `most` is --tries. */
ph_answer ph_tries_answer(const ph_tries *tries, const ph_note *note, const ph_survey *survey,
                          unsigned most);
/* Fails if the job should now fail, with a status that says whose fault that is. */
ph_status ph_tries_check(const ph_tries *tries, const ph_survey *survey, unsigned most,
                         ph_error *error);
void ph_tries_free(ph_tries *tries);

#endif
