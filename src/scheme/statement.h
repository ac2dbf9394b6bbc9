/* What a caller wants proved: an input, and whatever its scheme has parsed from it. */
#ifndef PH_SCHEME_STATEMENT_H
#define PH_SCHEME_STATEMENT_H

#include "base/input.h"

#include <stdatomic.h>

typedef struct ph_scheme ph_scheme;

/* What a scheme may use beside the input itself. It may be all zero. */
typedef struct {
    /* The key's path without its extension. Files that go with a key, such as a witness generator,
     * are named after it. Null where the caller has no folder of keys. */
    const char *key_stem;
    double generator_timeout; /* In seconds. */
    /* Who the proof is for, such as the id of a Filecoin miner, or zero if that is unknown. */
    uint64_t prover;
    /* Optional, and borrowed. They take the place of the files beside the key: a witness generator
     * that the scheme has opened, and the names of its signals. */
    const void *generator;
    const ph_input *symbols;
} ph_statement_context;

/* What is known of a statement without its input. It is enough to estimate memory. */
typedef struct {
    const char *kind;
    uint64_t input_bytes;
    const char *key_stem;
    const void *generator;
} ph_statement_summary;

typedef struct {
    const ph_scheme *scheme;
    ph_input input;
    char *key_stem;
    double generator_timeout;
    uint64_t prover;
    const void *generator;
    const ph_input *symbols;
    atomic_uint references;

    /* The scheme sets these. `kind` is a constant word for the input's format, which job stores and
     * farm messages hold. */
    const char *kind;
    bool needs_rewrite; /* A service stores what the scheme's `rewrite` gives, not the input. */
    void *parsed;       /* Opaque to all but the scheme. */
} ph_statement;

/* On success the statement has taken over `input`, which is left closed, and the caller has one
 * reference. On failure the input is still the caller's. */
ph_status ph_statement_parse(ph_statement **statement, const ph_scheme *scheme, ph_input *input,
                             ph_statement_context context, ph_error *error);

ph_statement *ph_statement_retain(ph_statement *statement);
/* Releasing the last reference frees it. Accepts null. */
void ph_statement_release(ph_statement *statement);

/* An input that came through a pipe stays in memory. */
static inline uint64_t ph_statement_held_bytes(const ph_statement *statement)
{
    return statement->input.drained.data ? ph_buffer_footprint(statement->input.size) : 0;
}

static inline ph_statement_summary ph_statement_summarize(const ph_statement *statement)
{
    return (ph_statement_summary){statement->kind, statement->input.size, statement->key_stem,
                                  statement->generator};
}

#endif
