#include <rapidsnark/prover.h>

#include "rapidsnark/context.h"
#include "rapidsnark/reply.h"
#include "rapidsnark/shape.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(unsigned long long) == sizeof(size_t) &&
                   sizeof(unsigned long long) == sizeof(unsigned long),
               "one library serves both spellings of the sizes");

enum { BYTES_PER_SIGNAL = 82, BYTES_AROUND_SIGNALS = 4 };

typedef struct {
    proofhouse_context *context;
    proofhouse_key *key;
    ph_rs_shape shape;
    proofhouse_input zkey; /* To open it again after fork. */
    char name[];
} open_key;

/* A null buffer gives an input without a name, as a null path does. */
static proofhouse_input buffer_input(const char *name, const void *bytes, size_t size)
{
    return bytes ? proofhouse_bytes(name, bytes, size) : proofhouse_file(NULL);
}

static int refuse_null(ph_rs_message error, const char *argument)
{
    return ph_rs_fail(error, PROVER_ERROR, "%s must not be null", argument);
}

void groth16_prover_destroy(void *prover)
{
    open_key *self = prover;
    if (!self)
        return;
    /* After fork, another thread of the parent may have left the key's engine locked. */
    if (!ph_rs_context_is_inherited(self->context))
        proofhouse_key_close(self->key);
    ph_rs_context_release(self->context);
    free(self);
}

/* Returns null on failure. */
static open_key *open_zkey(proofhouse_input zkey, ph_rs_message error)
{
    if (!zkey.name) {
        refuse_null(error, "the key");
        return NULL;
    }
    const size_t name_size = strlen(zkey.name) + 1;
    open_key *self = calloc(1, sizeof *self + name_size);
    if (!self) {
        ph_rs_fail(error, PROVER_ERROR, "out of memory");
        return NULL;
    }
    self->zkey = zkey;
    self->zkey.name = memcpy(self->name, zkey.name, name_size);
    proofhouse_error cause;
    if (ph_rs_context_hold(&self->context, &cause) != PROOFHOUSE_OK ||
        proofhouse_key_open(&self->key, self->context, self->zkey, NULL, &cause) != PROOFHOUSE_OK ||
        ph_rs_shape_read(&self->shape, self->context, self->zkey, &cause) != PROOFHOUSE_OK) {
        groth16_prover_destroy(self);
        ph_rs_fail(error, PROVER_ERROR, "%s", cause.message);
        return NULL;
    }
    return self;
}

static int create(void **prover, proofhouse_input zkey, ph_rs_message error)
{
    if (!prover)
        return refuse_null(error, "the place for the prover");
    *prover = open_zkey(zkey, error);
    return *prover ? PROVER_OK : PROVER_ERROR;
}

static int size_signals(unsigned long long *size, proofhouse_input zkey, ph_rs_message error)
{
    if (!size)
        return refuse_null(error, "the place for the size");
    open_key *self = open_zkey(zkey, error);
    if (!self)
        return PROVER_ERROR;
    *size = self->shape.public_signals * BYTES_PER_SIGNAL + BYTES_AROUND_SIGNALS;
    groth16_prover_destroy(self);
    return PROVER_OK;
}

static bool has_wrong_length(const open_key *self, proofhouse_input wtns)
{
    ph_rs_shape witness;
    return ph_rs_shape_read(&witness, self->context, wtns, NULL) == PROOFHOUSE_OK &&
           witness.is_witness && witness.wires != self->shape.wires;
}

static int prove(const ph_rs_reply *reply, const open_key *self, proofhouse_input wtns)
{
    if (!wtns.name)
        return refuse_null(reply->error, "the witness");
    if (!reply->proof || !reply->proof_size)
        return refuse_null(reply->error, "the proof's buffer and size");
    if (!reply->signals || !reply->signals_size)
        return refuse_null(reply->error, "the public signals' buffer and size");
    char *proof = NULL;
    char *signals = NULL;
    proofhouse_error cause;
    const proofhouse_status status =
        proofhouse_prove(&proof, &signals, self->key, wtns, NULL, &cause);
    if (status != PROOFHOUSE_OK) {
        const bool is_length = status == PROOFHOUSE_BAD_INPUT && has_wrong_length(self, wtns);
        return ph_rs_fail(reply->error, is_length ? PROVER_INVALID_WITNESS_LENGTH : PROVER_ERROR,
                          "%s", cause.message);
    }
    const int code = ph_rs_reply_fill(reply, proof, signals, self->shape.is_bn254);
    proofhouse_free(proof);
    proofhouse_free(signals);
    return code;
}

static int prove_once(const ph_rs_reply *reply, proofhouse_input zkey, proofhouse_input wtns)
{
    open_key *self = open_zkey(zkey, reply->error);
    const int code = self ? prove(reply, self, wtns) : PROVER_ERROR;
    groth16_prover_destroy(self);
    return code;
}

void groth16_proof_size(unsigned long long *proof_size)
{
    if (proof_size)
        *proof_size = PH_RS_PROOF_CAPACITY;
}

int groth16_public_size_for_zkey_buf(const void *zkey, unsigned long long zkey_size,
                                     unsigned long long *public_size, char *error,
                                     unsigned long long error_capacity)
{
    return size_signals(public_size, buffer_input("the key", zkey, zkey_size),
                        (ph_rs_message){error, error_capacity});
}

int groth16_public_size_for_zkey_file(const char *zkey_path, unsigned long long *public_size,
                                      char *error, unsigned long long error_capacity)
{
    return size_signals(public_size, proofhouse_file(zkey_path),
                        (ph_rs_message){error, error_capacity});
}

int groth16_prover_create(void **prover, const void *zkey, unsigned long long zkey_size,
                          char *error, unsigned long long error_capacity)
{
    return create(prover, buffer_input("the key", zkey, zkey_size),
                  (ph_rs_message){error, error_capacity});
}

int groth16_prover_create_zkey_file(void **prover, const char *zkey_path, char *error,
                                    unsigned long long error_capacity)
{
    return create(prover, proofhouse_file(zkey_path), (ph_rs_message){error, error_capacity});
}

int groth16_prover_prove(void *prover, const void *wtns, unsigned long long wtns_size,
                         char *proof_json, unsigned long long *proof_size, char *public_json,
                         unsigned long long *public_size, char *error,
                         unsigned long long error_capacity)
{
    const open_key *self = prover;
    const ph_rs_reply reply = {
        proof_json, proof_size, public_json, public_size, {error, error_capacity}};
    const proofhouse_input witness = buffer_input("the witness", wtns, wtns_size);
    if (!self)
        return refuse_null(reply.error, "the prover");
    if (ph_rs_context_is_inherited(self->context))
        return prove_once(&reply, self->zkey, witness);
    return prove(&reply, self, witness);
}

int groth16_prover(const void *zkey, unsigned long long zkey_size, const void *wtns,
                   unsigned long long wtns_size, char *proof_json, unsigned long long *proof_size,
                   char *public_json, unsigned long long *public_size, char *error,
                   unsigned long long error_capacity)
{
    const ph_rs_reply reply = {
        proof_json, proof_size, public_json, public_size, {error, error_capacity}};
    return prove_once(&reply, buffer_input("the key", zkey, zkey_size),
                      buffer_input("the witness", wtns, wtns_size));
}

int groth16_prover_zkey_file(const char *zkey_path, const void *wtns, unsigned long long wtns_size,
                             char *proof_json, unsigned long long *proof_size, char *public_json,
                             unsigned long long *public_size, char *error,
                             unsigned long long error_capacity)
{
    const ph_rs_reply reply = {
        proof_json, proof_size, public_json, public_size, {error, error_capacity}};
    return prove_once(&reply, proofhouse_file(zkey_path),
                      buffer_input("the witness", wtns, wtns_size));
}
