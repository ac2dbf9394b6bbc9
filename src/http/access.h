/* Decides whether a request may use the service. */
#ifndef PH_HTTP_ACCESS_H
#define PH_HTTP_ACCESS_H

#include "http/problem.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint8_t bytes[32];
} ph_token_digest;

/* All zero if there is no token. */
typedef struct {
    bool needs_token;
    bool has_read_token;
    ph_token_digest token;
    ph_token_digest read_token;
} ph_access;

/* What a route accepts beside the main token as a bearer token. */
typedef struct {
    bool takes_read_token;
    /* A browser cannot send a bearer token, so a page also takes a token as the password of Basic
     * authentication. */
    bool takes_password;
} ph_access_rule;

/* A request's headers. Each may be null. */
typedef struct {
    const char *authorization;
    const char *host;
    const char *origin;
} ph_credentials;

ph_token_digest ph_digest_token(const char *token);

/* If the service has a token, the request must carry one that the rule allows, and nothing else is
 * checked.
 *
 * A service without a token listens on loopback, where a web page in a local browser could still
 * reach it. So a request is refused if its Origin is another site (cross-site request forgery), or
 * if its Host is not a loopback name (DNS rebinding). */
ph_problem ph_access_check(const ph_access *access, const ph_credentials *credentials,
                           ph_access_rule rule, ph_error *error);

#endif
