/* The engine's private state. One lock guards all that changes, unless a comment says otherwise. */
#ifndef PH_ENGINE_STATE_H
#define PH_ENGINE_STATE_H

#include "base/thread.h"
#include "engine/engine.h"

#include <pthread.h>

/* Setting a caller's cancellation flag wakes no thread, so a waiting one polls it this often. */
#define PH_CANCEL_POLL_SECONDS 0.02

enum { PH_DEADLINE_COUNT = PH_DEADLINE_IN_SECONDS + 1 };

struct ph_key {
    ph_key_info info;
    ph_engine *engine;
    ph_input file;
    bool is_loadable; /* False if `file` is bytes in memory already. */
    size_t references;
    size_t users; /* The admitted tasks and the borrowers that read it. They prevent eviction. */
    enum { PH_ON_DISK, PH_BEING_LOADED, PH_RESIDENT } place;
    bool evicts_when_idle;
    bool is_from_keyring; /* It never changes. */
    bool is_cached;       /* One reference is a keyring's, which can open the key again. */
    atomic_bool
        is_closed; /* It was idle, and only this struct is left. It is read without the lock. */
    bool is_on_standby;        /* See ph_key_stand_by. */
    uint64_t standby_bytes;    /* What it then has set aside. These three never change. */
    uint64_t reading_bytes;    /* The part of that for `pick_key` or `check`. */
    uint64_t least_task_bytes; /* To prove its largest statement, if it has a deadline. */
    uint64_t last_use;
    uint64_t mark; /* Lets a pass over the jobs count each key once. */
    ph_buffer bytes;
    ph_buffer copies;      /* Empty until they are finished. See precompute.c. */
    uint64_t copies_bytes; /* Reserved for them. */
    uint64_t proof_count;  /* Since it last lost its copies, or was found to need none. */
    uint64_t last_proof;   /* The engine's `proof_count` just after it. */
    ph_key_digest digest;  /* The most recent one, or empty. */
    ph_error damage;       /* Empty unless a job has failed through this key's fault. */
    atomic_bool has_proved;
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
    /* Of each task. With a deadline in seconds, the proof's is counted as part of the witness's. */
    ph_task_memory memory;
    bool is_lean; /* Use the slower low-memory path, because the normal one exceeds the budget. */
    double arrived_at;
    double filling_since; /* When it first waited for a batch to fill, or zero. */
    ph_partition_range *tasks;
    unsigned task_count;
    unsigned next_task; /* This one and those after it are still in the queue. */
    size_t queued_partitions;
    unsigned repeats;  /* The first so many tasks in the queue were given up. */
    double gave_up_at; /* When the last of those was. */
    /* For each of the statement's partitions, whether it is not wanted or `proved` was called. A
     * task that is given up may have some results already. Only the partition's task uses it,
     * without the lock, or else the task that is sharing. */
    bool *is_done;
    bool needs_sharing; /* The next task to get a turn runs the scheme's `share`. */
    /* What that left. It outlives tasks that give up, and they read it without the lock. */
    ph_buffer shared;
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
    PH_TASK_READY, /* It waits for a turn to start its proof. */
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
    bool is_repeat;          /* It was given up before. */
    double queued_at;
    double admitted_at;
    double filling_since;
    ph_task_state state;
    bool holds_proving_memory;
    bool is_sharing;        /* Its job's other tasks get no turn meanwhile. */
    uint64_t result_memory; /* Reserved from the end of its proof until its thread has ended. */
    ph_scratch inherited;   /* From the proof before it, and part of its own proof's reservation. */
    /* The lock is held to set these two, and the task's threads read them without it. */
    atomic_bool is_paused;
    atomic_bool is_giving_up;
    bool is_chosen; /* To give up. It matters only within ph_make_room. */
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
    pthread_t precomputer;
    bool has_precomputer;
    bool stops_copying; /* The unfinished copies are in the way of other work. */
    bool is_closing;
    const ph_key *key_being_copied;
    uint64_t proof_count;        /* Under the keys that may have copies. */
    uint64_t copies_bytes;       /* Of all keys. It is a part of `reserved`. */
    uint64_t largest_task_bytes; /* Of those that have been proved. */
    ph_engine_job *jobs;         /* Oldest first. */
    ph_engine_task *tasks;       /* Newest first. The tasks of a batch are adjacent. */
    ph_key *keys;
    uint64_t reserved;
    uint64_t reserved_for_proving; /* These three are parts of `reserved`. */
    uint64_t reserved_for_results;
    uint64_t reserved_for_checks[PH_DEADLINE_COUNT]; /* By whose standby memory they may use. */
    ph_evicted *evicted;
    ph_key *closed;         /* Idle keys whose files and headers are yet to be freed. */
    uint64_t evicted_bytes; /* Of those two lists. No longer reserved, but not yet freed. */
    size_t borrowers;       /* Checks, preloads, digests and copying, which are not tasks. */
    bool lacks_memory;      /* The first job in the queue is waiting for memory. */
    double next_deadline;   /* Of a batch that is filling, or infinity. */
    uint64_t counter;       /* Numbers the tickets, the batches and the uses of keys. */
    ph_engine_state totals;
    ph_limit_advisor *advise; /* Optional, and set before any job. */
    const void *advisor_data;
};

static inline bool ph_is_active(const ph_engine_task *task)
{
    return task->state < PH_TASK_REPORTING;
}

static inline ph_deadline ph_deadline_of(const ph_engine_job *job)
{
    return job->submission.key->info.scheme->deadline;
}

/* The deadline whose standby memory the job's tasks may use. */
static inline ph_deadline ph_standby_of(const ph_engine_job *job)
{
    return ph_deadline_of(job) == PH_DEADLINE_IN_SECONDS ? PH_DEADLINE_IN_SECONDS : PH_NO_DEADLINE;
}

/* Only ph_key_evict evicts a pinned key. */
static inline bool ph_is_pinned(const ph_key *key)
{
    return key->is_on_standby && key->is_loadable &&
           key->info.scheme->deadline == PH_DEADLINE_IN_SECONDS;
}

/* Whether the engine may close the key once it is idle. Keys with a deadline stay open, because
 * they are few and can take long to open. */
static inline bool ph_is_closable(const ph_key *key)
{
    return key->is_from_keyring && key->info.scheme->deadline == PH_NO_DEADLINE;
}

/* Whether it may do so now, because only the keyring has the key. */
static inline bool ph_is_idle_key(const ph_key *key)
{
    return ph_is_closable(key) && key->is_cached && key->references == 1 && key->users == 0;
}

static inline bool ph_has_work_left(const ph_engine_job *job)
{
    return job->unfinished_tasks > 0 && !job->is_stopping;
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
/* Also frees any keys that this thread evicted or closed while it held the lock, which can take
 * seconds. */
void ph_engine_unlock(ph_engine *engine);
/* With the lock held: waits for a change, but not past `deadline`, which may be infinity. */
void ph_engine_wait(ph_engine *engine, double deadline);
/* With the lock held, and before allocating what was reserved: waits until enough of the evicted
 * keys' memory is really free. What fits in the standby memory of `standby` never waits. */
void ph_await_unmapping(ph_engine *engine, ph_deadline standby);

/* job.c, without the lock. */

ph_status ph_engine_job_create(ph_engine_job **out, const ph_submission *given, ph_error *error);
/* Also releases its key and its statement. */
void ph_engine_job_free(ph_engine_job *job);
/* This one needs the lock. `needed` includes `on_standby`. */
ph_status ph_refuse_for_memory(const ph_engine *engine, uint64_t needed, uint64_t on_standby,
                               ph_error *error);

/* key.c, without the lock. */

/* As ph_key_open, but it gives a second reference, which is the keyring's. */
ph_status ph_key_open_cached(ph_key **out, ph_engine *engine, const ph_scheme *scheme,
                             ph_input *file, ph_job *job);

/* For the next two, the caller is one of the key's users.
 * This one finishes what ph_reserve_key began. If it fails, the key is still usable from its file.
 */
ph_status ph_key_load(ph_key *key, ph_job *job);
/* Reads the key as proofs do, and updates its `digest`. */
ph_status ph_key_hash(ph_key *key, ph_job *job);

/* Frees the scheme's key and the file, when the key is no longer in the engine's list. */
void ph_key_close(ph_key *key);

/* idle_keys.c. The first three are for the keyring, without the lock. */

/* Releases the keyring's reference. Accepts null. */
void ph_key_uncache(ph_key *key);
/* Gives another reference to a cached key, or null if the engine has closed it. */
ph_key *ph_key_reuse(ph_key *key);
/* Closes idle keys until at most so many are left, and they hold at most a quarter of the memory
 * that jobs and keys share. */
void ph_limit_idle_keys(ph_engine *engine, size_t most);
/* The rest need the lock. This takes a key out of the engine's list and its budget. */
void ph_remove_key(ph_key *key);
/* Closes the idle key that was used longest ago. Returns false if there is none. */
bool ph_close_idle_key(ph_engine *engine);
/* What the closable keys other than `own` hold, if they are not idle. */
uint64_t ph_busy_key_bytes(const ph_key *own);

/* task.c, without the lock: takes a task through its stages. It can be a thread's function. */
void *ph_run_task(void *task);

/* engine.c, without the lock: queues a job, and takes it over if this succeeds. */
ph_status ph_enqueue(ph_engine *engine, ph_ticket *ticket, ph_engine_job *job, ph_error *error);

/* The caller holds the lock for all the rest. */

/* standby.c */

/* What is set aside for the deadline, which is the most that any key on standby asks for. */
uint64_t ph_standby_size(const ph_engine *engine, ph_deadline deadline);
/* What checks and tasks have reserved that counts against it. This may exceed its size. */
uint64_t ph_standby_used(const ph_engine *engine, ph_deadline deadline);
uint64_t ph_standby_free(const ph_engine *engine, ph_deadline deadline);
/* The same, for all deadlines together. */
uint64_t ph_set_aside(const ph_engine *engine);
/* The pinned keys, and the standby memory that a task of this deadline and size would leave. */
uint64_t ph_standby_beside(const ph_engine *engine, ph_deadline deadline, uint64_t task_bytes);
/* The soonest deadline that has memory set aside for reading so much, if there is one. */
ph_deadline ph_standby_for_reading(const ph_engine *engine, uint64_t bytes);
/* The most that the keys which are not on standby would take if they were. */
uint64_t ph_standby_wanted(const ph_engine *engine);
/* Returns whether the key is now on standby. That never takes what an accepted job needs. */
bool ph_try_standby(ph_key *key);

/* budget.c */

/* These three reserve memory if that leaves the standby memory free, and room to prove every
 * admitted task. They evict idle keys if that makes enough room. */
bool ph_reserve_check(ph_engine *engine, uint64_t bytes, ph_deadline standby);
/* For the witness of a task, which must have room to be proved in a batch of `proofs`. */
bool ph_reserve_witness(const ph_engine_job *job, unsigned proofs);
/* For a key that is on disk, beside proofs of `proving_bytes`. It marks it as being loaded. */
bool ph_reserve_key(ph_key *key, uint64_t proving_bytes);
/* Evicts and answers as those do, but reserves nothing. */
bool ph_clear_room(ph_engine *engine, uint64_t bytes);
/* Drops idle keys' copies, then evicts those keys, and then closes them, until so many bytes are
 * free or no idle key is left. */
void ph_evict_for(ph_engine *engine, uint64_t bytes);
/* The budget that one of the job's tasks needs with no other task, with only the pinned keys in
 * memory, and with every other closable key closed. */
uint64_t ph_bytes_alone(const ph_engine_job *job);
uint64_t ph_bytes_alone_for(const ph_key *own, uint64_t task_bytes);
bool ph_proof_fits(const ph_engine_task *task);
void ph_reserve_proof(ph_engine_task *task);
/* Gives back all that an admitted task has reserved, except its `result_memory`. */
void ph_release_task_memory(ph_engine_task *task);
void ph_key_begin_use(ph_key *key);
void ph_key_end_use(ph_key *key);
void ph_key_unload(ph_key *key);
/* Takes over memory that is no longer reserved, to free it once the lock is released. */
void ph_free_later(ph_engine *engine, ph_buffer *bytes, uint64_t footprint);
/* As ph_reschedule, once a task has released its memory. `left` has the buffers that its proof did
 * not free. If the next task of its job gets the turn, it inherits them, which saves faulting their
 * pages in again. Otherwise they are freed. */
void ph_reschedule_after(ph_engine_task *task, ph_scratch *left);
/* How much more the proofs of the admitted tasks may come to hold. */
uint64_t ph_room_for_proofs(const ph_engine *engine);

/* precompute.c */

/* For a task whose proof has succeeded. */
void ph_count_proof(const ph_engine_task *task);
/* No proof may be using the key's copies. It may have none. */
void ph_drop_copies(ph_key *key);
/* For a key that is about to be closed: stops the making of its copies, and waits for that. */
void ph_stop_copying(ph_key *key);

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
bool ph_uses_device(const ph_engine_task *task);
/* How many batches may prove at once on the devices, or on the CPU if there are none. */
unsigned ph_turn_count(const ph_engine *engine);

enum {
    PH_RANKS_PER_DEADLINE = PH_PRIORITY_COUNT + 1,
    PH_RANK_COUNT = PH_DEADLINE_COUNT * PH_RANKS_PER_DEADLINE,
};

/* Higher ranks go first. The deadline decides, and then the priority. A job that has been passed
 * over too often ranks above the other priorities of its deadline. */
unsigned ph_rank(const ph_engine_job *job);
bool ph_has_aged(const ph_engine_job *job);
/* Starts every proof that now may start, in order, and wakes all waiting threads. Tasks do not take
 * their own turns, because the first to wake could take the memory of one that precedes it. */
void ph_grant_turns(ph_engine *engine);
/* Counts an ended task against the jobs of lower priority, so that they do not starve. */
void ph_age_waiting_jobs(const ph_engine_task *task);

/* preemption.c */

/* Whether the tasks of `a` interrupt those of `b`. Age protects `b`, but gives `a` no such right.
 */
bool ph_preempts(const ph_engine_job *a, const ph_engine_job *b);
/* Whether another task has the cores, so that this one may not start a proof. */
bool ph_is_held_back(const ph_engine_task *task);
bool ph_must_pause(const ph_engine_task *task);
/* Makes each task's `is_paused` agree with that. */
void ph_update_pauses(ph_engine *engine);
/* For a job that lacks memory: makes as few tasks with later deadlines give up as it needs. `ready`
 * is its task that waits to prove, or null if it waits for admission. */
void ph_make_room(const ph_engine_job *job, const ph_engine_task *ready);
/* Whether `task`, which uses a device, takes that of `other` rather than wait for it. */
bool ph_takes_device(const ph_engine_task *task, const ph_engine_task *other);
/* For a task that has just got its turn: makes such others give up until a device is free. */
void ph_free_device(const ph_engine_task *task);
/* Puts a task that has given up back at the front of its job's queue. */
void ph_requeue_task(const ph_engine_task *task);

/* invariants.c: asserts that the state is consistent. It does nothing under NDEBUG. */
void ph_check_invariants(const ph_engine *engine);

/* For a job that runs on its caller's thread. These show a wait to the job's watcher as a phase, in
 * which it may cancel the job. They are called with the lock held, and release it meanwhile. */
void ph_report_wait(ph_engine *engine, ph_engine_job *job, bool *has_waited);
void ph_end_wait(ph_engine *engine, const ph_engine_job *job, bool has_waited);

#endif
