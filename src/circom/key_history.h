/* The last section of a .zkey: the hash of its initial key, and a record of each contribution. */
#ifndef PH_CIRCOM_KEY_HISTORY_H
#define PH_CIRCOM_KEY_HISTORY_H

#include "circom/contribution.h"
#include "circom/point_hash.h"
#include "circom/zkey_file.h"

typedef struct {
    ph_point delta; /* In G1, after this contribution. */
    ph_knowledge_proof proof;
    ph_ceremony_hash transcript; /* Of the circuit hash, the earlier records, and s and xs. */
    ph_origin origin;
} ph_key_record;

/* All zero when empty. */
typedef struct {
    ph_ceremony_hash circuit_hash;
    const ph_key_record *records;
    size_t count;
    ph_buffer memory;
} ph_key_history;

/* Checks no point and no hash. */
ph_status ph_key_history_read(ph_key_history *history, const ph_zkey_file *key, ph_error *error);
void ph_key_history_free(ph_key_history *history);

enum { PH_MOST_KEY_RECORD_BYTES = sizeof(ph_key_record) + PH_MOST_ORIGIN_BYTES };

/* Gives a record as the file has it, and returns its size. */
size_t ph_encode_key_record(uint8_t out[PH_MOST_KEY_RECORD_BYTES], const ph_key_record *record,
                            const ph_curve *curve);

void ph_hash_key_record(ph_point_hasher *hasher, const ph_key_record *record,
                        const ph_curve *curve);

/* The hash that a contributor publishes. */
ph_ceremony_hash ph_contribution_hash(const ph_key_record *record, const ph_curve *curve);

/* The transcript of the next record, from a hasher that has had everything before that record. */
ph_ceremony_hash ph_next_transcript(const ph_point_hasher *earlier, const ph_knowledge_proof *proof,
                                    const ph_curve *curve);

#endif
