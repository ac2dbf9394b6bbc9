/* A job as HTTP clients see it: the schema `Job` in docs/proofhouse/openapi.json. */
#ifndef PH_HTTP_JOB_JSON_H
#define PH_HTTP_JOB_JSON_H

#include "jobs/record.h"

#include <jansson.h>

/* `result` is read only if the job is done. Returns null if it is damaged or memory runs out. */
json_t *ph_job_json(const ph_job_record *record, const ph_result *result);

#endif
