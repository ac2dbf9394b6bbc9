/* The bit-reversal permutation of a vector, in place. */
#ifndef PH_KERNEL_REVERSAL_H
#define PH_KERNEL_REVERSAL_H

#include "base/job.h"
#include "field/scalar.h"

/* Swaps values[i] with values[reverse(i)], for every i below 2^log_size. */
ph_status ph_reverse_order(ph_mont_scalar *values, unsigned log_size, ph_job *job);

/* The job steps that it takes. */
uint64_t ph_reversal_steps(unsigned log_size);

#endif
