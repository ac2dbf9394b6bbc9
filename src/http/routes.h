/* The API, as docs/proofhouse/openapi.json describes it. A request passes through these in order,
 * until one gives a problem. Then it is answered, and closed. */
#ifndef PH_HTTP_ROUTES_H
#define PH_HTTP_ROUTES_H

#include "http/request.h"

/* Finds the route, and checks that the client may use it. */
ph_problem ph_request_route(ph_request *request, const char *method, const char *path);

/* Takes one parameter of the query. The value may be null, and must last as long as the request. */
ph_problem ph_request_take_parameter(ph_request *request, const char *name, const char *value);

/* Makes every check that needs no body. */
ph_problem ph_request_begin(ph_request *request);

ph_problem ph_request_take_body(ph_request *request, const void *bytes, size_t size);

/* Does the work, which may take long, and fills the reply. Its body is null if memory ran out. */
void ph_request_answer(ph_request *request, ph_problem problem);

void ph_request_close(ph_request *request);

#endif
