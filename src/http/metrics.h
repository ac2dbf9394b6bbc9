/* /metrics, in Prometheus's text format. */
#ifndef PH_HTTP_METRICS_H
#define PH_HTTP_METRICS_H

#include "http/front.h"

#include <stdio.h>

ph_status ph_print_metrics(FILE *out, ph_front *front, ph_error *error);

#endif
