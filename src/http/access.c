#include "http/access.h"

#include "net/address.h"

#include <curl/curl.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

ph_token_digest ph_digest_token(const char *token)
{
    ph_token_digest digest;
    crypto_generichash(digest.bytes, sizeof digest.bytes, (const uint8_t *)token, strlen(token),
                       NULL, 0);
    return digest;
}

typedef enum { WRONG_TOKEN, READ_TOKEN, MAIN_TOKEN } token_kind;

/* Compares digests in constant time, so that timing reveals neither a token nor its length. */
static token_kind identify_token(const ph_access *access, const char *guess)
{
    const ph_token_digest guessed = ph_digest_token(guess);
    if (sodium_memcmp(&guessed, &access->token, sizeof guessed) == 0)
        return MAIN_TOKEN;
    const bool is_read_token = sodium_memcmp(&guessed, &access->read_token, sizeof guessed) == 0;
    return access->has_read_token && is_read_token ? READ_TOKEN : WRONG_TOKEN;
}

/* The credentials in an Authorization header of this scheme, or null if it has another. */
static const char *after_scheme(const char *authorization, const char *scheme)
{
    const size_t length = strlen(scheme);
    if (strncasecmp(authorization, scheme, length) != 0 || authorization[length] != ' ')
        return NULL;
    return authorization + length + strspn(authorization + length, " ");
}

/* Basic credentials are the base64 of USER:PASSWORD. */
static token_kind identify_password(const ph_access *access, const char *encoded)
{
    char pair[2048] = "";
    const bool is_decoded =
        sodium_base642bin((uint8_t *)pair, sizeof pair - 1, encoded, strlen(encoded), NULL, NULL,
                          NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
    const char *colon = is_decoded ? strchr(pair, ':') : NULL;
    const token_kind kind = colon ? identify_token(access, colon + 1) : WRONG_TOKEN;
    sodium_memzero(pair, sizeof pair);
    return kind;
}

static ph_problem check_token(const ph_access *access, const char *authorization,
                              ph_access_rule rule, ph_error *error)
{
    const char *bearer = authorization ? after_scheme(authorization, "Bearer") : NULL;
    const char *basic =
        authorization && rule.takes_password ? after_scheme(authorization, "Basic") : NULL;
    if (!bearer && !basic)
        return ph_refuse(error, PH_HTTP_UNAUTHORIZED,
                         "this service needs a token. Send `Authorization: Bearer TOKEN`.");
    const token_kind kind =
        bearer ? identify_token(access, bearer) : identify_password(access, basic);
    if (kind == WRONG_TOKEN)
        return ph_refuse(error, PH_HTTP_UNAUTHORIZED, "the token is wrong");
    if (kind == READ_TOKEN && !rule.takes_read_token)
        return ph_refuse(
            error, PH_HTTP_READ_ONLY_TOKEN,
            "this token is read-only. Jobs, and loading or evicting a key, need the main token.");
    return PH_NO_PROBLEM;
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

ph_problem ph_access_check(const ph_access *access, const ph_credentials *credentials,
                           ph_access_rule rule, ph_error *error)
{
    if (access->needs_token)
        return check_token(access, credentials->authorization, rule, error);
    if (credentials->host && !ph_names_loopback(credentials->host))
        return ph_refuse(error, PH_HTTP_FOREIGN_ORIGIN,
                         "a service without a token answers only if Host is localhost or a "
                         "loopback address");
    if (credentials->origin && !is_same_origin(credentials->origin, credentials->host))
        return ph_refuse(error, PH_HTTP_FOREIGN_ORIGIN,
                         "a service without a token does not answer pages of another origin");
    return PH_NO_PROBLEM;
}
