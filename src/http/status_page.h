/* The page at /: the state of the service, for a person. It has no script. */
#ifndef PH_HTTP_STATUS_PAGE_H
#define PH_HTTP_STATUS_PAGE_H

#include "http/request.h"

#include <stdio.h>

ph_status ph_print_status_page(FILE *out, ph_http *http, ph_error *error);

#endif
