#include "rapidsnark/reply.h"

#include <rapidsnark/prover.h>

#include <stdarg.h>
#include <stdio.h>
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

/* No string in a proof or in its signals holds white space. */
static void drop_white_space(char *json)
{
    char *end = json;
    for (; *json; json++) {
        if (*json != ' ' && *json != '\n')
            *end++ = *json;
    }
    *end = '\0';
}

/* `curve` is the last member. rapidsnark has none, and with it a proof on BLS12-381 would overrun
 * PH_RS_PROOF_CAPACITY. Verifiers take the curve from the key. */
static void drop_curve(char *proof)
{
    char *member = strstr(proof, ",\"curve\":");
    if (member)
        memcpy(member, "}", sizeof "}");
}

int ph_rs_reply_fill(const ph_rs_reply *reply, char *proof, char *signals, bool is_bn254)
{
    drop_white_space(proof);
    drop_white_space(signals);
    drop_curve(proof);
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
