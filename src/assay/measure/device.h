/* A run's memory on NVIDIA devices, through NVML where that can be loaded. */
#ifndef AS_MEASURE_DEVICE_H
#define AS_MEASURE_DEVICE_H

#include "assay/record/record.h"

#include <sys/types.h>

typedef struct as_device_watch as_device_watch;

/* Adds the metric, and notes the devices or why there are none. */
ph_status as_declare_device(as_case *c, ph_error *error);

/* Watches the descendants of a launcher. Null where there is no device. */
as_device_watch *as_watch_device(pid_t launcher);

/* Accepts null. Sets the device's value, once the host's is among `values`. */
void as_end_device_watch(as_device_watch *watch, as_case *c, double *values);

#endif
