/* Reads a result that the circom scheme wrote, perhaps in another process. */
#ifndef PH_CIRCOM_RESULT_H
#define PH_CIRCOM_RESULT_H

#include "groth16/verify.h"
#include "scheme/result.h"

/* Gives the proof, and the key's number of public signals as plain scalars. PH_INVALID means that
 * the result is malformed. */
ph_status ph_read_circom_result(ph_proof *proof, ph_buffer *public_values, const ph_result *result,
                                const ph_verifying_key *key, ph_error *error);

#endif
