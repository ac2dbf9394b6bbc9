/* Stands in for libnvidia-ml.so.1, with two devices of 1,000 and 2,000 MiB.
 *
 * Each line of the file `gpu`, in the working folder, is "DEVICE PID MIB". Each listing of
 * processes adds a byte to the file `polls`. MOCK_NVML may be "no driver", "unified" or "unlisted".
 * MOCK_DRIVER is the driver's version, which is unknown without it. Built with ONLY_V3, the library
 * lacks version 2 of the process list.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NOT_SUPPORTED = 3, INSUFFICIENT_SIZE = 7, DRIVER_NOT_LOADED = 9 };
enum { MIB = 1 << 20, DRIVER_MIB = 50, MOST_PROCESSES = 8 };

typedef struct {
    unsigned pid;
    unsigned long long bytes;
    unsigned instances[2];
} process;

int nvmlInit_v2(void);
int nvmlSystemGetDriverVersion(char *version, unsigned length);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, const unsigned **device);
int nvmlDeviceGetName(const unsigned *device, char *name, unsigned length);
int nvmlDeviceGetMemoryInfo(const unsigned *device, unsigned long long total_free_used[3]);
int nvmlDeviceGetComputeRunningProcesses_v2(const unsigned *device, unsigned *count, char *records);
int nvmlDeviceGetComputeRunningProcesses_v3(const unsigned *device, unsigned *count, char *records);

static const char *driver(void)
{
    const char *version = getenv("MOCK_DRIVER");
    return version ? version : "";
}

static bool is_mode(const char *name)
{
    const char *mode = getenv("MOCK_NVML");
    return mode && strcmp(mode, name) == 0;
}

static unsigned read_processes(process processes[MOST_PROCESSES], unsigned device)
{
    FILE *file = fopen("gpu", "re");
    unsigned count = 0;
    for (char line[64]; file && count < MOST_PROCESSES && fgets(line, sizeof line, file);) {
        char *rest = line;
        const bool is_here = strtoul(rest, &rest, 10) == device;
        const unsigned pid = (unsigned)strtoul(rest, &rest, 10);
        if (is_here)
            processes[count++] = (process){pid, strtoull(rest, NULL, 10) * MIB, {~0U, ~0U}};
    }
    if (file)
        fclose(file);
    return count;
}

int nvmlInit_v2(void)
{
    return is_mode("no driver") ? DRIVER_NOT_LOADED : 0;
}

int nvmlSystemGetDriverVersion(char *version, unsigned length)
{
    snprintf(version, length, "%s", driver());
    return *driver() ? 0 : NOT_SUPPORTED;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 2;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const unsigned **device)
{
    static const unsigned devices[] = {0, 1};
    *device = &devices[index];
    return 0;
}

int nvmlDeviceGetName(const unsigned *device, char *name, unsigned length)
{
    snprintf(name, length, "Mock %u", *device);
    return 0;
}

int nvmlDeviceGetMemoryInfo(const unsigned *device, unsigned long long total_free_used[3])
{
    if (is_mode("unified"))
        return NOT_SUPPORTED;
    process processes[MOST_PROCESSES];
    unsigned long long used = 1ULL * DRIVER_MIB * MIB;
    for (unsigned i = read_processes(processes, *device); i-- > 0;)
        used += processes[i].bytes;
    total_free_used[0] = 1000ULL * (*device + 1) * MIB;
    total_free_used[1] = total_free_used[0] - used;
    total_free_used[2] = used;
    return 0;
}

/* Clears every record that the caller claims to have room for, which exposes a short buffer. */
static int list_processes(unsigned device, unsigned *count, char *records, size_t record_size)
{
    FILE *polls = fopen("polls", "ae");
    if (polls) {
        fputc('.', polls);
        fclose(polls);
    }
    if (is_mode("unlisted"))
        return NOT_SUPPORTED;
    if (*count < MOST_PROCESSES)
        return INSUFFICIENT_SIZE;
    memset(records, 0, *count * record_size);
    process processes[MOST_PROCESSES];
    *count = read_processes(processes, device);
    for (unsigned i = 0; i < *count; i++)
        memcpy(records + i * record_size, &processes[i], sizeof processes[i]);
    return 0;
}

#ifndef ONLY_V3
int nvmlDeviceGetComputeRunningProcesses_v2(const unsigned *device, unsigned *count, char *records)
{
    return list_processes(*device, count, records, sizeof(process));
}
#endif

int nvmlDeviceGetComputeRunningProcesses_v3(const unsigned *device, unsigned *count, char *records)
{
    const bool is_long =
        strstr(driver(), "535.43.") || strstr(driver(), "535.54.") || strstr(driver(), "535.86.");
    return list_processes(*device, count, records, sizeof(process) + (is_long ? 8 : 0));
}
