/* Proving with a .zkey and a .wtns. */
#ifndef PH_CIRCOM_ZKEY_PROVE_H
#define PH_CIRCOM_ZKEY_PROVE_H

#include "circom/wtns.h"
#include "circom/zkey.h"

/* Gives the proof, and the witness's values, of which wires 1 to public_count are public. Free
 * `values` even if this fails. Threads may share the key. */
ph_status ph_zkey_prove(ph_proof *proof, ph_buffer *values, const ph_zkey *zkey,
                        const ph_input *witness, ph_job *job);

/* The same in two steps. Messages call the witness by `name`. */
ph_wtns_shape ph_zkey_witness_shape(const ph_zkey *zkey);
ph_status ph_zkey_prove_values(ph_proof *proof, const ph_scalar *values, const char *name,
                               const ph_zkey *zkey, ph_job *job);

/* The most that a proof allocates under a job, beside its witness. */
uint64_t ph_zkey_proving_bytes(const ph_zkey *zkey, const ph_job *job);

#endif
