/* GetStatus and GetMetrics. Their counts include Filecoin jobs that came over HTTP, since those are
 * in the same queue, but they name no job. */
#include "grpc/methods.h"

#include "base/clock.h"
#include "base/integer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { GPUS = 1, LOADED_SRS, QUEUES, COMPLETED, FAILED, UPTIME, PINNED_BYTES, PINNED_LIMIT };
enum { GPU_ORDINAL = 1, GPU_NAME, GPU_TOTAL_BYTES };
enum { SRS_CIRCUIT_ID = 1, SRS_TIER, SRS_BYTES, SRS_REFERENCES };
enum { QUEUE_KIND = 1, QUEUE_PENDING, QUEUE_IN_PROGRESS };
enum { PROMETHEUS_TEXT = 1 };
enum { TIER_HOT = 0, TIER_COLD = 2 };

typedef struct {
    uint64_t queued;
    uint64_t running;
    uint64_t completed;
    uint64_t failed; /* With the requests that were refused, which in cuzk fail as jobs. */
    double seconds;  /* From acceptance to the result, summed over the completed jobs. */
} job_counts;

typedef struct {
    job_counts of_kind[PH_CUZK_KIND_COUNT];
    job_counts total;
    uint64_t uptime;
} snapshot;

static snapshot take_snapshot(ph_grpc_service *service)
{
    snapshot now = {.uptime = (uint64_t)(ph_monotonic_seconds() - service->started_at)};
    for (size_t k = 0; k < PH_CUZK_KIND_COUNT; k++) {
        const ph_scheme *scheme = ph_scheme_named(service->host->schemes, ph_cuzk_kinds[k].name);
        const ph_tally tally = scheme ? ph_jobs_tally_scheme(service->jobs, scheme) : (ph_tally){0};
        const job_counts counts = {.queued = tally.in_state[PH_JOB_QUEUED],
                                   .running = tally.in_state[PH_JOB_RUNNING],
                                   .completed = tally.in_state[PH_JOB_DONE],
                                   .failed = tally.in_state[PH_JOB_FAILED] + service->refusals[k],
                                   .seconds = tally.latency_sum};
        now.of_kind[k] = counts;
        now.total.queued += counts.queued;
        now.total.running += counts.running;
        now.total.completed += counts.completed;
        now.total.failed += counts.failed;
    }
    return now;
}

static void put_gpus(ph_proto_writer *status, const ph_device_pool *pool)
{
    for (unsigned i = 0; pool && ph_device_pool_info(pool, i); i++) {
        const ph_device_info *device = ph_device_pool_info(pool, i);
        ph_proto_writer gpu = {0};
        ph_proto_put_integer(&gpu, GPU_ORDINAL, device->number);
        ph_proto_put_string(&gpu, GPU_NAME, device->name);
        ph_proto_put_integer(&gpu, GPU_TOTAL_BYTES, device->memory);
        ph_proto_put_message(status, GPUS, &gpu);
    }
}

/* `keys` is from ph_keyring_list. */
static json_t *find_listed(const json_t *keys, const char *name)
{
    for (size_t i = 0; i < json_array_size(keys); i++) {
        json_t *key = json_array_get(keys, i);
        if (strcmp(json_string_value(json_object_get(key, "name")), name) == 0)
            return key;
    }
    return NULL;
}

static uint64_t count_in(const json_t *key, const char *member)
{
    return (uint64_t)json_integer_value(json_object_get(key, member));
}

/* Counts a running job in its key's entry. */
static ph_status count_user(void *keys, const ph_job_record *record, ph_error *error)
{
    json_t *key = record->state == PH_JOB_RUNNING ? find_listed(keys, record->circuit) : NULL;
    if (key && json_object_set_new(key, "users",
                                   json_integer((json_int_t)count_in(key, "users") + 1)) != 0)
        return ph_fail_memory(error);
    return PH_OK;
}

static void put_key(ph_proto_writer *status, const json_t *keys, const ph_cuzk_circuit *circuit)
{
    const json_t *key = find_listed(keys, circuit->key_name);
    if (!key)
        return;
    const bool is_resident = json_is_true(json_object_get(key, "resident"));
    ph_proto_writer srs = {0};
    ph_proto_put_string(&srs, SRS_CIRCUIT_ID, circuit->id);
    ph_proto_put_integer(&srs, SRS_TIER, is_resident ? TIER_HOT : TIER_COLD);
    ph_proto_put_integer(&srs, SRS_BYTES, count_in(key, "bytes"));
    ph_proto_put_integer(&srs, SRS_REFERENCES, count_in(key, "users"));
    ph_proto_put_message(status, LOADED_SRS, &srs);
}

/* A farm's front lists none, because only its workers load keys. */
static ph_status put_keys(ph_rpc *call)
{
    if (ph_jobs_run_remotely(call->service->jobs))
        return PH_OK;
    json_t *keys = ph_keyring_list(call->service->host->keys);
    if (!keys)
        return ph_fail(&call->error, PH_IO_ERROR, "cannot list the folder that --keys names");
    const ph_status status =
        ph_jobs_visit_live(call->service->jobs, SIZE_MAX, count_user, keys, &call->error);
    for (size_t k = 0; k < PH_CUZK_KIND_COUNT && status == PH_OK; k++) {
        for (size_t s = 0; s < PH_SECTOR_COUNT; s++) {
            ph_cuzk_circuit circuit;
            ph_error ignored;
            if (ph_cuzk_circuit_of(&circuit, &ph_cuzk_kinds[k], &ph_sectors[s], &ignored) == PH_OK)
                put_key(&call->reply, keys, &circuit);
        }
    }
    json_decref(keys);
    return status;
}

static ph_status ignore_field(void *user, const ph_proto_field *field, ph_error *error)
{
    (void)user, (void)field, (void)error;
    return PH_OK;
}

ph_status ph_grpc_get_status(ph_rpc *call)
{
    PH_TRY(ph_proto_read(ph_rpc_message(call), ignore_field, NULL, &call->error));
    ph_proto_writer *status = &call->reply;
    const snapshot now = take_snapshot(call->service);
    const ph_engine_state engine = ph_engine_inspect(call->service->host->engine);
    put_gpus(status, call->service->host->backends.device_pool);
    pthread_mutex_lock(&call->service->listing);
    const ph_status listed = put_keys(call);
    pthread_mutex_unlock(&call->service->listing);
    PH_TRY(listed);
    for (size_t k = 0; k < PH_CUZK_KIND_COUNT; k++) {
        ph_proto_writer queue = {0};
        ph_proto_put_string(&queue, QUEUE_KIND, ph_cuzk_kinds[k].status_name);
        ph_proto_put_integer(&queue, QUEUE_PENDING, now.of_kind[k].queued);
        ph_proto_put_integer(&queue, QUEUE_IN_PROGRESS, now.of_kind[k].running);
        ph_proto_put_message(status, QUEUES, &queue);
    }
    ph_proto_put_integer(status, COMPLETED, now.total.completed);
    ph_proto_put_integer(status, FAILED, now.total.failed);
    ph_proto_put_integer(status, UPTIME, now.uptime);
    ph_proto_put_integer(status, PINNED_BYTES, engine.resident_key_bytes);
    ph_proto_put_integer(status, PINNED_LIMIT, engine.budget);
    return PH_OK;
}

static void declare(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP cuzk_%s %s\n# TYPE cuzk_%s %s\n", name, help, name, type);
}

static void print_single(FILE *out, const char *name, const char *type, uint64_t value,
                         const char *help)
{
    declare(out, name, type, help);
    fprintf(out, "cuzk_%s %" PRIu64 "\n", name, value);
}

static void print_for_kind(FILE *out, const char *name, size_t kind, double value)
{
    fprintf(out, "cuzk_%s{proof_kind=\"%s\"} %.15g\n", name, ph_cuzk_kinds[kind].metric_label,
            value);
}

static void print_metrics(FILE *out, const snapshot *now, unsigned devices)
{
    print_single(out, "proofs_completed_total", "counter", now->total.completed, "Proofs made.");
    print_single(out, "proofs_failed_total", "counter", now->total.failed,
                 "Requests that failed or were refused.");
    print_single(out, "uptime_seconds", "gauge", now->uptime, "Time since the start.");
    print_single(out, "queue_depth", "gauge", now->total.queued, "Jobs that have not started.");
    print_single(out, "running_jobs", "gauge", now->total.running, "Jobs that have started.");
    print_single(out, "gpu_workers", "gauge", devices, "GPUs that this process has started.");
    declare(out, "proofs_completed", "counter", "Proofs made, by kind.");
    for (size_t k = 0; k < PH_CUZK_KIND_COUNT; k++)
        print_for_kind(out, "proofs_completed", k, (double)now->of_kind[k].completed);
    declare(out, "proofs_failed", "counter", "Requests that failed or were refused, by kind.");
    for (size_t k = 0; k < PH_CUZK_KIND_COUNT; k++)
        print_for_kind(out, "proofs_failed", k, (double)now->of_kind[k].failed);
    declare(out, "proof_duration_seconds", "summary", "From acceptance to the proof.");
    for (size_t k = 0; k < PH_CUZK_KIND_COUNT; k++) {
        print_for_kind(out, "proof_duration_seconds_count", k, (double)now->of_kind[k].completed);
        print_for_kind(out, "proof_duration_seconds_sum", k, now->of_kind[k].seconds);
    }
}

ph_status ph_grpc_get_metrics(ph_rpc *call)
{
    PH_TRY(ph_proto_read(ph_rpc_message(call), ignore_field, NULL, &call->error));
    const snapshot now = take_snapshot(call->service);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return ph_fail_memory(&call->error);
    print_metrics(out, &now, ph_engine_inspect(call->service->host->engine).devices);
    const bool is_complete = fclose(out) == 0 && text;
    if (is_complete)
        ph_proto_put_string(&call->reply, PROMETHEUS_TEXT, text);
    free(text);
    return is_complete ? PH_OK : ph_fail_memory(&call->error);
}
