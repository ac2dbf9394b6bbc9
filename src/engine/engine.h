/* The proving pipeline. It knows no protocol.
 *
 *     queue -> fill a batch -> load the key -> synthesise -> wait for a turn -> prove
 *
 * A partition is the unit of work. It leaves the queue only when its predicted memory fits the
 * budget, and while fewer than `lookahead` batches are waiting for those that are proving:
 * one on the CPU, or one for each device and one more that prepares its rows. */
#ifndef PH_ENGINE_ENGINE_H
#define PH_ENGINE_ENGINE_H

#include "engine/key.h"

typedef enum { PH_LOW, PH_NORMAL, PH_HIGH, PH_URGENT, PH_PRIORITY_COUNT } ph_priority;

/* "low", "normal", "high" and "urgent". */
extern const char *const PH_PRIORITY_NAMES[PH_PRIORITY_COUNT];

typedef enum {
    PH_QUEUED, /* Any wait: for room, for a turn to prove, or for an urgent job. */
    PH_FILLING,
    PH_LOADING,
    PH_SYNTHESIZING,
    PH_PROVING,
    PH_STAGE_COUNT,
} ph_stage;

/* "queued", "filling", "loading", "synthesising" and "proving". */
extern const char *const PH_STAGE_NAMES[PH_STAGE_COUNT];

/* Seconds. Over a job's partitions they add up, so their total may exceed its wall time. */
typedef struct {
    double in[PH_STAGE_COUNT];
} ph_times;

/* A stretch of one partition's life, on ph_monotonic_seconds. */
typedef struct {
    const char *job; /* The order's name. */
    unsigned partition;
    ph_stage stage;
    const char *name; /* The stage's, or while proving, the phase's. It lasts forever. */
    unsigned lane;    /* Small, from 0. Admitted partitions that overlap have different ones. */
    bool is_admitted; /* Otherwise it was still in the queue, and has no lane. */
    double start;
    double end;
} ph_stretch;

typedef struct {
    ph_pool *pool;
    const ph_backend_choice *backends;
    uint64_t budget;     /* For the whole process. */
    uint64_t overhead;   /* The part of it that is not the engine's to use. */
    bool keeps_keys;     /* Whether a job makes its key resident, if the budget allows. */
    unsigned lookahead;  /* Zero turns pipelining off. */
    unsigned batch_size; /* Partitions that share a key, and are proved side by side. 1 is off. */
    double batch_wait;   /* How long the first of them waits for the rest. */
    /* Optional. Called from any thread, as each stretch or activity ends. */
    void (*observe)(void *user, const ph_stretch *stretch);
    void (*observe_activity)(void *user, const char *job, const ph_activity *activity);
    void *user;
} ph_engine_settings;

/* The callbacks come from the engine's threads, perhaps before ph_engine_submit returns, and those
 * of different partitions perhaps at once. No lock is held, so they may call the engine. */
typedef struct {
    const char *name; /* Copied. */
    ph_key *key;      /* The engine takes a reference of its own. */
    ph_priority priority;
    ph_statement statement;
    uint32_t partitions; /* Bit k asks for partition k. */
    /* Optional. It sees one partition's phases at a time: the proving ones, and a synthesis that
     * overlaps nothing. It sees every activity, from any thread. */
    ph_watcher watcher;
    /* Optional. A partition has left the queue. */
    void (*started)(void *user, unsigned partition);
    /* The result is borrowed. */
    void (*proved)(void *user, unsigned partition, const ph_proved *proved, const ph_times *times);
    /* Once, and last, when the job's memory is free. The first failure of any partition ends the
     * job. `times` covers the partitions that `proved` was not called for. */
    void (*finished)(void *user, ph_status status, const char *message, const ph_times *times);
    void *user;
} ph_order;

/* Never reused, and never zero. */
typedef uint64_t ph_ticket;

typedef struct {
    uint64_t budget;
    uint64_t reserved; /* With the overhead and the keys. */
    uint64_t resident_key_bytes;
    size_t queued[PH_PRIORITY_COUNT]; /* Partitions, like the next. */
    size_t admitted;
    uint64_t key_loads; /* So far, like the next four. */
    uint64_t key_evictions;
    uint64_t batches;
    uint64_t overtakings; /* Of a proof between its phases. */
    uint64_t fallbacks;
    unsigned devices;
} ph_engine_state;

ph_status ph_engine_create(ph_engine **out, const ph_engine_settings *settings, ph_error *error);

/* Cancels every job, and waits for their callbacks. Release keys first, or from those. Accepts
 * null. */
void ph_engine_destroy(ph_engine *engine);

/* The least with which the job can run. It is then lean. */
uint64_t ph_engine_least_budget(const ph_key *key, const ph_statement *statement);

/* PH_NO_MEMORY, with the amount that it needs, for a job that could never fit the budget. */
ph_status ph_engine_can_fit(const ph_key *key, const ph_statement *statement, ph_error *error);

/* The scheme's check, on the calling thread and within the budget. If there is no room for it just
 * now this passes, and synthesis finds the same faults. */
ph_status ph_engine_check(const ph_key *key, const ph_statement *statement, ph_error *error);

/* Takes over the order's statement, even if it fails. It fails as ph_engine_can_fit does, and then
 * makes no callback. `ticket` may be null. */
ph_status ph_engine_submit(ph_engine *engine, ph_ticket *ticket, ph_order *order, ph_error *error);

/* Does not wait. The job finishes with PH_CANCELLED, unless it has finished already. */
void ph_engine_cancel(ph_engine *engine, ph_ticket ticket);

/* Whether the queue is empty and the pipeline could take another partition: when to pull more work.
 */
bool ph_engine_has_room(ph_engine *engine);

ph_engine_state ph_engine_inspect(ph_engine *engine);

#endif
