/* Plays a schedule against a service, in an open loop: a request goes out when it is due, whether
 * or not the earlier ones have been answered. */
#ifndef AS_LOAD_GENERATOR_H
#define AS_LOAD_GENERATOR_H

#include "assay/load/schedule.h"
#include "assay/load/target.h"
#include "assay/support/pattern.h"

typedef struct {
    const as_target *target;
    double timeout;     /* From when a request is due, or in a batch, from when it is sent. */
    size_t concurrency; /* Zero for as many as there are descriptors for. */
    /* Is given each 2xx reply, and says whether it is useful. */
    bool (*inspect)(void *user, as_request *request, as_slice body);
    void *user;
} as_generator_terms;

/* Gives every request its fate, unless it returns PH_CANCELLED or another failure. */
ph_status as_generate_load(as_schedule *schedule, const as_generator_terms *terms, ph_error *error);

#endif
