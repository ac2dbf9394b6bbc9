#include "base/text.h"
#include "engine/state.h"

#include <sodium.h>
#include <stdlib.h>

enum { FINGERPRINTED_BYTES = 4096, LOADING_STEP = 8 << 20 };

/* Both formats start with the verifying key, which no two setups share. */
static ph_status take_fingerprint(ph_key *key, ph_error *error)
{
    uint8_t start[sizeof(uint64_t) + FINGERPRINTED_BYTES] = {0};
    memcpy(start, &key->file.size, sizeof(uint64_t));
    PH_TRY(ph_input_read(&key->file, start + sizeof(uint64_t), 0,
                         ph_min(key->file.size, FINGERPRINTED_BYTES), error));
    uint8_t digest[sizeof key->about.fingerprint / 2];
    crypto_generichash(digest, sizeof digest, start, sizeof start, NULL, 0);
    sodium_bin2hex(key->about.fingerprint, sizeof key->about.fingerprint, digest, sizeof digest);
    return PH_OK;
}

static void close_key(ph_key *key)
{
    key->about.scheme->close_key(key->opened);
    ph_input_close(&key->file);
    free(key);
}

ph_status ph_key_open(ph_key **out, ph_engine *engine, const ph_scheme *scheme, ph_input *file,
                      const void *hint, ph_job *job)
{
    ph_key *key = malloc(sizeof *key);
    *out = NULL;
    if (!key) {
        ph_input_close(file);
        return ph_fail_memory(&job->error);
    }
    *key = (ph_key){.about = {.scheme = scheme, .name = file->name, .file_bytes = file->size},
                    .engine = engine,
                    .file = *file,
                    .references = 1};
    *file = (ph_input){0};
    ph_status status = scheme->open_key(&key->opened, &key->about.facts, &key->file, hint,
                                        engine->settings.backends, job);
    if (status == PH_OK)
        status = take_fingerprint(key, &job->error);
    if (status != PH_OK) {
        close_key(key);
        return status;
    }
    key->about.opened = key->opened;
    pthread_mutex_lock(&engine->lock);
    key->next = engine->keys;
    engine->keys = key;
    engine->reserved += key->about.facts.open_bytes;
    pthread_mutex_unlock(&engine->lock);
    *out = key;
    return PH_OK;
}

ph_key *ph_key_retain(ph_key *key)
{
    pthread_mutex_lock(&key->engine->lock);
    key->references++;
    pthread_mutex_unlock(&key->engine->lock);
    return key;
}

static void forget(ph_key *key)
{
    ph_engine *engine = key->engine;
    ph_key **link = &engine->keys;
    while (*link != key)
        link = &(*link)->next;
    *link = key->next;
    if (key->place == PH_RESIDENT)
        ph_key_unload(key);
    engine->reserved -= key->about.facts.open_bytes;
    close_key(key);
    ph_reschedule(engine);
}

void ph_key_release(ph_key *key)
{
    if (!key)
        return;
    ph_engine *engine = key->engine;
    pthread_mutex_lock(&engine->lock);
    if (--key->references == 0)
        forget(key);
    pthread_mutex_unlock(&engine->lock);
}

const ph_key_about *ph_key_describe(const ph_key *key)
{
    return &key->about;
}

static ph_status read_whole(ph_buffer *bytes, const ph_input *file, ph_job *job)
{
    PH_TRY(ph_buffer_create(bytes, file->size, 1, &job->error));
    for (uint64_t done = 0; done < file->size; done += LOADING_STEP) {
        PH_TRY(ph_job_poll(job));
        PH_TRY(ph_input_read(file, (uint8_t *)bytes->data + done, done,
                             ph_min(LOADING_STEP, file->size - done), &job->error));
    }
    return PH_OK;
}

ph_status ph_key_load(ph_key *key, ph_job *job)
{
    ph_engine *engine = key->engine;
    ph_buffer bytes;
    const ph_status status = read_whole(&bytes, &key->file, job);
    pthread_mutex_lock(&engine->lock);
    key->bytes = bytes;
    if (status == PH_OK) {
        ph_input_use_copy(&key->file, bytes.data);
        key->place = PH_RESIDENT;
        engine->totals.key_loads++;
    } else {
        ph_key_unload(key);
    }
    ph_reschedule(engine);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

static ph_status load_for_preload(ph_key *key, ph_error *error)
{
    ph_engine *engine = key->engine;
    engine->visitors++;
    pthread_mutex_unlock(&engine->lock);
    ph_job job = {.pool = engine->solo_pool};
    const ph_status status = ph_key_load(key, &job);
    if (status != PH_OK)
        *error = job.error;
    pthread_mutex_lock(&engine->lock);
    engine->visitors--;
    return status;
}

ph_status ph_key_preload(ph_key *key, ph_error *error)
{
    ph_engine *engine = key->engine;
    pthread_mutex_lock(&engine->lock);
    while (key->place == PH_BEING_LOADED)
        pthread_cond_wait(&engine->changed, &engine->lock);
    key->leaves_when_idle = false;
    ph_key_begin_use(key);
    ph_status status = PH_OK;
    if (ph_reserve_key(key, 0))
        status = load_for_preload(key, error);
    else if (key->place != PH_RESIDENT)
        status = ph_fail(error, PH_NO_MEMORY,
                         "%s needs %s of memory, and the limit of %s has no room for that now",
                         key->about.name, ph_format_bytes(key->about.file_bytes).text,
                         ph_format_bytes(engine->settings.budget).text);
    ph_key_end_use(key);
    ph_reschedule(engine);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

void ph_key_evict(ph_key *key)
{
    pthread_mutex_lock(&key->engine->lock);
    key->leaves_when_idle = key->place != PH_ON_DISK;
    if (key->place == PH_RESIDENT && key->users == 0)
        ph_key_unload(key);
    ph_reschedule(key->engine);
    pthread_mutex_unlock(&key->engine->lock);
}

bool ph_key_is_resident(ph_key *key)
{
    pthread_mutex_lock(&key->engine->lock);
    const bool is_resident = key->place == PH_RESIDENT;
    pthread_mutex_unlock(&key->engine->lock);
    return is_resident;
}
