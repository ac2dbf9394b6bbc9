#include "base/text.h"
#include "engine/state.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>

enum { FINGERPRINTED_BYTES = 4096, LOADING_STEP = 8 << 20 };

/* A key's file starts with its verifying key, which differs between any two setups. */
static ph_status take_fingerprint(ph_key *key, ph_error *error)
{
    uint8_t start[sizeof(uint64_t) + FINGERPRINTED_BYTES] = {0};
    memcpy(start, &key->file.size, sizeof(uint64_t));
    PH_TRY(ph_input_read(&key->file, start + sizeof(uint64_t), 0,
                         ph_min(key->file.size, FINGERPRINTED_BYTES), error));
    uint8_t hash[PH_FINGERPRINT_LENGTH / 2];
    crypto_generichash(hash, sizeof hash, start, sizeof start, NULL, 0);
    sodium_bin2hex(key->info.fingerprint, sizeof key->info.fingerprint, hash, sizeof hash);
    return PH_OK;
}

static ph_status size_standby(ph_key *key, ph_error *error)
{
    const ph_scheme *scheme = key->info.scheme;
    const ph_statement_summary *largest = &key->info.properties.largest_statement;
    if (scheme->deadline == PH_NO_DEADLINE)
        return PH_OK;
    ph_task_memory memory;
    PH_TRY(scheme->estimate(&memory, key->info.opened, largest, 1, error));
    key->standby_bytes = key->reading_bytes =
        ph_max(memory.checking, scheme->pick_key ? scheme->picking_bytes(largest->input_bytes) : 0);
    key->least_task_bytes = memory.witness + memory.lean_proving;
    if (scheme->deadline == PH_DEADLINE_IN_SECONDS)
        key->standby_bytes += memory.witness + memory.proving;
    return PH_OK;
}

static ph_status open_in_scheme(ph_key *key, const ph_statement *statement, ph_job *job)
{
    ph_key_info *info = &key->info;
    PH_TRY(take_fingerprint(key, &job->error));
    PH_TRY(info->scheme->open_key(&info->opened, &info->properties, &key->file, statement,
                                  key->engine->settings.backends, job));
    const ph_status status = size_standby(key, &job->error);
    if (status != PH_OK)
        info->scheme->close_key(info->opened);
    return status;
}

static ph_status open_key(ph_key **out, ph_engine *engine, const ph_scheme *scheme, ph_input *file,
                          const ph_statement *statement, bool is_cached, ph_job *job)
{
    ph_key *key = malloc(sizeof *key);
    *out = NULL;
    if (!key) {
        ph_input_close(file);
        return ph_fail_memory(&job->error);
    }
    *key = (ph_key){.info = {.scheme = scheme, .name = file->name, .file_bytes = file->size},
                    .engine = engine,
                    .file = *file,
                    .is_loadable = !file->bytes,
                    .is_from_keyring = is_cached,
                    .is_cached = is_cached,
                    .references = is_cached ? 2 : 1};
    *file = (ph_input){0};
    const ph_status status = open_in_scheme(key, statement, job);
    if (status != PH_OK) {
        ph_input_close(&key->file);
        free(key);
        return ph_fault_of(status) == PH_INPUT_FAULT ? PH_BAD_KEY : status;
    }
    if (key->file.drained.data) /* It came through a pipe, so all of it stays in memory. */
        key->info.properties.open_bytes += ph_buffer_footprint(key->file.size);
    ph_engine_lock(engine);
    key->next = engine->keys;
    engine->keys = key;
    key->last_use = ++engine->counter;
    engine->reserved += key->info.properties.open_bytes;
    ph_evict_for(engine, 0);
    ph_engine_unlock(engine);
    *out = key;
    return PH_OK;
}

ph_status ph_key_open(ph_key **out, ph_engine *engine, const ph_scheme *scheme, ph_input *file,
                      const ph_statement *statement, ph_job *job)
{
    return open_key(out, engine, scheme, file, statement, false, job);
}

ph_status ph_key_open_cached(ph_key **out, ph_engine *engine, const ph_scheme *scheme,
                             ph_input *file, ph_job *job)
{
    return open_key(out, engine, scheme, file, NULL, true, job);
}

ph_status ph_key_open_companion(ph_key *key, const ph_input *file, ph_error *error)
{
    ph_engine *engine = key->engine;
    ph_engine_lock(engine);
    ph_evict_for(engine, file->size);
    const uint64_t taken = engine->reserved + ph_set_aside(engine);
    const uint64_t budget = engine->settings.budget;
    uint64_t bytes = (budget - ph_min(taken, budget)) / 2;
    bytes = ph_reserve_check(engine, bytes, PH_NO_DEADLINE) ? bytes : 0;
    const uint64_t fixed = ph_bytes_alone_for(key, 0);
    const ph_companion_limits limits = {.spare_bytes = bytes,
                                        .lasting_bytes = budget - ph_min(fixed, budget),
                                        .timeout = engine->settings.companion_timeout};
    engine->borrowers++;
    ph_engine_unlock(engine);
    uint64_t held = 0;
    ph_job job = {.pool = engine->serial_pool};
    const ph_status status = key->info.scheme->open_companion(&held, key->info.opened, file, limits,
                                                              engine->settings.backends, &job);
    if (status != PH_OK)
        *error = job.error;
    ph_engine_lock(engine);
    engine->borrowers--;
    engine->reserved_for_checks[PH_NO_DEADLINE] -= bytes;
    engine->reserved += held - bytes;
    key->info.properties.open_bytes += held;
    ph_evict_for(engine, 0);
    ph_reschedule(engine);
    ph_engine_unlock(engine);
    return status;
}

ph_key *ph_key_retain(ph_key *key)
{
    ph_engine_lock(key->engine);
    key->references++;
    ph_engine_unlock(key->engine);
    return key;
}

void ph_key_close(ph_key *key)
{
    key->info.scheme->close_key(key->info.opened);
    ph_input_close(&key->file);
}

void ph_key_release(ph_key *key)
{
    if (!key)
        return;
    ph_engine *engine = key->engine;
    ph_engine_lock(engine);
    if (key->references == 1)
        ph_stop_copying(key);
    const bool is_last = --key->references == 0;
    const bool must_close = is_last && !key->is_closed;
    if (must_close)
        ph_remove_key(key);
    if (must_close || (engine->lacks_memory && ph_is_idle_key(key)))
        ph_reschedule(engine);
    ph_engine_unlock(engine);
    if (must_close)
        ph_key_close(key);
    if (is_last)
        free(key);
}

const ph_key_info *ph_key_describe(const ph_key *key)
{
    return &key->info;
}

static ph_status read_whole(uint8_t *bytes, const ph_input *file, ph_job *job)
{
    ph_job_expect(job, ph_divide_up(file->size, LOADING_STEP));
    for (uint64_t done = 0; done < file->size; done += LOADING_STEP) {
        PH_TRY(ph_input_read(file, bytes + done, done, ph_min(LOADING_STEP, file->size - done),
                             &job->error));
        PH_TRY(ph_job_advance(job, 1));
    }
    return PH_OK;
}

ph_status ph_key_load(ph_key *key, ph_job *job)
{
    ph_engine *engine = key->engine;
    ph_buffer bytes;
    ph_job_phase(job, "load key");
    ph_status status =
        ph_buffer_create(&bytes, ph_max(key->file.size, sizeof(ph_evicted)), 1, &job->error);
    if (status == PH_OK)
        status = read_whole(bytes.data, &key->file, job);
    if (status != PH_OK)
        ph_buffer_free(&bytes);
    ph_engine_lock(engine);
    if (status == PH_OK) {
        key->bytes = bytes;
        ph_input_use_copy(&key->file, bytes.data);
        key->place = PH_RESIDENT;
        engine->totals.key_loads++;
    } else {
        ph_key_unload(key);
    }
    ph_reschedule(engine);
    ph_engine_unlock(engine);
    return status;
}

/* These two are for a use of the key outside any task. The caller holds the lock. */
static void begin_borrowing(ph_key *key)
{
    key->engine->borrowers++;
    ph_key_begin_use(key);
}

static void end_borrowing(ph_key *key)
{
    key->engine->borrowers--;
    ph_key_end_use(key);
    ph_reschedule(key->engine);
}

ph_status ph_key_preload(ph_key *key, ph_error *error)
{
    ph_engine *engine = key->engine;
    ph_job job = {.pool = engine->serial_pool};
    ph_status status = PH_OK;
    ph_engine_lock(engine);
    while (key->place == PH_BEING_LOADED)
        ph_engine_wait(engine, INFINITY);
    key->evicts_when_idle = false;
    begin_borrowing(key);
    ph_try_standby(key);
    bool is_reserved;
    while (!(is_reserved = ph_reserve_key(key, 0)) && engine->key_being_copied &&
           engine->stops_copying)
        ph_engine_wait(engine, INFINITY);
    while (!is_reserved && key->place == PH_BEING_LOADED) /* A job began that during the wait. */
        ph_engine_wait(engine, INFINITY);
    if (is_reserved) {
        ph_await_unmapping(engine, PH_NO_DEADLINE);
        ph_engine_unlock(engine);
        status = ph_key_load(key, &job);
        ph_engine_lock(engine);
    } else if (key->is_loadable && key->place != PH_RESIDENT) {
        status = ph_fail(&job.error, PH_NO_SPACE,
                         "%s needs %s of memory, and the limit of %s has no room for that now",
                         key->info.name, ph_format_bytes(key->info.file_bytes).text,
                         ph_format_bytes(engine->settings.budget).text);
    }
    end_borrowing(key);
    ph_engine_unlock(engine);
    if (status != PH_OK)
        *error = job.error;
    return status;
}

ph_status ph_key_stand_by(ph_key *key, ph_error *error)
{
    ph_engine *engine = key->engine;
    const bool loads = key->info.scheme->deadline == PH_DEADLINE_IN_SECONDS;
    ph_engine_lock(engine);
    key->evicts_when_idle = false;
    const bool has_room = ph_try_standby(key) || key->standby_bytes == 0;
    ph_engine_unlock(engine);
    if (!has_room)
        return ph_fail(error, PH_NO_SPACE,
                       "%s needs %s of memory set aside, and the limit of %s has no room for that",
                       key->info.name,
                       ph_format_bytes(key->standby_bytes + (loads ? key->file.size : 0)).text,
                       ph_format_bytes(engine->settings.budget).text);
    return loads ? ph_key_preload(key, error) : PH_OK;
}

void ph_key_evict(ph_key *key)
{
    ph_engine_lock(key->engine);
    if (key->info.scheme->deadline == PH_DEADLINE_IN_SECONDS)
        key->is_on_standby = false;
    key->evicts_when_idle = key->place != PH_ON_DISK;
    if (key->place == PH_RESIDENT && key->users == 0)
        ph_key_unload(key);
    ph_reschedule(key->engine);
    ph_engine_unlock(key->engine);
}

bool ph_key_is_resident(ph_key *key)
{
    ph_engine_lock(key->engine);
    const bool is_resident = key->place == PH_RESIDENT;
    ph_engine_unlock(key->engine);
    return is_resident;
}

bool ph_key_has_proved(const ph_key *key)
{
    return key->has_proved;
}

ph_status ph_key_hash(ph_key *key, ph_job *job)
{
    ph_key_digest digest;
    PH_TRY(ph_digest_input(digest.text, &key->file, job));
    ph_engine_lock(key->engine);
    key->digest = digest;
    ph_engine_unlock(key->engine);
    return PH_OK;
}

static bool is_not_cancelled(void *is_cancelled, double fraction)
{
    (void)fraction;
    return !*(const atomic_bool *)is_cancelled;
}

ph_status ph_key_find_digest(ph_key_digest *digest, ph_key *key, const atomic_bool *is_cancelled,
                             ph_error *error)
{
    ph_engine *engine = key->engine;
    ph_job job = {.watcher = {.progress = is_not_cancelled, .user = (void *)is_cancelled}};
    ph_status status = PH_OK;
    ph_engine_lock(engine);
    if (!*key->digest.text) {
        begin_borrowing(key);
        ph_engine_unlock(engine);
        status = ph_key_hash(key, &job);
        ph_engine_lock(engine);
        end_borrowing(key);
    }
    *digest = key->digest;
    ph_engine_unlock(engine);
    if (status != PH_OK)
        *error = job.error;
    return status;
}

ph_status ph_key_check_history(ph_key *key, const ph_key_digest *trusted, ph_error *error)
{
    ph_status status = PH_OK;
    ph_engine_lock(key->engine);
    if (*key->damage.message)
        status = ph_fail(error, PH_BAD_KEY, "%s", key->damage.message);
    else if (*trusted->text && *key->digest.text && strcmp(trusted->text, key->digest.text) != 0)
        status = ph_fail(error, PH_BAD_KEY,
                         "a proof under %s did not verify, and that file differs from the copy "
                         "that the job was accepted with, so one of them is damaged. Compare their "
                         "checksums, and replace the bad one.",
                         key->info.name);
    ph_engine_unlock(key->engine);
    return status;
}
