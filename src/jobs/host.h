/* What `serve` and `worker` both run on: a thread pool, an engine, the keys and the trace. */
#ifndef PH_JOBS_HOST_H
#define PH_JOBS_HOST_H

#include "engine/engine.h"
#include "engine/keyring.h"
#include "jobs/devices.h"

typedef struct {
    const char *keys;    /* The folder. */
    const char *preload; /* Null, "all", or names with commas between them. */
    const char *backend;
    const char *trace; /* A path, or null. */
    unsigned threads;  /* Zero means the usable cores. */
    uint64_t memory_limit;
    uint64_t allowance; /* What the process may grow by outside the engine, in bytes. */
    uint64_t device_memory;
    uint64_t precompute_memory;
    bool skips_devices; /* Start no GPU, because this process leaves proving to others. */
    unsigned lookahead;
    unsigned batch_size;
    double batch_wait;
    double generator_timeout;
} ph_host_settings;

/* All zero when closed. It may not move. */
typedef struct {
    const ph_host_settings *settings;
    const ph_scheme *const *schemes;
    ph_pool *pool;
    ph_backend_choice backends;
    ph_gpu_search gpu_search;
    ph_engine *engine;
    ph_keyring *keys;
    struct ph_recorder *recorder;
    bool has_deadline_keys; /* At start-up. It is false in a process that does not prove. */
} ph_host;

/* Borrows the settings and the list of schemes, which ends with null. */
ph_status ph_host_open(ph_host *host, const ph_host_settings *settings,
                       const ph_scheme *const *schemes, ph_error *error);
void ph_host_close(ph_host *host);

/* These read keys into memory. A failure names the key. */
ph_status ph_host_preload(const ph_host *host, const char *name, ph_error *error);
ph_status ph_host_preload_all(const ph_host *host, ph_error *error);

/* Parses a job's input, for the key of that circuit. The statement has its own copy of the
 * descriptor, which must be a regular file's. */
ph_status ph_host_parse(ph_statement **statement, const ph_host *host, const char *circuit,
                        const ph_key *key, int input, ph_error *error);

#endif
