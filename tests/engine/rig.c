#include "rig.h"

#include "engine/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a fault makes a test wait this long. */
enum { PATIENCE_SECONDS = 60, NAP_MICROSECONDS = 200 };

typedef struct {
    rig_job given;
    ph_ticket ticket;
    unsigned steps;
    ph_times times;
    ph_status status;
    char tasks[512];
    char shared[RIG_MOST_PARTITIONS + 1];
    unsigned proved[RIG_MOST_PARTITIONS];
    unsigned combined;
} job_state;

typedef struct {
    job_state *job;
    ph_partition_range task;
} rig_witness;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    ph_engine *engine;
    ph_pool *pool;
    atomic_uint devices;
    ph_key *keys[RIG_ALL_KEYS];
    job_state jobs[128];
    char log[32768];
    bool is_released;
    atomic_bool holds_unmapping;
    atomic_uint unmappings;
    atomic_bool are_pieces_released;
    atomic_size_t pieces_begun;
    uint64_t held;
    uint64_t peak;
} rig;

static void note(char kind, const job_state *job, int64_t bytes)
{
    pthread_mutex_lock(&lock);
    const uint64_t resident = ph_engine_inspect(rig.engine).resident_key_bytes;
    const size_t used = strlen(rig.log);
    if (kind)
        snprintf(rig.log + used, sizeof rig.log - used, "%c%c ", kind, job->given.job);
    rig.held += (uint64_t)bytes;
    if (bytes > 0)
        rig.peak = ph_max(rig.peak, rig.held + resident);
    pthread_mutex_unlock(&lock);
}

/* The linker sends the engine's calls of ph_buffer_free here. */
void real_buffer_free(ph_buffer *buffer) __asm__("__real_ph_buffer_free");
void wrapped_buffer_free(ph_buffer *buffer) __asm__("__wrap_ph_buffer_free");

void wrapped_buffer_free(ph_buffer *buffer)
{
    if (buffer->size == KEY_BYTES) {
        rig.unmappings++;
        while (rig.holds_unmapping)
            usleep(NAP_MICROSECONDS);
    }
    real_buffer_free(buffer);
}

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

static job_state *state_of(char job)
{
    return &rig.jobs[(unsigned char)job];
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
    pthread_mutex_lock(&lock);
    const bool may_go = rig.is_released || state->steps > 0;
    state->steps -= state->steps > 0;
    pthread_mutex_unlock(&lock);
    return may_go;
}

static ph_status run_phase(job_state *state, const char *name, ph_job *job)
{
    ph_job_phase(job, name);
    PH_TRY(ph_job_poll(job));
    note(name[0], state, 0);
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
        note('m', state, 0);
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
    note('s', state, fails ? 0 : (int64_t)task.count * WITNESS_BYTES);
    if (fails)
        return ph_fail(&job->error, PH_INVALID, "planted");
    pthread_mutex_lock(&lock);
    const size_t used = strlen(state->tasks);
    snprintf(state->tasks + used, sizeof state->tasks - used, "%u+%u ", task.first, task.count);
    pthread_mutex_unlock(&lock);
    rig_witness *witness = *out = malloc(sizeof *witness);
    *witness = (rig_witness){state, task};
    return PH_OK;
}

static ph_status share(ph_buffer *shared, const void *key, const ph_statement *statement,
                       const bool *is_done, ph_job *job)
{
    (void)key;
    job_state *state = statement->parsed;
    note(0, state, PROVING_BYTES);
    const ph_status status = hold_on_pool(state, "h", job);
    note(0, state, -PROVING_BYTES);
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
        note('r', witness->job, 0);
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
    note(left->data ? 'i' : 0, witness->job, PROVING_BYTES);
    if (witness->job->given.leaves_memory && !left->data) {
        PH_TRY(ph_buffer_create(left, KEY_BYTES, 1, &job->error));
        *(job_state **)left->data = witness->job;
    }
    const ph_status status = run_proof(sink, witness, job);
    note(0, witness->job, -PROVING_BYTES);
    return status;
}

static void free_witness(void *synthesized)
{
    rig_witness *witness = synthesized;
    note(0, witness->job, -(int64_t)witness->task.count * WITNESS_BYTES);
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

static const ph_scheme *scheme_of(unsigned key)
{
    static const ph_scheme SCHEMES[] = {
        SCHEME(.deadline = PH_NO_DEADLINE), SCHEME(.deadline = PH_DEADLINE_IN_MINUTES),
        SCHEME(.deadline = PH_DEADLINE_IN_SECONDS), SCHEME(.share = share)};
    return &SCHEMES[key < RIG_KEYS ? 0 : 1 + key - RIG_KEYS];
}

static void on_started(void *user)
{
    note('b', user, 0);
}

static void on_proved(void *user, unsigned partition, const ph_result *result,
                      const ph_times *times)
{
    job_state *state = user;
    pthread_mutex_lock(&lock);
    state->times = *times;
    if (partition == PH_WHOLE_STATEMENT)
        state->combined = result->proof[0];
    else
        state->proved[partition] += result->proof[0] == partition;
    pthread_mutex_unlock(&lock);
    note('p', user, 0);
}

static void on_finished(void *user, ph_status status, const char *message, const ph_times *times)
{
    (void)message, (void)times;
    ((job_state *)user)->status = status;
    note(status == PH_OK ? '.' : '!', user, 0);
}

static unsigned device_count(const ph_backend *backend, uint64_t rows, unsigned threads)
{
    (void)backend, (void)threads;
    return rows > 0 ? rig.devices : 0;
}

void rig_use_devices(unsigned count)
{
    rig.devices = count;
}

void rig_open_key(unsigned index, uint8_t header_bytes)
{
    const uint8_t bytes[KEY_BYTES] = {(uint8_t)index, header_bytes};
    FILE *file = tmpfile();
    ph_input input;
    ph_job job = {0};
    assert_int_equal(write(fileno(file), bytes, sizeof bytes), sizeof bytes);
    assert_int_equal(ph_input_share(&input, "key", fileno(file), &job.error), PH_OK);
    fclose(file);
    assert_int_equal(
        ph_key_open(&rig.keys[index], rig.engine, scheme_of(index), &input, NULL, &job), PH_OK);
}

void rig_close_key(unsigned index)
{
    ph_key_release(rig.keys[index]);
    rig.keys[index] = NULL;
}

void rig_open(ph_engine_settings settings)
{
    static const ph_backend_ops ops = {.device_count = device_count};
    static const ph_backend backend = {.ops = &ops};
    static const ph_backend_choice backends = {.on_curve = {&backend}};
    memset(&rig, 0, sizeof rig);
    state_of('?')->given.job = '?';
    alarm(PATIENCE_SECONDS);
    ph_job job = {0};
    assert_int_equal(ph_pool_create(&rig.pool, 2, &job.error), PH_OK);
    settings.pool = rig.pool;
    settings.backends = &backends;
    settings.budget = settings.budget ? settings.budget : 1 << 30;
    assert_int_equal(ph_engine_create(&rig.engine, &settings, &job.error), PH_OK);
    for (unsigned i = 0; i < RIG_ALL_KEYS; i++)
        rig_open_key(i, 0);
}

void rig_close(void)
{
    for (unsigned i = 0; i < RIG_ALL_KEYS; i++)
        ph_key_release(rig.keys[i]);
    rig_release();
    while (ph_engine_inspect(rig.engine).reserved != rig.engine->settings.overhead ||
           ph_engine_inspect(rig.engine).admitted > 0)
        usleep(NAP_MICROSECONDS);
    ph_engine_destroy(rig.engine);
    ph_pool_destroy(rig.pool);
    assert_int_equal(rig.held, 0);
}

ph_engine *rig_engine(void)
{
    return rig.engine;
}

ph_key *rig_key(unsigned index)
{
    return rig.keys[index];
}

static ph_statement *make_statement(unsigned key, const char *letters, size_t size)
{
    ph_input input;
    ph_error error;
    ph_statement *statement = NULL;
    if (ph_input_borrow(&input, "letter", letters, size, &error) != PH_OK ||
        ph_statement_parse(&statement, scheme_of(key), &input, (ph_statement_context){0}, &error) !=
            PH_OK)
        abort();
    return statement;
}

ph_status rig_pick_key(size_t input_bytes, bool is_held)
{
    ph_statement *statement = make_statement(0, is_held ? "?......." : "........", input_bytes);
    const ph_status status =
        ph_engine_pick_key(&(ph_key_choice){0}, rig.engine, statement, &(ph_error){""});
    ph_statement_release(statement);
    return status;
}

ph_status rig_check(unsigned key, size_t input_bytes)
{
    ph_statement *statement = make_statement(key, "?.......", input_bytes);
    const ph_status status = ph_engine_check(rig.keys[key], statement, &(ph_error){""});
    ph_statement_release(statement);
    return status;
}

/* The caller releases the statement. */
static ph_submission prepare(rig_job job)
{
    job_state *state = state_of(job.job);
    job.partitions += job.partitions == 0;
    job.task_size += job.task_size == 0;
    state->given = job;
    ph_statement *statement = make_statement(job.key, &state->given.job, 1);
    return (ph_submission){.name = "job",
                           .key = rig.keys[job.key],
                           .statement = statement,
                           .priority = job.priority,
                           .work = job.work,
                           .partitions = job.chosen,
                           .is_proved = job.is_proved,
                           .parts = job.parts,
                           .watcher = job.watcher,
                           .started = on_started,
                           .proved = on_proved,
                           .finished = on_finished,
                           .user = state};
}

ph_status rig_submit(rig_job job, ph_error *error)
{
    const ph_submission submission = prepare(job);
    const ph_status status =
        ph_engine_submit(rig.engine, &state_of(job.job)->ticket, &submission, error);
    ph_statement_release(submission.statement);
    return status;
}

ph_status rig_run(rig_job job, const atomic_bool *is_cancelled)
{
    ph_error error;
    const ph_submission submission = prepare(job);
    const ph_status status = ph_engine_run(rig.engine, &submission, is_cancelled, &error);
    ph_statement_release(submission.statement);
    return status;
}

void rig_cancel(char job)
{
    ph_engine_cancel(rig.engine, state_of(job)->ticket);
}

void rig_step(char job, unsigned steps)
{
    pthread_mutex_lock(&lock);
    state_of(job)->steps += steps;
    pthread_mutex_unlock(&lock);
}

void rig_release(void)
{
    pthread_mutex_lock(&lock);
    rig.is_released = true;
    pthread_mutex_unlock(&lock);
}

void rig_release_pieces(void)
{
    rig.are_pieces_released = true;
}

size_t rig_pieces_begun(void)
{
    return rig.pieces_begun;
}

bool rig_is_paused(char job)
{
    bool is_paused = false;
    pthread_mutex_lock(&rig.engine->lock);
    for (const ph_engine_task *task = rig.engine->tasks; task; task = task->next)
        is_paused |= task->job->submission.user == state_of(job) && task->is_paused;
    pthread_mutex_unlock(&rig.engine->lock);
    return is_paused;
}

bool rig_saw(const char *word)
{
    pthread_mutex_lock(&lock);
    const bool is_there = strstr(rig.log, word) != NULL;
    pthread_mutex_unlock(&lock);
    return is_there;
}

void rig_await(const char *word)
{
    while (!rig_saw(word))
        usleep(NAP_MICROSECONDS);
}

void rig_await_ready(size_t count)
{
    for (size_t ready = SIZE_MAX; ready != count; usleep(NAP_MICROSECONDS)) {
        ready = 0;
        pthread_mutex_lock(&rig.engine->lock);
        for (const ph_engine_task *task = rig.engine->tasks; task; task = task->next)
            ready += task->state == PH_TASK_READY || task->state == PH_TASK_PROVING;
        pthread_mutex_unlock(&rig.engine->lock);
    }
}

const char *rig_order(char kind)
{
    static char jobs[sizeof rig.log];
    size_t count = 0;
    pthread_mutex_lock(&lock);
    for (const char *word = rig.log; *word; word += 3) {
        if (word[0] == kind)
            jobs[count++] = word[1];
    }
    pthread_mutex_unlock(&lock);
    jobs[count] = '\0';
    return jobs;
}

void rig_hold_unmapping(bool holds)
{
    rig.holds_unmapping = holds;
}

void rig_await_unmappings(unsigned count)
{
    while (rig.unmappings < count)
        usleep(NAP_MICROSECONDS);
}

void rig_await_count(size_t (*count)(void), size_t expected)
{
    while (count() != expected)
        usleep(NAP_MICROSECONDS);
}

size_t rig_admitted(void)
{
    return ph_engine_inspect(rig.engine).admitted;
}

size_t rig_queued(void)
{
    return ph_engine_inspect(rig.engine).queued[PH_LOW];
}

const char *rig_tasks(char job)
{
    return state_of(job)->tasks;
}

const char *rig_shared(char job)
{
    return state_of(job)->shared;
}

unsigned rig_proofs(char job, unsigned partition)
{
    return state_of(job)->proved[partition];
}

unsigned rig_combined(char job)
{
    return state_of(job)->combined;
}

ph_times rig_times(char job)
{
    return state_of(job)->times;
}

ph_status rig_status(char job)
{
    return state_of(job)->status;
}

uint64_t rig_peak_bytes(void)
{
    pthread_mutex_lock(&lock);
    const uint64_t peak = rig.peak;
    pthread_mutex_unlock(&lock);
    return peak;
}
