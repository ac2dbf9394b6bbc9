#include "http/metrics.h"

#include <proofhouse/proofhouse.h>

#include "base/integer.h"
#include "base/limit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED_WORKERS = 256 };

static const char *const WORKER_STATES[] = {"healthy", "sick", "silent", "stopped"};

typedef struct {
    FILE *out;
    const char *name;
    const char *label;
} family;

/* Labels' names and values in turn. A null name ends them. */
#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

static family declare(FILE *out, const char *name, const char *type, const char *label,
                      const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return (family){out, name, label};
}

static void print_label(FILE *out, const char *name, const char *value)
{
    fprintf(out, "%s=\"", name);
    for (const char *c = value; *c; c++) {
        if (*c == '\\' || *c == '"' || *c == '\n')
            fputc('\\', out);
        fputc(*c == '\n' ? 'n' : *c, out);
    }
    fputc('"', out);
}

static void print_sample(family metric, const char *suffix, const char *const *labels, double value)
{
    fprintf(metric.out, "%s%s", metric.name, suffix);
    for (const char *const *label = labels; *label; label += 2) {
        fputc(label == labels ? '{' : ',', metric.out);
        print_label(metric.out, label[0], label[1]);
    }
    fprintf(metric.out, "%s %.15g\n", *labels ? "}" : "", value);
}

static void print_labelled(family metric, const char *label, double value)
{
    print_sample(metric, "", LABELS(metric.label, label), value);
}

static void print_single(FILE *out, const char *name, const char *type, uint64_t value,
                         const char *help)
{
    declare(out, name, type, NULL, help);
    fprintf(out, "%s %" PRIu64 "\n", name, value);
}

/* `label` is unused if the family has none. */
static void print_latency(family metric, const char *label, const ph_tally *tally)
{
    const double count = (double)tally->in_state[PH_JOB_DONE];
    for (size_t i = 0; i < PH_LATENCY_BUCKETS; i++) {
        char bound[32];
        snprintf(bound, sizeof bound, "%g", PH_LATENCY_BOUNDS[i]);
        print_sample(metric, "_bucket", LABELS("le", bound, metric.label, label),
                     (double)tally->done_within[i]);
    }
    print_sample(metric, "_bucket", LABELS("le", "+Inf", metric.label, label), count);
    print_sample(metric, "_sum", LABELS(metric.label, label), tally->latency_sum);
    print_sample(metric, "_count", LABELS(metric.label, label), count);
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
    const family latency = declare(out, "proofhouse_job_duration_seconds", "histogram", NULL,
                                   "From acceptance to the result, of jobs that are done.");
    print_latency(latency, NULL, tally);
}

static ph_status take_age(void *age, const ph_job_record *record, ph_error *error)
{
    (void)error;
    *(double *)age = ph_record_age(record);
    return PH_OK;
}

/* If the store cannot be read, there is no sample, and the other metrics are still given. */
static void print_oldest_job(FILE *out, ph_jobs *jobs)
{
    const family oldest = declare(out, "proofhouse_oldest_job_age_seconds", "gauge", NULL,
                                  "The age of the oldest job that is yet to end, or 0.");
    double age = 0;
    ph_error ignored;
    if (ph_jobs_visit_live(jobs, 1, take_age, &age, &ignored) == PH_OK)
        print_labelled(oldest, NULL, age);
}

static void print_failures(family metric, const char *circuit, bool is_unsatisfied, ph_fault fault,
                           uint64_t count)
{
    print_sample(metric, "",
                 LABELS("circuit", circuit, "code", ph_failure_code(is_unsatisfied), "fault",
                        PH_FAULT_NAMES[fault]),
                 (double)count);
}

static void print_circuits(FILE *out, const ph_history *history)
{
    const ph_circuit_history *first = history->circuits, *end = first + history->circuit_count;
    const family accepted = declare(out, "proofhouse_circuit_jobs_accepted_total", "counter",
                                    "circuit", "Jobs accepted, by circuit.");
    for (const ph_circuit_history *circuit = first; circuit < end; circuit++)
        print_labelled(accepted, circuit->name, (double)circuit->tally.accepted);
    const family ended = declare(out, "proofhouse_circuit_jobs_ended_total", "counter", NULL,
                                 "Jobs that have ended, by circuit.");
    for (const ph_circuit_history *circuit = first; circuit < end; circuit++) {
        for (ph_job_state state = PH_JOB_DONE; state < PH_JOB_STATE_COUNT; state++)
            print_sample(ended, "",
                         LABELS("circuit", circuit->name, "state", PH_JOB_STATE_NAMES[state]),
                         (double)circuit->tally.in_state[state]);
    }
    const family failures = declare(out, "proofhouse_circuit_job_failures_total", "counter", NULL,
                                    "Jobs that have failed, by circuit, code and fault.");
    for (const ph_circuit_history *circuit = first; circuit < end; circuit++) {
        print_failures(failures, circuit->name, true, PH_INPUT_FAULT, circuit->unsatisfied);
        for (ph_fault fault = PH_INPUT_FAULT; fault < PH_FAULT_COUNT; fault++)
            print_failures(failures, circuit->name, false, fault, circuit->not_proved[fault]);
    }
    const family latency =
        declare(out, "proofhouse_circuit_job_duration_seconds", "histogram", "circuit",
                "From acceptance to the result, of jobs that are done, by circuit.");
    for (const ph_circuit_history *circuit = first; circuit < end; circuit++)
        print_latency(latency, circuit->name, &circuit->tally);
}

static const char *text_of(const json_t *worker, const char *member)
{
    return json_string_value(json_object_get(worker, member));
}

/* A null name stands for all workers. */
static double count_workers(const json_t *workers, const char *name, const char *state)
{
    double count = 0;
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const json_t *worker = json_array_get(workers, i);
        count += strcmp(text_of(worker, "state"), state) == 0 &&
                 (!name || strcmp(text_of(worker, "name"), name) == 0);
    }
    return count;
}

/* Workers may share a name, as a restarted container does with its earlier self. So the series for
 * a name count them. */
static void print_workers(FILE *out, const json_t *workers)
{
    const family total = declare(out, "proofhouse_workers", "gauge", "state",
                                 "The farm's workers in each state, as this front sees them.");
    for (size_t k = 0; k < PH_LENGTH(WORKER_STATES); k++)
        print_labelled(total, WORKER_STATES[k], count_workers(workers, NULL, WORKER_STATES[k]));
    const family named = declare(out, "proofhouse_worker_state", "gauge", NULL,
                                 "The workers of this name that are in this state.");
    json_t *printed = json_object();
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const char *name = text_of(json_array_get(workers, i), "name");
        if (json_object_size(printed) == MOST_NAMED_WORKERS || json_object_get(printed, name) ||
            json_object_set_new(printed, name, json_true()) != 0)
            continue;
        for (size_t k = 0; k < PH_LENGTH(WORKER_STATES); k++)
            print_sample(named, "", LABELS("worker", name, "state", WORKER_STATES[k]),
                         count_workers(workers, name, WORKER_STATES[k]));
    }
    json_decref(printed);
}

static void print_service(FILE *out, ph_jobs *jobs)
{
    ph_error ignored;
    print_labelled(declare(out, "proofhouse_build_info", "gauge", "version", "Always 1."),
                   proofhouse_version(), 1);
    print_single(out, "proofhouse_live", "gauge", ph_jobs_check_liveness(jobs, &ignored) == PH_OK,
                 "Whether /livez passes.");
    print_single(out, "proofhouse_ready", "gauge", ph_jobs_check_readiness(jobs, &ignored) == PH_OK,
                 "Whether /readyz passes.");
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
    print_single(out, "proofhouse_precomputed_bytes", "gauge", engine->precomputed_bytes,
                 "Memory that holds multiples of the keys' points.");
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
    ph_history *history = ph_jobs_copy_history(http->jobs);
    json_t *workers = history ? ph_jobs_list_workers(http->jobs) : NULL;
    if (!workers) {
        free(history);
        return ph_fail_memory(error);
    }
    const ph_tally tally = ph_jobs_tally(http->jobs);
    const ph_engine_state engine = ph_engine_inspect(http->host->engine);
    print_service(out, http->jobs);
    print_jobs(out, &tally);
    print_oldest_job(out, http->jobs);
    print_circuits(out, history);
    if (ph_jobs_run_remotely(http->jobs))
        print_workers(out, workers);
    print_clients(out, http);
    print_engine(out, &engine);
    print_keys(out, http->host->keys);
    json_decref(workers);
    free(history);
    return PH_OK;
}
