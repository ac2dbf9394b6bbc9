#include "base/timeline.h"
#include "engine/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const PH_PRIORITY_NAMES[PH_PRIORITY_COUNT] = {"low", "normal", "high", "urgent"};
const char *const PH_STAGE_NAMES[PH_STAGE_COUNT] = {"queued", "filling", "loading", "synthesising",
                                                    "proving"};

/* A thread that has said that it is gone needs the lock no more. */
static void join_gone_units(ph_engine *engine)
{
    for (ph_unit **link = &engine->units; *link;) {
        ph_unit *unit = *link;
        if (unit->state != PH_UNIT_GONE) {
            link = &unit->next;
            continue;
        }
        *link = unit->next;
        pthread_join(unit->thread, NULL);
        unit->entry->unit_count--;
        free(unit);
    }
}

static ph_entry *take_ended_entry(ph_engine *engine)
{
    for (ph_entry **link = &engine->entries; *link; link = &(*link)->next) {
        ph_entry *entry = *link;
        if (!entry->waiting && entry->unit_count == 0) {
            *link = entry->next;
            return entry;
        }
    }
    return NULL;
}

static void finish(ph_entry *entry)
{
    const bool is_proved = entry->unproved == 0;
    ph_statement_close(&entry->order.statement);
    ph_key_release(entry->order.key);
    entry->order.finished(entry->order.user, is_proved ? PH_OK : entry->status,
                          is_proved ? "" : entry->error.message, &entry->unreported);
    free(entry->name);
    free(entry);
}

static void await_change(ph_engine *engine)
{
    const double deadline = engine->next_deadline;
    if (isinf(deadline))
        pthread_cond_wait(&engine->changed, &engine->lock);
    else if (ph_monotonic_seconds() >= deadline)
        ph_reschedule(engine);
    else
        ph_await_until(&engine->changed, &engine->lock, deadline);
}

/* The keeper does what no caller is there for: it ends jobs, and batches that have waited enough.
 */
static void *keep(void *argument)
{
    ph_engine *engine = argument;
    pthread_mutex_lock(&engine->lock);
    while (!engine->is_closing || engine->entries) {
        join_gone_units(engine);
        ph_entry *ended = take_ended_entry(engine);
        if (!ended) {
            await_change(engine);
            continue;
        }
        pthread_mutex_unlock(&engine->lock);
        finish(ended);
        pthread_mutex_lock(&engine->lock);
    }
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

static void free_engine(ph_engine *engine)
{
    pthread_cond_destroy(&engine->changed);
    pthread_mutex_destroy(&engine->lock);
    ph_pool_destroy(engine->solo_pool);
    free(engine);
}

ph_status ph_engine_create(ph_engine **out, const ph_engine_settings *settings, ph_error *error)
{
    *out = NULL;
    ph_engine *engine = malloc(sizeof *engine);
    if (!engine)
        return ph_fail_memory(error);
    *engine = (ph_engine){
        .settings = *settings, .reserved = settings->overhead, .next_deadline = INFINITY};
    engine->settings.batch_size = (unsigned)ph_max(settings->batch_size, 1);
    ph_monotonic_condition_init(&engine->changed);
    pthread_mutex_init(&engine->lock, NULL);
    ph_status status = ph_pool_create(&engine->solo_pool, 1, error);
    const int code = status == PH_OK ? pthread_create(&engine->keeper, NULL, keep, engine) : 0;
    if (code != 0)
        status = ph_fail_system(error, code, "start", "the engine's thread");
    if (status == PH_OK)
        *out = engine;
    else
        free_engine(engine);
    return status;
}

static void cancel(ph_entry *entry)
{
    ph_entry_stop(entry, PH_CANCELLED, &(ph_error){"cancelled"});
}

void ph_engine_destroy(ph_engine *engine)
{
    if (!engine)
        return;
    pthread_mutex_lock(&engine->lock);
    engine->is_closing = true;
    for (ph_entry *entry = engine->entries; entry; entry = entry->next)
        cancel(entry);
    ph_reschedule(engine);
    pthread_mutex_unlock(&engine->lock);
    pthread_join(engine->keeper, NULL);
    free_engine(engine);
}

uint64_t ph_engine_least_budget(const ph_key *key, const ph_statement *statement)
{
    const ph_key_about *about = &key->about;
    return key->engine->settings.overhead + about->facts.open_bytes +
           about->facts.lean_proving_bytes + about->scheme->witness_bytes(about->opened, statement);
}

ph_status ph_engine_can_fit(const ph_key *key, const ph_statement *statement, ph_error *error)
{
    const uint64_t needed = ph_engine_least_budget(key, statement);
    return needed <= key->engine->settings.budget
               ? PH_OK
               : ph_refuse_for_memory(key->engine, needed, error);
}

ph_status ph_engine_check(const ph_key *key, const ph_statement *statement, ph_error *error)
{
    ph_engine *engine = key->engine;
    const ph_key_about *about = &key->about;
    const uint64_t bytes = about->scheme->check_bytes(about->opened, statement);
    pthread_mutex_lock(&engine->lock);
    const bool has_room = bytes == 0 || (!engine->lacks_memory && ph_reserve(engine, bytes, 0));
    engine->visitors += has_room;
    pthread_mutex_unlock(&engine->lock);
    if (!has_room)
        return PH_OK;
    ph_job job = {.pool = engine->solo_pool};
    const ph_status status = about->scheme->check(about->opened, statement, &job);
    if (status != PH_OK)
        *error = job.error;
    pthread_mutex_lock(&engine->lock);
    engine->visitors--;
    engine->reserved -= bytes;
    ph_reschedule(engine);
    pthread_mutex_unlock(&engine->lock);
    return status;
}

static ph_status create_entry(ph_entry **out, const ph_order *order, ph_error *error)
{
    const ph_key_about *key = &order->key->about;
    if (order->partitions == 0 || (uint64_t)order->partitions >> key->facts.partitions)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s has no such partition", key->name);
    PH_TRY(ph_engine_can_fit(order->key, &order->statement, error));
    ph_entry *entry = calloc(1, sizeof *entry);
    char *name = strdup(order->name);
    if (!entry || !name) {
        free(entry);
        free(name);
        return ph_fail_memory(error);
    }
    entry->order = *order;
    entry->order.name = entry->name = name;
    entry->witness_bytes = key->scheme->witness_bytes(key->opened, &order->statement);
    entry->arrived_at = ph_monotonic_seconds();
    entry->waiting = order->partitions;
    entry->unproved = (size_t)__builtin_popcount(order->partitions);
    *out = entry;
    return PH_OK;
}

ph_status ph_engine_submit(ph_engine *engine, ph_ticket *ticket, ph_order *order, ph_error *error)
{
    ph_entry *entry = NULL;
    const ph_status status = create_entry(&entry, order, error);
    if (status != PH_OK) {
        ph_statement_close(&order->statement);
        return status;
    }
    order->statement = (ph_statement){0};
    pthread_mutex_lock(&engine->lock);
    entry->order.key->references++;
    entry->ticket = ++engine->clock;
    entry->is_lean = ph_bytes_alone(engine, entry) > engine->settings.budget;
    if (ticket)
        *ticket = entry->ticket;
    ph_entry **last = &engine->entries;
    while (*last)
        last = &(*last)->next;
    *last = entry;
    if (engine->is_closing)
        cancel(entry);
    ph_reschedule(engine);
    pthread_mutex_unlock(&engine->lock);
    return PH_OK;
}

void ph_engine_cancel(ph_engine *engine, ph_ticket ticket)
{
    pthread_mutex_lock(&engine->lock);
    for (ph_entry *entry = engine->entries; entry; entry = entry->next) {
        if (entry->ticket == ticket)
            cancel(entry);
    }
    ph_reschedule(engine);
    pthread_mutex_unlock(&engine->lock);
}

bool ph_engine_has_room(ph_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    unsigned waiting = 0;
    for (const ph_entry *entry = engine->entries; entry; entry = entry->next)
        waiting += (unsigned)__builtin_popcount(entry->waiting);
    const bool has_room = waiting < engine->settings.batch_size && !engine->lacks_memory &&
                          ph_pipeline_has_room(engine, PH_LOW);
    pthread_mutex_unlock(&engine->lock);
    return has_room;
}

ph_engine_state ph_engine_inspect(ph_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    ph_engine_state state = engine->totals;
    state.budget = engine->settings.budget;
    state.reserved = engine->reserved;
    state.devices = ph_device_count(engine);
    for (const ph_key *key = engine->keys; key; key = key->next)
        state.resident_key_bytes += key->place == PH_RESIDENT ? key->about.file_bytes : 0;
    for (const ph_entry *entry = engine->entries; entry; entry = entry->next)
        state.queued[entry->order.priority] += (size_t)__builtin_popcount(entry->waiting);
    for (const ph_unit *unit = engine->units; unit; unit = unit->next)
        state.admitted += ph_is_active(unit);
    pthread_mutex_unlock(&engine->lock);
    return state;
}
