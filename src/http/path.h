/* Matches the path of a request against the pattern of a route. */
#ifndef PH_HTTP_PATH_H
#define PH_HTTP_PATH_H

#include <limits.h>
#include <stdbool.h>

/* `pattern` may have one segment in braces, as in /v1/jobs/{id}. That segment of `path` is
 * percent-decoded into `name`, so %2F becomes a slash within the name. There is no match if the
 * name is empty or too long, or holds a bad escape or a zero byte. */
bool ph_match_path(char name[NAME_MAX + 1], const char *pattern, const char *path);

#endif
