/* Writes snarkjs's verification_key.json, proof.json and public.json. */
#ifndef PH_CIRCOM_JSON_WRITE_H
#define PH_CIRCOM_JSON_WRITE_H

#include "groth16/verify.h"
#include "scheme/scheme.h"

/* As a scheme's `export_key`. */
ph_status ph_json_write_key(ph_key_piece *piece, const ph_verifying_key *key, uint64_t index,
                            ph_error *error);

/* These give text to free(). */
ph_status ph_json_write_proof(char **out, const ph_proof *proof, const ph_curve *curve,
                              ph_error *error);
ph_status ph_json_write_public(char **out, const ph_scalar *plain, size_t count, ph_error *error);

#endif
