/* Proving with a .zkey and a .wtns. */
#ifndef PH_CIRCOM_ZKEY_PROVE_H
#define PH_CIRCOM_ZKEY_PROVE_H

#include "circom/zkey.h"

/* Gives the proof, and the witness's values, of which wires 1 to public_count are public. Free
 * `values` even if this fails. Threads may share the key. */
ph_status ph_zkey_prove(ph_proof *proof, ph_buffer *values, const ph_zkey *zkey,
                        const ph_input *witness, ph_job *job);

#endif
