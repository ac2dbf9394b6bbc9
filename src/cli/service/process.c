#include "cli/service/process.h"

#include "base/cores.h"
#include "base/descriptor.h"
#include "base/integer.h"
#include "base/log.h"
#include "base/signals.h"
#include "base/text.h"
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
    const uint64_t connection_bytes = (settings->secrets.certificate ? 192 : 128) * KIB;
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

/* The shares grow more slowly than the limit, so raising it by what is missing soon ends. The
 * process's own size differs a little from one start to the next. */
uint64_t ph_advise_memory_limit(const void *data, uint64_t needed)
{
    ph_service_settings raised = *(const ph_service_settings *)data;
    const uint64_t beside_allowance = needed - raised.host.allowance + MIB;
    while (raised.host.memory_limit < beside_allowance + raised.host.allowance) {
        raised.host.memory_limit =
            ph_divide_up(beside_allowance + raised.host.allowance, MIB) * MIB;
        share_memory(&raised);
    }
    return raised.host.memory_limit;
}

static unsigned scale(unsigned count, uint64_t available, uint64_t wanted)
{
    enum { LEAST = 4 };
    return wanted <= available ? count : (unsigned)ph_max(LEAST, count * available / wanted);
}

/* Clients get at most half of what the process itself and its tasks leave. Jobs and their keys get
 * the rest. */
static void share_descriptors(ph_service_settings *settings, uint64_t limit)
{
    /* The first covers the store, listeners, the trace, a broker and GPU drivers. A task may run a
     * generator. A request has its socket or spool, its input, and files that it opens briefly. */
    enum { FIXED = 48, PER_TASK = 8, PER_REQUEST = 5, PER_CALL = 7, LEAST_FOR_JOBS = 16 };
    const ph_host_settings *host = &settings->host;
    ph_grpc_settings *grpc = &settings->grpc;
    unsigned *connections = &settings->http.most_connections;
    const uint64_t own = FIXED + limit / PH_DESCRIPTORS_PER_IDLE_KEY +
                         (uint64_t)PER_TASK * host->batch_size * (host->lookahead + 2);
    const uint64_t shared = limit - ph_min(limit, own);
    const uint64_t wanted = (uint64_t)*connections * PER_REQUEST + grpc->most_connections +
                            (uint64_t)grpc->most_calls * PER_CALL;
    *connections = scale(*connections, shared / 2, wanted);
    grpc->most_connections = scale(grpc->most_connections, shared / 2, wanted);
    grpc->most_calls = scale(grpc->most_calls, shared / 2, wanted);
    settings->jobs.descriptors = ph_max(LEAST_FOR_JOBS, shared - ph_min(wanted, shared / 2));
    if (wanted > shared / 2 || settings->jobs.descriptors / 4 * 3 <= settings->jobs.max_queue)
        ph_log(
            "the limit of %s open files allows %s HTTP connections, and a queue of about %s jobs",
            PH_COUNT(limit), PH_COUNT(*connections),
            PH_COUNT(ph_min(settings->jobs.max_queue, settings->jobs.descriptors / 4 * 3)));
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

/* Returns the limit on open files, which it raises as far as it may. A core file would hold
 * witnesses. */
static uint64_t set_limits(void)
{
    struct rlimit files = {0};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    getrlimit(RLIMIT_NOFILE, &files);
    const struct rlimit raised = {files.rlim_max, files.rlim_max};
    return ph_min(setrlimit(RLIMIT_NOFILE, &raised) == 0 ? files.rlim_max : files.rlim_cur,
                  INT_MAX);
}

ph_status ph_prepare_process(ph_service_settings *settings, ph_error *error)
{
    const char *trace = settings->host.trace;
    if (trace && strcmp(trace, "-") != 0 && ph_named_descriptor(trace) < 0)
        PH_TRY(ph_check_replaceable(trace, PH_FILE_JSON, error));
    ph_defer_stop();
    configure_allocator();
    const uint64_t descriptors = set_limits();
    share_memory(settings);
    if (settings->http.listen)
        share_descriptors(settings, descriptors);
    settings->jobs.needs_tmpdir = settings->grpc.address != NULL;
    return PH_OK;
}
