#include "http/access.h"

#include "http/address.h"

#include <sodium.h>
#include <string.h>
#include <strings.h>

ph_access ph_access_with_token(const char *token)
{
    ph_access access = {.needs_token = true};
    crypto_generichash(access.token_digest, sizeof access.token_digest, (const uint8_t *)token,
                       strlen(token), NULL, 0);
    return access;
}

/* Comparing digests hides even the token's length. */
static bool is_token(const ph_access *access, const char *guess)
{
    const ph_access guessed = ph_access_with_token(guess);
    return sodium_memcmp(guessed.token_digest, access->token_digest, sizeof access->token_digest) ==
           0;
}

static const char *after_scheme(const char *authorization, const char *scheme)
{
    const size_t length = strlen(scheme);
    if (strncasecmp(authorization, scheme, length) != 0 || authorization[length] != ' ')
        return NULL;
    return authorization + length + strspn(authorization + length, " ");
}

static bool is_password(const ph_access *access, const char *encoded)
{
    char pair[2048] = "";
    const bool is_decoded =
        sodium_base642bin((uint8_t *)pair, sizeof pair - 1, encoded, strlen(encoded), NULL, NULL,
                          NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
    const char *colon = is_decoded ? strchr(pair, ':') : NULL;
    const bool is_right = colon && is_token(access, colon + 1);
    sodium_memzero(pair, sizeof pair);
    return is_right;
}

static ph_problem check_token(const ph_access *access, const char *authorization, bool is_page,
                              ph_error *error)
{
    const char *bearer = authorization ? after_scheme(authorization, "Bearer") : NULL;
    const char *basic = authorization && is_page ? after_scheme(authorization, "Basic") : NULL;
    if (!bearer && !basic)
        return ph_refuse(error, PH_UNAUTHORIZED,
                         "this service needs a token. Send `Authorization: Bearer TOKEN`.");
    if (bearer ? is_token(access, bearer) : is_password(access, basic))
        return PH_NO_PROBLEM;
    return ph_refuse(error, PH_UNAUTHORIZED, "the token is wrong");
}

static bool is_own_origin(const ph_credentials *credentials)
{
    const char *separator = strstr(credentials->origin, "://");
    return separator && credentials->host && strcasecmp(separator + 3, credentials->host) == 0;
}

ph_problem ph_access_check(const ph_access *access, const ph_credentials *credentials, bool is_page,
                           ph_error *error)
{
    if (access->needs_token)
        return check_token(access, credentials->authorization, is_page, error);
    if (credentials->host && !ph_names_loopback(credentials->host))
        return ph_refuse(error, PH_FOREIGN_ORIGIN,
                         "a service without a token answers only if Host is localhost or a "
                         "loopback address");
    if (credentials->origin && !is_own_origin(credentials))
        return ph_refuse(error, PH_FOREIGN_ORIGIN,
                         "a service without a token does not answer pages of another origin");
    return PH_NO_PROBLEM;
}
