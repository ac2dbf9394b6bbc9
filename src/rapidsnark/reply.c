#include "rapidsnark/reply.h"

#include <rapidsnark/prover.h>

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(PH_RS_BLS12_381_PROOF_BYTES <= PH_RS_PROOF_CAPACITY, "any proof fits");

int ph_rs_fail(ph_rs_message error, int code, const char *format, ...)
{
    if (!error.text)
        return code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, error.capacity, format, arguments);
    va_end(arguments);
    return code;
}

/* Returns the document without white space, to be freed, or null if memory runs out. A proof also
 * loses `curve`: rapidsnark writes none, and with it a proof on BLS12-381 would overrun
 * PH_RS_PROOF_CAPACITY. Verifiers take the curve from the key. */
static char *compact(const char *text)
{
    json_t *document = json_loads(text, 0, NULL);
    json_object_del(document, "curve");
    const size_t size = json_dumpb(document, NULL, 0, JSON_COMPACT);
    char *shorter = size > 0 ? calloc(size + 1, 1) : NULL;
    if (shorter && json_dumpb(document, shorter, size, JSON_COMPACT) != size) {
        free(shorter);
        shorter = NULL;
    }
    json_decref(document);
    return shorter;
}

static int copy_out(const ph_rs_reply *reply, const char *proof, const char *signals, bool is_bn254)
{
    const size_t proof_length = strlen(proof);
    const size_t signals_length = strlen(signals);
    const unsigned long long proof_capacity = *reply->proof_size;
    const unsigned long long signals_capacity = *reply->signals_size;
    if (proof_length >= proof_capacity || signals_length >= signals_capacity) {
        /* A retry makes another proof, which may be longer than this one. */
        *reply->proof_size = is_bn254 ? PH_RS_BN254_PROOF_BYTES : PH_RS_BLS12_381_PROOF_BYTES;
        *reply->signals_size = signals_length + 1;
        return ph_rs_fail(reply->error, PROVER_ERROR_SHORT_BUFFER,
                          "a buffer is too short: the proof needs up to %llu bytes and has %llu, "
                          "and the public signals need %llu and have %llu",
                          *reply->proof_size, proof_capacity, *reply->signals_size,
                          signals_capacity);
    }
    memcpy(reply->proof, proof, proof_length + 1);
    memcpy(reply->signals, signals, signals_length + 1);
    *reply->proof_size = proof_length;
    *reply->signals_size = signals_length;
    return PROVER_OK;
}

int ph_rs_reply_fill(const ph_rs_reply *reply, const char *proof, const char *signals,
                     bool is_bn254)
{
    char *compact_proof = compact(proof);
    char *compact_signals = compact(signals);
    const int code = compact_proof && compact_signals
                         ? copy_out(reply, compact_proof, compact_signals, is_bn254)
                         : ph_rs_fail(reply->error, PROVER_ERROR, "out of memory");
    free(compact_proof);
    free(compact_signals);
    return code;
}
