/* A job as HTTP clients see it: the schema `Job` in docs/proofhouse/openapi.json. */
#ifndef PH_HTTP_JOB_JSON_H
#define PH_HTTP_JOB_JSON_H

#include "jobs/jobs.h"

#include <jansson.h>

/* "public" is always null here. `result` is read only if the job is done. These return null if it
 * is damaged or memory runs out. */
json_t *ph_job_json(const ph_job_record *record, const ph_open_result *result);
json_t *ph_proof_json(const ph_scheme *scheme, const ph_open_result *result);

#endif
