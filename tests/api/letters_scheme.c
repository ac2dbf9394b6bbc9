/* Takes the place of the table of schemes. See letters_scheme.h. */
#include "letters_scheme.h"

#include "api/schemes.h"
#include "circom/scheme.h"
#include "filecoin/scheme.h"

#include <stdlib.h>

static bool recognize_key(const ph_input *file)
{
    return strcmp(file->name, LETTERS_KEY.name) == 0;
}

static ph_status open_key(void **key, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job)
{
    (void)file, (void)statement, (void)backends, (void)job;
    *key = NULL;
    *properties = (ph_key_properties){0};
    return PH_OK;
}

static ph_status parse(ph_statement *statement, ph_error *error)
{
    (void)error;
    statement->kind = "letters";
    return PH_OK;
}

static ph_status plan(ph_task_plan *out, const void *key, const ph_statement *statement,
                      ph_error *error)
{
    (void)key, (void)error;
    *out = (ph_task_plan){(unsigned)statement->input.size, LETTERS_TASK_SIZE};
    return PH_OK;
}

static ph_status estimate(ph_task_memory *memory, const void *key,
                          const ph_statement_summary *summary, unsigned partitions, ph_error *error)
{
    (void)key, (void)summary, (void)partitions, (void)error;
    *memory = (ph_task_memory){0};
    return PH_OK;
}

typedef struct {
    ph_partition_range task;
    const uint8_t *letters;
} letters_witness;

static ph_status synthesize(void **out, const void *key, const ph_statement *statement,
                            ph_partition_range task, ph_job *job)
{
    (void)key;
    if (memchr(statement->input.bytes + task.first, '!', task.count))
        return ph_fail(&job->error, PH_INVALID, "a partition is not a letter");
    letters_witness *witness = *out = malloc(sizeof *witness);
    if (!witness)
        return ph_fail_memory(&job->error);
    *witness = (letters_witness){task, statement->input.bytes};
    return PH_OK;
}

static ph_status prove(ph_result_sink sink, const void *key, const void *synthesized,
                       const void *shared, ph_job *job)
{
    (void)key, (void)shared;
    const letters_witness *witness = synthesized;
    ph_job_phase(job, "capitalise");
    for (unsigned k = witness->task.first; k < witness->task.first + witness->task.count; k++) {
        PH_TRY(ph_job_poll(job));
        uint8_t capital = (uint8_t)(witness->letters[k] - 'a' + 'A');
        sink.put(sink.user, k, &(ph_result){&capital, 1, "[]"});
    }
    return PH_OK;
}

static ph_status combine(ph_result *result, const void *key, const ph_statement *statement,
                         const ph_result *parts, unsigned count, ph_job *job)
{
    (void)key, (void)statement;
    uint8_t capitals[LETTERS_MOST_PARTITIONS];
    for (unsigned i = 0; i < count; i++)
        capitals[i] = parts[i].proof[0];
    return ph_result_copy(result, &(ph_result){capitals, count, "[]"}, &job->error);
}

static const ph_scheme SCHEME = {.name = "letters",
                                 .key_extension = ".letters",
                                 .has_binary_proof = true,
                                 .has_costly_combine = true,
                                 .recognize_key = recognize_key,
                                 .open_key = open_key,
                                 .close_key = free,
                                 .parse = parse,
                                 .plan = plan,
                                 .estimate = estimate,
                                 .synthesize = synthesize,
                                 .free_witness = free,
                                 .prove = prove,
                                 .combine = combine};

const ph_scheme *const ph_schemes[] = {&ph_circom_scheme, &ph_porep_scheme, &SCHEME, NULL};
