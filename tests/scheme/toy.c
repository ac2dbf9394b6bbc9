/* A scheme that proves nothing, linked into the service in place of the real table. It has what
 * the real ones lack so far: many partitions, tasks of several, and a costly combining step.
 *
 * A key is a file that starts with "toy key". Then "in minutes" or "in seconds" gives it a
 * deadline, "sharing" gives its tasks shared work, and "large" makes a proof reserve 1 GiB. A
 * statement is "PARTITIONS TASK_SIZE SEED", followed by the name of its key if it is sent to the
 * family "toys". Files beside the key, KEY.toy, let a test watch and steer each step, which is
 * "prove-FIRST", "share-FIRST" or "combine":
 *
 *     KEY.log          gains a line "STEP PARTITIONS PID" as the step starts
 *     KEY.hold-STEP    makes it wait, for as long as the file exists
 *     KEY.fail-STEP    makes it fail, with the fault that the file names, and is then deleted */
#include "api/schemes.h"
#include "base/names.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char MAGIC[] = "toy key";

typedef struct {
    unsigned partitions;
    unsigned task_size;
    uint32_t seed;
    char key[16];
} toy_statement;

typedef struct {
    const ph_statement *statement;
    ph_partition_range task;
} toy_witness;

static bool key_says(const ph_input *file, const char *words)
{
    char text[64] = "";
    ph_error ignored;
    return ph_input_read(file, text, 0, ph_min(file->size, sizeof text - 1), &ignored) == PH_OK &&
           strncmp(text, MAGIC, sizeof MAGIC - 1) == 0 && strstr(text, words);
}

static bool recognize_key(const ph_input *file)
{
    return key_says(file, MAGIC) && !key_says(file, " in ") && !key_says(file, " sharing");
}

static bool recognize_sharing_key(const ph_input *file)
{
    return key_says(file, " sharing");
}

static bool recognize_minutes_key(const ph_input *file)
{
    return key_says(file, " in minutes");
}

static bool recognize_seconds_key(const ph_input *file)
{
    return key_says(file, " in seconds");
}

/* An open key is the memory of one of its proofs. */
static ph_status open_key(void **key, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job)
{
    (void)statement, (void)backends;
    uint64_t *proving_bytes = *key = malloc(sizeof *proving_bytes);
    if (!proving_bytes)
        return ph_fail_memory(&job->error);
    *proving_bytes = key_says(file, " large") ? 1 << 30 : 0;
    *properties = (ph_key_properties){.rows = 1, .largest_statement.input_bytes = 64};
    return PH_OK;
}

static ph_status parse(ph_statement *statement, ph_error *error)
{
    char text[64] = "";
    PH_TRY(ph_input_read(&statement->input, text, 0, ph_min(statement->input.size, sizeof text - 1),
                         error));
    char *rest = text;
    toy_statement parsed = {.partitions = (unsigned)strtoul(rest, &rest, 10)};
    parsed.task_size = (unsigned)strtoul(rest, &rest, 10);
    parsed.seed = (uint32_t)strtoul(rest, &rest, 10);
    snprintf(parsed.key, sizeof parsed.key, "%s", *rest == ' ' ? rest + 1 : "");
    if ((*rest && !*parsed.key) || parsed.task_size == 0)
        return ph_fail(error, PH_BAD_INPUT, "%s is not three numbers", statement->input.name);
    statement->kind = "numbers";
    statement->parsed = malloc(sizeof parsed);
    if (!statement->parsed)
        return ph_fail_memory(error);
    memcpy(statement->parsed, &parsed, sizeof parsed);
    return PH_OK;
}

static ph_status pick_key(ph_key_choice *choice, ph_statement *statement, ph_job *job)
{
    (void)job;
    const toy_statement *parsed = statement->parsed;
    *choice = (ph_key_choice){.name = parsed->key, .advice = "", .partitions = parsed->partitions};
    return PH_OK;
}

static uint64_t picking_bytes(uint64_t input_bytes)
{
    return input_bytes;
}

static ph_status plan(ph_task_plan *out, const void *key, const ph_statement *statement,
                      ph_error *error)
{
    (void)key, (void)error;
    const toy_statement *parsed = statement->parsed;
    *out = (ph_task_plan){.partitions = parsed->partitions, .task_size = parsed->task_size};
    return PH_OK;
}

static ph_status estimate(ph_task_memory *memory, const void *key,
                          const ph_statement_summary *summary, unsigned partitions, ph_error *error)
{
    (void)summary, (void)error;
    const uint64_t proving = *(const uint64_t *)key;
    *memory = (ph_task_memory){
        .proving = proving, .lean_proving = proving, .combining = (uint64_t)partitions << 16};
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
    toy_witness *witness = *out = malloc(sizeof *witness);
    if (!witness)
        return ph_fail_memory(&job->error);
    *witness = (toy_witness){statement, task};
    return PH_OK;
}

static ph_status fail_if_told(const char *path, const char *step, ph_error *error)
{
    static const ph_status STATUSES[PH_FAULT_COUNT + 1] = {[PH_INPUT_FAULT] = PH_INVALID,
                                                           [PH_KEY_FAULT] = PH_BAD_KEY,
                                                           [PH_MACHINE_FAULT] = PH_IO_ERROR};
    char fault[16] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return PH_OK;
    const bool is_read = fgets(fault, sizeof fault, file) != NULL;
    fclose(file);
    unlink(path);
    const ph_status status = STATUSES[ph_find_name(PH_FAULT_NAMES, PH_FAULT_COUNT, fault)];
    return is_read ? ph_fail(error, status, "%s was told to fail", step) : PH_OK;
}

static ph_status run_step(const char *stem, const char *step, unsigned partitions, ph_job *job)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.log", stem);
    FILE *log = fopen(path, "ae");
    if (!log)
        return ph_fail_system(&job->error, errno, "open", "the log");
    fprintf(log, "%s %u %d\n", step, partitions, getpid());
    fclose(log);
    snprintf(path, sizeof path, "%s.hold-%s", stem, step);
    while (access(path, F_OK) == 0) {
        PH_TRY(ph_job_poll(job));
        usleep(2000);
    }
    snprintf(path, sizeof path, "%s.fail-%s", stem, step);
    return fail_if_told(path, step, &job->error);
}

static ph_status share(ph_buffer *shared, const void *key, const ph_statement *statement,
                       const bool *is_done, ph_job *job)
{
    (void)shared, (void)key;
    unsigned first = 0, count = 0;
    for (unsigned k = ((const toy_statement *)statement->parsed)->partitions; k-- > 0;) {
        first = is_done[k] ? first : k;
        count += !is_done[k];
    }
    char step[32];
    snprintf(step, sizeof step, "share-%u", first);
    ph_job_phase(job, "share");
    return run_step(statement->key_stem, step, count, job);
}

/* Partition k's proof is SEED + k * k. A task gives its results from last to first. */
static ph_status prove(ph_result_sink sink, const void *key, const void *synthesized,
                       const void *shared, ph_job *job)
{
    (void)key, (void)shared;
    const toy_witness *witness = synthesized;
    const toy_statement *parsed = witness->statement->parsed;
    char step[32];
    snprintf(step, sizeof step, "prove-%u", witness->task.first);
    ph_job_phase(job, "prove");
    PH_TRY(run_step(witness->statement->key_stem, step, witness->task.count, job));
    for (unsigned k = witness->task.first + witness->task.count; k-- > witness->task.first;) {
        uint32_t proof = parsed->seed + k * k;
        sink.put(sink.user, k, &(ph_result){(uint8_t *)&proof, sizeof proof, "[]"});
    }
    return PH_OK;
}

/* The result depends on every part and on their order, and its public input on the statement. */
static ph_status combine(ph_result *result, const void *key, const ph_statement *statement,
                         const ph_result *parts, unsigned count, ph_job *job)
{
    (void)key;
    PH_TRY(run_step(statement->key_stem, "combine", count, job));
    uint64_t hash = 0;
    for (unsigned k = 0; k < count; k++) {
        uint32_t proof;
        memcpy(&proof, parts[k].proof, sizeof proof);
        hash = hash * 1000003 + proof;
    }
    char public_json[32];
    snprintf(public_json, sizeof public_json, "[\"%" PRIu32 "\"]",
             ((const toy_statement *)statement->parsed)->seed);
    return ph_result_copy(result, &(ph_result){(uint8_t *)&hash, sizeof hash, public_json},
                          &job->error);
}

#define TOY_SCHEME(...)                                                                            \
    {.family = "toys",                                                                             \
     .key_extension = ".toy",                                                                      \
     .has_binary_proof = true,                                                                     \
     .has_costly_combine = true,                                                                   \
     .open_key = open_key,                                                                         \
     .close_key = free,                                                                            \
     .parse = parse,                                                                               \
     .free_parsed = free,                                                                          \
     .pick_key = pick_key,                                                                         \
     .picking_bytes = picking_bytes,                                                               \
     .plan = plan,                                                                                 \
     .estimate = estimate,                                                                         \
     .check = check,                                                                               \
     .synthesize = synthesize,                                                                     \
     .free_witness = free,                                                                         \
     .prove = prove,                                                                               \
     .combine = combine,                                                                           \
     __VA_ARGS__}

static const ph_scheme SCHEMES[] = {
    TOY_SCHEME(.name = "toy", .recognize_key = recognize_key),
    TOY_SCHEME(.name = "minutes", .recognize_key = recognize_minutes_key,
               .deadline = PH_DEADLINE_IN_MINUTES),
    TOY_SCHEME(.name = "seconds", .recognize_key = recognize_seconds_key,
               .deadline = PH_DEADLINE_IN_SECONDS),
    TOY_SCHEME(.name = "sharing", .recognize_key = recognize_sharing_key, .share = share),
};

const ph_scheme *const ph_schemes[] = {&SCHEMES[0], &SCHEMES[1], &SCHEMES[2], &SCHEMES[3], NULL};
