/* Matching the path of a URL. */
#ifndef PH_HTTP_PATH_H
#define PH_HTTP_PATH_H

#include <limits.h>
#include <stdbool.h>

/* `pattern` may have one segment in braces, which `name` gets with its escapes decoded. The path is
 * split first, so an escaped slash stays within the name. An empty name does not match, nor does
 * one that is too long, or has a bad escape or a zero byte. */
bool ph_match_path(char name[NAME_MAX + 1], const char *pattern, const char *path);

#endif
