#include "cli/service/options.h"

#include "backend/select.h"
#include "base/pool.h"

#define AT(field) offsetof(ph_service_settings, field)
#define FLAG(field) PH_FLAG_OPTION, AT(field), 0, 0
#define TEXT(field) PH_TEXT_OPTION, AT(field), 0, 0
#define COUNT(field, least, most) PH_COUNT_OPTION, AT(field), least, most
#define BYTES(field) PH_BYTES_OPTION, AT(field), 1, 0
#define BYTES_OR_ZERO(field) PH_BYTES_OPTION, AT(field), 0, 0
#define SECONDS(field, least) PH_SECONDS_OPTION, AT(field), least, TEN_YEARS
#define DEFAULT_ADDRESS "127.0.0.1:8716"

enum { BOTH = PH_SERVE | PH_WORKER, TEN_YEARS = 3650 * 86400 };

const ph_option ph_service_options[] = {
    {"--keys", "DIR", BOTH, TEXT(host.keys), NULL, "the folder of NAME.zkey and NAME.params files"},
    {"--listen", "HOST:PORT", PH_SERVE, TEXT(http.listen), DEFAULT_ADDRESS,
     "port 0 takes a free one"},
    {"--grpc", "ADDRESS", PH_SERVE, TEXT(grpc.address), NULL,
     "also serve Curio, as cuzk does, at unix:///PATH or HOST:PORT"},
    {"--grpc-allow", "NETWORKS", PH_SERVE, TEXT(grpc.allow), NULL,
     "who may connect to it, such as 10.0.0.0/24,127.0.0.1"},
    {"--grpc-linger", "TIME", PH_SERVE, SECONDS(grpc.linger, 0.1), "10m",
     "how long a proof goes on after its last caller has gone"},
    {"--cuzk-config", "FILE", PH_SERVE, TEXT(cuzk_config), NULL,
     "take --grpc, --keys and other options from a cuzk.toml"},
    {"--rapidsnark-routes", "", PH_SERVE, FLAG(http.has_rapidsnark_routes), NULL,
     "also serve proverServer's routes, whose clients all share one job"},
    {"--state", "DIR", PH_SERVE, TEXT(state), NULL, "keep jobs here, so that they outlast a crash"},
    {"--memory-limit", "SIZE", BOTH, BYTES(host.memory_limit), NULL,
     "for the whole process (default: 90% of the cgroup's or machine's)"},
    {"--max-queue", "N", PH_SERVE, COUNT(jobs.max_queue, 1, 1000000), "256",
     "jobs that may be queued or running"},
    {"--max-body", "SIZE", PH_SERVE, BYTES(jobs.max_input), "1G", "the largest input"},
    {"--preload", "NAMES", BOTH, TEXT(host.preload), NULL,
     "keys to load at the start, with commas between them, or all"},
    {"--precompute-memory", "SIZE", BOTH, BYTES_OR_ZERO(host.precompute_memory), "1G",
     "spare memory that may speed up busy circom keys; 0 turns that off"},
    {"--lookahead", "N", BOTH, COUNT(host.lookahead, 0, 16), "1",
     "batches prepared during a proof; 0 turns pipelining off"},
    {"--batch-size", "N", BOTH, COUNT(host.batch_size, 1, 32), "1",
     "partitions that share a key and are proved side by side"},
    {"--batch-wait", "TIME", BOTH, SECONDS(host.batch_wait, 0), "50ms",
     "how long a batch waits to be filled"},
    {"--generator-timeout", "TIME", BOTH, SECONDS(host.generator_timeout, 0.001), "60s",
     "how long a witness generator may run"},
    {"--result-lifetime", "TIME", PH_SERVE, SECONDS(jobs.result_lifetime, 0.1), "1h",
     "how long a finished job is kept"},
    {"--drain-timeout", "TIME", BOTH, SECONDS(drain_timeout, 0), "60s",
     "how long jobs may go on after SIGTERM"},
    {"--client-timeout", "TIME", PH_SERVE, SECONDS(http.client_timeout, 0.1), "30s",
     "how long a client may stall"},
    {"--url", "URL", PH_SUBMIT, TEXT(client.url), "http://" DEFAULT_ADDRESS, "the service"},
    {"--priority", "NAME", PH_SUBMIT, TEXT(client.priority), "normal",
     "low, normal, high or urgent"},
    {"--retry-for", "TIME", PH_SUBMIT, SECONDS(client.retry_for, 0), "5m",
     "how long to retry a busy or restarting service"},
    {"--token-file", "FILE", PH_SERVE | PH_SUBMIT, TEXT(secrets.token), NULL,
     "the bearer token (default: $PROOFHOUSE_TOKEN)"},
    {"--read-token-file", "FILE", PH_SERVE, TEXT(secrets.read_token), NULL,
     "a second token, for metrics, the status page and verification keys"},
    {"--tls-cert", "FILE", PH_SERVE, TEXT(secrets.certificate), NULL,
     "serve HTTPS with this PEM certificate chain"},
    {"--tls-key", "FILE", PH_SERVE, TEXT(secrets.private_key), NULL, "its PEM private key"},
    {"--tls-ca", "FILE", PH_SUBMIT, TEXT(client.authority), NULL,
     "trust these PEM certificates, and not the system's"},
    {"--threads", "N", BOTH, COUNT(host.threads, 1, PH_MOST_THREADS), NULL,
     "threads to prove on (default: the usable cores)"},
    {"--backend", "NAME", BOTH, TEXT(host.backend), "auto", PH_BACKEND_NAMES},
    {"--device-memory", "SIZE", BOTH, BYTES(host.device_memory), NULL,
     "for each GPU (default: 85% of what is free)"},
    {"--trace", "FILE", BOTH, TEXT(host.trace), NULL, "write the pipeline as Chrome trace events"},
    {"--log-format", "NAME", BOTH, TEXT(log_format), "text",
     "text, or json for one object on each line"},
    {"--nats", "URL", BOTH, TEXT(nats.url), NULL,
     "the farm's broker, or several with commas between them"},
    {"--nats-creds", "FILE", BOTH, TEXT(nats.credentials), NULL, "NATS user credentials"},
    {"--nats-ca", "FILE", BOTH, TEXT(nats.authority), NULL, "the broker's certificate authority"},
    {"--nats-cert", "FILE", BOTH, TEXT(nats.certificate), NULL, "a client certificate for NATS"},
    {"--nats-key", "FILE", BOTH, TEXT(nats.private_key), NULL, "its private key"},
    {"--nats-replicas", "N", BOTH, COUNT(nats.replicas, 1, 5), "1", "copies of each stream"},
    {"--farm", "NAME", BOTH, TEXT(nats.farm), "proofhouse", "keeps farms on one broker apart"},
    {"--tries", "N", BOTH, COUNT(nats.tries, 1, 1000), "3",
     "crashes or faults of workers before a job fails"},
    {"--ack-wait", "TIME", BOTH, SECONDS(nats.ack_wait, 0.1), "15s",
     "a worker that is silent for this long has crashed"},
    {0},
};
