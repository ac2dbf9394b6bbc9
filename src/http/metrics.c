#include "http/metrics.h"

#include "base/limit.h"

#include <inttypes.h>

typedef struct {
    FILE *out;
    const char *name;
    const char *label;
} family;

static family declare(FILE *out, const char *name, const char *type, const char *label,
                      const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return (family){out, name, label};
}

static void print_labelled(family metric, const char *label, double value)
{
    fprintf(metric.out, "%s{%s=\"", metric.name, metric.label);
    for (const char *c = label; *c; c++) {
        if (*c == '\\' || *c == '"' || *c == '\n')
            fputc('\\', metric.out);
        fputc(*c == '\n' ? 'n' : *c, metric.out);
    }
    fprintf(metric.out, "\"} %.15g\n", value);
}

static void print_single(FILE *out, const char *name, const char *type, uint64_t value,
                         const char *help)
{
    declare(out, name, type, NULL, help);
    fprintf(out, "%s %" PRIu64 "\n", name, value);
}

static void print_latency(FILE *out, const ph_tally *tally)
{
    const char *name = "proofhouse_job_duration_seconds";
    const uint64_t count = tally->in_state[PH_JOB_DONE];
    declare(out, name, "histogram", NULL, "From acceptance to the result, of jobs that are done.");
    for (size_t i = 0; i < PH_LATENCY_BUCKETS; i++)
        fprintf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, PH_LATENCY_BOUNDS[i],
                tally->done_within[i]);
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.6f\n%s_count %" PRIu64 "\n", name,
            count, name, tally->latency_sum, name, count);
}

static void print_jobs(FILE *out, const ph_tally *tally)
{
    print_single(out, "proofhouse_jobs_accepted_total", "counter", tally->accepted,
                 "Jobs accepted.");
    const family live = declare(out, "proofhouse_jobs", "gauge", "state", "Jobs yet to end.");
    for (ph_job_state state = PH_JOB_QUEUED; state <= PH_JOB_RUNNING; state++)
        print_labelled(live, PH_JOB_STATE_NAMES[state], (double)tally->in_state[state]);
    const family ended =
        declare(out, "proofhouse_jobs_ended_total", "counter", "state", "Jobs that have ended.");
    for (ph_job_state state = PH_JOB_DONE; state < PH_JOB_STATE_COUNT; state++)
        print_labelled(ended, PH_JOB_STATE_NAMES[state], (double)tally->in_state[state]);
    const family stages = declare(out, "proofhouse_stage_seconds_total", "counter", "stage",
                                  "Time that ended jobs spent in each stage.");
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        print_labelled(stages, PH_STAGE_NAMES[stage], tally->times.in[stage]);
    print_latency(out, tally);
}

static void print_clients(FILE *out, ph_http *http)
{
    print_single(out, "proofhouse_connections", "gauge", ph_connections_count(http->connections),
                 "Open connections.");
    print_single(out, "proofhouse_waiting_requests", "gauge", http->waiting,
                 "Requests with wait=1 that have no reply yet.");
    print_single(out, "proofhouse_job_waits", "gauge", ph_jobs_count_waits(http->jobs),
                 "Clients that are waiting for a job to end, over HTTP or gRPC.");
    const family refusals = declare(out, "proofhouse_refusals_total", "counter", "code",
                                    "Requests that were answered with an error.");
    for (ph_problem problem = PH_NO_PROBLEM + 1; problem < PH_PROBLEM_COUNT; problem++)
        print_labelled(refusals, PH_PROBLEMS[problem].code, (double)http->refusals[problem]);
}

static void print_engine(FILE *out, const ph_engine_state *engine)
{
    const family queued = declare(out, "proofhouse_partitions_queued", "gauge", "priority",
                                  "Partitions that wait to enter this process's pipeline.");
    for (ph_priority priority = 0; priority < PH_PRIORITY_COUNT; priority++)
        print_labelled(queued, PH_PRIORITY_NAMES[priority], (double)engine->queued[priority]);
    print_single(out, "proofhouse_partitions_admitted", "gauge", engine->admitted,
                 "Partitions in this process's pipeline.");
    print_single(out, "proofhouse_batches_total", "counter", engine->batches, "Batches formed.");
    print_single(out, "proofhouse_overtakings_total", "counter", engine->preemptions,
                 "Times that a proof was paused for a higher priority or a deadline.");
    print_single(out, "proofhouse_tasks_given_up_total", "counter", engine->tasks_given_up,
                 "Tasks that made room for a job with a deadline, and started again.");
    print_single(out, "proofhouse_memory_set_aside_bytes", "gauge", engine->set_aside,
                 "Memory that is free, but only for jobs with a deadline.");
    print_single(out, "proofhouse_devices", "gauge", engine->devices, "Devices that were started.");
    print_single(out, "proofhouse_device_fallbacks_total", "counter", engine->fallbacks,
                 "Proofs that went on without a GPU, because it failed.");
    print_single(out, "proofhouse_memory_budget_bytes", "gauge", engine->budget,
                 "The limit on the whole process's memory.");
    print_single(out, "proofhouse_memory_reserved_bytes", "gauge", engine->reserved,
                 "The part of the budget that the service, its keys and its jobs have reserved.");
    print_single(out, "proofhouse_resident_key_bytes", "gauge", engine->resident_key_bytes,
                 "Memory that holds keys.");
    print_single(out, "proofhouse_key_loads_total", "counter", engine->key_loads,
                 "Keys read into memory.");
    print_single(out, "proofhouse_key_evictions_total", "counter", engine->key_evictions,
                 "Keys dropped from memory.");
    print_single(out, "process_resident_memory_bytes", "gauge", ph_resident_bytes(),
                 "The process's resident set.");
}

static void print_keys(FILE *out, ph_keyring *keys)
{
    const family resident = declare(out, "proofhouse_key_resident", "gauge", "circuit",
                                    "Whether the circuit's key is in memory.");
    json_t *list = ph_keyring_list(keys);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *key = json_array_get(list, i);
        print_labelled(resident, json_string_value(json_object_get(key, "name")),
                       json_is_true(json_object_get(key, "resident")));
    }
    json_decref(list);
}

ph_status ph_print_metrics(FILE *out, ph_http *http, ph_error *error)
{
    (void)error;
    const ph_tally tally = ph_jobs_tally(http->jobs);
    const ph_engine_state engine = ph_engine_inspect(http->host->engine);
    print_jobs(out, &tally);
    print_clients(out, http);
    print_engine(out, &engine);
    print_keys(out, http->host->keys);
    return PH_OK;
}
