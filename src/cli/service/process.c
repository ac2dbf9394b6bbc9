#include "cli/service/process.h"

#include "base/cores.h"
#include "base/descriptor.h"
#include "base/integer.h"
#include "base/signals.h"
#include "cli/overwrite.h"

#include <malloc.h>
#include <sys/resource.h>

static const uint64_t KIB = 1024, MIB = 1 << 20;

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return ph_min(ph_max(value, least), most);
}

/* Returns the memory that the limits allow gRPC to take. */
static uint64_t limit_grpc(ph_grpc_settings *grpc, uint64_t total)
{
    grpc->most_connections = (unsigned)clamp(total / 128 / PH_GRPC_CONNECTION_BYTES, 16, 256);
    grpc->most_calls = (unsigned)clamp(total / 64 / PH_GRPC_CALL_BYTES, 32, 512);
    return (uint64_t)grpc->most_connections * PH_GRPC_CONNECTION_BYTES +
           (uint64_t)grpc->most_calls * PH_GRPC_CALL_BYTES;
}

static void share_memory(ph_service_settings *settings)
{
    /* For library code that is not paged in yet, SQLite's cache, and the allocator's slack. */
    const uint64_t fixed_bytes = 10 * MIB;
    /* A connection's buffers, and the part of its thread's stack that gets touched. */
    const uint64_t connection_bytes = (settings->http.certificate ? 192 : 128) * KIB;
    const uint64_t job_bytes = 2 * KIB;

    ph_host_settings *host = &settings->host;
    if (host->memory_limit == 0)
        host->memory_limit = ph_usable_memory() / 10 * 9;
    host->allowance = fixed_bytes;
    if (!settings->http.listen)
        return;
    const uint64_t total = host->memory_limit;
    settings->http.most_connections = (unsigned)clamp(total / 12 / connection_bytes, 64, 1024);
    settings->jobs.result_bytes = settings->state ? 0 : clamp(total / 32, 2 * MIB, 256 * MIB);
    host->allowance += settings->http.most_connections * connection_bytes +
                       settings->jobs.result_bytes +
                       (settings->jobs.max_queue + 2 * PH_PLACES_PER_DEADLINE) * job_bytes;
    if (settings->grpc.address)
        host->allowance += limit_grpc(&settings->grpc, total);
}

/* Makes glibc return freed memory to the system. By default each of its many arenas keeps its own
 * peak, and a block as large as one that was freed stays in the heap. */
static void configure_allocator(void)
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 2);
    mallopt(M_MMAP_THRESHOLD, 128 * (int)KIB);
#endif
}

/* Each job and each connection holds a descriptor. A core file would hold witnesses. */
static void set_limits(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

ph_status ph_prepare_process(ph_service_settings *settings, ph_error *error)
{
    const char *trace = settings->host.trace;
    if (trace && strcmp(trace, "-") != 0 && ph_named_descriptor(trace) < 0)
        PH_TRY(ph_check_replaceable(trace, PH_FILE_JSON, error));
    ph_defer_stop();
    configure_allocator();
    set_limits();
    share_memory(settings);
    return PH_OK;
}
