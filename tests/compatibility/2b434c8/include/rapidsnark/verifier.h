/* Proofhouse's verifier behind rapidsnark's C interface, on BN254 and BLS12-381. */
#ifndef PROOFHOUSE_RAPIDSNARK_VERIFIER_H
#define PROOFHOUSE_RAPIDSNARK_VERIFIER_H

#define VERIFIER_VALID_PROOF 0
#define VERIFIER_INVALID_PROOF 1
#define VERIFIER_ERROR 2

#ifdef __cplusplus
extern "C" {
#endif

/* Takes terminated JSON, and works on the calling thread alone. A null or malformed document, a bad
 * key and a wrong count of public signals are VERIFIER_ERROR.
 *
 * Unless the proof is valid, it writes a terminated message of at most `error_capacity` bytes to
 * `error`, which may be null. */
int groth16_verify(const char *proof_json, const char *public_json, const char *vk_json,
                   char *error, unsigned long error_capacity);

#ifdef __cplusplus
}
#endif

#endif
