/* Whether a plan's options for a service make sense together. */
#ifndef AS_PLAN_SERVICE_H
#define AS_PLAN_SERVICE_H

#include "assay/plan/plan.h"

enum { AS_MOST_REQUESTS = 50000000 };

/* `options` are those that the plan was read from. A plan with no service passes, unless it has
 * options that only a service takes. */
ph_status as_check_service(const as_plan *plan, const json_t *options, ph_error *error);

#endif
