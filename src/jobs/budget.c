#include "jobs/budget.h"

#include "base/cores.h"
#include "base/integer.h"

#include <malloc.h>

static const uint64_t KIB = 1024, MIB = 1 << 20;

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return ph_min(ph_max(value, least), most);
}

ph_budget ph_plan_budget(const ph_service_settings *settings)
{
    /* Libraries' code that is yet to be paged in, SQLite's cache, and the allocator's slack. */
    const uint64_t fixed_bytes = 10 * MIB;
    /* A connection's buffers, and the part of its thread's stack that gets touched. */
    const uint64_t connection_bytes = (settings->front.certificate ? 192 : 128) * KIB;
    const uint64_t job_bytes = 2 * KIB;

    ph_budget budget = {.total = settings->memory_limit, .allowance = fixed_bytes};
    if (budget.total == 0)
        budget.total = ph_usable_memory() / 10 * 9;
    if (!settings->front.listen)
        return budget;
    budget.connections = (unsigned)clamp(budget.total / 12 / connection_bytes, 64, 1024);
    budget.result_bytes = settings->state ? 0 : clamp(budget.total / 32, 2 * MIB, 256 * MIB);
    budget.allowance += budget.connections * connection_bytes + budget.result_bytes +
                        settings->front.max_queue * job_bytes;
    return budget;
}

void ph_tame_allocator(void)
{
#ifdef __GLIBC__
    /* Each arena keeps its own peak. Left alone, the threshold for mapping a block rises to the
     * size of the largest one freed, and from then on such blocks stay in the heap. */
    mallopt(M_ARENA_MAX, 2);
    mallopt(M_MMAP_THRESHOLD, 128 * (int)KIB);
#endif
}
