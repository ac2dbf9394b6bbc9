/* /metrics, in Prometheus's text format. */
#ifndef PH_HTTP_METRICS_H
#define PH_HTTP_METRICS_H

#include "http/request.h"

#include <stdio.h>

ph_status ph_print_metrics(FILE *out, ph_http *http, ph_error *error);

#endif
