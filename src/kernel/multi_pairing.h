/* The product of many pairings, on all of a job's threads and with one final exponentiation. */
#ifndef PH_KERNEL_MULTI_PAIRING_H
#define PH_KERNEL_MULTI_PAIRING_H

#include "base/job.h"
#include "curve/curve.h"

/* Gives pair number `index`, on any thread. Its points are in their subgroups, or infinity. */
typedef void ph_pair_reader(const void *data, ph_point *in_g1, ph_point *in_g2, size_t index);

/* The product has plain coordinates, as from ph_pairing's `finish`. */
ph_status ph_multi_pairing(const ph_curve *curve, ph_gt *product, ph_pair_reader *read,
                           const void *data, size_t count, ph_job *job);

size_t ph_multi_pairing_bytes(size_t count, const ph_job *job);

#endif
