/* Who may use the service. */
#ifndef PH_HTTP_ACCESS_H
#define PH_HTTP_ACCESS_H

#include "jobs/problem.h"

#include <stdbool.h>
#include <stdint.h>

/* All zero if there is no token. */
typedef struct {
    bool needs_token;
    uint8_t token_digest[32];
} ph_access;

/* A request's headers. Each may be null. */
typedef struct {
    const char *authorization;
    const char *host;
    const char *origin;
} ph_credentials;

ph_access ph_access_with_token(const char *token);

/* With a token, only that counts. A browser cannot send a bearer token, so a page takes it as the
 * password of Basic authentication too. Without one, the service is on loopback, and the danger is
 * a web page that the local browser shows: it gives itself away by its Origin, or by its Host if
 * it has pointed its own name at loopback. */
ph_problem ph_access_check(const ph_access *access, const ph_credentials *credentials, bool is_page,
                           ph_error *error);

#endif
