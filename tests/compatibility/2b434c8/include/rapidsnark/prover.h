/* Proofhouse's prover behind rapidsnark's C interface, on BN254 and BLS12-381.
 *
 * Any function may be called from any thread, and threads may share a prover until it is destroyed.
 *
 * A fallible function returns one of the codes below. On failure it writes a terminated message of
 * at most `error_capacity` bytes to `error`, which may be null. On success it leaves `error` alone.
 * Any other null pointer is PROVER_ERROR. */
#ifndef PROOFHOUSE_RAPIDSNARK_PROVER_H
#define PROOFHOUSE_RAPIDSNARK_PROVER_H

#define PROVER_OK 0
#define PROVER_ERROR 1
#define PROVER_ERROR_SHORT_BUFFER 2
#define PROVER_INVALID_WITNESS_LENGTH 3

/* rapidsnark's sizes were once `unsigned long`, and its Go wrapper still spells them so. Both types
 * have 64 bits wherever this library runs, so PROOFHOUSE_LONG_SIZES changes only the spelling. */
#ifdef PROOFHOUSE_LONG_SIZES
#define PROOFHOUSE_SIZE unsigned long
#else
#define PROOFHOUSE_SIZE unsigned long long
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A capacity that holds any proof, on either curve. */
void groth16_proof_size(PROOFHOUSE_SIZE *proof_size);

/* A capacity that holds a key's public signals: 82 bytes for each, and 4. */
int groth16_public_size_for_zkey_buf(const void *zkey, PROOFHOUSE_SIZE zkey_size,
                                     PROOFHOUSE_SIZE *public_size, char *error,
                                     PROOFHOUSE_SIZE error_capacity);
int groth16_public_size_for_zkey_file(const char *zkey_path, PROOFHOUSE_SIZE *public_size,
                                      char *error, PROOFHOUSE_SIZE error_capacity);

/* The prover borrows the key's bytes, or keeps its file open, until it is destroyed.
 * On failure `*prover` is null. */
int groth16_prover_create(void **prover, const void *zkey, PROOFHOUSE_SIZE zkey_size, char *error,
                          PROOFHOUSE_SIZE error_capacity);
int groth16_prover_create_zkey_file(void **prover, const char *zkey_path, char *error,
                                    PROOFHOUSE_SIZE error_capacity);
/* Accepts null. */
void groth16_prover_destroy(void *prover);

/* Writes a proof and its public signals as terminated JSON. Every proof is verified first, so a
 * witness that does not satisfy the circuit is PROVER_ERROR.
 *
 * Both sizes go in as capacities. With PROVER_OK they become lengths, without the terminator. With
 * PROVER_ERROR_SHORT_BUFFER they become capacities with which the same call succeeds. No failure
 * writes to either buffer. */
int groth16_prover_prove(void *prover, const void *wtns, PROOFHOUSE_SIZE wtns_size,
                         char *proof_json, PROOFHOUSE_SIZE *proof_size, char *public_json,
                         PROOFHOUSE_SIZE *public_size, char *error, PROOFHOUSE_SIZE error_capacity);

/* These create a prover, prove once, and destroy it. */
int groth16_prover(const void *zkey, PROOFHOUSE_SIZE zkey_size, const void *wtns,
                   PROOFHOUSE_SIZE wtns_size, char *proof_json, PROOFHOUSE_SIZE *proof_size,
                   char *public_json, PROOFHOUSE_SIZE *public_size, char *error,
                   PROOFHOUSE_SIZE error_capacity);
int groth16_prover_zkey_file(const char *zkey_path, const void *wtns, PROOFHOUSE_SIZE wtns_size,
                             char *proof_json, PROOFHOUSE_SIZE *proof_size, char *public_json,
                             PROOFHOUSE_SIZE *public_size, char *error,
                             PROOFHOUSE_SIZE error_capacity);

#ifdef __cplusplus
}
#endif

#undef PROOFHOUSE_SIZE

#endif
