/* A proving key in an engine. An open key holds its file and its header. A resident key also holds
 * the file's bytes in memory; otherwise each proof reads them from the file. */
#ifndef PH_ENGINE_KEY_H
#define PH_ENGINE_KEY_H

#include "base/digest.h"
#include "scheme/scheme.h"

typedef struct ph_engine ph_engine;
typedef struct ph_key ph_key;

enum { PH_FINGERPRINT_LENGTH = 32 };

/* These never change. */
typedef struct {
    const ph_scheme *scheme;
    void *opened; /* The scheme's own key. */
    const char *name;
    uint64_t file_bytes;
    ph_key_properties properties;
    /* A hash of the file's size and start. Two setups of one circuit have different fingerprints,
     * but damage further on does not change it. */
    char fingerprint[PH_FINGERPRINT_LENGTH + 1];
} ph_key_info;

/* BLAKE2b-256 of the whole file, in hexadecimal, or empty. */
typedef struct {
    char text[PH_DIGEST_TEXT_SIZE];
} ph_key_digest;

/* Takes over `file` and leaves it closed, whatever the outcome. The caller gets one reference.
 * `statement` is as for the scheme's open_key. */
ph_status ph_key_open(ph_key **out, ph_engine *engine, const ph_scheme *scheme, ph_input *file,
                      const ph_statement *statement, ph_job *job);

/* Calls the scheme's `open_companion`, before the key is shared. That may take half of the memory
 * that is free, and what it keeps counts as part of the key's header. */
ph_status ph_key_open_companion(ph_key *key, const ph_input *file, ph_error *error);

ph_key *ph_key_retain(ph_key *key);
/* Releasing the last reference closes it. Accepts null. */
void ph_key_release(ph_key *key);

const ph_key_info *ph_key_describe(const ph_key *key);

/* Reads the key into memory, evicting the least recently used idle keys if need be. PH_NO_SPACE
 * means that the budget has no room for it now. */
ph_status ph_key_preload(ph_key *key, ph_error *error);

/* For a key whose scheme has a deadline: sets memory aside to read its statements. If the deadline
 * is in seconds, it also sets aside the memory of one task, and loads the key, which then stays
 * resident. PH_NO_SPACE means that the budget has no room for that now. In an engine that keeps
 * keys, a preload or a job does the same if there is room. */
ph_status ph_key_stand_by(ph_key *key, ph_error *error);

/* Drops the key from memory, at once or as soon as no task is using it. If its deadline is in
 * seconds, the memory that was set aside for it is free again too. */
void ph_key_evict(ph_key *key);

bool ph_key_is_resident(ph_key *key);
/* Whether it has given a valid proof since it was opened. */
bool ph_key_has_proved(const ph_key *key);

/* The first call reads the whole key. `is_cancelled` ends it. */
ph_status ph_key_find_digest(ph_key_digest *digest, ph_key *key, const atomic_bool *is_cancelled,
                             ph_error *error);

/* Fails if a job has found the key damaged, or has found that its digest is not `trusted`, which
 * may be empty. It reads nothing. */
ph_status ph_key_check_history(ph_key *key, const ph_key_digest *trusted, ph_error *error);

#endif
