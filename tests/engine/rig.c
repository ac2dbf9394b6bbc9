#include "rig.h"

#include "engine/state.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

/* Only a fault makes a test wait this long. */
enum { PATIENCE_SECONDS = 60, NAP_MICROSECONDS = 200 };

typedef struct {
    rig_job given;
    ph_ticket ticket;
    unsigned steps;
    ph_times times;
    ph_status status;
} job_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    ph_engine *engine;
    ph_pool *pool;
    atomic_uint devices;
    ph_key *keys[RIG_KEYS];
    job_state jobs[128];
    char log[8192];
    bool is_released;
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

static ph_status open_key(void **key, ph_key_facts *facts, const ph_input *file, const void *hint,
                          const ph_backend_choice *backends, ph_job *job)
{
    (void)file, (void)hint, (void)backends, (void)job;
    *key = NULL;
    *facts = (ph_key_facts){.partitions = PH_MOST_PARTITIONS,
                            .proving_bytes = PROVING_BYTES,
                            .lean_proving_bytes = PROVING_BYTES};
    return PH_OK;
}

static uint64_t witness_bytes(const void *key, const ph_statement *statement)
{
    (void)key, (void)statement;
    return WITNESS_BYTES;
}

static ph_status synthesize(void **witness, const void *key, const ph_statement *statement,
                            unsigned partition, ph_job *job)
{
    (void)key;
    job_state *state = *witness = (void *)statement->parsed;
    note('s', state, WITNESS_BYTES);
    if (state->given.fails && partition + 1 == state->given.partitions)
        return ph_fail(&job->error, PH_INVALID, "planted");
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

static ph_status prove(ph_proved *proved, const void *key, const void *witness, ph_job *job)
{
    (void)proved, (void)key;
    job_state *state = (job_state *)witness;
    note(0, state, PROVING_BYTES);
    ph_status status = run_phase(state, "1", job);
    if (status == PH_OK)
        status = run_phase(state, "2", job);
    note(0, state, -PROVING_BYTES);
    return status;
}

static void free_witness(void *witness)
{
    if (witness)
        note(0, witness, -WITNESS_BYTES);
}

static const ph_scheme SCHEME = {.open_key = open_key,
                                 .close_key = free,
                                 .witness_bytes = witness_bytes,
                                 .synthesize = synthesize,
                                 .prove = prove,
                                 .free_witness = free_witness};

static void on_proved(void *user, unsigned partition, const ph_proved *proved,
                      const ph_times *times)
{
    (void)partition, (void)proved;
    pthread_mutex_lock(&lock);
    ((job_state *)user)->times = *times;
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
    ph_key_facts *large = (ph_key_facts *)&ph_key_describe(rig.keys[LARGE_KEY])->facts;
    large->proving_bytes = large->lean_proving_bytes = 2 * (uint64_t)PROVING_BYTES;
    for (size_t i = 0; i < RIG_KEYS; i++)
        ((ph_key_facts *)&ph_key_describe(rig.keys[i])->facts)->rows = i != SMALL_KEY;
    rig.devices = count;
}

void rig_open(ph_engine_settings settings)
{
    static const ph_backend_ops ops = {.device_count = device_count};
    static const ph_backend backend = {.ops = &ops};
    static const ph_backend_choice backends = {.on_curve = {&backend}};
    static const uint8_t bytes[KEY_BYTES];
    memset(&rig, 0, sizeof rig);
    alarm(PATIENCE_SECONDS);
    ph_job job = {0};
    assert_int_equal(ph_pool_create(&rig.pool, 2, &job.error), PH_OK);
    settings.pool = rig.pool;
    settings.backends = &backends;
    settings.budget = settings.budget ? settings.budget : 1 << 30;
    assert_int_equal(ph_engine_create(&rig.engine, &settings, &job.error), PH_OK);
    for (size_t i = 0; i < RIG_KEYS; i++) {
        FILE *file = tmpfile();
        ph_input input;
        assert_int_equal(write(fileno(file), bytes, sizeof bytes), sizeof bytes);
        assert_int_equal(ph_input_share(&input, "key", fileno(file), &job.error), PH_OK);
        fclose(file);
        assert_int_equal(ph_key_open(&rig.keys[i], rig.engine, &SCHEME, &input, NULL, &job), PH_OK);
    }
}

void rig_close(void)
{
    for (size_t i = 0; i < RIG_KEYS; i++)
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

static job_state *state_of(char job)
{
    return &rig.jobs[(unsigned char)job];
}

ph_status rig_submit(rig_job job, ph_error *error)
{
    job_state *state = state_of(job.job);
    job.partitions += job.partitions == 0;
    state->given = job;
    ph_order order = {.name = "job",
                      .key = rig.keys[job.key],
                      .priority = job.priority,
                      .statement = {.parsed = state},
                      .partitions = (1U << job.partitions) - 1,
                      .proved = on_proved,
                      .finished = on_finished,
                      .user = state};
    return ph_engine_submit(rig.engine, &state->ticket, &order, error);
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
        for (const ph_unit *unit = rig.engine->units; unit; unit = unit->next)
            ready += unit->state == PH_UNIT_READY || unit->state == PH_UNIT_PROVING;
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
