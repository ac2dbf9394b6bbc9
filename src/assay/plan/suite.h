/* Which options go with --suite. */
#ifndef AS_PLAN_SUITE_H
#define AS_PLAN_SUITE_H

#include "assay/plan/plan.h"

ph_status as_check_suite(const as_plan *plan, const json_t *options, ph_error *error);

#endif
