/* BLS12-381 points as bellperson writes them, in Zcash's encoding: big-endian coordinates,
 * imaginary parts first, with three flags in the top bits. */
#ifndef PH_FILECOIN_COMMON_POINTS_H
#define PH_FILECOIN_COMMON_POINTS_H

#include "groth16/verify.h"

enum { PH_FILECOIN_PROOF_BYTES = 192 };

/* These convert `count` uncompressed points in place, as they are the size of packed ones. Decoding
 * checks no more than the flags and the range, and returns how many were good before a bad one. */
size_t ph_points_decode(void *points, size_t count, const ph_group *group);
/* The same, but the coordinates are left out of Montgomery form. */
size_t ph_points_decode_plain(void *points, size_t count, const ph_group *group);
void ph_points_encode(void *points, size_t count, const ph_group *group);

/* A, B and C, compressed. */
void ph_proof_encode(uint8_t bytes[PH_FILECOIN_PROOF_BYTES], const ph_proof *proof,
                     const ph_curve *curve);

/* Returns PH_INVALID for bytes that are not three points of the curves. */
ph_status ph_proof_decode(ph_proof *proof, const uint8_t bytes[PH_FILECOIN_PROOF_BYTES],
                          const ph_curve *curve, ph_error *error);

#endif
