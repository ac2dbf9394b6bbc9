/* An engine whose proofs are made up, and advance only when a test lets them. */
#ifndef PH_TESTS_ENGINE_RIG_H
#define PH_TESTS_ENGINE_RIG_H

#include "engine/engine.h"

/* In bytes. A key's file is a whole number of pages, so that sums come out even. */
enum { KEY_BYTES = 4096, WITNESS_BYTES = 1000, PROVING_BYTES = 10000, RIG_KEYS = 3 };

/* Jobs are named by a letter. The log has a word for each thing that happened to one:
 *   sa  its synthesis began     1a, 2a  a phase of its proof began     pa  a partition was proved
 *   .a  it finished             !a      it failed or was cancelled
 * A proof waits in each of its two phases, until its job is given a step. */
typedef struct {
    char job;
    ph_priority priority;
    unsigned key;
    unsigned partitions; /* Zero is one. */
    bool fails;          /* In the synthesis of its last partition. */
} rig_job;

void rig_open(ph_engine_settings settings);
/* From then on, one key's proofs reserve twice the memory, and one's stay on the CPU. */
enum { LARGE_KEY = 1, SMALL_KEY = 2 };
void rig_use_devices(unsigned count);
/* Checks that every byte that was reserved has come back. */
void rig_close(void);

ph_engine *rig_engine(void);
ph_key *rig_key(unsigned index);

ph_status rig_submit(rig_job job, ph_error *error);
void rig_cancel(char job);
void rig_step(char job, unsigned steps);
/* Lets every proof run to its end. */
void rig_release(void);

void rig_await(const char *word);
/* Waits until this many syntheses have ended, and their partitions wait for a turn or have one. */
void rig_await_ready(size_t count);
bool rig_saw(const char *word);
/* The jobs of the words that start with `kind`, in order. */
const char *rig_order(char kind);

ph_times rig_times(char job);
ph_status rig_status(char job);
/* The most that the made-up stages ever held at once, with the keys in memory. */
uint64_t rig_peak_bytes(void);

#endif
