/* Whose turn it is: by priority, then by arrival. */
#include "engine/state.h"

/* The oldest job of a priority goes first once this many partitions of higher ones have. */
enum { PATIENCE = 8 };

unsigned ph_device_count(const ph_engine *engine)
{
    const ph_backend *backend = engine->settings.backends->on_curve[0];
    return backend->ops->device_count(backend);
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

/* A job's partitions begin their proofs in order. */
static bool could_prove(const ph_unit *unit)
{
    for (const ph_unit *other = unit->engine->units; other; other = other->next) {
        if (ph_is_active(other) && other->entry == unit->entry && other->batch < unit->batch &&
            other->state != PH_UNIT_PROVING)
            return false;
    }
    return unit->state == PH_UNIT_READY && ph_proof_fits(unit);
}

static bool is_waiting_ahead(const ph_unit *other, const ph_unit *unit)
{
    return ph_precedes(other->entry, unit->entry) && could_prove(other);
}

/* A batch's units are neighbours in the list. */
bool ph_may_prove(const ph_unit *unit)
{
    unsigned taken = 0;
    uint64_t last = 0;
    for (const ph_unit *other = unit->engine->units; other; other = other->next) {
        if (other->batch != unit->batch && other->batch != last &&
            (other->state == PH_UNIT_PROVING || is_waiting_ahead(other, unit))) {
            last = other->batch;
            taken++;
        }
    }
    return taken < ph_turn_count(unit->engine) && could_prove(unit);
}

/* A proof that paused would keep its device from the one that it paused for. */
bool ph_must_give_way(const ph_unit *unit)
{
    if (ph_device_count(unit->engine) > 0)
        return false;
    for (const ph_unit *other = unit->engine->units; other; other = other->next) {
        if (other->entry->order.priority == PH_URGENT && unit->entry->order.priority != PH_URGENT &&
            is_waiting_ahead(other, unit))
            return true;
    }
    return false;
}
