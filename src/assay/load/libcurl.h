/* libcurl, loaded on first use. Linking it would map some thirty libraries into the launcher, and
 * every measured command inherits the launcher's peak RSS. */
#ifndef AS_LOAD_LIBCURL_H
#define AS_LOAD_LIBCURL_H

#include "base/status.h"

#include <curl/curl.h>

// clang-format off
#define AS_CURL_FUNCTIONS(X)                                                                       \
    X(global_init) X(easy_init) X(easy_duphandle) X(easy_setopt) X(easy_getinfo)                   \
    X(easy_perform) X(easy_strerror) X(easy_cleanup) X(slist_append) X(slist_free_all)             \
    X(multi_init) X(multi_setopt) X(multi_add_handle) X(multi_remove_handle)                       \
    X(multi_socket_action) X(multi_info_read) X(multi_cleanup)
// clang-format on

typedef struct {
#define AS_DECLARE(name) __typeof__(curl_##name) *name; // NOLINT(bugprone-macro-parentheses)
    AS_CURL_FUNCTIONS(AS_DECLARE)
#undef AS_DECLARE
} as_curl_functions;

/* Valid once as_load_libcurl has succeeded. */
extern as_curl_functions as_curl;

ph_status as_load_libcurl(ph_error *error);

#endif
