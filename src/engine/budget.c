/* The memory budget. A partition reserves its witness when admitted, and the far larger memory of
 * its proof only when its turn comes. Admission always leaves room for the largest such proof, so
 * the pipeline cannot fill with witnesses that it has no room to prove. */
#include "engine/state.h"

static uint64_t resident_bytes(const ph_key *key)
{
    return ph_buffer_footprint(key->about.file_bytes);
}

static bool is_idle(const ph_key *key)
{
    return key->place == PH_RESIDENT && key->users == 0;
}

static uint64_t idle_bytes(const ph_engine *engine)
{
    uint64_t bytes = 0;
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes += is_idle(key) ? resident_bytes(key) : 0;
    return bytes;
}

static bool can_grow_by(const ph_engine *engine, uint64_t bytes)
{
    return engine->reserved - idle_bytes(engine) + bytes <= engine->settings.budget;
}

void ph_key_unload(ph_key *key)
{
    ph_input_use_copy(&key->file, NULL);
    ph_buffer_free(&key->bytes);
    key->engine->reserved -= resident_bytes(key);
    key->engine->totals.key_evictions += key->place == PH_RESIDENT;
    key->place = PH_ON_DISK;
    key->leaves_when_idle = false;
}

static void evict_for(ph_engine *engine, uint64_t bytes)
{
    while (engine->reserved + bytes > engine->settings.budget) {
        ph_key *oldest = NULL;
        for (ph_key *key = engine->keys; key; key = key->next) {
            if (is_idle(key) && (!oldest || key->last_use < oldest->last_use))
                oldest = key;
        }
        if (!oldest)
            return;
        ph_key_unload(oldest);
    }
}

bool ph_reserve(ph_engine *engine, uint64_t bytes, uint64_t proving_bytes)
{
    for (const ph_unit *unit = engine->units; unit; unit = unit->next) {
        if (ph_is_active(unit))
            proving_bytes = ph_max(proving_bytes, ph_proving_bytes_of(unit->entry));
    }
    const uint64_t held = engine->reserved_for_proving;
    if (!can_grow_by(engine, bytes + ph_max(proving_bytes, held) - held))
        return false;
    evict_for(engine, bytes);
    engine->reserved += bytes;
    return true;
}

bool ph_reserve_key(ph_key *key, uint64_t proving_bytes)
{
    if (key->place != PH_ON_DISK || !ph_reserve(key->engine, resident_bytes(key), proving_bytes))
        return false;
    key->place = PH_BEING_LOADED;
    return true;
}

uint64_t ph_bytes_alone(const ph_engine *engine, const ph_entry *entry)
{
    uint64_t bytes = engine->settings.overhead + entry->witness_bytes + ph_proving_bytes_of(entry);
    for (const ph_key *key = engine->keys; key; key = key->next)
        bytes += key->about.facts.open_bytes;
    return bytes;
}

/* A key that is opened later takes its few bytes unasked, and must not stall what was admitted. */
bool ph_proof_fits(const ph_unit *unit)
{
    return unit->holds_proving_memory || unit->engine->reserved_for_proving == 0 ||
           can_grow_by(unit->engine, ph_proving_bytes_of(unit->entry));
}

void ph_reserve_proof(ph_unit *unit)
{
    const uint64_t bytes = unit->holds_proving_memory ? 0 : ph_proving_bytes_of(unit->entry);
    evict_for(unit->engine, bytes);
    unit->engine->reserved += bytes;
    unit->engine->reserved_for_proving += bytes;
    unit->holds_proving_memory = true;
}

void ph_key_begin_use(ph_key *key)
{
    key->users++;
    key->last_use = ++key->engine->clock;
}

void ph_key_end_use(ph_key *key)
{
    key->users--;
    if (is_idle(key) && key->leaves_when_idle)
        ph_key_unload(key);
}
