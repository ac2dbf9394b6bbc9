/* The request that a service is sent, again and again. */
#ifndef AS_LOAD_TARGET_H
#define AS_LOAD_TARGET_H

#include "assay/load/libcurl.h"
#include "assay/plan/plan.h"

/* All zero when closed. */
typedef struct {
    const char *url;
    CURL *model; /* Each transfer is a copy of this. */
    struct curl_slist *headers;
    char *body;
} as_target;

/* Reads the plan's body and headers. */
ph_status as_target_open(as_target *target, const as_service_plan *plan, as_arm_id arm,
                         ph_error *error);
void as_target_close(as_target *target);

/* Whether a GET of `ready_url` gives a 2xx, or if that is null, whether the target takes a
 * connection. Fails only for a URL that can never work. */
ph_status as_target_probe(const as_target *target, bool *is_up, const char *ready_url,
                          ph_error *error);

/* Fails if a transfer's result shows that the URL can never work. */
ph_status as_check_url(CURLcode result, const char *url, ph_error *error);

#endif
