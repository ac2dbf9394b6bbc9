/* One partition's way through the stages, on its own thread. */
#include "base/timeline.h"
#include "engine/state.h"

#include <math.h>

typedef struct {
    ph_unit *unit;
    const ph_order *order;
    ph_job job;
    bool is_watched; /* Whether the order's watcher sees the present stage. */
    ph_stretch stretch;
    ph_times times;
    void *witness;
    ph_proved proved;
} passage;

static void end_stretch(passage *p, double at)
{
    const ph_engine_settings *settings = &p->unit->engine->settings;
    p->stretch.end = at;
    p->times.in[p->stretch.stage] += at - p->stretch.start;
    if (settings->observe && at > p->stretch.start)
        settings->observe(settings->user, &p->stretch);
    p->stretch.start = at;
}

static void begin_stretch(passage *p, ph_stage stage, const char *name, double at)
{
    end_stretch(p, at);
    p->stretch.stage = stage;
    p->stretch.name = name ? name : PH_STAGE_NAMES[stage];
}

static bool is_stopping(const passage *p)
{
    return atomic_load(&p->unit->entry->is_stopping);
}

/* The caller holds the lock. A unit that is stopping goes on without a turn, to its next poll. */
static void await_turn(passage *p)
{
    ph_unit *unit = p->unit;
    unit->state = PH_UNIT_READY;
    ph_grant_turns(unit->engine);
    while (!is_stopping(p) && unit->state == PH_UNIT_READY)
        pthread_cond_wait(&unit->engine->changed, &unit->engine->lock);
}

static void give_way_to_urgent(passage *p)
{
    ph_engine *engine = p->unit->engine;
    const double paused_at = ph_monotonic_seconds();
    pthread_mutex_lock(&engine->lock);
    const bool gives_way = ph_must_give_way(p->unit);
    engine->totals.overtakings += gives_way;
    if (gives_way)
        await_turn(p);
    pthread_mutex_unlock(&engine->lock);
    if (gives_way)
        begin_stretch(p, PH_QUEUED, NULL, paused_at);
}

/* Of the partitions that prove side by side, the first to ask is shown until it ends. */
static void ask_for_watcher(passage *p)
{
    p->is_watched = p->is_watched || !atomic_exchange(&p->unit->entry->is_shown, true);
}

static void on_phase(void *user, const char *name, bool is_starting)
{
    passage *p = user;
    if (is_starting && p->stretch.stage == PH_PROVING) {
        give_way_to_urgent(p);
        ask_for_watcher(p);
        begin_stretch(p, PH_PROVING, name, ph_monotonic_seconds());
    }
    if (p->is_watched && p->order->watcher.phase)
        p->order->watcher.phase(p->order->watcher.user, name, is_starting);
}

static bool on_progress(void *user, double fraction)
{
    const passage *p = user;
    const ph_watcher *watcher = &p->order->watcher;
    return !is_stopping(p) &&
           (!p->is_watched || !watcher->progress || watcher->progress(watcher->user, fraction));
}

static void on_activity(void *user, const ph_activity *activity)
{
    const passage *p = user;
    ph_engine *engine = p->unit->engine;
    if (activity->kind == PH_FALLBACK) {
        pthread_mutex_lock(&engine->lock);
        engine->totals.fallbacks++;
        pthread_mutex_unlock(&engine->lock);
    }
    if (engine->settings.observe_activity)
        engine->settings.observe_activity(engine->settings.user, p->order->name, activity);
    if (p->order->watcher.activity)
        p->order->watcher.activity(p->order->watcher.user, activity);
}

static ph_status synthesize(passage *p)
{
    const ph_key_about *key = &p->order->key->about;
    if (p->unit->loads_key) {
        begin_stretch(p, PH_LOADING, NULL, ph_monotonic_seconds());
        ph_key_load(p->order->key, &p->job);
    }
    begin_stretch(p, PH_SYNTHESIZING, NULL, ph_monotonic_seconds());
    PH_TRY(ph_job_poll(&p->job));
    p->is_watched = p->unit->is_alone;
    ph_job_phase(&p->job, "synthesis");
    const ph_status status = key->scheme->synthesize(&p->witness, key->opened, &p->order->statement,
                                                     p->unit->partition, &p->job);
    ph_job_phase(&p->job, NULL);
    p->is_watched = false;
    return status;
}

static ph_status prove(passage *p)
{
    ph_engine *engine = p->unit->engine;
    const ph_key_about *key = &p->order->key->about;
    begin_stretch(p, PH_QUEUED, NULL, ph_monotonic_seconds());
    pthread_mutex_lock(&engine->lock);
    await_turn(p);
    pthread_mutex_unlock(&engine->lock);
    PH_TRY(ph_job_poll(&p->job));
    begin_stretch(p, PH_PROVING, NULL, ph_monotonic_seconds());
    p->job.is_lean = p->unit->entry->is_lean;
    p->job.memory_limit = engine->settings.budget;
    p->job.pool = p->unit->is_solo ? engine->solo_pool : engine->settings.pool;
    const ph_status status = key->scheme->prove(&p->proved, key->opened, p->witness, &p->job);
    ph_job_phase(&p->job, NULL);
    if (p->is_watched)
        p->unit->entry->is_shown = false;
    return status;
}

/* Before the result is reported, so that storing it holds up no other proof. Returns whether there
 * is one to report. */
static bool leave_pipeline(passage *p, ph_status status)
{
    ph_unit *unit = p->unit;
    ph_engine *engine = unit->engine;
    ph_entry *entry = unit->entry;
    pthread_mutex_lock(&engine->lock);
    const uint64_t proving = unit->holds_proving_memory ? ph_proving_bytes_of(entry) : 0;
    engine->reserved -= entry->witness_bytes + proving;
    engine->reserved_for_proving -= proving;
    ph_key_end_use(entry->order.key);
    unit->state = PH_UNIT_REPORTING;
    if (status != PH_OK)
        ph_entry_stop(entry, status, &p->job.error);
    const bool is_proved = !is_stopping(p);
    entry->unproved -= is_proved;
    for (size_t i = 0; !is_proved && i < PH_STAGE_COUNT; i++)
        entry->unreported.in[i] += p->times.in[i];
    ph_note_served(unit);
    ph_reschedule(engine);
    pthread_mutex_unlock(&engine->lock);
    return is_proved;
}

static void account_for_queue(passage *p)
{
    const ph_unit *unit = p->unit;
    p->stretch = (ph_stretch){.job = unit->entry->name,
                              .partition = unit->partition,
                              .name = PH_STAGE_NAMES[PH_QUEUED],
                              .start = unit->entry->arrived_at};
    if (unit->held_since > 0) {
        const double deadline = unit->entry->arrived_at + unit->engine->settings.batch_wait;
        begin_stretch(p, PH_FILLING, NULL, unit->held_since);
        begin_stretch(p, PH_QUEUED, NULL, fmin(deadline, unit->admitted_at));
    }
    begin_stretch(p, PH_QUEUED, NULL, unit->admitted_at);
    p->stretch.is_admitted = true;
    p->stretch.lane = unit->lane;
}

static void set_state(ph_unit *unit, ph_unit_state state)
{
    pthread_mutex_lock(&unit->engine->lock);
    unit->state = state;
    pthread_cond_broadcast(&unit->engine->changed);
    pthread_mutex_unlock(&unit->engine->lock);
}

void *ph_run_unit(void *unit)
{
    passage p = {.unit = unit};
    set_state(p.unit, PH_UNIT_PREPARING); /* Its admission is complete once the lock is free. */
    p.order = &p.unit->entry->order;
    p.job = (ph_job){.pool = p.unit->engine->solo_pool,
                     .watcher = {on_phase, on_progress, &p, on_activity}};
    account_for_queue(&p);
    if (p.order->started)
        p.order->started(p.order->user, p.unit->partition);
    ph_status status = synthesize(&p);
    if (status == PH_OK)
        status = prove(&p);
    p.order->key->about.scheme->free_witness(p.witness);
    end_stretch(&p, ph_monotonic_seconds());
    if (leave_pipeline(&p, status))
        p.order->proved(p.order->user, p.unit->partition, &p.proved, &p.times);
    ph_proved_free(&p.proved);
    set_state(p.unit, PH_UNIT_GONE);
    return NULL;
}
