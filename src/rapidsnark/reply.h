/* Results and messages, as rapidsnark leaves them in its caller's buffers. */
#ifndef PH_RAPIDSNARK_REPLY_H
#define PH_RAPIDSNARK_REPLY_H

#include <stdbool.h>

enum {
    /* A proof is eight coordinates, of up to 77 or 115 digits, and 96 more bytes. */
    PH_RS_BN254_PROOF_BYTES = 8 * 77 + 96,
    PH_RS_BLS12_381_PROOF_BYTES = 8 * 115 + 96,
    /* What the Android and iOS wrappers allocate. */
    PH_RS_PROOF_CAPACITY = 1024
};

/* `text` may be null. */
typedef struct {
    char *text;
    unsigned long long capacity;
} ph_rs_message;

typedef struct {
    char *proof;
    unsigned long long *proof_size;
    char *signals;
    unsigned long long *signals_size;
    ph_rs_message error;
} ph_rs_reply;

/* Writes as much of the message as fits, and returns `code`. */
__attribute__((format(printf, 3, 4))) int ph_rs_fail(ph_rs_message error, int code,
                                                     const char *format, ...);

/* Writes proofhouse_prove's two texts to the reply, in rapidsnark's compact form. On failure, such
 * as PROVER_ERROR_SHORT_BUFFER, it writes neither. */
int ph_rs_reply_fill(const ph_rs_reply *reply, const char *proof, const char *signals,
                     bool is_bn254);

#endif
