/* The engine's private state. One lock guards all that changes, unless a comment says otherwise. */
#ifndef PH_ENGINE_STATE_H
#define PH_ENGINE_STATE_H

#include "engine/engine.h"

#include <pthread.h>

/* Setting a caller's cancellation flag wakes no thread, so a waiting one polls it this often. */
#define PH_CANCEL_POLL_SECONDS 0.02

struct ph_key {
    ph_key_info info;
    ph_engine *engine;
    ph_input file;
    bool is_loadable; /* False if `file` is bytes in memory already. */
    size_t references;
    size_t
        users; /* The admitted tasks, preloads and digests that read it. They prevent eviction. */
    enum { PH_ON_DISK, PH_BEING_LOADED, PH_RESIDENT } place;
    bool evicts_when_idle;
    uint64_t last_use;
    ph_buffer bytes;
    ph_key_digest digest; /* The most recent one, or empty. */
    ph_error damage;      /* Empty unless a job has failed through this key's fault. */
    ph_key *next;
};

/* An evicted key's bytes, until they are unmapped. It is written over the start of those bytes. */
typedef struct ph_evicted {
    ph_buffer bytes;
    uint64_t footprint;
    struct ph_evicted *next;
} ph_evicted;

/* A submission, until it has finished. */
typedef struct ph_engine_job {
    ph_submission submission;
    char *name;
    ph_ticket ticket; /* Tickets rise in the order of arrival. */
    /* The caller's cancellation flag, if the job's one task runs on the thread that called
     * ph_engine_run. Otherwise it is null. */
    const atomic_bool *caller_cancels;
    ph_task_memory memory; /* Of each task. */
    bool is_lean; /* Use the slower low-memory path, because the normal one exceeds the budget. */
    double arrived_at;
    double filling_since; /* When it first waited for a batch to fill, or zero. */
    ph_partition_range *tasks;
    unsigned task_count;
    unsigned next_task; /* This one and those after it are still in the queue. */
    size_t queued_partitions;
    unsigned live_tasks; /* Admitted tasks whose ph_engine_task has not been freed. */
    unsigned unfinished_tasks;
    unsigned times_passed_over; /* By tasks of higher priority, since one of its own ended. */
    atomic_bool is_stopping;
    atomic_bool is_watcher_taken; /* One of its tasks is showing its phases to the watcher. */
    ph_status status;             /* Why it is stopping. */
    ph_error error;
    ph_times unreported;
    struct ph_engine_job *next;
} ph_engine_job;

typedef enum {
    PH_TASK_PREPARING,
    PH_TASK_READY, /* It waits for a turn to start its proof, or to resume it. */
    PH_TASK_PROVING,
    PH_TASK_REPORTING, /* It has given back its memory and its place in the pipeline. */
    PH_TASK_ENDED,
} ph_task_state;

/* A task that has been admitted. One thread takes it through every stage. */
typedef struct ph_engine_task {
    ph_engine *engine;
    ph_engine_job *job;
    ph_partition_range partitions;
    uint64_t batch;
    unsigned lane;
    bool loads_key;
    bool was_first;          /* Its pipeline was empty when it was admitted. */
    bool is_single_threaded; /* Its batch has a task for every thread of the pool. */
    double admitted_at;
    double filling_since;
    ph_task_state state;
    bool holds_proving_memory;
    pthread_t thread;
    struct ph_engine_task *next;
} ph_engine_task;

struct ph_engine {
    ph_engine_settings settings;
    ph_pool *serial_pool; /* It has no threads of its own, so any number of callers can share it. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool has_supervisor;
    pthread_t supervisor;
    bool is_closing;
    ph_engine_job *jobs;   /* Oldest first. */
    ph_engine_task *tasks; /* Newest first. The tasks of a batch are adjacent. */
    ph_key *keys;
    uint64_t reserved;
    uint64_t reserved_for_proving; /* These two are parts of `reserved`. */
    uint64_t reserved_for_checks;
    ph_evicted *evicted;
    uint64_t evicted_bytes; /* No longer reserved, but not yet unmapped. */
    size_t borrowers;       /* Checks, preloads and digests, which hold memory but are not tasks. */
    bool lacks_memory;      /* The first job in the queue is waiting for memory. */
    double next_deadline;   /* Of a batch that is filling, or infinity. */
    uint64_t counter;       /* Numbers the tickets, the batches and the uses of keys. */
    ph_engine_state totals;
};

static inline bool ph_is_active(const ph_engine_task *task)
{
    return task->state < PH_TASK_REPORTING;
}

static inline unsigned ph_queued_tasks(const ph_engine_job *job)
{
    return job->task_count - job->next_task;
}

static inline bool ph_share_pipeline(const ph_engine *engine, const ph_engine_job *a,
                                     const ph_engine_job *b)
{
    return a == b || !engine->settings.are_jobs_independent;
}

static inline uint64_t ph_proving_bytes_of(const ph_engine_job *job)
{
    return job->is_lean ? job->memory.lean_proving : job->memory.proving;
}

static inline uint64_t ph_key_footprint(const ph_key *key)
{
    return ph_buffer_footprint(ph_max(key->info.file_bytes, sizeof(ph_evicted)));
}

/* lock.c */

void ph_engine_lock(ph_engine *engine);
/* Also unmaps any keys that this thread evicted while it held the lock, which can take seconds. */
void ph_engine_unlock(ph_engine *engine);
/* With the lock held: waits for a change, but not past `deadline`, which may be infinity. */
void ph_engine_wait(ph_engine *engine, double deadline);
/* With the lock held, and before allocating what was reserved: waits until enough of the evicted
 * keys' memory is really free. */
void ph_await_unmapping(ph_engine *engine);
/* Starts a thread that receives no signals. Returns an errno value. */
int ph_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

/* job.c, without the lock. */

ph_status ph_engine_job_create(ph_engine_job **out, const ph_submission *given, ph_error *error);
/* Also releases its key and its statement. */
void ph_engine_job_free(ph_engine_job *job);
ph_status ph_refuse_for_memory(const ph_engine *engine, uint64_t needed, ph_error *error);

/* key.c, without the lock. The caller is one of the key's users. */

/* Finishes what ph_reserve_key began. If it fails, the key is still usable from its file. */
ph_status ph_key_load(ph_key *key, ph_job *job);
/* Reads the key as proofs do, and updates its `digest`. */
ph_status ph_key_hash(ph_key *key, ph_job *job);

/* task.c, without the lock: takes a task through its stages. It can be a thread's function. */
void *ph_run_task(void *task);

/* engine.c, without the lock: queues a job, and takes it over if this succeeds. */
ph_status ph_enqueue(ph_engine *engine, ph_ticket *ticket, ph_engine_job *job, ph_error *error);

/* The caller holds the lock for all the rest. */

/* budget.c */

/* Reserves `bytes`, if that leaves room to prove every admitted task, one after another, and also a
 * new one that needs `proving_bytes`. It evicts idle keys if that makes enough room. */
bool ph_reserve(ph_engine *engine, uint64_t bytes, uint64_t proving_bytes);
/* Reserves room for a key that is on disk, and marks it as being loaded. */
bool ph_reserve_key(ph_key *key, uint64_t proving_bytes);
/* The budget that one of the job's tasks needs with no other task and no resident key. */
uint64_t ph_bytes_alone(const ph_engine *engine, const ph_engine_job *job);
bool ph_proof_fits(const ph_engine_task *task);
void ph_reserve_proof(ph_engine_task *task);
/* Gives back all that an admitted task has reserved. */
void ph_release_task_memory(ph_engine_task *task);
void ph_key_begin_use(ph_key *key);
void ph_key_end_use(ph_key *key);
void ph_key_unload(ph_key *key);

/* admission.c */

/* Admits every task that now can be, and grants turns. Call it after every change. */
void ph_reschedule(ph_engine *engine);
/* Whether a task of this rank could be admitted. A null `job` counts every job's tasks. */
bool ph_pipeline_has_room(const ph_engine *engine, const ph_engine_job *job, unsigned rank);
/* Empties the job's queue, and makes its tasks stop. Only the first call has any effect. */
void ph_stop_job(ph_engine_job *job, ph_status status, const ph_error *cause);
void ph_cancel_job(ph_engine_job *job);

/* turns.c */

unsigned ph_device_count(const ph_engine *engine);
/* How many batches may prove at once on the devices, or on the CPU if there are none. */
unsigned ph_turn_count(const ph_engine *engine);
/* The job's priority, or PH_PRIORITY_COUNT if it has been passed over too often. */
unsigned ph_rank(const ph_engine_job *job);
/* Starts every proof that now may start, in order, and wakes all waiting threads. Tasks do not take
 * their own turns, because the first to wake could take the memory of one that precedes it. */
void ph_grant_turns(ph_engine *engine);
/* Whether the task's proof must pause for an urgent one. */
bool ph_must_yield(const ph_engine_task *task);
/* Counts an ended task against the jobs of lower priority, so that they do not starve. */
void ph_age_waiting_jobs(const ph_engine_task *task);

/* invariants.c: asserts that the state is consistent. It does nothing under NDEBUG. */
void ph_check_invariants(const ph_engine *engine);

#endif
