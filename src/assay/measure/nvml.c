#include "assay/measure/nvml.h"

#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Values of nvmlReturn_t. */
enum { SUCCESS = 0, NOT_SUPPORTED = 3, DRIVER_NOT_LOADED = 9, VERSION_MISMATCH = 18 };

/* nvmlMemory_t */
typedef struct {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
} memory_info;

/* nvmlProcessInfo_v2_t */
typedef struct {
    unsigned pid;
    unsigned long long bytes; /* All ones if not available. */
    unsigned gpu_instance;
    unsigned compute_instance;
} process_info;

/* What version 3 of the call writes in drivers 535.43 to 535.86. No driver writes a longer one. */
typedef struct {
    process_info info;
    unsigned long long protected_bytes;
} long_process_info;

static struct {
    int (*start)(void);
    int (*count_devices)(unsigned *count);
    int (*get_handle)(unsigned index, void **device);
    int (*get_name)(void *device, char *name, unsigned capacity);
    int (*get_memory)(void *device, memory_info *memory);
    int (*list_processes)(void *device, unsigned *count, void *records); /* Or null. */
    bool has_long_records;
} nvml;

/* ISO C has no cast from an object's address to a function's. */
static bool look_up(void *function, void *library, const char *name)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* Version 2 of the call has the same records in every driver. Those of version 3 depend on the
 * driver, so it is used only if the driver's version is known. NVML must have started. */
static void find_process_list(void *library)
{
    if (look_up(&nvml.list_processes, library, "nvmlDeviceGetComputeRunningProcesses_v2"))
        return;
    int (*get_version)(char *version, unsigned capacity) = NULL;
    char version[80] = "";
    if (!look_up(&get_version, library, "nvmlSystemGetDriverVersion") ||
        get_version(version, sizeof version) != SUCCESS)
        return;
    char *rest = NULL;
    const unsigned long major = strtoul(version, &rest, 10);
    if (*rest != '.')
        return;
    /* 535.43 was the first release of its series, and 535.98 went back to the short records. */
    nvml.has_long_records = major == 535 && strtoul(rest + 1, NULL, 10) < 98;
    look_up(&nvml.list_processes, library, "nvmlDeviceGetComputeRunningProcesses_v3");
}

/* Returns the obstacle, or null. */
static const char *start_library(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return "libnvidia-ml.so.1, which comes with NVIDIA's driver, could not be loaded";
    if (!look_up(&nvml.start, library, "nvmlInit_v2") ||
        !look_up(&nvml.count_devices, library, "nvmlDeviceGetCount_v2") ||
        !look_up(&nvml.get_handle, library, "nvmlDeviceGetHandleByIndex_v2") ||
        !look_up(&nvml.get_name, library, "nvmlDeviceGetName") ||
        !look_up(&nvml.get_memory, library, "nvmlDeviceGetMemoryInfo"))
        return "libnvidia-ml.so.1 lacks a function that assay needs";
    switch (nvml.start()) {
    case SUCCESS:
        find_process_list(library);
        return NULL;
    case DRIVER_NOT_LOADED:
        return "NVIDIA's driver is not running";
    case VERSION_MISMATCH:
        return "NVML and the running driver are of different versions";
    default:
        return "NVML could not start, and `nvidia-smi` should say why";
    }
}

static bool open_device(as_device *device, unsigned index)
{
    if (nvml.get_handle(index, &device->handle) != SUCCESS)
        return false;
    if (nvml.get_name(device->handle, device->name, sizeof device->name) != SUCCESS)
        memcpy(device->name, "unnamed", sizeof "unnamed");
    memory_info memory = {0};
    const int code = nvml.get_memory(device->handle, &memory);
    device->bytes = code == SUCCESS ? (double)memory.total : NAN;
    device->shares_memory = code == NOT_SUPPORTED;
    return true;
}

const as_device_list *as_find_devices(void)
{
    static as_device_list list;
    if (list.count > 0 || list.obstacle)
        return &list;
    list.obstacle = start_library();
    unsigned count = 0;
    if (list.obstacle || nvml.count_devices(&count) != SUCCESS)
        count = 0;
    /* The count includes devices that this process may not open. */
    for (unsigned i = 0; i < count && list.count < AS_MOST_DEVICES; i++)
        list.count += open_device(&list.devices[list.count], i);
    if (list.count == 0 && !list.obstacle)
        list.obstacle = "NVML offers no device";
    return &list;
}

double as_device_bytes_in_use(const as_device *device)
{
    memory_info memory = {0};
    return nvml.get_memory(device->handle, &memory) == SUCCESS ? (double)memory.used : NAN;
}

bool as_list_device_processes(as_device_process processes[AS_MOST_DEVICE_PROCESSES], size_t *count,
                              const as_device *device)
{
    /* NVML is told a number of records and not a size, so there is always room for long ones. */
    union {
        process_info usual[AS_MOST_DEVICE_PROCESSES];
        long_process_info longer[AS_MOST_DEVICE_PROCESSES];
    } records;
    unsigned listed = AS_MOST_DEVICE_PROCESSES;
    const bool is_listed = nvml.list_processes &&
                           nvml.list_processes(device->handle, &listed, &records) == SUCCESS &&
                           listed <= AS_MOST_DEVICE_PROCESSES;
    *count = is_listed ? listed : 0;
    for (size_t i = 0; i < *count; i++) {
        const process_info info = nvml.has_long_records ? records.longer[i].info : records.usual[i];
        processes[i] = (as_device_process){(pid_t)info.pid,
                                           info.bytes == ULLONG_MAX ? NAN : (double)info.bytes};
    }
    return is_listed;
}
