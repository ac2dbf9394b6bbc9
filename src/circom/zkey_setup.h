/* Makes a development .zkey for a circuit. */
#ifndef PH_CIRCOM_ZKEY_SETUP_H
#define PH_CIRCOM_ZKEY_SETUP_H

#include "backend/select.h"
#include "base/output.h"
#include "circom/r1cs.h"

/* Writes the whole key, in order, and leaves committing it to the caller. */
ph_status ph_zkey_setup(ph_output *output, const ph_r1cs *r1cs, const ph_backend_choice *backends,
                        ph_job *job);

#endif
