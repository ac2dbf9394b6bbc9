/* A proving key that an engine knows. While open it holds its file and its header. While resident
 * it also holds the file's bytes; otherwise proofs read them from the file. */
#ifndef PH_ENGINE_KEY_H
#define PH_ENGINE_KEY_H

#include "engine/scheme.h"

typedef struct ph_engine ph_engine;
typedef struct ph_key ph_key;

/* These never change. */
typedef struct {
    const ph_scheme *scheme;
    const void *opened; /* The scheme's own key. */
    const char *name;
    uint64_t file_bytes;
    ph_key_facts facts;
    char fingerprint[33]; /* Equal for copies of one file, and not for two setups of a circuit. */
} ph_key_about;

/* Takes over `file`, even if it fails. The caller gets one reference. */
ph_status ph_key_open(ph_key **out, ph_engine *engine, const ph_scheme *scheme, ph_input *file,
                      const void *hint, ph_job *job);

ph_key *ph_key_retain(ph_key *key);
/* The last reference closes it. Accepts null. */
void ph_key_release(ph_key *key);

const ph_key_about *ph_key_describe(const ph_key *key);

/* Reads the key into memory, evicting the least recently used idle keys if need be. PH_NO_MEMORY
 * means that there is no room now. */
ph_status ph_key_preload(ph_key *key, ph_error *error);

/* At once, or as soon as no partition is using it. */
void ph_key_evict(ph_key *key);

bool ph_key_is_resident(ph_key *key);

#endif
