/* Unless `pick_key` has read and kept it, each step reads the request for itself, so that a queued
 * job holds no memory. */
#include "filecoin/scheme.h"

#include "field/numeral.h"
#include "filecoin/describe.h"
#include "filecoin/key.h"
#include "filecoin/kinds.h"
#include "filecoin/porep/kind.h"
#include "filecoin/post/kind.h"
#include "filecoin/request_read.h"
#include "filecoin/sharing.h"
#include "filecoin/snap/kind.h"

#include <assert.h>
#include <stdlib.h>

/* For each public input as JSON. */
enum { BYTES_PER_INPUT = 512 };
/* A PoSt's request has at most one Merkle path for each public input. In base64, the longest is
 * under this size. */
enum { REQUEST_BYTES_PER_INPUT = 4 << 10 };

/* Job stores and farm messages hold this word, which is older than the other kinds of request. */
static const char INPUT_KIND[] = "phase1";

typedef struct {
    ph_filecoin_key key;
    uint64_t proving_bytes;
    uint64_t lean_proving_bytes;
    /* The .vk up to its input points. Two of its constants are kept nowhere else. */
    uint8_t vk_head[PH_CONSTANT_BYTES + sizeof(uint32_t)];
} opened_key;

/* A statement's `parsed`, which is null until `pick_key`. */
typedef struct {
    ph_vanilla vanilla;
    char *key_name;
    char advice[256];
} kept_statement;

typedef struct {
    unsigned partition;
    ph_assignment assignment;
    ph_buffer inputs;
} partition_witness;

static const ph_scheme *scheme_of(const ph_filecoin_kind *kind);

static const ph_filecoin_key *key_of(const void *opened)
{
    return &((const opened_key *)opened)->key;
}

static const ph_vanilla *kept_vanilla(const ph_statement *statement)
{
    return statement && statement->parsed ? &((const kept_statement *)statement->parsed)->vanilla
                                          : NULL;
}

static uint64_t proving_bytes(const ph_filecoin_key *key, ph_pool *pool, bool is_lean)
{
    return ph_groth16_proving_bytes(&key->params.key, ph_wire_count(&key->size), true,
                                    &(ph_job){.pool = pool, .is_lean = is_lean}) +
           key->params.key.verifying.public_count * BYTES_PER_INPUT;
}

static ph_status open_key(void **out, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job)
{
    const ph_vanilla *vanilla = kept_vanilla(statement);
    const ph_filecoin_kind *kind = vanilla ? vanilla->kind : ph_filecoin_kind_of_key(file);
    if (!kind)
        return ph_refuse_unknown_key(file, &job->error);
    opened_key *key = calloc(1, sizeof *key);
    if (!key)
        return ph_fail_memory(&job->error);
    ph_filecoin_key *opened = &key->key;
    ph_status status = ph_filecoin_key_open(opened, kind, vanilla ? vanilla->sector : NULL, file,
                                            backends->on_curve[PH_BLS12_381], job);
    if (status == PH_OK)
        status = ph_input_read(file, key->vk_head, 0, sizeof key->vk_head, &job->error);
    if (status != PH_OK) {
        ph_filecoin_key_close(opened);
        free(key);
        return status;
    }
    key->proving_bytes = proving_bytes(opened, job->pool, false);
    key->lean_proving_bytes = proving_bytes(opened, job->pool, true);
    *properties = (ph_key_properties){
        .open_bytes = sizeof *key + opened->params.key.verifying.inputs.size +
                      4 * ph_buffer_footprint(opened->params.density.masks[0].size),
        .rows = ph_qap_size(&opened->params.key.qap),
        .result_bytes = ph_result_bytes_for(opened->params.key.verifying.public_count),
        .largest_statement = {.kind = INPUT_KIND,
                              .input_bytes = opened->params.key.verifying.public_count *
                                             REQUEST_BYTES_PER_INPUT}};
    *out = key;
    return PH_OK;
}

static void close_key(void *key)
{
    ph_filecoin_key_close(&((opened_key *)key)->key);
    free(key);
}

/* The head is followed by one piece for each input point. */
static ph_status export_key(ph_key_piece *piece, const void *opened, uint64_t index,
                            ph_error *error)
{
    (void)error;
    const opened_key *key = opened;
    const ph_verifying_key *verifying = &key->key.params.key.verifying;
    piece->size = 0;
    if (index == 0) {
        piece->size = sizeof key->vk_head;
        memcpy(piece->bytes, key->vk_head, piece->size);
    } else if (index - 1 <= verifying->public_count) {
        ph_point point;
        memcpy(&point, (const uint8_t *)verifying->inputs.data + (index - 1) * PH_G1_BYTES,
               PH_G1_BYTES);
        ph_points_encode(&point, 1, verifying->backend->curve->group[PH_G1]);
        piece->size = PH_G1_BYTES;
        memcpy(piece->bytes, &point, piece->size);
    }
    return PH_OK;
}

static ph_status parse(ph_statement *statement, ph_error *error)
{
    statement->kind = INPUT_KIND;
    return ph_expect_request(&statement->input, error);
}

static void free_parsed(void *parsed)
{
    kept_statement *kept = parsed;
    ph_vanilla_free(&kept->vanilla);
    free(kept->key_name);
    free(kept);
}

static ph_status keep(ph_statement *statement, ph_job *job)
{
    kept_statement *kept = calloc(1, sizeof *kept);
    if (!kept)
        return ph_fail_memory(&job->error);
    ph_job_phase(job, "parse");
    ph_status status = ph_vanilla_read(&kept->vanilla, &statement->input, statement->prover, job);
    if (status == PH_OK)
        status = kept->vanilla.kind->key_name(&kept->key_name, kept->vanilla.sector, &job->error);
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
    const ph_vanilla *vanilla = &kept->vanilla;
    statement->scheme = scheme_of(vanilla->kind);
    snprintf(kept->advice, sizeof kept->advice,
             "Name the folder of the parameters for %s sectors with --params or "
             "FIL_PROOFS_PARAMETER_CACHE, or make development ones with `proofhouse filecoin setup "
             "--kind %s`.",
             vanilla->sector->name, vanilla->kind->name);
    *choice = (ph_key_choice){.name = kept->key_name,
                              .advice = kept->advice,
                              .partitions = vanilla->kind->partitions(vanilla->sector),
                              .caveat = vanilla->caveat};
    return PH_OK;
}

/* The kind and the size are not known yet. PoRep at the largest size needs the most. */
static uint64_t picking_bytes(uint64_t input_bytes)
{
    return ph_vanilla_reading_bytes(&ph_porep_kind, &ph_sectors[PH_SECTOR_COUNT - 1], input_bytes);
}

/* The partitions follow from the kind and the size, and `check` refuses a statement of another kind
 * or size than the key's. */
static ph_status plan(ph_task_plan *out, const void *opened, const ph_statement *statement,
                      ph_error *error)
{
    (void)statement, (void)error;
    const ph_filecoin_key *key = key_of(opened);
    *out = (ph_task_plan){.partitions = key->kind->partitions(key->sector), .task_size = 1};
    return PH_OK;
}

static ph_status estimate(ph_task_memory *memory, const void *opened,
                          const ph_statement_summary *summary, unsigned partitions, ph_error *error)
{
    (void)partitions;
    const ph_filecoin_key *key = key_of(opened);
    if (strcmp(summary->kind, INPUT_KIND) != 0)
        return ph_fail(error, PH_BAD_INPUT, "a %s key takes no input of the kind \"%s\"",
                       key->kind->title, summary->kind);
    const uint64_t reading = ph_vanilla_reading_bytes(key->kind, key->sector, summary->input_bytes);
    const uint64_t building = ph_synthesis_bytes(key) + key->kind->opened_bytes(key->sector);
    *memory = (ph_task_memory){.checking = reading,
                               .witness = ph_max(reading, building),
                               .proving = ((const opened_key *)opened)->proving_bytes,
                               .lean_proving = ((const opened_key *)opened)->lean_proving_bytes};
    return PH_OK;
}

/* Points `vanilla` at the kept one, or else reads the request into `own`, which is empty. */
static ph_status find_vanilla(const ph_vanilla **vanilla, ph_vanilla *own,
                              const ph_filecoin_key *key, const ph_statement *statement,
                              ph_job *job)
{
    *vanilla = kept_vanilla(statement);
    if (!*vanilla) {
        PH_TRY(ph_vanilla_read(own, &statement->input, statement->prover, job));
        *vanilla = own;
    }
    const ph_status status = ph_filecoin_key_expect(key, *vanilla, &job->error);
    if (status != PH_OK)
        ph_vanilla_free(own);
    return status;
}

static ph_status check(const void *key, const ph_statement *statement, ph_job *job)
{
    const ph_vanilla *vanilla;
    ph_vanilla own = {0};
    PH_TRY(find_vanilla(&vanilla, &own, key_of(key), statement, job));
    ph_vanilla_free(&own);
    return PH_OK;
}

static ph_status build_witness(partition_witness *witness, const ph_filecoin_key *key,
                               const ph_statement *statement, ph_job *job)
{
    ph_partition partition = {.index = witness->partition};
    ph_vanilla own = {0};
    PH_TRY(find_vanilla(&partition.vanilla, &own, key, statement, job));
    ph_status status = ph_partition_inputs(&witness->inputs, &partition, &job->error);
    if (status == PH_OK)
        status = ph_partition_synthesize(&witness->assignment, key, &partition, job);
    ph_vanilla_free(&own);
    if (status == PH_INVALID)
        ph_error_prefix(&job->error, "%s: ", statement->input.name);
    if (status != PH_OK)
        ph_buffer_free(&witness->inputs);
    return status;
}

static ph_status synthesize(void **out, const void *key, const ph_statement *statement,
                            ph_partition_range task, ph_job *job)
{
    assert(task.count == 1);
    partition_witness *witness = calloc(1, sizeof *witness);
    if (!witness)
        return ph_fail_memory(&job->error);
    witness->partition = task.first;
    ph_job_phase(job, "synthesis");
    const ph_status status = build_witness(witness, key_of(key), statement, job);
    if (status == PH_OK)
        *out = witness;
    else
        free(witness);
    return status;
}

static void free_witness(void *witness)
{
    ph_assignment_free(&((partition_witness *)witness)->assignment);
    ph_buffer_free(&((partition_witness *)witness)->inputs);
    free(witness);
}

static ph_status share(ph_buffer *shared, const void *opened, const ph_statement *statement,
                       const bool *is_done, ph_job *job)
{
    const ph_filecoin_key *key = key_of(opened);
    ph_task_memory memory;
    const ph_statement_summary summary = ph_statement_summarize(statement);
    PH_TRY(estimate(&memory, opened, &summary, 1, &job->error));
    const uint64_t room = job->is_lean ? memory.lean_proving : memory.proving;
    if (room < memory.witness)
        return PH_OK;
    const ph_vanilla *vanilla;
    ph_vanilla own = {0};
    PH_TRY(find_vanilla(&vanilla, &own, key, statement, job));
    ph_status status = ph_buffer_create(shared, key->kind->partitions(key->sector),
                                        sizeof(ph_partition_sums), &job->error);
    if (status == PH_OK)
        status = ph_share_partitions(shared->data, key, vanilla, is_done,
                                     room - key->kind->opened_bytes(key->sector), job);
    ph_vanilla_free(&own);
    if (status == PH_INVALID)
        ph_error_prefix(&job->error, "%s: ", statement->input.name);
    if (status != PH_OK)
        ph_buffer_free(shared);
    return status;
}

static ph_status print_inputs(char **json, const ph_buffer *inputs, ph_error *error)
{
    const ph_scalar *values = inputs->data;
    json_t *list = json_array();
    for (size_t i = 0; i < inputs->size / sizeof *values; i++)
        list = ph_json_append(list,
                              json_string(ph_numeral_print(values[i].word, PH_SCALAR_WORDS).text));
    return ph_json_print(json, list, error);
}

static ph_status prove(ph_result_sink sink, const void *key, const void *synthesized,
                       const void *shared, ph_job *job)
{
    const partition_witness *witness = synthesized;
    const ph_partition_sums *own =
        shared ? (const ph_partition_sums *)shared + witness->partition : NULL;
    uint8_t proof[PH_FILECOIN_PROOF_BYTES];
    PH_TRY(ph_partition_prove(proof, key_of(key), &witness->assignment,
                              own && own->has_sums ? &own->sums : NULL, job));
    ph_result result = {.proof = proof, .proof_size = sizeof proof};
    PH_TRY(print_inputs(&result.public_json, &witness->inputs, &job->error));
    sink.put(sink.user, witness->partition, &result);
    free(result.public_json);
    return PH_OK;
}

static ph_status compare_inputs(const char *json, const ph_partition *partition, ph_error *error)
{
    ph_buffer inputs;
    char *own = NULL;
    PH_TRY(ph_partition_inputs(&inputs, partition, error));
    ph_status status = print_inputs(&own, &inputs, error);
    if (status == PH_OK && strcmp(own, json) != 0)
        status = ph_fail(error, PH_INVALID, "its public inputs are not the job's");
    free(own);
    ph_buffer_free(&inputs);
    return status;
}

static ph_status verify_result(const void *opened, const ph_statement *statement, unsigned index,
                               const ph_result *result, ph_job *job)
{
    const ph_filecoin_key *key = key_of(opened);
    if (result->proof_size != PH_FILECOIN_PROOF_BYTES)
        return ph_fail(&job->error, PH_INVALID, "the proof has the wrong size");
    ph_partition partition = {.index = index};
    ph_vanilla own = {0};
    PH_TRY(find_vanilla(&partition.vanilla, &own, key, statement, job));
    ph_status status = compare_inputs(result->public_json, &partition, &job->error);
    if (status == PH_OK)
        status = ph_partition_verify(&key->params.key.verifying, result->proof, &partition, job);
    ph_vanilla_free(&own);
    return status;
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
    return ph_filecoin_verify(key_file, kept_vanilla(statement), range.first, range.count, proof,
                              backends->on_curve[PH_BLS12_381], job);
}

/* The schemes differ only in their names, in which keys they recognise, in their deadlines, and in
 * whether they have several partitions to share a pass. */
#define DEFINE_SCHEME(id, ...)                                                                     \
    static bool recognize_##id##_key(const ph_input *file)                                         \
    {                                                                                              \
        return ph_filecoin_kind_of_key(file) == &ph_##id##_kind;                                   \
    }                                                                                              \
    const ph_scheme ph_##id##_scheme = {.name = #id,                                               \
                                        .family = PH_FILECOIN_FAMILY,                              \
                                        .key_extension = ".params",                                \
                                        .has_binary_proof = true,                                  \
                                        .recognize_key = recognize_##id##_key,                     \
                                        .open_key = open_key,                                      \
                                        .close_key = close_key,                                    \
                                        .export_key = export_key,                                  \
                                        .parse = parse,                                            \
                                        .free_parsed = free_parsed,                                \
                                        .pick_key = pick_key,                                      \
                                        .picking_bytes = picking_bytes,                            \
                                        .plan = plan,                                              \
                                        .estimate = estimate,                                      \
                                        .check = check,                                            \
                                        .synthesize = synthesize,                                  \
                                        .free_witness = free_witness,                              \
                                        .prove = prove,                                            \
                                        .verify_result = verify_result,                            \
                                        .combine = combine,                                        \
                                        .verifying_key_extension = ".vk",                          \
                                        .verify = verify,                                          \
                                        .can_describe = ph_is_filecoin_file,                       \
                                        .describe = ph_filecoin_describe,                          \
                                        __VA_ARGS__}

DEFINE_SCHEME(porep, .deadline = PH_NO_DEADLINE, .share = share);
DEFINE_SCHEME(snap, .deadline = PH_NO_DEADLINE, .share = share);
DEFINE_SCHEME(window, .deadline = PH_DEADLINE_IN_MINUTES);
DEFINE_SCHEME(winning, .deadline = PH_DEADLINE_IN_SECONDS);

static const ph_scheme *scheme_of(const ph_filecoin_kind *kind)
{
    static const ph_scheme *const SCHEMES[] = {
        &ph_porep_scheme, &ph_snap_scheme, &ph_window_scheme, &ph_winning_scheme, NULL,
    };
    return ph_scheme_named(SCHEMES, kind->name);
}
