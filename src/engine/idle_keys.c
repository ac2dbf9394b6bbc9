/* A keyring keeps keys open for later jobs. While it has a key's only reference, the key is idle,
 * and the engine may close it to free its memory and its descriptor. */
#include "engine/state.h"

void ph_key_uncache(ph_key *key)
{
    if (!key)
        return;
    ph_engine_lock(key->engine);
    key->is_cached = false;
    ph_engine_unlock(key->engine);
    ph_key_release(key);
}

ph_key *ph_key_reuse(ph_key *key)
{
    ph_engine *engine = key->engine;
    ph_engine_lock(engine);
    const bool is_open = !key->is_closed;
    key->references += is_open;
    key->last_use = ++engine->counter;
    ph_engine_unlock(engine);
    return is_open ? key : NULL;
}

void ph_remove_key(ph_key *key)
{
    ph_engine *engine = key->engine;
    ph_key **link = &engine->keys;
    while (*link != key)
        link = &(*link)->next;
    *link = key->next;
    ph_drop_copies(key);
    if (key->place == PH_RESIDENT)
        ph_key_unload(key);
    engine->reserved -= key->info.properties.open_bytes;
}

bool ph_close_idle_key(ph_engine *engine)
{
    ph_key *oldest = NULL;
    for (ph_key *key = engine->keys; key; key = key->next) {
        if (ph_is_idle_key(key) && (!oldest || key->last_use < oldest->last_use))
            oldest = key;
    }
    if (!oldest)
        return false;
    ph_remove_key(oldest);
    oldest->is_closed = true;
    oldest->references++; /* The list of closed keys has this one. */
    oldest->next = engine->closed;
    engine->closed = oldest;
    engine->evicted_bytes += oldest->info.properties.open_bytes;
    return true;
}

static bool has_too_many(const ph_engine *engine, size_t most)
{
    uint64_t count = 0, bytes = 0;
    for (const ph_key *key = engine->keys; key; key = key->next) {
        count += ph_is_idle_key(key);
        bytes += ph_is_idle_key(key) ? key->info.properties.open_bytes : 0;
    }
    const uint64_t shared = engine->settings.budget - engine->settings.overhead;
    return count > most || (count > 1 && bytes > shared / 4);
}

void ph_limit_idle_keys(ph_engine *engine, size_t most)
{
    ph_engine_lock(engine);
    while (has_too_many(engine, most))
        ph_close_idle_key(engine);
    ph_engine_unlock(engine);
}

uint64_t ph_busy_key_bytes(const ph_key *own)
{
    uint64_t bytes = 0;
    for (const ph_key *key = own->engine->keys; key; key = key->next) {
        if (key != own && ph_is_closable(key) && !ph_is_idle_key(key))
            bytes += key->info.properties.open_bytes;
    }
    return bytes;
}
