/* Secret scalars, from the system's generator. */
#ifndef PH_GROTH16_RANDOM_H
#define PH_GROTH16_RANDOM_H

#include "base/status.h"
#include "field/scalar.h"

/* Draws each uniformly from 1 to r - 1. */
ph_status ph_random_scalars(const ph_scalar_field *field, ph_scalar *out, size_t count,
                            ph_error *error);

#endif
