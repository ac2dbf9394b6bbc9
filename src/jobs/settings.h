/* The options of `serve`, `worker` and `submit`, with their defaults filled in. A text is null
 * where it was not given and has no default. */
#ifndef PH_JOBS_SETTINGS_H
#define PH_JOBS_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *url;         /* --nats: one, or several with commas between them. */
    const char *credentials; /* --nats-creds FILE */
    const char *authority;   /* --nats-ca FILE */
    const char *certificate; /* --nats-cert FILE */
    const char *private_key; /* --nats-key FILE */
    const char *farm;        /* --farm NAME (proofhouse): it keeps farms on one broker apart. */
    unsigned replicas;       /* --nats-replicas N (1) */
    unsigned tries;          /* --tries N (3): deaths or faults, before a job fails. */
    double ack_wait;         /* --ack-wait SECONDS (15): a worker so long silent has died. */
} ph_farm_settings;

typedef struct {
    const char *listen; /* Null for a command that does not listen. */
    const char *certificate;
    const char *private_key;
    unsigned max_queue;
    uint64_t max_body;
    double client_timeout;
    double result_lifetime;
} ph_front_settings;

enum { PH_MOST_OPERANDS = 4 };

typedef struct {
    const char *operands[PH_MOST_OPERANDS]; /* The circuit, the input, and the outputs. */
    const char *url;
    const char *authority;
    const char *priority;
    double patience;
} ph_client_settings;

typedef struct {
    const char *keys;
    const char *preload; /* Names with commas between them, or "all". */
    const char *backend;
    const char *trace;
    unsigned threads;
    uint64_t memory_limit;
    uint64_t device_memory;
    unsigned lookahead;
    unsigned batch_size;
    double batch_wait;
    double generator_timeout;
    const char *state;
    ph_farm_settings nats;
    double drain_timeout;
    const char *token_file;
    ph_front_settings front;
    ph_client_settings client;
} ph_service_settings;

#endif
