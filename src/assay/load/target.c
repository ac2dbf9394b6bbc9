#include "assay/load/target.h"

#include "assay/support/alloc.h"
#include "base/unicode.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define TOKEN_CHARACTERS                                                                           \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

enum { PROBE_MILLISECONDS = 2000 };

static size_t discard(const char *bytes, size_t size, size_t count, void *user)
{
    (void)bytes;
    (void)user;
    return size * count;
}

/* No proxy is taken from the environment, since it would be measured in place of the service. */
static CURL *new_transfer(const char *url, struct curl_slist *headers)
{
    CURL *easy = as_must(as_curl.easy_init());
    as_curl.easy_setopt(easy, CURLOPT_URL, url);
    as_curl.easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    as_curl.easy_setopt(easy, CURLOPT_PROXY, "");
    as_curl.easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    as_curl.easy_setopt(easy, CURLOPT_USERAGENT, "assay/" PH_VERSION);
    as_curl.easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    as_curl.easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    as_curl.easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    return easy;
}

static void append_header(as_target *target, const char *line)
{
    target->headers = as_must(as_curl.slist_append(target->headers, line));
}

static bool is_header(const char *line)
{
    const size_t name = strspn(line, TOKEN_CHARACTERS);
    return name > 0 && line[name] == ':' && !strpbrk(line, "\r\n");
}

/* A line may hold a secret, so a message gives only its number. */
static ph_status add_header_lines(as_target *target, char *text, const char *path, ph_error *error)
{
    for (size_t number = 1; text; number++) {
        char *line = strsep(&text, "\n");
        line += strspn(line, " \t");
        for (size_t end = strlen(line); end > 0 && strchr(" \t\r", line[end - 1]); end--)
            line[end - 1] = '\0';
        if (*line && !is_header(line))
            return ph_fail(error, PH_BAD_INPUT, "%s, line %zu: expected NAME: VALUE", path, number);
        if (*line)
            append_header(target, line);
    }
    return PH_OK;
}

static ph_status add_header_file(as_target *target, const char *path, ph_error *error)
{
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    ph_buffer text;
    size_t size;
    ph_status status = ph_read_whole_text(&text, &size, &input, error);
    ph_input_close(&input);
    PH_TRY(status);
    status = size > 0 ? add_header_lines(target, text.data, path, error)
                      : ph_fail(error, PH_BAD_INPUT, "%s is empty", path);
    ph_buffer_free(&text);
    return status;
}

static ph_status add_headers(as_target *target, const json_t *headers, ph_error *error)
{
    for (size_t i = 0; as_list_text(headers, i); i++) {
        const char *line = as_list_text(headers, i);
        if (line[0] == '@')
            PH_TRY(add_header_file(target, line + 1, error));
        else if (is_header(line))
            append_header(target, line);
        else
            return ph_fail(error, PH_BAD_ARGUMENT, "--header takes 'NAME: VALUE' or @FILE");
    }
    return PH_OK;
}

static void add_unless_given(as_target *target, const char *line)
{
    for (const struct curl_slist *given = target->headers; given; given = given->next) {
        if (strncasecmp(given->data, line, strcspn(line, ":") + 1) == 0)
            return;
    }
    append_header(target, line);
}

static ph_status read_body(as_target *target, curl_off_t *size, const char *path, ph_error *error)
{
    const char *suffix = strrchr(path, '.');
    add_unless_given(target, suffix && strcasecmp(suffix, ".json") == 0
                                 ? "Content-Type: application/json"
                                 : "Content-Type: application/octet-stream");
    add_unless_given(target, "Expect:"); /* Or a large body would wait for a 100 first. */
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    *size = (curl_off_t)input.size;
    target->body = as_allocate(input.size, 1);
    const ph_status status = ph_input_read(&input, target->body, 0, input.size, error);
    ph_input_close(&input);
    return status;
}

ph_status as_target_open(as_target *target, const as_service_plan *plan, as_arm_id arm,
                         ph_error *error)
{
    *target = (as_target){0};
    PH_TRY(as_load_libcurl(error));
    curl_off_t size = 0;
    ph_status status = add_headers(target, plan->headers, error);
    if (status == PH_OK && plan->body)
        status = read_body(target, &size, plan->body, error);
    if (status != PH_OK) {
        as_target_close(target);
        return status;
    }
    target->url = plan->url[arm];
    target->model = new_transfer(target->url, target->headers);
    if (plan->body) {
        as_curl.easy_setopt(target->model, CURLOPT_POSTFIELDSIZE_LARGE, size);
        as_curl.easy_setopt(target->model, CURLOPT_POSTFIELDS, target->body);
    }
    return PH_OK;
}

void as_target_close(as_target *target)
{
    if (target->model)
        as_curl.easy_cleanup(target->model);
    if (target->headers)
        as_curl.slist_free_all(target->headers);
    free(target->body);
    *target = (as_target){0};
}

ph_status as_check_url(CURLcode result, const char *url, ph_error *error)
{
    if (result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s is not the URL of an HTTP or HTTPS service",
                       url);
    return PH_OK;
}

ph_status as_target_probe(const as_target *target, bool *is_up, const char *ready_url,
                          ph_error *error)
{
    const char *url = ready_url ? ready_url : target->url;
    CURL *easy = new_transfer(url, target->headers);
    as_curl.easy_setopt(easy, CURLOPT_CONNECT_ONLY, ready_url ? 0L : 1L);
    as_curl.easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)PROBE_MILLISECONDS);
    const CURLcode result = as_curl.easy_perform(easy);
    long status = 0;
    as_curl.easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    as_curl.easy_cleanup(easy);
    *is_up = result == CURLE_OK && (!ready_url || status / 100 == 2);
    if (result == CURLE_PEER_FAILED_VERIFICATION)
        return ph_fail(error, PH_IO_ERROR, "%s: %s", url, as_curl.easy_strerror(result));
    return as_check_url(result, url, error);
}
