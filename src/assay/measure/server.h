/* One sample of a service: start its server, wait until it is ready, play a round, and stop it. */
#ifndef AS_MEASURE_SERVER_H
#define AS_MEASURE_SERVER_H

#include "assay/measure/round.h"

typedef struct {
    as_round round;
    double start_up; /* From exec until it was ready. NaN if it never was. */
} as_served;

ph_status as_declare_service(as_case *c, ph_error *error);

/* `terms` needs no target. A server that stops early, or is never ready, is no failure here: `seen`
 * then shows that it was not cancelled, or that it timed out. */
ph_status as_serve(as_served *served, as_observation *seen, as_launch launch, as_round_terms terms,
                   ph_error *error);

/* Sets the service's values, once the process's are among `values`. */
void as_take_service_values(const as_case *c, double *values, const as_served *served);

#endif
