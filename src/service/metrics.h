/* /metrics, in Prometheus's text format. */
#ifndef PH_SERVICE_METRICS_H
#define PH_SERVICE_METRICS_H

#include "service/front.h"

#include <stdio.h>

ph_status ph_print_metrics(FILE *out, ph_front *front, ph_error *error);

#endif
