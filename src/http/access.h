/* Decides whether a request may use the service. */
#ifndef PH_HTTP_ACCESS_H
#define PH_HTTP_ACCESS_H

#include "http/problem.h"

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

/* If the service has a token, the request must carry it, and nothing else is checked. A browser
 * cannot send a bearer token, so with `is_page` it may also be the password of Basic
 * authentication.
 *
 * A service without a token listens on loopback, where a web page in a local browser could still
 * reach it. So a request is refused if its Origin is another site (cross-site request forgery), or
 * if its Host is not a loopback name (DNS rebinding). */
ph_problem ph_access_check(const ph_access *access, const ph_credentials *credentials, bool is_page,
                           ph_error *error);

#endif
