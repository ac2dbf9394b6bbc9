/* Whose turn it is: by priority, then by arrival. */
#include "engine/state.h"

/* The oldest job of a priority goes first once this many partitions of higher ones have. */
enum { PATIENCE = 8 };

static unsigned devices_for(const ph_engine *engine, uint64_t rows, unsigned threads)
{
    const ph_backend *backend = engine->settings.backends->on_curve[0];
    return backend->ops->device_count(backend, rows, threads);
}

unsigned ph_device_count(const ph_engine *engine)
{
    return devices_for(engine, UINT64_MAX, 1);
}

static bool uses_device(const ph_unit *unit)
{
    const unsigned threads = unit->is_solo ? 1 : ph_pool_threads(unit->engine->settings.pool);
    return devices_for(unit->engine, unit->entry->order.key->about.facts.rows, threads) > 0;
}

unsigned ph_turn_count(const ph_engine *engine)
{
    const unsigned devices = ph_device_count(engine);
    return devices > 0 ? devices + (engine->settings.lookahead > 0) : 1;
}

unsigned ph_rank(const ph_entry *entry)
{
    return entry->times_passed >= PATIENCE ? PH_PRIORITY_COUNT : entry->order.priority;
}

bool ph_precedes(const ph_entry *a, const ph_entry *b)
{
    return ph_rank(a) != ph_rank(b) ? ph_rank(a) > ph_rank(b) : a->ticket < b->ticket;
}

void ph_note_served(const ph_unit *unit)
{
    bool has_oldest[PH_PRIORITY_COUNT] = {false};
    unit->entry->times_passed = 0;
    for (ph_entry *entry = unit->engine->entries; entry; entry = entry->next) {
        const ph_priority priority = entry->order.priority;
        if (priority < unit->entry->order.priority && entry->unproved > 0 &&
            !has_oldest[priority]) {
            has_oldest[priority] = true;
            entry->times_passed++;
        }
    }
}

/* Proofs that overlap could otherwise keep the memory from a larger one for ever. */
static bool is_owed_memory(const ph_unit *other, const ph_unit *unit)
{
    return !unit->holds_proving_memory && other->state == PH_UNIT_READY && !ph_proof_fits(other) &&
           ph_precedes(other->entry, unit->entry) && ph_device_count(unit->engine) > 0;
}

/* A job's partitions begin their proofs in order. */
static bool could_prove(const ph_unit *unit)
{
    for (const ph_unit *other = unit->engine->units; other; other = other->next) {
        if (ph_is_active(other) && other->entry == unit->entry && other->batch < unit->batch &&
            other->state != PH_UNIT_PROVING)
            return false;
        if (is_owed_memory(other, unit))
            return false;
    }
    return unit->state == PH_UNIT_READY && ph_proof_fits(unit);
}

static bool is_waiting_ahead(const ph_unit *other, const ph_unit *unit)
{
    return ph_precedes(other->entry, unit->entry) && could_prove(other);
}

/* The CPU and the devices have turns of their own. A batch's units are neighbours in the list. */
static bool may_prove(const ph_unit *unit)
{
    unsigned taken = 0;
    uint64_t last = 0;
    for (const ph_unit *other = unit->engine->units; other; other = other->next) {
        if (other->batch == unit->batch || other->batch == last || !ph_is_active(other))
            continue;
        if ((other->state == PH_UNIT_PROVING || is_waiting_ahead(other, unit)) &&
            uses_device(other) == uses_device(unit)) {
            last = other->batch;
            taken++;
        }
    }
    return taken < (uses_device(unit) ? ph_turn_count(unit->engine) : 1) && could_prove(unit);
}

static ph_unit *next_to_prove(const ph_engine *engine)
{
    ph_unit *first = NULL;
    for (ph_unit *unit = engine->units; unit; unit = unit->next) {
        if (unit->state == PH_UNIT_READY && !atomic_load(&unit->entry->is_stopping) &&
            (!first || !ph_precedes(first->entry, unit->entry)) && may_prove(unit))
            first = unit;
    }
    return first;
}

void ph_grant_turns(ph_engine *engine)
{
    for (ph_unit *unit; (unit = next_to_prove(engine));) {
        ph_reserve_proof(unit);
        unit->state = PH_UNIT_PROVING;
    }
    pthread_cond_broadcast(&engine->changed);
}

/* A proof that paused would keep its device from the one that it paused for. */
bool ph_must_give_way(const ph_unit *unit)
{
    if (uses_device(unit) || unit->entry->order.priority == PH_URGENT)
        return false;
    for (const ph_unit *other = unit->engine->units; other; other = other->next) {
        if (other->entry->order.priority == PH_URGENT && is_waiting_ahead(other, unit) &&
            !uses_device(other))
            return true;
    }
    return false;
}
