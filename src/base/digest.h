/* BLAKE2b-256 of a whole input. */
#ifndef PH_BASE_DIGEST_H
#define PH_BASE_DIGEST_H

#include "base/input.h"
#include "base/job.h"

enum { PH_DIGEST_TEXT_SIZE = 65 };

/* Gives it in hexadecimal. The job sees the progress, and may cancel it. */
ph_status ph_digest_input(char text[PH_DIGEST_TEXT_SIZE], const ph_input *input, ph_job *job);

#endif
