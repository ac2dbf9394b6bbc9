/* A small quotient and an MSM in each group, which a device must get exactly as the CPU does. */
#ifndef PH_BACKEND_SELF_TEST_H
#define PH_BACKEND_SELF_TEST_H

#include "gpu/visit.h"

/* On the CPU's curve. PH_DEVICE_ERROR with `is_wrong` means that it ran, and gave other sums. */
ph_status ph_test_device(bool *is_wrong, ph_device *device, const ph_cpu *cpu, ph_job *job);

#endif
