/* The scheme of Filecoin's .params. Each partition reads the phase-1 output for itself, so a job
 * that is waiting holds no memory. */
#include "base/json.h"
#include "circom/json_value.h"
#include "engine/scheme.h"
#include "filecoin/phase1_read.h"
#include "filecoin/phase2.h"

#include <sodium.h>
#include <stdlib.h>

/* For the templates of the SHA-256 blocks. */
enum { BUILDER_BYTES = 16 << 20 };

typedef struct {
    ph_assignment assignment;
    ph_scalar inputs[PH_MOST_POREP_INPUTS];
} witness;

static ph_status open_key(void **out, ph_key_facts *facts, const ph_input *file, const void *hint,
                          const ph_backend_choice *backends, ph_job *job)
{
    const ph_backend *backend = backends->on_curve[PH_BLS12_381];
    ph_sector_key *key = *out = calloc(1, sizeof *key);
    if (!key)
        return ph_fail_memory(&job->error);
    PH_TRY(ph_sector_key_open(key, hint, file, backend, job));
    const uint64_t wires = ph_wire_count(&key->size);
    *facts = (ph_key_facts){
        .partitions = key->sector->partitions,
        .open_bytes = sizeof *key + 4 * ph_buffer_footprint(key->params.density.masks[0].size),
        .proving_bytes = ph_groth16_proving_bytes(&key->params.key, wires, true, job),
        .lean_proving_bytes = ph_groth16_proving_bytes(
            &key->params.key, wires, true, &(ph_job){.pool = job->pool, .is_lean = true}),
        .curve = backend->curve->name,
        .rows = ph_qap_size(&key->params.key.qap),
        .wires = wires,
    };
    return PH_OK;
}

static void close_key(void *key)
{
    if (key)
        ph_sector_key_close(key);
    free(key);
}

/* Free `phase1` even if this fails. */
static ph_status read_statement(ph_phase1 *phase1, const ph_sector_key *key,
                                const ph_statement *statement, ph_job *job)
{
    PH_TRY(ph_phase1_read(phase1, &statement->file, job));
    return ph_sector_key_expect(key, phase1->sector, &job->error);
}

static ph_status check(const void *key, const ph_statement *statement, ph_job *job)
{
    ph_phase1 phase1 = {0};
    const ph_status status =
        statement->parsed ? PH_OK : read_statement(&phase1, key, statement, job);
    ph_phase1_free(&phase1);
    return status;
}

static uint64_t parsed_bytes(const ph_sector_key *key, const ph_statement *statement)
{
    const uint64_t challenges = (uint64_t)key->sector->partitions * key->sector->challenges;
    return statement->parsed ? 0 : ph_buffer_footprint(challenges * sizeof(ph_challenge));
}

static uint64_t reading_bytes(const ph_statement *statement)
{
    return statement->parsed ? 0 : ph_phase1_reading_bytes(statement->file.size);
}

static uint64_t check_bytes(const void *key, const ph_statement *statement)
{
    return parsed_bytes(key, statement) + reading_bytes(statement);
}

static uint64_t witness_bytes(const void *key, const ph_statement *statement)
{
    const uint64_t assignment = ph_assignment_bytes(&((const ph_sector_key *)key)->size);
    return parsed_bytes(key, statement) +
           ph_max(reading_bytes(statement), assignment + BUILDER_BYTES);
}

static ph_status synthesize(void **out, const void *key, const ph_statement *statement,
                            unsigned partition, ph_job *job)
{
    witness *w = *out = calloc(1, sizeof *w);
    if (!w)
        return ph_fail_memory(&job->error);
    ph_phase1 own = {0};
    const ph_phase1 *phase1 = statement->parsed ? statement->parsed : &own;
    ph_status status = statement->parsed ? PH_OK : read_statement(&own, key, statement, job);
    if (status == PH_OK) {
        ph_porep_inputs(w->inputs, phase1, partition);
        status = ph_partition_synthesize(&w->assignment, key, phase1, partition, job);
    }
    ph_phase1_free(&own);
    return status;
}

static ph_status prove(ph_proved *proved, const void *key, const void *given, ph_job *job)
{
    const witness *w = given;
    *proved = (ph_proved){.proof = malloc(PH_FILECOIN_PROOF_BYTES),
                          .proof_size = PH_FILECOIN_PROOF_BYTES};
    if (!proved->proof)
        return ph_fail_memory(&job->error);
    PH_TRY(ph_partition_prove(proved->proof, key, &w->assignment, job));
    json_t *list = json_array();
    for (size_t i = 0; i < ph_porep_input_count(((const ph_sector_key *)key)->sector); i++)
        list = ph_json_append(list, ph_json_number(w->inputs[i].word, PH_SCALAR_WORDS));
    return ph_json_print(&proved->public_json, list, &job->error);
}

static void free_witness(void *given)
{
    if (given)
        ph_assignment_free(&((witness *)given)->assignment);
    free(given);
}

static json_t *present(const ph_proved *parts, size_t count)
{
    uint8_t proof[PH_MOST_PARTITIONS][PH_FILECOIN_PROOF_BYTES];
    for (size_t i = 0; i < count; i++) {
        if (i >= PH_MOST_PARTITIONS || parts[i].proof_size != sizeof *proof)
            return NULL;
        memcpy(proof[i], parts[i].proof, sizeof *proof);
    }
    json_t *inputs = json_array();
    for (size_t i = 0; i < count; i++)
        inputs = ph_json_append(inputs, json_loads(parts[i].public_json, 0, NULL));
    char text[2 * sizeof proof];
    sodium_bin2base64(text, sizeof text, (const uint8_t *)proof, count * sizeof *proof,
                      sodium_base64_VARIANT_ORIGINAL);
    return json_pack("{ss so}", "proof", text, "public", inputs);
}

const ph_scheme ph_porep_scheme = {
    .name = "porep",
    .extension = ".params",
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
