/* The proving pipeline. It knows no scheme and no protocol.
 *
 *     queue -> fill a batch -> load the key -> synthesise -> wait for a turn -> prove
 *
 * A job is divided into its scheme's tasks. A task is admitted from the queue when its estimated
 * memory fits the budget and the pipeline has room. The pipeline holds the batches that may prove
 * at once, and `lookahead` more. One batch proves at a time on the CPU. With devices, one proves on
 * each, and one more prepares its rows. If the scheme's tasks share some work, a job's first task
 * does that at the start of its turn, and the others wait for it.
 *
 * Jobs are ordered by their scheme's deadline, then by priority, then by arrival. A task that comes
 * first by either of the first two pauses the others on the CPU. If it has a sooner deadline, it
 * also makes them give up their memory, and they start again later. */
#ifndef PH_ENGINE_ENGINE_H
#define PH_ENGINE_ENGINE_H

#include "engine/key.h"

#include <limits.h>

typedef enum { PH_LOW, PH_NORMAL, PH_HIGH, PH_URGENT, PH_PRIORITY_COUNT } ph_priority;

/* "low", "normal", "high" and "urgent". */
extern const char *const PH_PRIORITY_NAMES[PH_PRIORITY_COUNT];

typedef enum {
    PH_QUEUED, /* Any wait: for admission, for a turn to prove, or in a pause. */
    PH_FILLING,
    PH_LOADING,
    PH_SYNTHESIZING,
    PH_PROVING, /* Combining counts as proving. */
    PH_STAGE_COUNT,
} ph_stage;

/* "queued", "filling", "loading", "synthesising" and "proving". */
extern const char *const PH_STAGE_NAMES[PH_STAGE_COUNT];

/* Seconds in each stage. A job's are summed over its tasks, so they may exceed its wall time. */
typedef struct {
    double in[PH_STAGE_COUNT];
} ph_times;

/* The time that one task spent in one stage, or in one phase of its proof. */
typedef struct {
    const char *job;    /* The submission's name. */
    unsigned partition; /* The task's first. */
    ph_stage stage;
    const char *name; /* The stage's or the phase's. It is a constant. */
    unsigned lane;    /* A row for drawing, from 0. Admitted tasks that overlap never share one. */
    bool is_admitted; /* If false, the task was still in the queue, and has no lane. */
    double start;     /* On ph_monotonic_seconds. */
    double end;
} ph_stage_span;

typedef struct {
    ph_pool *pool;
    const ph_backend_choice *backends;
    uint64_t budget;            /* Bytes, for the whole process. */
    _Atomic uint64_t overhead;  /* The part of the budget that the rest of the process uses. */
    bool keeps_keys;            /* Whether a job makes its key resident, if the budget allows. */
    uint64_t precompute_memory; /* The most bytes for the copies of precompute.c. Zero is off. */
    unsigned lookahead;         /* Zero turns pipelining off. */
    unsigned batch_size;        /* Tasks that share a key, and are proved side by side. 1 is off. */
    double batch_wait;          /* Seconds for which a batch's first task waits for the rest. */
    double companion_timeout;   /* For a scheme's `open_companion`. */
    /* Gives each job a pipeline of its own, so that jobs wait for each other only for memory. */
    bool are_jobs_independent;
    /* Optional. Called from any thread, as each span or device activity ends. */
    void (*observe)(void *user, const ph_stage_span *span);
    void (*observe_activity)(void *user, const char *job, const ph_activity *activity);
    void *user;
} ph_engine_settings;

typedef enum {
    PH_PROVE,
    PH_COMBINE, /* Runs the scheme's costly `combine`, as one task. */
} ph_work;

/* The partition that `proved` is called with after PH_COMBINE. */
#define PH_WHOLE_STATEMENT UINT_MAX

/* A job for the engine. The engine copies it, and takes its own references to the key and the
 * statement. The callbacks come from the engine's threads, perhaps before ph_engine_submit returns,
 * and those of different tasks perhaps at once. No lock is held, so they may call any function of
 * the engine but ph_engine_run and ph_engine_destroy. Only ph_engine_run makes callbacks on its
 * caller's thread. */
typedef struct {
    const char *name;
    ph_key *key;
    ph_statement *statement;
    ph_priority priority;
    ph_work work;
    ph_partition_range partitions; /* A count of zero is all from the first. */
    /* Optional, with one for each of the statement's partitions. True ones are skipped, except by
     * PH_COMBINE. It is read only during the call that submits the job. */
    const bool *is_proved;
    /* For PH_COMBINE, one for each of `partitions`. They are borrowed until `finished`. */
    const ph_result *parts;
    /* Empty, or ph_key_digest of a trusted copy of the key. If a proof does not verify, the key is
     * compared with this before the input is blamed. */
    ph_key_digest key_digest;
    /* Optional. It sees the phases of one task at a time, and every activity of a device. A
     * synthesis is shown only if no other task was in the pipeline. */
    ph_watcher watcher;
    /* Optional. A task has left the queue. One that is given up leaves it again. */
    void (*started)(void *user);
    /* The result is borrowed. A task's times come with its last partition. */
    void (*proved)(void *user, unsigned partition, const ph_result *result, const ph_times *times);
    /* Called once, last, when the job's memory is free. The first task that fails ends the job.
     * `times` is whatever `proved` was not given. */
    void (*finished)(void *user, ph_status status, const char *message, const ph_times *times);
    void *user;
} ph_submission;

/* Identifies a submitted job. Tickets are never reused, and never zero. */
typedef uint64_t ph_ticket;

typedef struct {
    uint64_t budget;
    uint64_t reserved;  /* With the overhead and the keys. */
    uint64_t set_aside; /* Not reserved, but only jobs with a deadline may use it. */
    uint64_t resident_key_bytes;
    uint64_t precomputed_bytes;       /* Of the copies that are finished. */
    size_t queued[PH_PRIORITY_COUNT]; /* These two count partitions. */
    size_t admitted;
    size_t busy_keys; /* Those that are open, and that the engine may not close now. */
    unsigned devices;
    /* The rest are totals since the engine was created. */
    uint64_t key_loads;
    uint64_t key_evictions;
    uint64_t batches;
    uint64_t preemptions;    /* Times that a proof was paused for another job. */
    uint64_t tasks_given_up; /* For a job with a deadline. */
    uint64_t fallbacks;
} ph_engine_state;

/* Starts no thread until one is needed. */
ph_status ph_engine_create(ph_engine **out, const ph_engine_settings *settings, ph_error *error);

/* Gives the --memory-limit under which a job would fit that needs so many bytes under the present
 * one. The two differ if the overhead grows with the limit. */
typedef uint64_t ph_limit_advisor(const void *data, uint64_t needed);

/* Makes each refusal for memory name such a limit. Call it before any job. It borrows `data`. */
void ph_engine_set_advisor(ph_engine *engine, ph_limit_advisor *advise, const void *data);

/* Cancels every job, and waits for their callbacks. Release every key first, or in those
 * callbacks. Accepts null. */
void ph_engine_destroy(ph_engine *engine);

/* The smallest budget in which a task of so many partitions can run. */
ph_status ph_engine_least_budget(uint64_t *bytes, const ph_key *key,
                                 const ph_statement_summary *summary, unsigned partitions,
                                 ph_error *error);

/* Fails with PH_OVER_BUDGET, and says what is needed, if such a task could never fit the budget.
 * Idle keys do not count against it. PH_NO_SPACE means that the open keys of the engine's other
 * jobs leave it no room now, or that its key would leave none for one of them. */
ph_status ph_engine_check_fit(const ph_key *key, const ph_statement_summary *summary,
                              unsigned partitions, ph_error *error);

/* The same, for the costly `combine` of so many partitions. */
ph_status ph_engine_check_combine_fit(const ph_key *key, const ph_statement_summary *summary,
                                      unsigned partitions, ph_error *error);

/* Runs the scheme's check on the calling thread, within the budget. If there is no room for it now
 * this passes, and synthesis finds the same faults later. Where memory is set aside for the
 * scheme's deadline, it waits for other users of that memory instead. */
ph_status ph_engine_check(const ph_key *key, const ph_statement *statement, ph_error *error);

/* Runs the scheme's `verify_result`, if it has one, on the calling thread and within the budget.
 * PH_NO_SPACE means that there is no room for that now. */
ph_status ph_engine_verify(const ph_key *key, const ph_statement *statement, unsigned partition,
                           const ph_result *result, ph_error *error);

/* Fails with PH_OVER_BUDGET if there could never be room to read the statement for that. */
ph_status ph_engine_check_verify_fit(const ph_key *key, const ph_statement_summary *summary,
                                     ph_error *error);

/* Runs the scheme's `pick_key` on the calling thread, within the budget. PH_NO_SPACE means that
 * there is no room for that now. The input may turn out to have a deadline, so it uses any memory
 * that is set aside for reading one of its size, and waits only for other users of that. */
ph_status ph_engine_pick_key(ph_key_choice *choice, ph_engine *engine, ph_statement *statement,
                             ph_error *error);

/* Queues a job. After a failure, such as PH_OVER_BUDGET, there is no callback. */
ph_status ph_engine_submit(ph_engine *engine, ph_ticket *ticket, const ph_submission *submission,
                           ph_error *error);

/* Does not wait. The job finishes with PH_CANCELLED, unless it has finished already. */
void ph_engine_cancel(ph_engine *engine, ph_ticket ticket);

/* Runs a job and waits for it, so `finished` is not used. The watcher's `phase` and `progress` are
 * called only on the calling thread, which also does the work if the job is one task. Any thread
 * may set `is_cancelled` to end the job. */
ph_status ph_engine_run(ph_engine *engine, const ph_submission *submission,
                        const atomic_bool *is_cancelled, ph_error *error);

/* Whether the queue holds less than one batch, and the pipeline could take another. A farm's worker
 * then pulls more work. */
bool ph_engine_has_room(ph_engine *engine);

/* Adds `bytes` to the overhead, for a GPU driver that is about to start. Returns false, and adds
 * nothing, if there is no room now or if a submitted job or a proof with a deadline would no longer
 * fit. */
bool ph_engine_reserve_for_driver(ph_engine *engine, uint64_t bytes);
/* Gives back `unused_bytes` of that, and lets waiting tasks use any new devices. */
void ph_engine_end_driver_start(ph_engine *engine, uint64_t unused_bytes);

ph_engine_state ph_engine_inspect(ph_engine *engine);

#endif
