/* The engine's lock. Unmapping a large key takes seconds, so eviction only lists the key's bytes,
 * and they are unmapped here once the lock is free. Idle keys are closed in the same way. */
#include "base/clock.h"
#include "engine/state.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

void ph_engine_lock(ph_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    assert(!engine->evicted && !engine->closed);
}

/* With the lock held, which it releases meanwhile. */
static void free_closed(ph_engine *engine, ph_key *next)
{
    while (next) {
        ph_key *key = next;
        next = key->next;
        pthread_mutex_unlock(&engine->lock);
        ph_key_close(key);
        pthread_mutex_lock(&engine->lock);
        engine->evicted_bytes -= key->info.properties.open_bytes;
        if (--key->references == 0)
            free(key);
        pthread_cond_broadcast(&engine->changed);
    }
}

/* With the lock held, which it releases meanwhile. It takes both lists at once, so that only
 * the thread that evicted the keys is delayed. */
static void unmap_evicted(ph_engine *engine)
{
    const ph_evicted *next = engine->evicted;
    ph_key *closed = engine->closed;
    engine->evicted = NULL;
    engine->closed = NULL;
    while (next) {
        ph_evicted evicted = *next;
        next = evicted.next;
        pthread_mutex_unlock(&engine->lock);
        ph_buffer_free(&evicted.bytes);
        pthread_mutex_lock(&engine->lock);
        engine->evicted_bytes -= evicted.footprint;
        pthread_cond_broadcast(&engine->changed);
    }
    free_closed(engine, closed);
}

void ph_engine_unlock(ph_engine *engine)
{
    ph_check_invariants(engine);
    unmap_evicted(engine);
    pthread_mutex_unlock(&engine->lock);
}

void ph_engine_wait(ph_engine *engine, double deadline)
{
    ph_check_invariants(engine);
    if (engine->evicted || engine->closed)
        unmap_evicted(engine);
    else if (isinf(deadline))
        pthread_cond_wait(&engine->changed, &engine->lock);
    else
        ph_await_until(&engine->changed, &engine->lock, deadline);
}

void ph_await_unmapping(ph_engine *engine, ph_deadline standby)
{
    if (standby != PH_NO_DEADLINE &&
        ph_standby_used(engine, standby) <= ph_standby_size(engine, standby))
        return;
    while (engine->evicted_bytes > 0 &&
           engine->reserved + ph_set_aside(engine) + engine->evicted_bytes >
               engine->settings.budget)
        ph_engine_wait(engine, INFINITY);
}
