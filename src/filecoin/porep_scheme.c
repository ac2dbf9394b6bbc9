/* Unless `pick_key` has read and kept it, each step reads the phase-1 output for itself, so that a
 * queued job holds no memory. */
#include "filecoin/porep_scheme.h"

#include "base/json.h"
#include "field/numeral.h"
#include "filecoin/phase1_read.h"
#include "filecoin/phase2.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

/* For the templates of the SHA-256 blocks. */
enum { BUILDER_BYTES = 16 << 20 };

static const char PHASE1_KIND[] = "phase1";

typedef struct {
    ph_sector_key sector_key;
    uint64_t proving_bytes;
    uint64_t lean_proving_bytes;
} porep_key;

/* A statement's `parsed`, which is null until `pick_key`. */
typedef struct {
    ph_phase1 phase1;
    char *key_name;
    char advice[256];
} kept_statement;

typedef struct {
    unsigned partition;
    ph_assignment assignment;
    ph_scalar inputs[PH_MOST_POREP_INPUTS];
} porep_witness;

static const ph_sector *sector_of(const void *key)
{
    return ((const porep_key *)key)->sector_key.sector;
}

static const ph_phase1 *kept_phase1(const ph_statement *statement)
{
    return statement && statement->parsed ? &((const kept_statement *)statement->parsed)->phase1
                                          : NULL;
}

/* All of Filecoin's circuits share one format, but each has its own number of public inputs. */
static bool recognize_key(const ph_input *file)
{
    if (strstr(file->name, PH_POREP_KEY_PREFIX) &&
        ph_has_key_extension(&ph_porep_scheme, file->name))
        return true;
    uint32_t big_endian_count = 0;
    ph_error ignored;
    if (ph_input_read(file, &big_endian_count, PH_CONSTANT_BYTES, sizeof big_endian_count,
                      &ignored) != PH_OK)
        return false;
    for (size_t i = 0; i < PH_SECTOR_COUNT; i++) {
        if (__builtin_bswap32(big_endian_count) == 1 + ph_porep_input_count(&ph_sectors[i]))
            return true;
    }
    return false;
}

static uint64_t proving_bytes(const ph_sector_key *key, ph_pool *pool, bool is_lean)
{
    return ph_groth16_proving_bytes(&key->params.key, ph_wire_count(&key->size), true,
                                    &(ph_job){.pool = pool, .is_lean = is_lean});
}

static ph_status open_key(void **out, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job)
{
    porep_key *key = calloc(1, sizeof *key);
    if (!key)
        return ph_fail_memory(&job->error);
    ph_sector_key *opened = &key->sector_key;
    const ph_phase1 *phase1 = kept_phase1(statement);
    const ph_status status = ph_sector_key_open(opened, phase1 ? phase1->sector : NULL, file,
                                                backends->on_curve[PH_BLS12_381], job);
    if (status != PH_OK) {
        free(key);
        return status;
    }
    key->proving_bytes = proving_bytes(opened, job->pool, false);
    key->lean_proving_bytes = proving_bytes(opened, job->pool, true);
    *properties = (ph_key_properties){
        .open_bytes = sizeof *key + 4 * ph_buffer_footprint(opened->params.density.masks[0].size),
        .rows = ph_qap_size(&opened->params.key.qap)};
    *out = key;
    return PH_OK;
}

static void close_key(void *key)
{
    ph_sector_key_close(&((porep_key *)key)->sector_key);
    free(key);
}

static ph_status parse(ph_statement *statement, ph_error *error)
{
    statement->kind = PHASE1_KIND;
    return ph_expect_phase1(&statement->input, error);
}

static void free_parsed(void *parsed)
{
    kept_statement *kept = parsed;
    ph_phase1_free(&kept->phase1);
    free(kept->key_name);
    free(kept);
}

static ph_status keep(ph_statement *statement, ph_job *job)
{
    kept_statement *kept = calloc(1, sizeof *kept);
    if (!kept)
        return ph_fail_memory(&job->error);
    ph_job_phase(job, "parse");
    ph_status status = ph_phase1_read(&kept->phase1, &statement->input, job);
    if (status == PH_OK)
        status = ph_sector_key_name(&kept->key_name, kept->phase1.sector, &job->error);
    if (status == PH_OK)
        statement->parsed = kept;
    else
        free_parsed(kept);
    return status;
}

static ph_status pick_key(ph_key_choice *choice, ph_statement *statement, ph_job *job)
{
    if (!statement->parsed)
        PH_TRY(keep(statement, job));
    kept_statement *kept = statement->parsed;
    snprintf(
        kept->advice, sizeof kept->advice,
        "Name the folder of the parameters for %s sectors with --params or "
        "FIL_PROOFS_PARAMETER_CACHE, or make development ones with `proofhouse filecoin setup`.",
        kept->phase1.sector->name);
    *choice = (ph_key_choice){.name = kept->key_name,
                              .advice = kept->advice,
                              .partitions = kept->phase1.sector->partitions};
    return PH_OK;
}

/* An interactive or synthetic PoRep has the partitions of its sector's size, and `check` refuses a
 * statement of another size than the key's. */
static ph_status plan(ph_task_plan *out, const void *key, const ph_statement *statement,
                      ph_error *error)
{
    (void)statement, (void)error;
    *out = (ph_task_plan){
        .partitions = sector_of(key)->partitions, .task_size = 1, .is_synthesis_brief = true};
    return PH_OK;
}

static ph_status estimate(ph_task_memory *memory, const void *opened,
                          const ph_statement_summary *summary, unsigned partitions, ph_error *error)
{
    (void)partitions;
    const porep_key *key = opened;
    if (strcmp(summary->kind, PHASE1_KIND) != 0)
        return ph_fail(error, PH_BAD_INPUT, "a PoRep key takes no input of the kind \"%s\"",
                       summary->kind);
    const ph_sector *sector = sector_of(key);
    const uint64_t parsed = ph_buffer_footprint((uint64_t)sector->partitions * sector->challenges *
                                                sizeof(ph_challenge));
    const uint64_t reading = ph_phase1_reading_bytes(summary->input_bytes);
    const uint64_t building = ph_assignment_bytes(&key->sector_key.size) + BUILDER_BYTES;
    *memory = (ph_task_memory){.checking = parsed + reading,
                               .witness = parsed + ph_max(reading, building),
                               .proving = key->proving_bytes,
                               .lean_proving = key->lean_proving_bytes};
    return PH_OK;
}

/* Points `phase1` at the kept output, or else reads the output into `own`, which is empty. */
static ph_status find_phase1(const ph_phase1 **phase1, ph_phase1 *own, const porep_key *key,
                             const ph_statement *statement, ph_job *job)
{
    *phase1 = kept_phase1(statement);
    if (!*phase1) {
        PH_TRY(ph_phase1_read(own, &statement->input, job));
        *phase1 = own;
    }
    const ph_status status = ph_sector_key_expect(&key->sector_key, (*phase1)->sector, &job->error);
    if (status != PH_OK)
        ph_phase1_free(own);
    return status;
}

static ph_status check(const void *key, const ph_statement *statement, ph_job *job)
{
    const ph_phase1 *phase1;
    ph_phase1 own = {0};
    PH_TRY(find_phase1(&phase1, &own, key, statement, job));
    ph_phase1_free(&own);
    return PH_OK;
}

static ph_status build_witness(porep_witness *witness, const porep_key *key,
                               const ph_statement *statement, ph_job *job)
{
    const ph_phase1 *phase1;
    ph_phase1 own = {0};
    PH_TRY(find_phase1(&phase1, &own, key, statement, job));
    ph_porep_inputs(witness->inputs, phase1, witness->partition);
    const ph_status status = ph_partition_synthesize(&witness->assignment, &key->sector_key, phase1,
                                                     witness->partition, job);
    ph_phase1_free(&own);
    if (status == PH_INVALID)
        ph_error_prefix(&job->error, "%s: ", statement->input.name);
    return status;
}

static ph_status synthesize(void **out, const void *key, const ph_statement *statement,
                            ph_partition_range task, ph_job *job)
{
    assert(task.count == 1 && task.first < sector_of(key)->partitions);
    porep_witness *witness = calloc(1, sizeof *witness);
    if (!witness)
        return ph_fail_memory(&job->error);
    witness->partition = task.first;
    ph_job_phase(job, "synthesis");
    const ph_status status = build_witness(witness, key, statement, job);
    if (status == PH_OK)
        *out = witness;
    else
        free(witness);
    return status;
}

static void free_witness(void *witness)
{
    ph_assignment_free(&((porep_witness *)witness)->assignment);
    free(witness);
}

static ph_status prove(ph_result_sink sink, const void *key, const void *synthesized, ph_job *job)
{
    const porep_witness *witness = synthesized;
    uint8_t proof[PH_FILECOIN_PROOF_BYTES];
    PH_TRY(ph_partition_prove(proof, &((const porep_key *)key)->sector_key, &witness->assignment,
                              job));
    json_t *inputs = json_array();
    for (size_t i = 0; i < ph_porep_input_count(sector_of(key)); i++)
        inputs = ph_json_append(
            inputs, json_string(ph_numeral_print(witness->inputs[i].word, PH_SCALAR_WORDS).text));
    ph_result result = {.proof = proof, .proof_size = sizeof proof};
    PH_TRY(ph_json_print(&result.public_json, inputs, &job->error));
    sink.put(sink.user, witness->partition, &result);
    free(result.public_json);
    return PH_OK;
}

static ph_status combine(ph_result *result, const void *key, const ph_statement *statement,
                         const ph_result *parts, unsigned count, ph_job *job)
{
    (void)key, (void)statement;
    *result = (ph_result){0};
    for (unsigned k = 0; k < count; k++) {
        if (parts[k].proof_size != PH_FILECOIN_PROOF_BYTES)
            return ph_fail(&job->error, PH_IO_ERROR, "the proof of partition %u is damaged", k);
    }
    json_t *inputs = json_array();
    for (unsigned k = 0; k < count; k++)
        inputs = ph_json_append(inputs, json_loads(parts[k].public_json, 0, NULL));
    PH_TRY(ph_json_print(&result->public_json, inputs, &job->error));
    result->proof_size = (size_t)count * PH_FILECOIN_PROOF_BYTES;
    result->proof = calloc(result->proof_size + 1, 1);
    if (!result->proof) {
        ph_result_free(result);
        return ph_fail_memory(&job->error);
    }
    for (unsigned k = 0; k < count; k++)
        memcpy(result->proof + k * PH_FILECOIN_PROOF_BYTES, parts[k].proof, parts[k].proof_size);
    return PH_OK;
}

static ph_status verify(const ph_input *key_file, const ph_statement *statement,
                        ph_partition_range range, const ph_input *proof,
                        const ph_backend_choice *backends, ph_job *job)
{
    return ph_sector_verify(key_file, kept_phase1(statement), range.first, range.count, proof,
                            backends->on_curve[PH_BLS12_381], job);
}

const ph_scheme ph_porep_scheme = {
    .name = "porep",
    .key_extension = ".params",
    .has_binary_proof = true,
    .recognize_key = recognize_key,
    .open_key = open_key,
    .close_key = close_key,
    .parse = parse,
    .free_parsed = free_parsed,
    .pick_key = pick_key,
    .plan = plan,
    .estimate = estimate,
    .check = check,
    .synthesize = synthesize,
    .free_witness = free_witness,
    .prove = prove,
    .combine = combine,
    .verifying_key_extension = ".vk",
    .verify = verify,
};
