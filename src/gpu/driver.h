/* The interface to CUDA or OpenCL.
 *
 * Failures are PH_DEVICE_ERROR, with the call and the driver's own reason. One thread at a time
 * uses a connection, except that any may call `release`. */
#ifndef PH_GPU_DRIVER_H
#define PH_GPU_DRIVER_H

#include "base/activity.h"
#include "base/status.h"
#include "gpu/programs.h"

enum { PH_MOST_DEVICES = 32, PH_QUEUE_COUNT = PH_DOWNLOAD + 1 };

typedef enum { PH_DISCRETE_GPU, PH_INTEGRATED_GPU, PH_NOT_A_GPU, PH_OLD_GPU } ph_device_type;

typedef struct ph_driver ph_driver;

typedef struct {
    const ph_driver *driver;
    unsigned number; /* In the driver's list. */
    ph_device_type type;
    char name[128];
    uint64_t memory;
    uint64_t largest_buffer;
} ph_device_info;

typedef union {
    uint64_t address;
    void *object;
} ph_device_handle;

typedef struct {
    uint8_t *bytes;
    ph_device_handle handle;
} ph_pinned;

typedef struct {
    ph_activity_kind queue;          /* Each queue runs its commands in order. */
    void *after[PH_QUEUE_COUNT - 1]; /* Events of other queues to wait for. */
    unsigned after_count;

    /* For an upload or a download. */
    uint8_t *pinned;
    ph_device_handle memory;
    size_t offset;
    size_t size;

    /* For a kernel. */
    unsigned program;
    ph_kernel_id kernel;
    uint32_t groups;
    ph_device_handle buffers[PH_MOST_KERNEL_BUFFERS];
    uint32_t numbers[PH_MOST_KERNEL_NUMBERS];
} ph_command;

static inline bool ph_runs_kernels(ph_activity_kind queue)
{
    return queue == PH_KERNEL || queue == PH_SORTING;
}

/* Seconds after the command was submitted, by the device's clock. */
typedef struct {
    double start;
    double end;
} ph_command_times;

struct ph_driver {
    const char *name;
    /* Loads the library on first use. It fails, with the reason, if there is no device. A driver
     * that failed to start is started afresh by the next call. */
    ph_status (*list)(ph_device_info found[PH_MOST_DEVICES], unsigned *count, ph_error *error);
    /* Also gives the device's free memory, or its total if the driver cannot tell. */
    ph_status (*open)(void **connection, uint64_t *free_bytes, const ph_device_info *device,
                      ph_error *error);
    /* Waits until the queues are idle or have failed. */
    void (*drain)(void *connection);
    void (*close)(void *connection);

    ph_status (*load)(void *connection, unsigned program, ph_error *error);
    ph_status (*allocate)(void *connection, ph_device_handle *memory, size_t size, ph_error *error);
    void (*release)(void *connection, ph_device_handle memory);
    ph_status (*pin)(void *connection, ph_pinned *pinned, size_t size, ph_error *error);
    void (*unpin)(void *connection, ph_pinned pinned);

    /* Queues the command and returns at once. */
    ph_status (*submit)(void *connection, const ph_command *command, void **event, ph_error *error);
    /* Waits for the event, and frees it whatever happens. */
    ph_status (*finish)(void *connection, void *event, ph_command_times *times, ph_error *error);
};

/* CUDA and then OpenCL. A driver that was not built has only `list`, which fails with that reason.
 */
enum { PH_DRIVER_COUNT = 2 };
extern const ph_driver *const PH_DRIVERS[PH_DRIVER_COUNT];
extern const ph_driver ph_cuda_driver, ph_opencl_driver;

/* A function for a driver to look up in its shared library. */
typedef struct {
    const char *name;
    void *slot; /* The address of the function pointer to set. */
} ph_symbol;

/* Looks up every symbol. The library is closed with dlclose, or stays loaded. */
ph_status ph_load_library(void **out, const char *file, const ph_symbol *symbols, size_t count,
                          ph_error *error);

#endif
