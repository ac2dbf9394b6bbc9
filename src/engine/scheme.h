/* What the engine must know about a kind of circuit: its keys, its inputs and its two stages. */
#ifndef PH_ENGINE_SCHEME_H
#define PH_ENGINE_SCHEME_H

#include "backend/select.h"
#include "base/input.h"
#include "base/job.h"

#include <jansson.h>

enum { PH_MOST_PARTITIONS = 32 };

typedef enum {
    PH_WITNESS_INPUT, /* A .wtns. */
    PH_SIGNALS_INPUT, /* circom's input JSON, with every number in quotes, for a generator. */
    PH_PHASE1_INPUT,
    PH_INPUT_KIND_COUNT,
} ph_input_kind;

/* "wtns", "json" and "phase1". Stores and queues hold these. */
extern const char *const PH_INPUT_KIND_NAMES[PH_INPUT_KIND_COUNT];

/* What a job is to prove. */
typedef struct {
    ph_input_kind kind;
    ph_input file;
    const void *parsed;       /* A borrowed ph_phase1 in place of the file, or null. */
    char *generator;          /* For PH_SIGNALS_INPUT: the program's path, to free(). */
    double generator_timeout; /* In seconds. */
} ph_statement;

void ph_statement_close(ph_statement *statement);

/* One partition's result. Both are to free(). */
typedef struct {
    uint8_t *proof; /* In the scheme's own form. */
    size_t proof_size;
    char *public_json;
} ph_proved;

void ph_proved_free(ph_proved *proved);

typedef struct {
    unsigned partitions;
    uint64_t open_bytes;    /* Held for as long as the key is open. */
    uint64_t proving_bytes; /* The most that one partition's proof allocates. */
    uint64_t lean_proving_bytes;
    const char *curve;
    uint64_t wires;
    uint64_t rows;
} ph_key_facts;

/* Threads may share a key and a statement. No message holds a value of a witness. */
typedef struct {
    const char *name;      /* "circom" or "porep". */
    const char *extension; /* Of its keys, with the dot. */

    /* Borrows the file. `hint` is null, or the ph_sector that a PoRep key must be for. Close the
     * key even if this fails. */
    ph_status (*open_key)(void **key, ph_key_facts *facts, const ph_input *file, const void *hint,
                          const ph_backend_choice *backends, ph_job *job);
    void (*close_key)(void *key);

    /* Refuses a malformed or mismatched statement. It may still be unsatisfied. */
    ph_status (*check)(const void *key, const ph_statement *statement, ph_job *job);
    /* The most that `check` allocates, and the most from synthesis until the witness is freed. */
    uint64_t (*check_bytes)(const void *key, const ph_statement *statement);
    uint64_t (*witness_bytes)(const void *key, const ph_statement *statement);

    /* Free the witness even if this fails. */
    ph_status (*synthesize)(void **witness, const void *key, const ph_statement *statement,
                            unsigned partition, ph_job *job);
    ph_status (*prove)(ph_proved *proved, const void *key, const void *witness, ph_job *job);
    void (*free_witness)(void *witness);

    /* Joins all partitions, in order, as {"proof": ..., "public": ...}, or gives null. For circom
     * those are snarkjs's two documents. For PoRep they are base64, and a list for each partition.
     */
    json_t *(*present)(const ph_proved *parts, size_t count);
} ph_scheme;

extern const ph_scheme ph_circom_scheme, ph_porep_scheme;

/* By its name, or null. */
const ph_scheme *ph_find_scheme(const char *name);

#endif
