/* What the rig's made-up scheme, in rig_scheme.c, shares with its controls, in rig.c. */
#ifndef PH_TESTS_ENGINE_RIG_STATE_H
#define PH_TESTS_ENGINE_RIG_STATE_H

#include "rig.h"

#include <pthread.h>

enum { NAP_MICROSECONDS = 200 };

typedef struct {
    rig_job given;
    ph_ticket ticket;
    unsigned steps;
    ph_times times;
    ph_status status;
    char tasks[512];
    char shared[RIG_MOST_PARTITIONS + 1];
    unsigned proved[RIG_MOST_PARTITIONS];
    unsigned combined;
} job_state;

typedef struct {
    ph_engine *engine;
    ph_pool *pool;
    atomic_uint devices;
    ph_key *keys[RIG_ALL_KEYS];
    job_state jobs[128];
    char log[32768];
    bool is_released;
    atomic_bool holds_unmapping;
    atomic_uint unmappings;
    atomic_bool are_pieces_released;
    atomic_size_t pieces_begun;
    uint64_t held;
    uint64_t peak;
} rig_state;

extern pthread_mutex_t rig_lock;
extern rig_state rig;

static inline job_state *state_of(char job)
{
    return &rig.jobs[(unsigned char)job];
}

/* Logs a word for the job, unless `kind` is zero, and adds `bytes` to the memory that is held. */
void rig_note(char kind, const job_state *job, int64_t bytes);

const ph_scheme *rig_scheme_of(unsigned key);

#endif
