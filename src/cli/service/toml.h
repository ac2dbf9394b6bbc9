/* Reads the TOML of a configuration file. Debian 12 has no TOML library for C. */
#ifndef PH_CLI_SERVICE_TOML_H
#define PH_CLI_SERVICE_TOML_H

#include "base/status.h"

#include <jansson.h>

/* Gives a new object with a member for each key, in the file's order, under its dotted name, such
 * as "daemon.listen". A value is a string, an integer, a boolean or an array, and a float or a date
 * becomes null. It refuses multi-line strings, and tables within arrays. */
ph_status ph_toml_parse(json_t **values, const char *text, size_t size, ph_error *error);

#endif
