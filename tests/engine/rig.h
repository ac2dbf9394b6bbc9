/* An engine whose proofs are made up, and advance only when a test lets them. */
#ifndef PH_TESTS_ENGINE_RIG_H
#define PH_TESTS_ENGINE_RIG_H

#include "base/check.h"
#include "engine/engine.h"

/* In bytes. A key's file is a whole number of pages, so that sums come out even. */
enum { KEY_BYTES = 4096, WITNESS_BYTES = 1000, PROVING_BYTES = 10000, COMBINING_BYTES = 200 };
enum { ONE_JOB = WITNESS_BYTES + PROVING_BYTES, RIG_KEYS = 3, RIG_MOST_PARTITIONS = 256 };
/* Two more keys have schemes with a deadline. Reading an input takes READING_BYTES for each of its
 * bytes. The first key expects inputs of up to four bytes, and the second of one. The last key's
 * scheme has no deadline, and its tasks share some work. */
enum { MINUTES_KEY = RIG_KEYS, SECONDS_KEY, SHARING_KEY, RIG_ALL_KEYS, READING_BYTES = 300 };
enum { RIG_PIECES = 100 };

/* Jobs are named by a letter. The log has a word for each thing that happened to one:
 *   sa  its synthesis began     1a, 2a  a phase of its proof began     pa  a partition was proved
 *   .a  it finished             !a      it failed or was cancelled     ca  combining began
 *   ba  a task left the queue          ya  its synthesis is held      ra  a result was put
 *   ma  both threads of the pool were in its synthesis or its shared work at once
 *   ha  its shared work began          ia  a proof of it inherited its own job's memory
 * A proof waits in each of its two phases until its job is given a step. So do combining and shared
 * work, in their one.
 */
typedef struct {
    char job;
    ph_priority priority;
    unsigned key;
    unsigned partitions; /* For these two, zero is one. */
    unsigned task_size;
    bool fails;           /* In the synthesis of its last partition, or in shared work. */
    bool holds_synthesis; /* It is a phase, which waits for a step. */
    /* Its proof starts with RIG_PIECES parallel pieces. The first two wait for rig_release_pieces,
     * and the last two for each other. */
    bool has_pieces;
    bool reports_early; /* A task puts its first result between its two phases. */
    bool leaves_memory; /* Each proof leaves KEY_BYTES, which rig_hold_unmapping also holds. */
    /* The rest are as in ph_submission. */
    ph_work work;
    ph_partition_range chosen;
    const bool *is_proved;
    const ph_result *parts;
    ph_watcher watcher;
} rig_job;

void rig_open(ph_engine_settings settings);
/* From then on, one key's proofs reserve twice the memory, and one's stay on the CPU. */
enum { LARGE_KEY = 1, SMALL_KEY = 2 };
void rig_use_devices(unsigned count);
/* Checks that every byte that was reserved has come back. */
void rig_close(void);

ph_engine *rig_engine(void);
ph_key *rig_key(unsigned index);
/* rig_open opens every key, with no header. */
void rig_open_key(unsigned index, uint8_t header_bytes);
void rig_close_key(unsigned index);

ph_status rig_submit(rig_job job, ph_error *error);
/* Calls ph_engine_run. Any thread may call it. */
ph_status rig_run(rig_job job, const atomic_bool *is_cancelled);
void rig_cancel(char job);
void rig_step(char job, unsigned steps);
/* Lets every proof run to its end. */
void rig_release(void);

void rig_release_pieces(void);
size_t rig_pieces_begun(void);
bool rig_is_paused(char job);

/* Call ph_engine_pick_key and ph_engine_check on an input of this size. A pick that `is_held` logs
 * "k?", and waits for a step of the job '?'. A check that is not put off gives PH_BAD_INPUT. */
ph_status rig_pick_key(size_t input_bytes, bool is_held);
ph_status rig_check(unsigned key, size_t input_bytes);

void rig_await(const char *word);
/* Waits until this many syntheses have ended, and their partitions wait for a turn or have one. */
void rig_await_ready(size_t count);
bool rig_saw(const char *word);
/* The jobs of the words that start with `kind`, in order. */
const char *rig_order(char kind);

/* While this holds, a thread that begins to free a resident key's bytes waits there. */
void rig_hold_unmapping(bool holds);
/* Waits until that has begun so many times in all. */
void rig_await_unmappings(unsigned count);

/* Partitions in the pipeline, and those in the queue at low priority. */
size_t rig_admitted(void);
size_t rig_queued(void);
/* Waits until one of those two gives this number. */
void rig_await_count(size_t (*count)(void), size_t expected);

/* These describe a job that has ended. Its tasks are listed as "FIRST+COUNT ", as they began. */
const char *rig_tasks(char job);
/* A letter for each partition: "x" if the shared work was for it, and otherwise ".". */
const char *rig_shared(char job);
/* How many times the partition was reported with the right proof. */
unsigned rig_proofs(char job, unsigned partition);
unsigned rig_combined(char job);
ph_times rig_times(char job);
ph_status rig_status(char job);
/* The most that the made-up stages ever held at once, with the keys in memory. */
uint64_t rig_peak_bytes(void);

#define submit(...)                                                                                \
    assert_int_equal(rig_submit((rig_job){.job = __VA_ARGS__}, &(ph_error){""}), PH_OK)
#define open_with(...) rig_open((ph_engine_settings){__VA_ARGS__})

#endif
