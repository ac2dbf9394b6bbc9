#include "http/access.h"

#include "net/address.h"

#include <curl/curl.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

ph_access ph_access_with_token(const char *token)
{
    ph_access access = {.needs_token = true};
    crypto_generichash(access.token_digest, sizeof access.token_digest, (const uint8_t *)token,
                       strlen(token), NULL, 0);
    return access;
}

/* Compares digests in constant time, so that timing reveals neither the token nor its length. */
static bool is_token(const ph_access *access, const char *guess)
{
    const ph_access guessed = ph_access_with_token(guess);
    return sodium_memcmp(guessed.token_digest, access->token_digest, sizeof access->token_digest) ==
           0;
}

/* The credentials in an Authorization header of this scheme, or null if it has another. */
static const char *after_scheme(const char *authorization, const char *scheme)
{
    const size_t length = strlen(scheme);
    if (strncasecmp(authorization, scheme, length) != 0 || authorization[length] != ' ')
        return NULL;
    return authorization + length + strspn(authorization + length, " ");
}

/* Whether Basic credentials, the base64 of USER:PASSWORD, have the token as their password. */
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
        return ph_refuse(error, PH_HTTP_UNAUTHORIZED,
                         "this service needs a token. Send `Authorization: Bearer TOKEN`.");
    if (bearer ? is_token(access, bearer) : is_password(access, basic))
        return PH_NO_PROBLEM;
    return ph_refuse(error, PH_HTTP_UNAUTHORIZED, "the token is wrong");
}

/* Returns the URL in libcurl's normal form, for curl_free, or null if it is not a URL. */
static char *normalise_url(CURLU *url, const char *text)
{
    char *normal = NULL;
    if (curl_url_set(url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK)
        curl_url_get(url, CURLUPART_URL, &normal, CURLU_NO_DEFAULT_PORT);
    return normal;
}

/* Whether Origin is a scheme followed by exactly the host and port in Host. */
static bool is_same_origin(const char *origin, const char *host)
{
    CURLU *url = curl_url();
    char *given = url && host ? normalise_url(url, origin) : NULL;
    char *scheme = NULL, *expected = NULL;
    if (given && curl_url_get(url, CURLUPART_SCHEME, &scheme, 0) == CURLUE_OK) {
        char text[512];
        if (snprintf(text, sizeof text, "%s://%s", scheme, host) < (int)sizeof text)
            expected = normalise_url(url, text);
    }
    const bool is_same = expected && strcasecmp(given, expected) == 0;
    curl_free(expected);
    curl_free(scheme);
    curl_free(given);
    curl_url_cleanup(url);
    return is_same;
}

ph_problem ph_access_check(const ph_access *access, const ph_credentials *credentials, bool is_page,
                           ph_error *error)
{
    if (access->needs_token)
        return check_token(access, credentials->authorization, is_page, error);
    if (credentials->host && !ph_names_loopback(credentials->host))
        return ph_refuse(error, PH_HTTP_FOREIGN_ORIGIN,
                         "a service without a token answers only if Host is localhost or a "
                         "loopback address");
    if (credentials->origin && !is_same_origin(credentials->origin, credentials->host))
        return ph_refuse(error, PH_HTTP_FOREIGN_ORIGIN,
                         "a service without a token does not answer pages of another origin");
    return PH_NO_PROBLEM;
}
