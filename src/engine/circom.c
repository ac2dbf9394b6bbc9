/* The scheme of a .zkey. Synthesis reads a witness, or has the generator make one. */
#include "circom/json_write.h"
#include "circom/zkey_prove.h"
#include "engine/generator.h"

#include <stdlib.h>

typedef struct {
    ph_buffer values;
    const char *name;
} witness;

static ph_status open_key(void **key, ph_key_facts *facts, const ph_input *file, const void *hint,
                          const ph_backend_choice *backends, ph_job *job)
{
    (void)hint;
    ph_zkey *zkey = *key = calloc(1, sizeof *zkey);
    if (!zkey)
        return ph_fail_memory(&job->error);
    PH_TRY(ph_zkey_open(zkey, file, backends, job));
    *facts = (ph_key_facts){
        .partitions = 1,
        .open_bytes = sizeof *zkey + zkey->key.verifying.inputs.size,
        .proving_bytes = ph_zkey_proving_bytes(zkey, job),
        .lean_proving_bytes =
            ph_zkey_proving_bytes(zkey, &(ph_job){.pool = job->pool, .is_lean = true}),
        .curve = zkey->key.verifying.backend->curve->name,
        .rows = zkey->shape.domain_size,
        .wires = zkey->shape.wire_count,
    };
    return PH_OK;
}

static void close_key(void *key)
{
    if (key)
        ph_zkey_close(key);
    free(key);
}

static ph_status check(const void *key, const ph_statement *statement, ph_job *job)
{
    return statement->kind == PH_SIGNALS_INPUT
               ? PH_OK
               : ph_wtns_check(&statement->file, ph_zkey_witness_shape(key), &job->error);
}

static uint64_t check_bytes(const void *key, const ph_statement *statement)
{
    (void)key, (void)statement;
    return 0;
}

static uint64_t witness_bytes(const void *key, const ph_statement *statement)
{
    const uint64_t wires = ph_zkey_witness_shape(key).wire_count;
    return ph_buffer_footprint(wires * sizeof(ph_scalar)) +
           (statement->kind == PH_SIGNALS_INPUT ? ph_generator_bytes(statement, wires) : 0);
}

static ph_status synthesize(void **out, const void *key, const ph_statement *statement,
                            unsigned partition, ph_job *job)
{
    (void)partition;
    witness *w = *out = calloc(1, sizeof *w);
    if (!w)
        return ph_fail_memory(&job->error);
    w->name = statement->file.name;
    if (statement->kind != PH_SIGNALS_INPUT)
        return ph_wtns_read(&w->values, &statement->file, ph_zkey_witness_shape(key), job);
    ph_input generated = {0};
    ph_status status = ph_run_generator(&generated, statement, job);
    if (status == PH_OK)
        status = ph_wtns_read(&w->values, &generated, ph_zkey_witness_shape(key), job);
    ph_input_close(&generated);
    return status;
}

static ph_status prove(ph_proved *proved, const void *key, const void *given, ph_job *job)
{
    const ph_verifying_key *verifying = &((const ph_zkey *)key)->key.verifying;
    const witness *w = given;
    const ph_scalar *values = w->values.data;
    ph_proof proof;
    char *text = NULL;
    PH_TRY(ph_zkey_prove_values(&proof, values, w->name, key, job));
    PH_TRY(ph_json_write_proof(&text, &proof, verifying->backend->curve, &job->error));
    *proved = (ph_proved){.proof = (uint8_t *)text, .proof_size = strlen(text)};
    return ph_json_write_public(&proved->public_json, values + 1, verifying->public_count,
                                &job->error);
}

static void free_witness(void *given)
{
    if (given)
        ph_buffer_free(&((witness *)given)->values);
    free(given);
}

static json_t *present(const ph_proved *parts, size_t count)
{
    if (count != 1)
        return NULL;
    return json_pack("{so so}", "proof",
                     json_loadb((const char *)parts->proof, parts->proof_size, 0, NULL), "public",
                     json_loads(parts->public_json, 0, NULL));
}

const ph_scheme ph_circom_scheme = {
    .name = "circom",
    .extension = ".zkey",
    .open_key = open_key,
    .close_key = close_key,
    .check = check,
    .check_bytes = check_bytes,
    .witness_bytes = witness_bytes,
    .synthesize = synthesize,
    .prove = prove,
    .free_witness = free_witness,
    .present = present,
};
