/* The engine's insides. One lock guards all that changes, unless a comment says otherwise. */
#ifndef PH_ENGINE_STATE_H
#define PH_ENGINE_STATE_H

#include "engine/engine.h"

#include <pthread.h>

struct ph_key {
    ph_key_about about;
    ph_engine *engine;
    ph_input file;
    void *opened;
    size_t references;
    size_t users; /* Admitted partitions, and a preload in progress. */
    enum { PH_ON_DISK, PH_BEING_LOADED, PH_RESIDENT } place;
    bool leaves_when_idle;
    uint64_t last_use;
    ph_buffer bytes;
    ph_key *next;
};

/* An order, from its submission until it has finished. */
typedef struct ph_entry {
    ph_order order;
    char *name;
    ph_ticket ticket; /* They rise in the order of arrival. */
    uint64_t witness_bytes;
    bool is_lean; /* Only so does it fit the budget. */
    double arrived_at;
    double held_since; /* When it first waited for a batch to fill, or zero. */
    uint32_t waiting;  /* Its partitions that are still in the queue. */
    size_t unit_count;
    size_t unproved;
    unsigned times_passed; /* By partitions of higher priority, since one of its own ended. */
    atomic_bool is_stopping;
    atomic_bool is_shown; /* One of its partitions has the watcher. */
    ph_status status;     /* Why it is stopping. */
    ph_error error;
    ph_times unreported;
    struct ph_entry *next;
} ph_entry;

typedef enum {
    PH_UNIT_PREPARING,
    PH_UNIT_READY, /* To start its proof, or to go on with it. */
    PH_UNIT_PROVING,
    PH_UNIT_REPORTING, /* It holds no more memory, and no place in the pipeline. */
    PH_UNIT_GONE,
} ph_unit_state;

/* A partition that has left the queue. Each has a thread, which takes it through every stage. */
typedef struct ph_unit {
    ph_engine *engine;
    ph_entry *entry;
    unsigned partition;
    uint64_t batch;
    unsigned lane;
    bool loads_key;
    bool is_alone; /* Nothing else was admitted when it was. */
    bool is_solo;  /* Its batch has a member for every thread, so it takes just its own. */
    double admitted_at;
    double held_since;
    ph_unit_state state;
    bool holds_proving_memory;
    pthread_t thread;
    struct ph_unit *next;
} ph_unit;

struct ph_engine {
    ph_engine_settings settings;
    ph_pool *solo_pool; /* It has no threads of its own, so any number can share it. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t keeper;
    bool is_closing;
    ph_entry *entries; /* In the order of arrival. */
    ph_unit *units;
    ph_key *keys;
    uint64_t reserved;
    uint64_t reserved_for_proving;
    size_t visitors;      /* Checks and preloads in progress, which hold some of the budget. */
    bool lacks_memory;    /* That is what the head of the queue waits for. */
    double next_deadline; /* Of a batch that is filling, or infinity. */
    uint64_t clock;       /* Gives tickets, batches and uses of keys their order. */
    ph_engine_state totals;
};

static inline bool ph_is_active(const ph_unit *unit)
{
    return unit->state < PH_UNIT_REPORTING;
}

static inline uint64_t ph_proving_bytes_of(const ph_entry *entry)
{
    const ph_key_facts *facts = &entry->order.key->about.facts;
    return entry->is_lean ? facts->lean_proving_bytes : facts->proving_bytes;
}

/* The caller holds the lock for all of these but the last two. */

/* budget.c */

/* Takes `bytes` if that leaves room for every admitted partition, and for one more that needs
 * `proving_bytes`, to be proved in turn. It evicts idle keys if that is enough. */
bool ph_reserve(ph_engine *engine, uint64_t bytes, uint64_t proving_bytes);
/* Reserves a key's bytes and marks it as being loaded, unless it is not on disk. */
bool ph_reserve_key(ph_key *key, uint64_t proving_bytes);
/* What the job needs with no other, and no key in memory. */
uint64_t ph_bytes_alone(const ph_engine *engine, const ph_entry *entry);
bool ph_proof_fits(const ph_unit *unit);
void ph_reserve_proof(ph_unit *unit);
void ph_key_begin_use(ph_key *key);
void ph_key_end_use(ph_key *key);
void ph_key_unload(ph_key *key);

/* admission.c: admits whatever now can be, and grants turns. It follows every change. */
void ph_reschedule(ph_engine *engine);
bool ph_pipeline_has_room(const ph_engine *engine, unsigned rank);
void ph_entry_stop(ph_entry *entry, ph_status status, const ph_error *cause);
ph_status ph_refuse_for_memory(const ph_engine *engine, uint64_t needed, ph_error *error);

/* turns.c */
unsigned ph_device_count(const ph_engine *engine);
/* How many batches may prove at once on the devices, or without any, on the CPU. */
unsigned ph_turn_count(const ph_engine *engine);
unsigned ph_rank(const ph_entry *entry);
bool ph_precedes(const ph_entry *a, const ph_entry *b);
/* Starts every proof that now may, in order, and wakes all who wait. Units do not take their own
 * turns, or the first to wake could take the memory of one that precedes it. */
void ph_grant_turns(ph_engine *engine);
bool ph_must_give_way(const ph_unit *unit);
void ph_note_served(const ph_unit *unit);

/* key.c: finishes what ph_reserve_key began. Whatever happens, the key can still be used. */
ph_status ph_key_load(ph_key *key, ph_job *job);

/* unit.c: a unit's thread. */
void *ph_run_unit(void *unit);

#endif
