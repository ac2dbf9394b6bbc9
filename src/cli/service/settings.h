/* The options of `serve`, `worker` and `submit`, with their defaults filled in. A text is null
 * where it was not given and has no default. */
#ifndef PH_CLI_SERVICE_SETTINGS_H
#define PH_CLI_SERVICE_SETTINGS_H

#include "farm/settings.h"
#include "grpc/grpc.h"
#include "http/client.h"
#include "http/http.h"

enum { PH_MOST_OPERANDS = 4 };

typedef struct {
    ph_host_settings host;
    ph_jobs_settings jobs;
    ph_http_settings http;
    ph_secret_files secrets;
    ph_grpc_settings grpc;
    ph_farm_settings nats;
    ph_client_settings client;
    const char *operands[PH_MOST_OPERANDS]; /* Of `submit`: the circuit, input and outputs. */
    const char *state;
    const char *cuzk_config;
    const char *log_format;
    double drain_timeout;
} ph_service_settings;

#endif
