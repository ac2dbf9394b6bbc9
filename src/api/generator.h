/* A proofhouse_generator. */
#ifndef PH_API_GENERATOR_H
#define PH_API_GENERATOR_H

#include "api/call.h"
#include "circom/witness/generator.h"

struct proofhouse_generator {
    proofhouse_context *context;
    ph_wasm_generator generator;
    ph_input symbols; /* Closed if there is no .sym. */
};

static inline const ph_input *ph_symbols_of(const proofhouse_generator *generator)
{
    return generator->symbols.name ? &generator->symbols : NULL;
}

/* Drops the tape if a proof under the key would not fit the memory limit beside it. No other thread
 * may have the generator yet. */
void ph_generator_make_room(proofhouse_generator *generator, const proofhouse_key *key);

/* Makes circom's `log` print to the stream. It is not public, because the library never prints. */
void ph_generator_log_to(proofhouse_generator *generator, FILE *stream);

#endif
