/* What `serve` and `worker` both run on: a thread pool, an engine, the keys and the trace. */
#ifndef PH_JOBS_HOST_H
#define PH_JOBS_HOST_H

#include "engine/engine.h"
#include "engine/keyring.h"
#include "jobs/settings.h"

/* All zero when closed. It may not move. */
typedef struct {
    const ph_service_settings *settings;
    ph_pool *pool;
    ph_backend_choice backends;
    ph_engine *engine;
    ph_keyring *keys;
    struct ph_recorder *recorder;
} ph_host;

/* Call this before any thread starts: it blocks SIGTERM and SIGINT, for ph_await_stop. Close the
 * host even if it fails. */
ph_status ph_host_open(ph_host *host, const ph_service_settings *settings, ph_error *error);
void ph_host_close(ph_host *host);

/* Makes a statement of a job's input, with the circuit's generator if it needs one. Close the
 * statement even if this fails. */
ph_status ph_host_statement(ph_statement *statement, const ph_host *host, const char *circuit,
                            ph_input_kind kind, int input, ph_error *error);

/* Blocks SIGTERM and SIGINT in this thread and those that it starts. ph_host_open does so too. */
void ph_defer_stop(void);

/* Waits up to `seconds` for SIGTERM or SIGINT, and says whether one came. */
bool ph_await_stop(double seconds);

/* One printable line on standard error. It must hold no witness, token or password. */
void ph_log(const char *format, ...) PH_PRINTF(1, 2);

#endif
