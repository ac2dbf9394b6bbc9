/* NVIDIA's management library, loaded when first wanted, so that nothing depends on it. */
#ifndef AS_MEASURE_NVML_H
#define AS_MEASURE_NVML_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { AS_MOST_DEVICES = 32, AS_MOST_DEVICE_PROCESSES = 256 };

typedef struct {
    void *handle;
    char name[96];
    double bytes;       /* NaN if it does not say. */
    bool shares_memory; /* It has none of its own, and uses the host's. */
} as_device;

typedef struct {
    size_t count;
    as_device devices[AS_MOST_DEVICES];
    const char *obstacle; /* Why there are none. */
} as_device_list;

/* Call this from the main thread, and never from a launcher, whose children would inherit the
 * library's memory. The library stays loaded until the exit. */
const as_device_list *as_find_devices(void);

/* What all processes and the driver hold. NaN if unknown. */
double as_device_bytes_in_use(const as_device *device);

typedef struct {
    pid_t pid;    /* It may be from outside this process's namespace. */
    double bytes; /* NaN if unknown. */
} as_device_process;

/* Lists those with a compute context on the device. False if that is refused. */
bool as_list_device_processes(as_device_process processes[AS_MOST_DEVICE_PROCESSES], size_t *count,
                              const as_device *device);

#endif
