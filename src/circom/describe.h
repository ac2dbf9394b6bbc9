/* Describes any of circom's files, as lines of "name: value". */
#ifndef PH_CIRCOM_DESCRIBE_H
#define PH_CIRCOM_DESCRIBE_H

#include "backend/select.h"
#include "base/input.h"

#include <stdio.h>

/* Checks the file's structure as it would for use. Shows no value of a witness. */
ph_status ph_circom_describe(FILE *out, const ph_input *input, const ph_backend_choice *backends,
                             ph_job *job);

#endif
