/* From the queue into the pipeline. The first in line waits for memory, and nothing overtakes it
 * meanwhile, so a large job cannot be starved by small ones. */
#include "base/text.h"
#include "base/timeline.h"
#include "engine/state.h"

#include <math.h>
#include <stdlib.h>

ph_status ph_refuse_for_memory(const ph_engine *engine, uint64_t needed, ph_error *error)
{
    return ph_fail(
        error, PH_NO_MEMORY,
        "this job needs %s of memory (%s bytes), with the process's own, and the limit is %s",
        ph_format_bytes(needed).text, PH_COUNT(needed),
        ph_format_bytes(engine->settings.budget).text);
}

void ph_entry_stop(ph_entry *entry, ph_status status, const ph_error *cause)
{
    if (atomic_exchange(&entry->is_stopping, true))
        return;
    entry->status = status;
    entry->error = *cause;
    if (entry->waiting)
        entry->unreported.in[PH_QUEUED] += ph_monotonic_seconds() - entry->arrived_at;
    entry->waiting = 0;
}

/* A batch takes no room from a higher rank, which can so get past a full pipeline. A batch's units
 * are neighbours in the list. */
bool ph_pipeline_has_room(const ph_engine *engine, unsigned rank)
{
    size_t batches = 0;
    uint64_t last = 0;
    for (const ph_unit *unit = engine->units; unit; unit = unit->next) {
        if (ph_is_active(unit) && ph_rank(unit->entry) >= rank && unit->batch != last) {
            last = unit->batch;
            batches++;
        }
    }
    return batches < ph_turn_count(engine) + engine->settings.lookahead;
}

static bool can_join(const ph_entry *entry, const ph_entry *first)
{
    return entry->waiting && entry->order.key == first->order.key &&
           ph_rank(entry) == ph_rank(first);
}

/* Whether the batch that `first` would lead is to wait for more. */
static bool hold_to_fill(ph_engine *engine, const ph_entry *first, double now)
{
    const double deadline = first->arrived_at + engine->settings.batch_wait;
    if (engine->settings.batch_size == 1 || now >= deadline || ph_rank(first) >= PH_URGENT)
        return false;
    unsigned members = 0;
    for (const ph_entry *entry = engine->entries; entry; entry = entry->next)
        members += can_join(entry, first) ? (unsigned)__builtin_popcount(entry->waiting) : 0;
    if (members >= engine->settings.batch_size)
        return false;
    for (ph_entry *entry = engine->entries; entry; entry = entry->next) {
        if (can_join(entry, first) && entry->held_since == 0)
            entry->held_since = now;
    }
    engine->next_deadline = fmin(engine->next_deadline, deadline);
    return true;
}

static ph_entry *first_in_line(ph_engine *engine, double now)
{
    for (unsigned rank = PH_PRIORITY_COUNT + 1; rank-- > 0 && ph_pipeline_has_room(engine, rank);) {
        for (ph_entry *entry = engine->entries; entry; entry = entry->next) {
            if (entry->waiting && ph_rank(entry) == rank && !hold_to_fill(engine, entry, now))
                return entry;
        }
    }
    return NULL;
}

static unsigned free_lane(const ph_engine *engine)
{
    unsigned lane = 0;
    for (const ph_unit *unit = engine->units; unit;) {
        const bool is_taken = ph_is_active(unit) && unit->lane == lane;
        lane += is_taken;
        unit = is_taken ? engine->units : unit->next;
    }
    return lane;
}

static bool is_empty(const ph_engine *engine)
{
    for (const ph_unit *unit = engine->units; unit; unit = unit->next) {
        if (ph_is_active(unit))
            return false;
    }
    return true;
}

static void fail_to_start(ph_entry *entry, int code)
{
    ph_error error;
    ph_error_set_system(&error, code, "start", "a thread for the job");
    ph_entry_stop(entry, PH_NO_MEMORY, &error);
}

/* The witness is reserved already. The thread waits for the lock before it reads its unit. */
static ph_unit *start_unit(ph_engine *engine, ph_entry *entry, uint64_t batch, double now)
{
    ph_unit *unit = malloc(sizeof *unit);
    if (unit)
        *unit = (ph_unit){.engine = engine,
                          .entry = entry,
                          .partition = (unsigned)__builtin_ctz(entry->waiting),
                          .batch = batch,
                          .lane = free_lane(engine),
                          .is_alone = is_empty(engine),
                          .admitted_at = now,
                          .held_since = entry->held_since,
                          .next = engine->units};
    const int code = unit ? pthread_create(&unit->thread, NULL, ph_run_unit, unit) : ENOMEM;
    if (code != 0) {
        free(unit);
        engine->reserved -= entry->witness_bytes;
        fail_to_start(entry, code);
        return NULL;
    }
    engine->units = unit;
    entry->waiting &= entry->waiting - 1;
    entry->unit_count++;
    ph_key_begin_use(entry->order.key);
    return unit;
}

/* A key that has no room in memory is read from its file. */
static void finish_batch(ph_engine *engine, ph_key *key, unsigned members)
{
    ph_unit *unit = engine->units;
    unit->loads_key = engine->settings.keeps_keys &&
                      ph_reserve_key(key, members * ph_proving_bytes_of(unit->entry));
    for (unsigned i = 0; i < members; i++, unit = unit->next)
        unit->is_solo = members >= ph_pool_threads(engine->settings.pool);
    engine->totals.batches++;
}

/* A job's own key gives up its memory only when nothing else is left to wait for. */
static bool reserve_witness(ph_engine *engine, const ph_entry *entry, unsigned proofs)
{
    ph_key *key = entry->order.key;
    const uint64_t proving = proofs * ph_proving_bytes_of(entry);
    key->users++;
    const bool fits = ph_reserve(engine, entry->witness_bytes, proving);
    key->users--;
    if (fits || !is_empty(engine) || engine->visitors > 0 || key->place != PH_RESIDENT)
        return fits;
    ph_key_unload(key);
    return ph_reserve(engine, entry->witness_bytes, proving);
}

/* Takes as many as could be proved side by side. Returns false if not even the first fits. */
static bool admit_batch(ph_engine *engine, ph_entry *first, double now)
{
    ph_key *key = first->order.key;
    const uint64_t batch = ++engine->clock;
    unsigned members = 0;
    for (ph_entry *entry = first; entry && members < engine->settings.batch_size;) {
        if (!can_join(entry, first)) {
            entry = entry->next;
            continue;
        }
        if (!reserve_witness(engine, entry, members + 1))
            break;
        members += start_unit(engine, entry, batch, now) != NULL;
    }
    if (members > 0)
        finish_batch(engine, key, members);
    return members > 0 || !first->waiting;
}

/* With nothing to wait for, only the headers of other keys can be in its way. */
static bool give_up_if_stuck(ph_engine *engine, ph_entry *entry)
{
    if (!is_empty(engine) || engine->visitors > 0)
        return false;
    ph_error error;
    ph_entry_stop(entry, ph_refuse_for_memory(engine, ph_bytes_alone(engine, entry), &error),
                  &error);
    return true;
}

void ph_reschedule(ph_engine *engine)
{
    const double now = ph_monotonic_seconds();
    engine->next_deadline = INFINITY;
    engine->lacks_memory = false;
    for (ph_entry *first; !engine->lacks_memory && (first = first_in_line(engine, now));)
        engine->lacks_memory = !admit_batch(engine, first, now) && !give_up_if_stuck(engine, first);
    ph_grant_turns(engine);
}
