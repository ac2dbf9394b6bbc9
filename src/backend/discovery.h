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

/* For auto: the discrete GPUs of the first driver that has any. */
void ph_find_gpus(ph_device_list *list);

#endif
