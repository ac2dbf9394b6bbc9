/* Four schemes that prove nothing, linked into the service in place of Filecoin's.
 *
 * A key has Filecoin's name, and holds the MiB that a proof is to reserve. A statement is a request
 * file. PoRep has three partitions, and the others one. Each partition's proof is the SHA-256 of
 * the request. Files in the folder of keys let a test watch and steer each miner's jobs:
 *
 *     log                   gains a line "MINER PARTITION" as a partition starts
 *     hold-MINER-PARTITION  makes it wait, for as long as the file exists
 *     fail-MINER-FAULT      makes it fail, with the fault "input" or "machine", and is then deleted
 *     DIGEST.json           is a copy of the request */
#include "api/schemes.h"
#include "filecoin/kinds.h"
#include "filecoin/scheme.h"

#include <limits.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DIGEST_BYTES = crypto_hash_sha256_BYTES, PICKING_BYTES = 128 << 20 };

typedef struct {
    const ph_statement *statement;
    unsigned partition;
} stand_in_witness;

typedef struct {
    char text[PATH_MAX];
} file_path;

static PH_PRINTF(2, 3) file_path beside_key(const ph_statement *statement, const char *format, ...)
{
    file_path path;
    snprintf(path.text, sizeof path.text, "%s", statement->key_stem);
    char *name = strrchr(path.text, '/') + 1;
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof path.text - (size_t)(name - path.text), format, values);
    va_end(values);
    return path;
}

/* The number after `label`, near the start of the file. */
static unsigned long number_after(const ph_input *file, const char *label)
{
    char start[256] = "";
    ph_error ignored;
    ph_input_read(file, start, 0, ph_min(file->size, sizeof start - 1), &ignored);
    const char *found = strstr(start, label);
    return found ? strtoul(found + strlen(label), NULL, 10) : 0;
}

static bool is_key_of(const ph_input *file, const char *name)
{
    const ph_filecoin_kind *kind = NULL;
    const ph_sector *sector = NULL;
    return ph_filecoin_key_named(&kind, &sector, file->name) && strcmp(kind->name, name) == 0;
}

static ph_status open_key(void **key, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job)
{
    (void)statement, (void)backends;
    ph_task_memory *memory = *key = calloc(1, sizeof *memory);
    if (!memory)
        return ph_fail_memory(&job->error);
    memory->proving = memory->lean_proving = (uint64_t)number_after(file, "") << 20;
    *properties = (ph_key_properties){.rows = 1};
    return PH_OK;
}

static ph_status parse(ph_statement *statement, ph_error *error)
{
    (void)error;
    statement->kind = "request";
    return PH_OK;
}

static ph_status pick_key(ph_key_choice *choice, ph_statement *statement, ph_job *job)
{
    const ph_filecoin_kind *kind = NULL;
    char *name = NULL;
    PH_TRY(ph_filecoin_kind_parse(&kind, "porep", &job->error));
    PH_TRY(kind->key_name(&name, &ph_sectors[0], &job->error));
    statement->parsed = name;
    *choice = (ph_key_choice){.name = name, .advice = ""};
    return PH_OK;
}

/* The keys state a largest statement of no bytes, so nothing is set aside for reading a PoSt. */
static uint64_t picking_bytes(uint64_t input_bytes)
{
    return input_bytes > 0 ? PICKING_BYTES : 0;
}

static ph_status plan(ph_task_plan *out, const void *key, const ph_statement *statement,
                      ph_error *error)
{
    (void)key, (void)error;
    const bool is_porep = strcmp(statement->scheme->name, "porep") == 0;
    *out = (ph_task_plan){.partitions = is_porep ? 3 : 1, .task_size = 1};
    return PH_OK;
}

static ph_status estimate(ph_task_memory *memory, const void *key,
                          const ph_statement_summary *summary, unsigned partitions, ph_error *error)
{
    (void)summary, (void)partitions, (void)error;
    *memory = *(const ph_task_memory *)key;
    return PH_OK;
}

static ph_status check(const void *key, const ph_statement *statement, ph_job *job)
{
    (void)key, (void)statement, (void)job;
    return PH_OK;
}

static ph_status synthesize(void **out, const void *key, const ph_statement *statement,
                            ph_partition_range task, ph_job *job)
{
    (void)key;
    stand_in_witness *witness = *out = malloc(sizeof *witness);
    if (!witness)
        return ph_fail_memory(&job->error);
    *witness = (stand_in_witness){statement, task.first};
    return PH_OK;
}

static ph_status follow_orders(const ph_statement *statement, unsigned partition, ph_job *job)
{
    const unsigned long miner = number_after(&statement->input, "\"miner\":");
    FILE *log = fopen(beside_key(statement, "log").text, "ae");
    if (!log)
        return ph_fail_system(&job->error, errno, "open", "the log");
    fprintf(log, "%lu %u\n", miner, partition);
    fclose(log);
    while (access(beside_key(statement, "hold-%lu-%u", miner, partition).text, F_OK) == 0) {
        PH_TRY(ph_job_poll(job));
        usleep(2000);
    }
    if (unlink(beside_key(statement, "fail-%lu-input", miner).text) == 0)
        return ph_fail(&job->error, PH_INVALID, "the input was told to fail");
    if (unlink(beside_key(statement, "fail-%lu-machine", miner).text) == 0)
        return ph_fail(&job->error, PH_IO_ERROR, "the machine was told to fail");
    return PH_OK;
}

static ph_status hash_and_copy(uint8_t digest[DIGEST_BYTES], const ph_statement *statement,
                               const ph_buffer *request, ph_error *error)
{
    const size_t size = statement->input.size;
    char hex[2 * DIGEST_BYTES + 1];
    PH_TRY(ph_input_read(&statement->input, request->data, 0, size, error));
    crypto_hash_sha256(digest, request->data, size);
    sodium_bin2hex(hex, sizeof hex, digest, DIGEST_BYTES);
    FILE *copy = fopen(beside_key(statement, "%s.json", hex).text, "we");
    if (!copy)
        return ph_fail_system(error, errno, "copy", "the request");
    fwrite(request->data, 1, size, copy);
    fclose(copy);
    return PH_OK;
}

static ph_status prove(ph_result_sink sink, const void *key, const void *synthesized,
                       const void *shared, ph_job *job)
{
    (void)key, (void)shared;
    const stand_in_witness *witness = synthesized;
    uint8_t digest[DIGEST_BYTES];
    ph_buffer request;
    ph_job_phase(job, "prove");
    PH_TRY(follow_orders(witness->statement, witness->partition, job));
    PH_TRY(ph_buffer_create(&request, witness->statement->input.size, 1, &job->error));
    const ph_status status = hash_and_copy(digest, witness->statement, &request, &job->error);
    ph_buffer_free(&request);
    if (status == PH_OK)
        sink.put(sink.user, witness->partition, &(ph_result){digest, sizeof digest, "[]"});
    return status;
}

static ph_status combine(ph_result *result, const void *key, const ph_statement *statement,
                         const ph_result *parts, unsigned count, ph_job *job)
{
    (void)key, (void)statement;
    uint8_t proof[3][DIGEST_BYTES];
    for (unsigned k = 0; k < count; k++)
        memcpy(proof[k], parts[k].proof, DIGEST_BYTES);
    return ph_result_copy(result, &(ph_result){(uint8_t *)proof, count * sizeof *proof, "[]"},
                          &job->error);
}

#define DEFINE_STAND_IN(id, its_deadline)                                                          \
    static bool is_##id##_key(const ph_input *file)                                                \
    {                                                                                              \
        return is_key_of(file, #id);                                                               \
    }                                                                                              \
    static const ph_scheme id = {.name = #id,                                                      \
                                 .family = PH_FILECOIN_FAMILY,                                     \
                                 .deadline = (its_deadline),                                       \
                                 .key_extension = ".params",                                       \
                                 .has_binary_proof = true,                                         \
                                 .recognize_key = is_##id##_key,                                   \
                                 .open_key = open_key,                                             \
                                 .close_key = free,                                                \
                                 .parse = parse,                                                   \
                                 .free_parsed = free,                                              \
                                 .pick_key = pick_key,                                             \
                                 .picking_bytes = picking_bytes,                                   \
                                 .plan = plan,                                                     \
                                 .estimate = estimate,                                             \
                                 .check = check,                                                   \
                                 .synthesize = synthesize,                                         \
                                 .free_witness = free,                                             \
                                 .prove = prove,                                                   \
                                 .combine = combine}

DEFINE_STAND_IN(porep, PH_NO_DEADLINE);
DEFINE_STAND_IN(snap, PH_NO_DEADLINE);
DEFINE_STAND_IN(window, PH_DEADLINE_IN_MINUTES);
DEFINE_STAND_IN(winning, PH_DEADLINE_IN_SECONDS);

const ph_scheme *const ph_schemes[] = {&porep, &snap, &window, &winning, NULL};
