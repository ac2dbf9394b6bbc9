/* The rig's scheme. Its stages prove nothing: they log what happens, and wait for the test. */
#include "rig_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    job_state *job;
    ph_partition_range task;
} rig_witness;

/* A key's file starts with its index. */
static ph_status open_key(void **key, ph_key_properties *properties, const ph_input *file,
                          const ph_statement *statement, const ph_backend_choice *backends,
                          ph_job *job)
{
    (void)statement, (void)backends;
    uint8_t start[2];
    PH_TRY(ph_input_read(file, start, 0, sizeof start, &job->error));
    const uint8_t index = start[0];
    *key = &rig.keys[index];
    *properties =
        (ph_key_properties){.open_bytes = start[1],
                            .rows = index != SMALL_KEY,
                            .largest_statement.input_bytes = index == MINUTES_KEY ? 4 : 1};
    return PH_OK;
}

static void close_key(void *key)
{
    (void)key;
}

/* An input is the letter of its job. */
static ph_status parse(ph_statement *statement, ph_error *error)
{
    (void)error;
    statement->kind = "letter";
    statement->parsed = state_of((char)statement->input.bytes[0]);
    return PH_OK;
}

static ph_status plan(ph_task_plan *out, const void *key, const ph_statement *statement,
                      ph_error *error)
{
    (void)key, (void)error;
    const job_state *state = statement->parsed;
    *out = (ph_task_plan){state->given.partitions, state->given.task_size};
    return PH_OK;
}

static ph_status estimate(ph_task_memory *memory, const void *key,
                          const ph_statement_summary *summary, unsigned partitions, ph_error *error)
{
    (void)error;
    const uint64_t scale = rig.devices > 0 && key == &rig.keys[LARGE_KEY] ? 2 : 1;
    *memory = (ph_task_memory){.checking = summary->input_bytes * READING_BYTES,
                               .witness = (uint64_t)partitions * WITNESS_BYTES,
                               .proving = scale * PROVING_BYTES,
                               .lean_proving = scale * PROVING_BYTES,
                               .combining = (uint64_t)partitions * COMBINING_BYTES};
    return PH_OK;
}

static bool take_step(job_state *state)
{
    pthread_mutex_lock(&rig_lock);
    const bool may_go = rig.is_released || state->steps > 0;
    state->steps -= state->steps > 0;
    pthread_mutex_unlock(&rig_lock);
    return may_go;
}

static ph_status run_phase(job_state *state, const char *name, ph_job *job)
{
    ph_job_phase(job, name);
    PH_TRY(ph_job_poll(job));
    rig_note(name[0], state, 0);
    while (!take_step(state)) {
        PH_TRY(ph_job_poll(job));
        usleep(NAP_MICROSECONDS);
    }
    return PH_OK;
}

static void meet(atomic_uint *arrived)
{
    for (++*arrived; *arrived < 2;)
        usleep(NAP_MICROSECONDS);
}

static ph_status meet_in_synthesis(void *arrived, uint64_t index, unsigned worker, ph_error *error)
{
    (void)index, (void)worker, (void)error;
    meet(arrived);
    return PH_OK;
}

static ph_status hold_on_pool(job_state *state, const char *phase, ph_job *job)
{
    if (ph_job_threads(job) == 2) {
        atomic_uint arrived = 0;
        PH_TRY(ph_job_run(job, 2, meet_in_synthesis, &arrived));
        rig_note('m', state, 0);
    }
    return run_phase(state, phase, job);
}

static ph_status run_piece(void *arrived, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    rig.pieces_begun++;
    while (!rig.are_pieces_released)
        usleep(NAP_MICROSECONDS);
    if (index >= RIG_PIECES - 2)
        meet(arrived);
    return PH_OK;
}

static ph_status synthesize(void **out, const void *key, const ph_statement *statement,
                            ph_partition_range task, ph_job *job)
{
    (void)key;
    job_state *state = statement->parsed;
    if (state->given.holds_synthesis)
        PH_TRY(hold_on_pool(state, "y", job));
    const bool fails = state->given.fails && task.first + task.count == state->given.partitions;
    rig_note('s', state, fails ? 0 : (int64_t)task.count * WITNESS_BYTES);
    if (fails)
        return ph_fail(&job->error, PH_INVALID, "planted");
    pthread_mutex_lock(&rig_lock);
    const size_t used = strlen(state->tasks);
    snprintf(state->tasks + used, sizeof state->tasks - used, "%u+%u ", task.first, task.count);
    pthread_mutex_unlock(&rig_lock);
    rig_witness *witness = *out = malloc(sizeof *witness);
    *witness = (rig_witness){state, task};
    return PH_OK;
}

static ph_status share(ph_buffer *shared, const void *key, const ph_statement *statement,
                       const bool *is_done, ph_job *job)
{
    (void)key;
    job_state *state = statement->parsed;
    rig_note(0, state, PROVING_BYTES);
    const ph_status status = hold_on_pool(state, "h", job);
    rig_note(0, state, -PROVING_BYTES);
    PH_TRY(status);
    if (state->given.fails)
        return ph_fail(&job->error, PH_INVALID, "planted");
    PH_TRY(ph_buffer_create(shared, state->given.partitions, 1, &job->error));
    for (unsigned k = 0; k < state->given.partitions; k++)
        ((char *)shared->data)[k] = state->shared[k] = is_done[k] ? '.' : 'x';
    return PH_OK;
}

/* A partition's proof is its number, in one byte. */
static void put(ph_result_sink sink, unsigned partition)
{
    uint8_t proof = (uint8_t)partition;
    sink.put(sink.user, partition, &(ph_result){&proof, 1, "[]"});
}

static ph_status run_proof(ph_result_sink sink, const rig_witness *witness, ph_job *job)
{
    const rig_job *given = &witness->job->given;
    atomic_uint arrived = 0;
    if (given->has_pieces)
        PH_TRY(ph_job_run(job, RIG_PIECES, run_piece, &arrived));
    PH_TRY(run_phase(witness->job, "1", job));
    if (given->reports_early) {
        put(sink, witness->task.first);
        rig_note('r', witness->job, 0);
    }
    PH_TRY(run_phase(witness->job, "2", job));
    for (unsigned i = given->reports_early; i < witness->task.count; i++)
        put(sink, witness->task.first + i);
    return PH_OK;
}

static ph_status prove(ph_result_sink sink, const void *key, const void *synthesized,
                       const void *shared, ph_job *job)
{
    (void)key;
    const rig_witness *witness = synthesized;
    if (*witness->job->shared && (!shared || ((const char *)shared)[witness->task.first] != 'x'))
        return ph_fail(&job->error, PH_BAD_ARGUMENT, "the shared work is missing");
    ph_buffer *left = &job->scratch.vector;
    if (left->data && *(job_state **)left->data != witness->job)
        return ph_fail(&job->error, PH_BAD_ARGUMENT, "it got another job's memory");
    rig_note(left->data ? 'i' : 0, witness->job, PROVING_BYTES);
    if (witness->job->given.leaves_memory && !left->data) {
        PH_TRY(ph_buffer_create(left, KEY_BYTES, 1, &job->error));
        *(job_state **)left->data = witness->job;
    }
    const ph_status status = run_proof(sink, witness, job);
    rig_note(0, witness->job, -PROVING_BYTES);
    return status;
}

static void free_witness(void *synthesized)
{
    rig_witness *witness = synthesized;
    rig_note(0, witness->job, -(int64_t)witness->task.count * WITNESS_BYTES);
    free(witness);
}

/* The whole proof is the sum of the partitions' proofs, modulo 256. */
static ph_status combine(ph_result *result, const void *key, const ph_statement *statement,
                         const ph_result *parts, unsigned count, ph_job *job)
{
    (void)key;
    PH_TRY(run_phase(statement->parsed, "combining", job));
    uint8_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += parts[i].proof[0];
    return ph_result_copy(result, &(ph_result){&sum, 1, "[]"}, &job->error);
}

static ph_status check(const void *key, const ph_statement *statement, ph_job *job)
{
    (void)key, (void)statement;
    return ph_fail(&job->error, PH_BAD_INPUT, "planted");
}

static ph_status pick_key(ph_key_choice *choice, ph_statement *statement, ph_job *job)
{
    (void)choice;
    return statement->input.bytes[0] == '?' ? run_phase(statement->parsed, "k", job) : PH_OK;
}

static uint64_t picking_bytes(uint64_t input_bytes)
{
    return input_bytes * READING_BYTES;
}

#define SCHEME(...)                                                                                \
    {.has_costly_combine = true,                                                                   \
     .open_key = open_key,                                                                         \
     .close_key = close_key,                                                                       \
     .parse = parse,                                                                               \
     .pick_key = pick_key,                                                                         \
     .picking_bytes = picking_bytes,                                                               \
     .plan = plan,                                                                                 \
     .estimate = estimate,                                                                         \
     .check = check,                                                                               \
     .synthesize = synthesize,                                                                     \
     .free_witness = free_witness,                                                                 \
     .prove = prove,                                                                               \
     .combine = combine,                                                                           \
     __VA_ARGS__}

const ph_scheme *rig_scheme_of(unsigned key)
{
    static const ph_scheme SCHEMES[] = {
        SCHEME(.deadline = PH_NO_DEADLINE), SCHEME(.deadline = PH_DEADLINE_IN_MINUTES),
        SCHEME(.deadline = PH_DEADLINE_IN_SECONDS), SCHEME(.share = share)};
    return &SCHEMES[key < RIG_KEYS ? 0 : 1 + key - RIG_KEYS];
}
