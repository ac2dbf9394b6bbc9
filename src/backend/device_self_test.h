/* Runs a small quotient under each convention, an MSM in each group and a shared pass on a device,
 * and compares the sums with the CPU's. */
#ifndef PH_BACKEND_DEVICE_SELF_TEST_H
#define PH_BACKEND_DEVICE_SELF_TEST_H

#include "gpu/device_backend.h"

/* Uses the curve of `cpu`. If the sums differ, it sets `is_wrong` and returns PH_DEVICE_ERROR. Any
 * other failure leaves `is_wrong` false. */
ph_status ph_device_self_test(bool *is_wrong, ph_device *device, const ph_cpu *cpu, ph_job *job);

#endif
