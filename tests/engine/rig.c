#include "rig.h"

#include "engine/state.h"
#include "rig_state.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Only a fault makes a test wait this long. */
enum { PATIENCE_SECONDS = 60 };

pthread_mutex_t rig_lock = PTHREAD_MUTEX_INITIALIZER;
rig_state rig;

void rig_note(char kind, const job_state *job, int64_t bytes)
{
    pthread_mutex_lock(&rig_lock);
    const uint64_t resident = ph_engine_inspect(rig.engine).resident_key_bytes;
    const size_t used = strlen(rig.log);
    if (kind)
        snprintf(rig.log + used, sizeof rig.log - used, "%c%c ", kind, job->given.job);
    rig.held += (uint64_t)bytes;
    if (bytes > 0)
        rig.peak = ph_max(rig.peak, rig.held + resident);
    pthread_mutex_unlock(&rig_lock);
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

static void on_started(void *user)
{
    rig_note('b', user, 0);
}

static void on_proved(void *user, unsigned partition, const ph_result *result,
                      const ph_times *times)
{
    job_state *state = user;
    pthread_mutex_lock(&rig_lock);
    state->times = *times;
    if (partition == PH_WHOLE_STATEMENT)
        state->combined = result->proof[0];
    else
        state->proved[partition] += result->proof[0] == partition;
    pthread_mutex_unlock(&rig_lock);
    rig_note('p', user, 0);
}

static void on_finished(void *user, ph_status status, const char *message, const ph_times *times)
{
    (void)message, (void)times;
    ((job_state *)user)->status = status;
    rig_note(status == PH_OK ? '.' : '!', user, 0);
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
        ph_key_open(&rig.keys[index], rig.engine, rig_scheme_of(index), &input, NULL, &job), PH_OK);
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
        ph_statement_parse(&statement, rig_scheme_of(key), &input, (ph_statement_context){0},
                           &error) != PH_OK)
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
    pthread_mutex_lock(&rig_lock);
    state_of(job)->steps += steps;
    pthread_mutex_unlock(&rig_lock);
}

void rig_release(void)
{
    pthread_mutex_lock(&rig_lock);
    rig.is_released = true;
    pthread_mutex_unlock(&rig_lock);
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
    pthread_mutex_lock(&rig_lock);
    const bool is_there = strstr(rig.log, word) != NULL;
    pthread_mutex_unlock(&rig_lock);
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
    pthread_mutex_lock(&rig_lock);
    for (const char *word = rig.log; *word; word += 3) {
        if (word[0] == kind)
            jobs[count++] = word[1];
    }
    pthread_mutex_unlock(&rig_lock);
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
    pthread_mutex_lock(&rig_lock);
    const uint64_t peak = rig.peak;
    pthread_mutex_unlock(&rig_lock);
    return peak;
}
