/* Computes a circuit's witness from its input JSON, with the .wasm that circom compiled.
 *
 * The interpreter (machine.h) runs any module. A tape (tape.h) is recorded once for a module, and
 * is then several times quicker. If a tape finds that the circuit refuses an input, the interpreter
 * runs too, to say where. */
#ifndef PH_CIRCOM_WITNESS_GENERATOR_H
#define PH_CIRCOM_WITNESS_GENERATOR_H

#include "backend/select.h"
#include "circom/witness/tape.h"

/* Threads may share one, once it has its tape. */
typedef struct {
    ph_module module;
    ph_witness_tape tape;
    /* An owner may change `timeout` and `log`. With a log, the tape is not used. */
    ph_run_settings settings;
} ph_wasm_generator;

ph_status ph_generator_open(ph_wasm_generator *generator, const ph_input *wasm,
                            const ph_backend_choice *backends, double timeout, ph_error *error);
void ph_generator_close(ph_wasm_generator *generator);

/* Gives the generator a tape, if its circuit can have one within `most_bytes`. `cache_folder` may
 * be null. It fails only if the job is cancelled. */
ph_status ph_generator_add_tape(ph_wasm_generator *generator, const char *cache_folder,
                                uint64_t most_bytes, ph_job *job);

/* The memory that it holds, and the most that ph_generate allocates beside the wires. */
uint64_t ph_generator_bytes(const ph_wasm_generator *generator);
uint64_t ph_generating_bytes(const ph_wasm_generator *generator, uint64_t json_bytes);

/* Sets the module's `wire_count` plain values, which are zero before. `symbols` may be null. It is
 * a .sym, and only improves messages. A circuit that refuses the input gives PH_INVALID. */
ph_status ph_generate(ph_scalar *wires, const ph_wasm_generator *generator, const ph_input *json,
                      const ph_input *symbols, ph_job *job);

#endif
