#include "base/limit.h"

#include "base/integer.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MIB = 1 << 20, OWN_CODE = 11 * MIB / 2, UNTOUCHED_CODE = MIB, STACK_PER_THREAD = 128 << 10 };

typedef struct {
    uint64_t all, of_files;
} resident_bytes;

/* The kernel lists three counts of pages: mapped, resident, and resident from files. */
static resident_bytes read_resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return (resident_bytes){0};
    char *rest = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    if (!rest)
        return (resident_bytes){0};
    const uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    const uint64_t all = strtoull(rest, &rest, 10) * page;
    return (resident_bytes){all, strtoull(rest, NULL, 10) * page};
}

uint64_t ph_resident_bytes(void)
{
    return read_resident_bytes().all;
}

/* How much code the kernel has mapped in varies from one start to the next. So our own programs
 * count a fixed amount for it, and a limit that one run calls enough is enough for the next. */
uint64_t ph_own_bytes(unsigned threads)
{
    const resident_bytes held = read_resident_bytes();
    const uint64_t code = ph_max(OWN_CODE, held.of_files + UNTOUCHED_CODE);
    return held.all - held.of_files + code + (uint64_t)threads * STACK_PER_THREAD;
}

ph_status ph_fit_memory(ph_job *job, ph_memory_need *need, const void *data)
{
    if (job->memory_limit == 0)
        return PH_OK;
    const uint64_t own = ph_own_bytes(ph_job_threads(job));
    job->is_lean = false;
    job->is_lean = own + need(data, job) > job->memory_limit;
    const uint64_t needed = job->is_lean ? own + need(data, job) : 0;
    return needed <= job->memory_limit ? PH_OK : ph_refuse_limit(job, needed);
}

/* A process's own memory differs a little from one start to the next. */
ph_status ph_refuse_limit(ph_job *job, uint64_t needed)
{
    const unsigned threads = ph_job_threads(job);
    return ph_fail(&job->error, PH_OVER_BUDGET,
                   "the memory limit of %s is too low. On %u thread%s, the least that will do is "
                   "--memory-limit %" PRIu64 "M.",
                   ph_format_bytes(job->memory_limit).text, threads, PH_PLURAL(threads),
                   ph_divide_up(needed + MIB / 2, MIB));
}
