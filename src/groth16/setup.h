/* Single-party Groth16 setup. Whoever runs it could forge proofs, so it is for development. */
#ifndef PH_GROTH16_SETUP_H
#define PH_GROTH16_SETUP_H

#include "groth16/constraints.h"
#include "kernel/backend.h"

/* The key's arrays. All but one are in G1. */
typedef enum {
    PH_PART_INPUTS,
    PH_PART_A,
    PH_PART_B_IN_G1,
    PH_PART_B_IN_G2,
    PH_PART_C,
    PH_PART_H,
    PH_PART_COUNT,
} ph_key_part;

static inline ph_group_id ph_key_part_group(ph_key_part part)
{
    return part == PH_PART_B_IN_G2 ? PH_G2 : PH_G1;
}

typedef struct {
    ph_point alpha_g1;
    ph_point beta_g1;
    ph_point beta_g2;
    ph_point gamma_g2;
    ph_point delta_g1;
    ph_point delta_g2;
} ph_key_constants;

/* Receives a key as it is made: the constants, then each part's start and its points. */
typedef struct {
    ph_status (*constants)(void *data, const ph_key_constants *constants, ph_job *job);
    ph_status (*start_part)(void *data, ph_key_part part, ph_job *job);
    ph_point_sink points;
    const ph_key_part *order; /* Of all the parts, or null for that of ph_key_part. */
} ph_key_sink;

/* The secrets come from the system's generator, and are wiped. It holds 96 bytes a wire. A lean job
 * holds 32, and reads the constraints up to four times. It reads the source's pieces in parallel.
 */
ph_status ph_groth16_setup(const ph_key_sink *sink, const ph_backend *backend, const ph_qap *qap,
                           const ph_constraint_source *constraints, ph_job *job);

uint64_t ph_groth16_setup_bytes(const ph_backend *backend, const ph_constraint_source *constraints,
                                const ph_job *job);

#endif
