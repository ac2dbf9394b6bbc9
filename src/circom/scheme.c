#include "circom/scheme.h"

#include "circom/generation.h"
#include "circom/json_write.h"
#include "circom/result.h"
#include "circom/signals.h"
#include "circom/wtns.h"
#include "circom/zkey_rows.h"

#include <stdlib.h>

/* For each thread's block of coefficients, and for each public signal as JSON. */
enum { BYTES_PER_THREAD = 64 << 10, BYTES_PER_SIGNAL = 512 };

static const char WITNESS_KIND[] = "wtns", LIST_KIND[] = "wtns-json",
                  SIGNALS_KIND[] = PH_SIGNALS_KIND;

typedef struct {
    ph_zkey zkey;
    ph_companion companion;
    uint64_t proving_bytes;
    uint64_t lean_proving_bytes;
} circom_key;

typedef struct {
    ph_buffer values;
    const char *name;
    const char *module_name; /* Null unless a module computed it. */
} circom_witness;

static bool recognize_key(const ph_input *file)
{
    ph_file_identity found;
    ph_error ignored;
    return ph_has_key_extension(&ph_circom_scheme, file->name) ||
           (ph_identify_file(&found, file, &ignored) == PH_OK && found.kind == PH_FILE_ZKEY);
}

static uint64_t proving_bytes(const ph_zkey *zkey, ph_pool *pool, bool is_lean)
{
    const ph_job job = {.pool = pool, .is_lean = is_lean};
    return ph_groth16_proving_bytes(&zkey->key, zkey->file.shape.wire_count, false, &job) +
           (uint64_t)ph_job_threads(&job) * BYTES_PER_THREAD +
           (uint64_t)zkey->file.shape.public_count * BYTES_PER_SIGNAL;
}

static ph_status open_key(void **out, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job)
{
    (void)statement;
    circom_key *key = calloc(1, sizeof *key);
    const ph_status status =
        key ? ph_zkey_open(&key->zkey, file, backends, job) : ph_fail_memory(&job->error);
    if (status != PH_OK) {
        free(key);
        return status;
    }
    key->proving_bytes = proving_bytes(&key->zkey, job->pool, false);
    key->lean_proving_bytes = proving_bytes(&key->zkey, job->pool, true);
    *properties = (ph_key_properties){
        .open_bytes = sizeof *key + key->zkey.key.verifying.inputs.size,
        .rows = key->zkey.file.shape.domain_size,
        .result_bytes = ph_result_bytes_for(key->zkey.file.shape.public_count),
        .point_sets = {key->zkey.key.a, key->zkey.key.b, key->zkey.key.c, key->zkey.key.h}};
    *out = key;
    return PH_OK;
}

static ph_wtns_shape witness_shape(const circom_key *key)
{
    return (ph_wtns_shape){key->zkey.file.input->name, key->zkey.file.shape.curve,
                           key->zkey.file.shape.wire_count};
}

static uint64_t witness_bytes(const circom_key *key)
{
    return ph_buffer_footprint(key->zkey.file.shape.wire_count * sizeof(ph_scalar));
}

static ph_status open_companion(uint64_t *bytes, void *opened, const ph_input *file,
                                ph_companion_limits limits, const ph_backend_choice *backends,
                                ph_job *job)
{
    circom_key *key = opened;
    limits.lasting_bytes -=
        ph_min(limits.lasting_bytes, witness_bytes(key) + key->lean_proving_bytes);
    *bytes = ph_companion_open(&key->companion, file, witness_shape(key), limits, backends, job);
    if (key->companion.status != PH_IO_ERROR && key->companion.status != PH_NO_MEMORY)
        return PH_OK;
    job->error = key->companion.error;
    return key->companion.status;
}

static void close_key(void *key)
{
    ph_generator_close(&((circom_key *)key)->companion.generator);
    ph_zkey_close(&((circom_key *)key)->zkey);
    free(key);
}

static ph_status export_key(ph_key_piece *piece, const void *key, uint64_t index, ph_error *error)
{
    return ph_json_write_key(piece, &((const circom_key *)key)->zkey.key.verifying, index, error);
}

static ph_status refuse_signals(const char *name, ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT,
                   "%s is JSON, but there is no witness generator beside the key. Send a .wtns, or "
                   "put the circuit's .wasm there.",
                   name);
}

static ph_status parse(ph_statement *statement, ph_error *error)
{
    const ph_input *input = &statement->input;
    statement->kind = statement->generator ? SIGNALS_KIND : WITNESS_KIND;
    if (statement->generator)
        return PH_OK;
    if (!statement->key_stem)
        return ph_wtns_expect(input, error);
    ph_file_identity found;
    PH_TRY(ph_identify_file(&found, input, error));
    if (found.kind == PH_FILE_WTNS)
        return PH_OK;
    bool is_list = false;
    PH_TRY(ph_is_json_list(&is_list, input, error));
    if (is_list) {
        statement->kind = LIST_KIND;
        return PH_OK;
    }
    const bool has_generator = ph_has_generator(statement->key_stem);
    if (found.kind != PH_FILE_JSON)
        return ph_fail(error, PH_BAD_INPUT, "%s is %s, but this circuit takes a witness (.wtns)%s",
                       input->name, found.description, has_generator ? " or input JSON" : "");
    statement->kind = SIGNALS_KIND;
    statement->needs_rewrite = true;
    return has_generator ? PH_OK : refuse_signals(input->name, error);
}

static ph_status rewrite(int descriptor, const ph_statement *statement, ph_error *error)
{
    return ph_quote_signals(descriptor, &statement->input, NULL, error);
}

static ph_status plan(ph_task_plan *out, const void *key, const ph_statement *statement,
                      ph_error *error)
{
    (void)key, (void)statement, (void)error;
    *out = (ph_task_plan){.partitions = 1, .task_size = 1};
    return PH_OK;
}

static ph_status estimate(ph_task_memory *memory, const void *opened,
                          const ph_statement_summary *summary, unsigned partitions, ph_error *error)
{
    (void)partitions;
    const circom_key *key = opened;
    *memory = (ph_task_memory){.witness = witness_bytes(key),
                               .proving = key->proving_bytes,
                               .lean_proving = key->lean_proving_bytes};
    if (strcmp(summary->kind, WITNESS_KIND) == 0)
        return PH_OK;
    if (strcmp(summary->kind, LIST_KIND) == 0) {
        memory->checking = memory->witness += ph_wtns_list_bytes(summary->input_bytes);
        return PH_OK;
    }
    if (strcmp(summary->kind, SIGNALS_KIND) != 0)
        return ph_fail(error, PH_BAD_INPUT, "a circom key takes no input of the kind \"%s\"",
                       summary->kind);
    return ph_estimate_generation(memory, &key->companion, witness_shape(key), summary, error);
}

static ph_status check(const void *opened, const ph_statement *statement, ph_job *job)
{
    const circom_key *key = opened;
    return statement->kind == SIGNALS_KIND
               ? ph_check_signals(&key->companion, witness_shape(key), statement, &job->error)
               : ph_wtns_check(&statement->input, witness_shape(key), &job->error);
}

static ph_status synthesize(void **out, const void *opened, const ph_statement *statement,
                            ph_partition_range task, ph_job *job)
{
    (void)task;
    const circom_key *key = opened;
    circom_witness *witness = calloc(1, sizeof *witness);
    if (!witness)
        return ph_fail_memory(&job->error);
    witness->name = statement->input.name;
    const bool is_generated = statement->kind == SIGNALS_KIND;
    ph_job_phase(job, is_generated ? "synthesis" : "read witness");
    const ph_status status =
        is_generated ? ph_generate_witness(&witness->values, &witness->module_name, &key->companion,
                                           witness_shape(key), statement, job)
                     : ph_wtns_read(&witness->values, &statement->input, witness_shape(key), job);
    if (status == PH_OK)
        *out = witness;
    else
        free(witness);
    return status;
}

static void free_witness(void *witness)
{
    ph_buffer_free(&((circom_witness *)witness)->values);
    free(witness);
}

/* A .zkey has no matrix C and no digest of itself. So unless one of its points is off the curve,
 * the key alone cannot tell its own damage from a wrong witness. */
static ph_status explain_failure(const ph_zkey *zkey, const circom_witness *witness, ph_job *job)
{
    ph_job_phase(job, "check key");
    PH_TRY(ph_zkey_check_points(zkey, job));
    /* Unlike PH_BAD_KEY, this status leaves the key in use for other witnesses. */
    if (witness->module_name)
        return ph_fail(&job->error, PH_GENERATOR_ERROR,
                       "%s accepts %s, but its witness gives no valid proof under %s. Most likely "
                       "the module and the key do not belong together: was the key made before the "
                       "circuit's last change? Otherwise the key is damaged, or the module was "
                       "compiled without its checks and the input is wrong.",
                       witness->module_name, witness->name, zkey->file.input->name);
    return ph_fail(&job->error, PH_INVALID,
                   "%s does not satisfy the circuit of %s, or else that key is damaged, so there "
                   "is no proof. `proofhouse check CIRCUIT.r1cs WITNESS.wtns` names the failing "
                   "constraint; if it finds none, the key is damaged or for another circuit.",
                   witness->name, zkey->file.input->name);
}

static ph_status find_proof(ph_proof *proof, const ph_zkey *zkey, const circom_witness *witness,
                            ph_job *job)
{
    const ph_zkey_assignment assignment = {zkey, witness->values.data};
    const ph_row_source rows = ph_zkey_rows(&assignment);
    ph_status status = ph_groth16_prove(
        proof, &zkey->key, ph_scalars_dense(witness->values.data, zkey->file.shape.wire_count),
        &rows, job);
    if (status == PH_UNSAFE_KEY)
        ph_error_prefix(&job->error, "%s is unsafe: ", zkey->file.input->name);
    if (status == PH_INVALID)
        status = explain_failure(zkey, witness, job);
    /* The witness was checked as it was read, so whatever is malformed now is in the key. */
    return status == PH_BAD_INPUT ? PH_BAD_KEY : status;
}

static ph_status prove(ph_result_sink sink, const void *key, const void *synthesized,
                       const void *shared, ph_job *job)
{
    (void)shared;
    const ph_zkey *zkey = &((const circom_key *)key)->zkey;
    const ph_verifying_key *verifying = &zkey->key.verifying;
    const circom_witness *witness = synthesized;
    ph_proof proof;
    char *text = NULL;
    PH_TRY(find_proof(&proof, zkey, witness, job));
    PH_TRY(ph_json_write_proof(&text, &proof, verifying->backend->curve, &job->error));
    ph_result result = {.proof = (uint8_t *)text, .proof_size = strlen(text)};
    const ph_status status =
        ph_json_write_public(&result.public_json, (const ph_scalar *)witness->values.data + 1,
                             verifying->public_count, &job->error);
    if (status == PH_OK)
        sink.put(sink.user, 0, &result);
    ph_result_free(&result);
    return status;
}

static ph_status read_own_public(ph_scalar *values, const circom_key *key,
                                 const ph_statement *statement, ph_error *error)
{
    const size_t count = key->zkey.file.shape.public_count;
    const ph_status status =
        statement->kind == SIGNALS_KIND
            ? ph_read_public_signals(values, count, &key->companion, witness_shape(key), statement,
                                     error)
            : ph_wtns_read_public(values, count, &statement->input, witness_shape(key), error);
    /* If the generator has been removed since, the result's own public signals must do. */
    return status == PH_GENERATOR_ERROR ? PH_OK : status;
}

static ph_status verify_result(const void *opened, const ph_statement *statement,
                               unsigned partition, const ph_result *result, ph_job *job)
{
    (void)partition;
    const circom_key *key = opened;
    const ph_verifying_key *verifying = &key->zkey.key.verifying;
    ph_proof proof;
    ph_buffer claimed, own;
    PH_TRY(ph_read_circom_result(&proof, &claimed, result, verifying, &job->error));
    ph_status status = ph_buffer_create(&own, claimed.size, 1, &job->error);
    if (status == PH_OK)
        status =
            read_own_public(memcpy(own.data, claimed.data, own.size), key, statement, &job->error);
    if (status == PH_OK && memcmp(own.data, claimed.data, own.size) != 0)
        status = ph_fail(&job->error, PH_INVALID, "its public signals are not the job's");
    if (status == PH_OK)
        status = ph_groth16_verify(verifying, &proof,
                                   ph_scalars_dense(own.data, verifying->public_count), job);
    ph_buffer_free(&own);
    ph_buffer_free(&claimed);
    return status;
}

static ph_status combine(ph_result *result, const void *key, const ph_statement *statement,
                         const ph_result *parts, unsigned count, ph_job *job)
{
    (void)key, (void)statement, (void)count;
    return ph_result_copy(result, parts, &job->error);
}

const ph_scheme ph_circom_scheme = {
    .name = "circom",
    .key_extension = ".zkey",
    .needs_key_digest = true,
    .recognize_key = recognize_key,
    .open_key = open_key,
    .close_key = close_key,
    .export_key = export_key,
    .has_generator = ph_has_generator,
    .companion_extension = PH_MODULE_EXTENSION,
    .open_companion = open_companion,
    .parse = parse,
    .rewrite = rewrite,
    .plan = plan,
    .estimate = estimate,
    .check = check,
    .synthesize = synthesize,
    .free_witness = free_witness,
    .prove = prove,
    .verify_result = verify_result,
    .combine = combine,
};
