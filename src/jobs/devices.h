/* The devices of a process that proves: it logs them, and under auto keeps looking for a GPU. */
#ifndef PH_JOBS_DEVICES_H
#define PH_JOBS_DEVICES_H

#include "backend/select.h"
#include "base/thread.h"
#include "engine/engine.h"

/* All zero until it is started. It may not move. */
typedef struct {
    const ph_backend_choice *backends;
    ph_engine *engine;
    ph_error reason; /* Why auto has no GPU, as last logged. */
    ph_threads threads;
} ph_gpu_search;

/* Under auto, looks for GPUs once and opens them. Then it logs what the process proves on. The back
 * ends must have been opened with `caller_finds_gpus`. */
void ph_start_devices(ph_gpu_search *search, const ph_backend_choice *backends, bool is_auto);

/* If auto has no GPU yet, starts a thread that looks again until it has one. */
ph_status ph_continue_gpu_search(ph_gpu_search *search, ph_engine *engine, ph_error *error);

/* Waits for a driver that is starting. Call it before the engine is destroyed. */
void ph_stop_gpu_search(ph_gpu_search *search);

#endif
