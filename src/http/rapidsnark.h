/* The routes of rapidsnark's proverServer, as docs/proofhouse/rapidsnark.md describes them. They
 * have no job ids, so they act on the latest input that came through them, and on no other job. */
#ifndef PH_HTTP_RAPIDSNARK_H
#define PH_HTTP_RAPIDSNARK_H

#include "http/request.h"

/* Ends with a null method. */
extern const ph_route PH_RAPIDSNARK_ROUTES[];

/* Opens the request's upload. The client must have passed the access check. */
ph_problem ph_rapidsnark_begin_input(ph_request *request);

/* Replaces the latest input with this request's, and fills the reply. `problem` is why the input
 * has already been refused, if it has. A refusal is kept for GET /status and is not returned,
 * because that is where proverServer's clients look for it. */
ph_problem ph_rapidsnark_end_input(ph_request *request, ph_problem problem);

#endif
