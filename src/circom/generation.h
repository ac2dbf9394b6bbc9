/* Turns a statement of input JSON into a witness for a key. It uses the first of these that exists:
 * the statement's own generator, a native generator beside the key, and a .wasm beside the key. */
#ifndef PH_CIRCOM_GENERATION_H
#define PH_CIRCOM_GENERATION_H

#include "circom/witness/generator.h"
#include "circom/wtns.h"
#include "scheme/scheme.h"

#define PH_MODULE_EXTENSION ".wasm"
#define PH_SIGNALS_KIND "json" /* The `kind` of a statement of input JSON. */

/* The .wasm beside a key. All zero if there is none. */
typedef struct {
    ph_wasm_generator generator;
    ph_status status; /* Of opening it. */
    ph_error error;
} ph_companion;

/* Allows for a full-sized decimal and its punctuation for each value, before an input is known. */
static inline uint64_t ph_likely_json_bytes(const ph_wasm_generator *generator)
{
    return 4096 + 100 * (uint64_t)generator->module.input_count;
}

/* These two are as for a scheme, except that `lasting_bytes` is what a proof of a .wtns leaves. */
uint64_t ph_companion_open(ph_companion *companion, const ph_input *file, ph_wtns_shape shape,
                           ph_companion_limits limits, const ph_backend_choice *backends,
                           ph_job *job);
bool ph_has_generator(const char *key_stem);

/* Adds to `memory`, or fails if no generator suits the key. */
ph_status ph_estimate_generation(ph_task_memory *memory, const ph_companion *companion,
                                 ph_wtns_shape shape, const ph_statement_summary *summary,
                                 ph_error *error);

/* Refuses signals whose names or lengths are wrong, if the generator is a .wasm. */
ph_status ph_check_signals(const ph_companion *companion, ph_wtns_shape shape,
                           const ph_statement *statement, ph_error *error);

/* `values` are the `count` public signals. Sets those that are inputs of the circuit, if the
 * generator is a .wasm, and leaves the others as they are. */
ph_status ph_read_public_signals(ph_scalar *values, size_t count, const ph_companion *companion,
                                 ph_wtns_shape shape, const ph_statement *statement,
                                 ph_error *error);

/* Gives plain values, and the name of the .wasm, or null for a native generator. */
ph_status ph_generate_witness(ph_buffer *values, const char **module_name,
                              const ph_companion *companion, ph_wtns_shape shape,
                              const ph_statement *statement, ph_job *job);

#endif
