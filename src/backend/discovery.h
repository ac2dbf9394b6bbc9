/* Which devices a back end's name stands for. */
#ifndef PH_BACKEND_DISCOVERY_H
#define PH_BACKEND_DISCOVERY_H

#include "gpu/driver.h"

typedef struct {
    ph_device_info items[PH_MOST_DEVICES];
    unsigned count;
} ph_device_list;

/* The driver of "cuda", "opencl:0,2" and the like, or null for any other name. */
const ph_driver *ph_driver_named(const char *name);

/* The devices that a name such as "cuda:0,2" lists. A name without numbers gives every discrete
 * GPU, or failing that one integrated GPU, or failing that one device that is not a GPU. */
ph_status ph_find_named_devices(ph_device_list *list, const char *name, ph_error *error);

/* For auto: the discrete GPUs of the first driver that has any, so that no card is listed through
 * two drivers. If there are none, the message gives each driver's reason. */
ph_status ph_find_gpus(ph_device_list *list, ph_error *error);

/* How long auto waits before it looks again, after finding no usable GPU so many times. */
double ph_gpu_retry_seconds(unsigned failures);

/* A high estimate of the host memory that starting a driver takes. */
#define PH_DRIVER_BYTES ((uint64_t)1 << 30)

#endif
