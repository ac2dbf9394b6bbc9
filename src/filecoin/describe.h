/* What `proofhouse info` says about Filecoin's files. It never shows a value of a witness. */
#ifndef PH_FILECOIN_DESCRIBE_H
#define PH_FILECOIN_DESCRIBE_H

#include "backend/select.h"
#include "base/input.h"
#include "base/job.h"

#include <stdio.h>

/* Whether the file starts like a key, a request or a phase-1 output. */
bool ph_is_filecoin_file(const ph_input *file);

/* Prints lines of "name: value" about such a file. */
ph_status ph_filecoin_describe(FILE *out, const ph_input *file, const ph_backend_choice *backends,
                               ph_job *job);

#endif
