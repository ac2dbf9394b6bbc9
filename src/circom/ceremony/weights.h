/* Random weights, with which one check of a sum stands for a check of each of its terms. */
#ifndef PH_CIRCOM_CEREMONY_WEIGHTS_H
#define PH_CIRCOM_CEREMONY_WEIGHTS_H

#include "kernel/sources.h"

/* Each weight has 128 bits, and is computed from the key when it is read. */
typedef struct {
    uint8_t key[32];
} ph_weights;

ph_status ph_weights_draw(ph_weights *weights, ph_error *error);

/* Borrows `weights`. */
ph_scalar_source ph_weights_source(const ph_weights *weights, uint64_t count);

#endif
