/* BLAKE2b-512 of points, as snarkjs's ceremonies take it. */
#ifndef PH_CIRCOM_POINT_HASH_H
#define PH_CIRCOM_POINT_HASH_H

#include "kernel/sources.h"

#include <sodium.h>

typedef struct {
    uint8_t bytes[64];
} ph_ceremony_hash;

typedef crypto_generichash_state ph_point_hasher;

/* Rewrites a packed point as it is hashed: plain big-endian x and y, imaginary parts first. */
void ph_encode_for_hash(const ph_group *group, void *point);

void ph_hash_start(ph_point_hasher *hasher);
void ph_hash_bytes(ph_point_hasher *hasher, const void *bytes, size_t size);
void ph_hash_point(ph_point_hasher *hasher, const ph_group *group, const ph_point *point);
/* The hash of everything so far. The hasher can go on. */
ph_ceremony_hash ph_hash_so_far(const ph_point_hasher *hasher);

/* Takes the next `size` bytes of encoded points. */
typedef ph_status ph_encoded_taker(void *context, const void *bytes, size_t size, ph_error *error);

/* Both encode the points on all of the job's threads. */
ph_status ph_encode_points(ph_encoded_taker *take, void *context, const ph_group *group,
                           const ph_point_source *points, ph_job *job);
ph_status ph_hash_points(ph_point_hasher *hasher, const ph_group *group,
                         const ph_point_source *points, ph_job *job);
size_t ph_hash_points_bytes(const ph_job *job);

static inline bool ph_hashes_equal(const ph_ceremony_hash *a, const ph_ceremony_hash *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

#endif
