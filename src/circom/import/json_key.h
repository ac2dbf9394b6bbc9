/* Converts the JSON proving keys of snarkjs before 0.3, which are all on BN254. */
#ifndef PH_CIRCOM_IMPORT_JSON_KEY_H
#define PH_CIRCOM_IMPORT_JSON_KEY_H

#include "backend/select.h"
#include "base/input.h"
#include "base/output.h"

/* Writes a .zkey whose proofs pass under `verifying`, which supplies the gamma and IC that
 * `proving` lacks. The .zkey records no ceremony. */
ph_status ph_import_json_key(ph_output *output, const ph_input *proving, const ph_input *verifying,
                             const ph_backend_choice *backends, ph_job *job);

#endif
